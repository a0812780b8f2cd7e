"""The cases of a row: each form, with a pattern of units, under one check.

Random cases are drawn from the very scenarios that the sweep runs, with other units and values.
So whatever chance can find, the sweep finds under the same check.
"""

import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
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
from xpmatrix_suites.units.rules import PURE, Mismatch
from xpmatrix_suites.units.spelling import DIMENSION, MISMATCH, RESCALING, STAYS, VALUE
from xpmatrix_suites.units.tables import ROWS

_GROUPS = "abc"
_UNCONVERTED = ("bool", "int32")
"""Converting these would make floats of them, so a group has one unit."""
_DOUBLE = ("float64", "complex128")
"""Only these hold the size of a remote unit, and its powers."""
_NOT_DRAWN = ("coherent", "bare")
"""These meet the other suites' tight budgets, where chance could decide a verdict."""


@dataclass(frozen=True)
class Scenario:
    form: int
    aspect: str
    pattern: str
    """How units are dealt to the groups; see `_kins`."""
    twist: str = ""
    """What is then done to the operand at `path`, or to all; see `_Builder.build`."""
    path: Path = ()


@functools.cache
def scenarios(row: Row, dtype: str, depth: int) -> tuple[Scenario, ...]:
    found = (s for i in range(len(row.forms)) for s in _of_form(row, i, dtype, depth))
    return tuple(dict.fromkeys(found))


def _of_form(row: Row, index: int, dtype: str, depth: int) -> Iterator[Scenario]:
    scenario = functools.partial(Scenario, index)
    rule, slots = row.rule, slots_of(row.forms[index])
    named = any(slot.is_unit for slot in slots.values())
    data = {path: slot for path, slot in slots.items() if not slot.is_unit}
    groups = {slot.group for slot in slots.values()} - {NUMBER}
    numbers_only = (rule.name == PURE.name or rule.pure) and not named
    whole = dtype in _UNCONVERTED
    converts = any(slot.group != NUMBER for slot in data.values()) and not whole
    # Only a call's first input may change, and these scenarios hold two calls.
    rescales = converts and rule.judges_values and not (rule.own_unit or row.mutates)
    usual, rich = "scaled", "compound"
    if numbers_only:
        usual, rich = ("unitless", "unitless") if rule.strict or whole else ("ratio", "angle")
    # Units do not depend on the dtype, so all but the first get one profile less of their patterns.
    effort = depth - (dtype != row.dtypes[0] and depth < 2)
    in_full = index == 0 or depth > 1

    yield scenario(VALUE, usual)
    if any(slot.pinned for slot in slots.values()):
        return
    yield from _mismatches(scenario, slots, usual, numbers_only)
    if in_full or effort > 0:
        yield scenario(DIMENSION, rich)
        if rescales:
            yield scenario(RESCALING, "ratio" if numbers_only else "scaled")
    if in_full and rescales and rule.name.endswith("drop") and not named:
        yield scenario(RESCALING, "scaled", "far")
    if in_full and not row.leaves:
        yield scenario(STAYS, usual)
        arrays = [path for path, slot in data.items() if slot.shape and not slot.foreign]
        if len(arrays) > 1 and not row.mutates:
            yield scenario(STAYS, usual, "foreign", arrays[-1])
    if in_full and groups and effort >= 0:
        yield scenario(VALUE, "unitless" if numbers_only else "coherent")
        if len(groups) > 1 and not whole:
            yield scenario(VALUE, "cancelling")
    central = in_full or index == _plainest(row)
    if groups and (converts or named) and effort >= (0 if central else 1):
        yield scenario(VALUE, "ratio")
    if not whole and effort >= 0 and (in_full or depth):
        yield from _among_plain(row, scenario, data, groups, in_full and effort > 0)
    if in_full and groups and not numbers_only and dtype in _DOUBLE and effort >= 0:
        yield scenario(VALUE, "remote")
    if in_full and rule.units and not rescales:
        yield scenario(VALUE, usual, "next unit")


def _plainest(row: Row) -> int:
    """The form with the fewest operands and keywords, which may take a path of its own."""
    sizes = [len(slots_of(form)) + len(form.kwargs) for form in row.forms]
    return sizes.index(min(sizes))


def _mismatches(
    scenario: Any, slots: dict[Path, Slot], usual: str, numbers_only: bool
) -> Iterator[Scenario]:
    for path, slot in slots.items():
        mates = [other for other in slots if slots[other].group == slot.group]
        if slot.group == NUMBER or numbers_only or path in mates[1:]:
            yield scenario(MISMATCH, usual, "unlike", path)
        if slot.group != NUMBER and len(mates) > 1 and not slot.is_unit and not numbers_only:
            yield scenario(MISMATCH, usual, "plain", path)


def _among_plain(
    row: Row, scenario: Any, data: dict[Path, Slot], groups: set[str], fully: bool
) -> Iterator[Scenario]:
    for path, slot in data.items():
        alone = sum(other.group == slot.group for other in data.values()) == 1
        if slot.group == NUMBER:
            yield scenario(VALUE, "ratio" if row.rule.pure else "scaled", "ratio", path)
        elif len(groups) > 1 and alone:
            yield scenario(VALUE, "scaled", "plain", path)
        elif fully and not alone:
            yield scenario(VALUE, "ratio", "plain", path)
    if groups and not row.name.startswith("Quantity."):
        yield scenario(VALUE, "bare")
    if fully and groups:
        yield scenario(VALUE, "angle" if row.rule.pure else "compound")


