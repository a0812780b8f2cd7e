"""From scenarios to calls.

Random cases are drawn from the very scenarios that the sweep runs, with other units and values.
So whatever chance can find, the sweep finds under the same check.
"""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from xpmatrix.inputs.draw import Draw
from xpmatrix.inputs.fill import Fill
from xpmatrix.model.call import Call, DType
from xpmatrix.oracle.unit_names import parse_unit
from xpmatrix_suites.units import assortment, spelling
from xpmatrix_suites.units.assortment import Choose
from xpmatrix_suites.units.expression import Expression, Open
from xpmatrix_suites.units.forms import NUMBER, OWN, Path, Row, Slot, slots_of, substitute
from xpmatrix_suites.units.rules import Mismatch
from xpmatrix_suites.units.scenarios import UNCONVERTED, Scenario, Twist, Units, scenarios_of
from xpmatrix_suites.units.spelling import MISMATCH, RESCALING, STAYS, VALUE
from xpmatrix_suites.units.tables import ROWS

_GROUPS = "abc"


def _kins(units: Units, choose: Choose) -> dict[str, tuple[str | None, ...]]:
    """For each group, the units that its operands take in turn."""
    start = choose(range(len(assortment.FAMILIES)))
    a, b, c = (assortment.FAMILIES * 2)[start : start + 3]
    kins: tuple[tuple[str | None, ...], ...]
    match units:
        case Units.SCALED | Units.REMOTE:
            kins = (a, b, c)
        case Units.COMPOUND:
            kins = tuple(assortment.compound(kin, choose) for kin in (a, b, c))
        case Units.COHERENT:
            kins = (a[-1:], b[-1:], c[-1:])
        case Units.CANCELLING:
            kins = (a, a[1:], tuple(assortment.raised(text, -1) for text in a))
        case Units.RATIO | Units.ANGLE:
            ratios = assortment.RATIOS if units is Units.RATIO else assortment.ANGLES
            turn = choose(range(len(ratios)))
            kins = tuple((ratios * 3)[turn + i : turn + i + 3] for i in range(3))
        case _:
            kins = (("" if units is Units.UNITLESS else None,),) * 3
    return {**dict(zip(_GROUPS, kins, strict=True)), NUMBER: (None,)}


