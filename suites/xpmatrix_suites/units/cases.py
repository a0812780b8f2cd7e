"""From scenarios to calls."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from xpmatrix.inputs import Draw, Fill
from xpmatrix.model import Call, Constant, DType, dtype_info, map_leaves
from xpmatrix.ops import Case
from xpmatrix.oracle.unit_names import parse_unit
from . import sample_units, spelling
from .forms import NUMBER, OWN, Path, Row, Slot, slots_of, substitute
from .program import UnitProgram
from .rules import Mismatch
from .sample_units import Choose
from .scenarios import UNCONVERTED, Change, Scenario, UnitKind, draw_scenario, fixed_scenarios
from .spelling import MISMATCH, RESCALING, STAYS, VALUE
from .step import Open, lacks_receiver

_GROUPS = "abc"


def _units_by_group(units: UnitKind, choose: Choose) -> dict[str, tuple[str | None, ...]]:
    """For each group, the units that its operands take in turn."""
    start = choose(range(len(sample_units.FAMILIES)))
    a, b, c = (sample_units.FAMILIES * 2)[start : start + 3]
    families: tuple[tuple[str | None, ...], ...]
    match units:
        case UnitKind.SCALED | UnitKind.REMOTE:
            families = (a, b, c)
        case UnitKind.COMPOUND:
            families = tuple(sample_units.compound(family, choose) for family in (a, b, c))
        case UnitKind.COHERENT:
            families = (a[-1:], b[-1:], c[-1:])
        case UnitKind.CANCELLING:
            families = (a, a[1:], tuple(sample_units.raised(text, -1) for text in a))
        case UnitKind.RATIO | UnitKind.ANGLE:
            ratios = sample_units.RATIOS if units is UnitKind.RATIO else sample_units.ANGLES
            turn = choose(range(len(ratios)))
            families = tuple((ratios * 3)[turn + i : turn + i + 3] for i in range(3))
        case _:
            families = (("" if units is UnitKind.UNITLESS else None,),) * 3
    return {**dict(zip(_GROUPS, families, strict=True)), NUMBER: (None,)}


class _Builder:
    def __init__(self, row: Row, scenario: Scenario, fill: Fill, choose: Choose) -> None:
        self.row, self.scenario, self.fill, self.choose = row, scenario, fill, choose
        self.form = row.forms[scenario.form]
        self.slots = slots_of(self.form)
        self.units = _units_by_group(scenario.units, choose)
        if row.rule.units and scenario.units not in (UnitKind.BARE, UnitKind.UNITLESS):
            self.units["a"] = row.rule.units[-1 if scenario.units is UnitKind.COHERENT else 0 :]
        if scenario.units is UnitKind.REMOTE:
            for group in _GROUPS:
                self.units[group] = tuple(
                    f"{text} {sample_units.REMOTE}" for text in self.units[group]
                )
        if fill.dtype in UNCONVERTED:
            self.units = {group: family[:1] for group, family in self.units.items()}

    def build(self) -> Call:
        scenario, change = self.scenario, self.scenario.change
        texts = self._texts(1 if change is Change.NEXT_UNIT else 0)
        if change is Change.UNLIKE:
            texts[scenario.path] = sample_units.unlike(texts[scenario.path] or "", self.choose)
        elif change in (Change.PLAIN, Change.RATIO):
            texts[scenario.path] = sample_units.RATIOS[-1] if change is Change.RATIO else None
        if lacks_receiver(self.row, {path for path in texts if texts[path] is not None}):
            texts[0,] = ""
        named = texts.get(("unit_to_scale",))
        mantissas = {p: self._mantissa(slot, texts[p], named) for p, slot in self.slots.items()}
        if change is Change.CONSTANT:
            mantissas = map_leaves(
                mantissas, lambda x: Constant(x) if isinstance(x, np.ndarray) else x
            )
        first = self._call(texts, mantissas)
        check = _fitting_check(first, scenario.check)
        if change is Change.FOREIGN and check == STAYS:
            mantissas[scenario.path] = spelling.foreign(mantissas[scenario.path])
            return spelling.checking(STAYS, first, self._call(texts, mantissas))
        if check == RESCALING:
            return spelling.checking(RESCALING, first, self._rescaled(texts, mantissas))
        return spelling.checking(check, first)

    def _rescaled(self, texts: dict[Path, str | None], mantissas: dict[Path, Any]) -> Call:
        """The same physical operands in other units."""
        others, converted = self._texts(1), dict(mantissas)
        for path, slot in self.slots.items():
            if slot.is_unit or (text := texts[path]) is None:
                others[path] = texts[path]
                continue
            if path == self.scenario.path or others[path] is None:
                others[path] = f"{text} {sample_units.RATIOS[-1]}"
            if self.scenario.change is Change.FAR:
                others[path] = f"{text} {sample_units.FAR}"
            factor = (parse_unit(text) / parse_unit(others[path] or "")).size
            converted[path] = self._stored(mantissas[path] * factor, slot)
        return self._call(others, converted)

    def _texts(self, shift: int) -> dict[Path, str | None]:
        """The unit of each operand, None for a plain one; `shift` skips so many in each group."""
        turns = {group: itertools.count(shift) for group in self.units}
        texts = {}
        for path, slot in self.slots.items():
            family = self.units[slot.group]
            text = slot.pinned or family[next(turns[slot.group]) % len(family)]
            texts[path] = (text or "") if slot.is_unit else text
            if slot.foreign:
                texts[path] = None
        return texts

    def _mantissa(self, slot: Slot, text: str | None, named: str | None) -> Any:
        """The operands of a group are alike in physical size: about 1 in a `named` unit."""
        shape = slot.shape or ()
        value = slot.values(self.fill.rng, shape)
        if dtype_info(self.fill.dtype).complex and slot.shape is not None:
            value = value + 1j * slot.values(self.fill.rng, shape)
        if text is not None and not slot.pinned and self.fill.dtype not in UNCONVERTED:
            unit, usual = parse_unit(text), parse_unit(named or self.units[slot.group][0] or "")
            if not (unit.dimension or named or self.row.rule.own_unit):
                value = value / unit.size
            elif unit.dimension == usual.dimension:
                value = value * (usual / unit).size
        return self._stored(value, slot)

    def _stored(self, value: Any, slot: Slot) -> Any:
        return float(value) if slot.shape is None else np.asarray(value).astype(self.fill.dtype)

    def _call(self, texts: dict[Path, str | None], mantissas: dict[Path, Any]) -> Call:
        def fill(path: Path, node: Any) -> Any:
            if not isinstance(node, Slot):
                return DType(self.fill.dtype) if node is OWN else node
            if node.is_unit:
                return Call(spelling.UNIT, (texts[path],))
            mantissa = spelling.foreign(mantissas[path]) if node.foreign else mantissas[path]
            return spelling.quantity(mantissa, texts[path])

        filled = substitute(self.form, fill)
        return Call(self.row.op, filled.args, filled.kwargs)


def _fitting_check(call: Call, wanted: str) -> str:
    """The rule alone decides whether a call is a mismatch."""
    try:
        if UnitProgram(call).last.unlike:
            return MISMATCH
    except Mismatch:
        return MISMATCH
    except Open:
        return VALUE
    return VALUE if wanted == MISMATCH else wanted


def _in_turn(turn: int, options: Sequence[Any]) -> Any:
    return options[turn % len(options)]


def sweep(row: Row, fill: Fill) -> Iterator[Case]:
    for position, (cost, scenario) in enumerate(fixed_scenarios(row, fill.dtype)):
        # The usual call and ratios keep to the most familiar units; the others go round the rest.
        familiar = scenario.form == 0 or scenario.units is UnitKind.RATIO
        turn = 0 if scenario.check == VALUE and familiar else position
        builder = _Builder(row, scenario, fill, functools.partial(_in_turn, turn))
        with np.errstate(all="ignore"):
            built = builder.build()
        yield Case(built, cost=cost)


def draw(row: Row, source: Draw) -> Call:
    return _Builder(row, draw_scenario(row, source), source, source.choice).build()