def _kins(pattern: str, choose: Choose) -> dict[str, tuple[str | None, ...]]:
    """For each group, the units that its operands take in turn."""
    start = choose(range(len(assortment.FAMILIES)))
    a, b, c = (assortment.FAMILIES * 2)[start : start + 3]
    kins: tuple[tuple[str | None, ...], ...]
    match pattern:
        case "scaled" | "remote":
            kins = (a, b, c)
        case "compound":
            kins = tuple(assortment.compound(kin, choose) for kin in (a, b, c))
        case "coherent":
            kins = (a[-1:], b[-1:], c[-1:])
        case "cancelling":
            kins = (a, a[1:], tuple(assortment.raised(text, -1) for text in a))
        case "ratio" | "angle":
            ratios = assortment.RATIOS if pattern == "ratio" else assortment.ANGLES
            turn = choose(range(len(ratios)))
            kins = tuple((ratios * 3)[turn + i : turn + i + 3] for i in range(3))
        case _:
            kins = (("" if pattern == "unitless" else None,),) * 3
    return {**dict(zip(_GROUPS, kins, strict=True)), NUMBER: (None,)}


class _Builder:
    def __init__(self, row: Row, scenario: Scenario, fill: Fill, choose: Choose) -> None:
        self.row, self.scenario, self.fill, self.choose = row, scenario, fill, choose
        self.form = row.forms[scenario.form]
        self.slots = slots_of(self.form)
        self.kins = _kins(scenario.pattern, choose)
        if row.rule.units and scenario.pattern not in ("bare", "unitless"):
            self.kins["a"] = row.rule.units[-1 if scenario.pattern == "coherent" else 0 :]
        if scenario.pattern == "remote":
            for group in _GROUPS:
                self.kins[group] = tuple(f"{text} {assortment.REMOTE}" for text in self.kins[group])
        if fill.dtype in _UNCONVERTED:
            self.kins = {group: kin[:1] for group, kin in self.kins.items()}

    def build(self) -> Call:
        scenario, twist = self.scenario, self.scenario.twist
        texts = self._texts(1 if twist == "next unit" else 0)
        if twist == "unlike":
            texts[scenario.path] = assortment.unlike(texts[scenario.path] or "", self.choose)
        elif twist in ("plain", "ratio"):
            texts[scenario.path] = assortment.RATIOS[-1] if twist == "ratio" else None
        if self._lacks_receiver(texts):
            texts[0,] = ""
        named = texts.get(("unit_to_scale",))
        mantissas = {p: self._mantissa(slot, texts[p], named) for p, slot in self.slots.items()}
        first = self._expression(texts, mantissas)
        aspect = _fitting_aspect(first, scenario.aspect)
        if twist == "foreign" and aspect == STAYS:
            mantissas[scenario.path] = spelling.foreign(mantissas[scenario.path])
            return spelling.checking(STAYS, first, self._expression(texts, mantissas))
        if aspect != RESCALING:
            return spelling.checking(aspect, first)
        others = self._texts(1)
        for path, slot in self.slots.items():
            if slot.is_unit or (text := texts[path]) is None:
                others[path] = texts[path]
                continue
            other = others[path] = f"{text} {assortment.FAR}" if twist == "far" else others[path]
            factor = (parse_unit(text) / parse_unit(other or "")).size
            mantissas[path] = self._stored(mantissas[path] * factor, slot)
        return spelling.checking(RESCALING, first, self._expression(others, mantissas))

    def _texts(self, shift: int) -> dict[Path, str | None]:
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
        if not self.row.name.startswith("Quantity.") or texts[0,] is not None:
            return False
        reflected = self.row.op.replace(".__", ".__r")
        return texts.get((1,)) is None or reflected == self.row.op or reflected not in ROWS

    def _mantissa(self, slot: Slot, text: str | None, named: str | None) -> Any:
        """The operands of a group are alike in physical size: about 1 in a `named` unit."""
        shape = slot.shape or ()
        value = slot.values(self.fill.rng, shape)
        if self.fill.dtype.startswith("complex") and slot.shape is not None:
            value = value + 1j * slot.values(self.fill.rng, shape)
        if text is not None and not slot.pinned and self.fill.dtype not in _UNCONVERTED:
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
    for position, scenario in enumerate(scenarios(row, fill.dtype, fill.depth)):
        # The usual call keeps to the most familiar units; the others go round the rest.
        turn = 0 if scenario.aspect == VALUE and scenario.form == 0 else position
        yield _Builder(row, scenario, fill, functools.partial(_in_turn, turn)).build()


def draw(row: Row, source: Draw) -> Call:
    known = scenarios(row, source.dtype, source.depth)
    scenario = source.choice([s for s in known if s.pattern not in _NOT_DRAWN])
    return _Builder(row, scenario, source, source.choice).build()