class _Builder:
    def __init__(self, row: Row, scenario: Scenario, fill: Fill, choose: Choose) -> None:
        self.row, self.scenario, self.fill, self.choose = row, scenario, fill, choose
        self.form = row.forms[scenario.form]
        self.slots = slots_of(self.form)
        self.kins = _kins(scenario.units, choose)
        if row.rule.units and scenario.units not in (Units.BARE, Units.UNITLESS):
            self.kins["a"] = row.rule.units[-1 if scenario.units is Units.COHERENT else 0 :]
        if scenario.units is Units.REMOTE:
            for group in _GROUPS:
                self.kins[group] = tuple(f"{text} {assortment.REMOTE}" for text in self.kins[group])
        if fill.dtype in UNCONVERTED:
            self.kins = {group: kin[:1] for group, kin in self.kins.items()}

    def build(self) -> Call:
        scenario, twist = self.scenario, self.scenario.twist
        texts = self._texts(1 if twist is Twist.NEXT_UNIT else 0)
        if twist is Twist.UNLIKE:
            texts[scenario.path] = assortment.unlike(texts[scenario.path] or "", self.choose)
        elif twist in (Twist.PLAIN, Twist.RATIO):
            texts[scenario.path] = assortment.RATIOS[-1] if twist is Twist.RATIO else None
        if self._lacks_receiver(texts):
            texts[0,] = ""
        named = texts.get(("unit_to_scale",))
        mantissas = {p: self._mantissa(slot, texts[p], named) for p, slot in self.slots.items()}
        first = self._expression(texts, mantissas)
        aspect = _fitting_aspect(first, scenario.aspect)
        if twist is Twist.FOREIGN and aspect == STAYS:
            mantissas[scenario.path] = spelling.foreign(mantissas[scenario.path])
            return spelling.checking(STAYS, first, self._expression(texts, mantissas))
        if aspect == RESCALING:
            return spelling.checking(RESCALING, first, self._rescaled(texts, mantissas))
        return spelling.checking(aspect, first)

    def _rescaled(self, texts: dict[Path, str | None], mantissas: dict[Path, Any]) -> Call:
        """The same physical operands in other units."""
        others, converted = self._texts(1), dict(mantissas)
        for path, slot in self.slots.items():
            if slot.is_unit or (text := texts[path]) is None:
                others[path] = texts[path]
                continue
            if self.scenario.twist is Twist.FAR:
                others[path] = f"{text} {assortment.FAR}"
            factor = (parse_unit(text) / parse_unit(others[path] or "")).size
            converted[path] = self._stored(mantissas[path] * factor, slot)
        return self._expression(others, converted)

    def _texts(self, shift: int) -> dict[Path, str | None]:
        """The unit of each operand, None for a plain one; `shift` skips so many in each group."""
        turns = {group: itertools.count(shift) for group in self.kins}
        texts = {}
        for path, slot in self.slots.items():
            kin = self.kins[slot.group]
            text = slot.pinned or kin[next(turns[slot.group]) % len(kin)]
            texts[path] = (text or "") if slot.is_unit else text
            if slot.foreign:
                texts[path] = None
        return texts

    def _lacks_receiver(self, texts: dict[Path, str | None]) -> bool:
        """A method needs a quantity; an operator may find it on the right."""
        if not self.row.is_method or texts[0,] is not None:
            return False
        reflected = self.row.op.replace(".__", ".__r")
        return texts.get((1,)) is None or reflected == self.row.op or reflected not in ROWS

    def _mantissa(self, slot: Slot, text: str | None, named: str | None) -> Any:
        """The operands of a group are alike in physical size: about 1 in a `named` unit."""
        shape = slot.shape or ()
        value = slot.values(self.fill.rng, shape)
        if self.fill.dtype.startswith("complex") and slot.shape is not None:
            value = value + 1j * slot.values(self.fill.rng, shape)
        if text is not None and not slot.pinned and self.fill.dtype not in UNCONVERTED:
            unit, usual = parse_unit(text), parse_unit(named or self.kins[slot.group][0] or "")
            if not (unit.dimension or named or self.row.rule.own_unit):
                value = value / unit.size
            elif unit.dimension == usual.dimension:
                value = value * (usual / unit).size
        return self._stored(value, slot)

    def _stored(self, value: Any, slot: Slot) -> Any:
        return float(value) if slot.shape is None else np.asarray(value).astype(self.fill.dtype)

    def _expression(self, texts: dict[Path, str | None], mantissas: dict[Path, Any]) -> Call:
        def fill(path: Path, node: Any) -> Any:
            if not isinstance(node, Slot):
                return DType(self.fill.dtype) if node is OWN else node
            if node.is_unit:
                return Call(spelling.UNIT, (texts[path],))
            mantissa = spelling.foreign(mantissas[path]) if node.foreign else mantissas[path]
            return spelling.quantity(mantissa, texts[path])

        filled = substitute(self.form, fill)
        return Call(self.row.op, filled.args, filled.kwargs)


def _fitting_aspect(expression: Call, wanted: str) -> str:
    """The rule alone decides whether a call is a mismatch."""
    try:
        if Expression(expression).unlike:
            return MISMATCH
    except Mismatch:
        return MISMATCH
    except Open:
        return VALUE
    return VALUE if wanted == MISMATCH else wanted


def _in_turn(turn: int, options: Sequence[Any]) -> Any:
    return options[turn % len(options)]


def sweep(row: Row, fill: Fill) -> Iterator[Call]:
    for position, scenario in enumerate(scenarios_of(row, fill.dtype, fill.depth)):
        # The usual call and ratios keep to the most familiar units; the others go round the rest.
        familiar = scenario.form == 0 or scenario.units is Units.RATIO
        turn = 0 if scenario.aspect == VALUE and familiar else position
        yield _Builder(row, scenario, fill, functools.partial(_in_turn, turn)).build()


def _meets_tight_budgets(scenario: Scenario) -> bool:
    """With nothing to convert, the other suites' budgets apply, and chance could decide."""
    unitless_value = scenario.units is Units.UNITLESS and scenario.aspect == VALUE
    return unitless_value or scenario.units in (Units.COHERENT, Units.BARE)


def draw(row: Row, source: Draw) -> Call:
    known = scenarios_of(row, source.dtype, source.depth)
    scenario = source.choice([s for s in known if not _meets_tight_budgets(s)])
    return _Builder(row, scenario, source, source.choice).build()
