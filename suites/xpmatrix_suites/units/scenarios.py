"""What a row is tried on: which form, with which kind of units, under which check."""

import enum
import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

from xpmatrix.inputs import Draw
from xpmatrix.ops import Cost
from .forms import NUMBER, Path, Row, slots_of
from .rules import PURE
from .spelling import DIMENSION, MISMATCH, RESCALING, STAYS, VALUE

UNCONVERTED = ("bool", "int32")
"""Converting these would make floats of them, so a group has one unit."""
_DOUBLE = ("float64", "complex128")
"""Only these hold the size of a remote unit, and its powers."""


class UnitKind(enum.Enum):
    """How units are dealt to the groups of operands."""

    SCALED = enum.auto()
    """Each group has a dimension of its own, and each operand another unit of it."""
    COMPOUND = enum.auto()
    """The same, with several factors and fractional powers."""
    REMOTE = enum.auto()
    """The same, beyond every SI prefix."""
    COHERENT = enum.auto()
    """SI units, so that nothing needs converting."""
    CANCELLING = enum.auto()
    """The groups' dimensions cancel in a quotient or a product."""
    RATIO = enum.auto()
    ANGLE = enum.auto()
    UNITLESS = enum.auto()
    """Quantities of the unit 1."""
    BARE = enum.auto()
    """No quantities at all."""


class Change(enum.Enum):
    """What is then done to the operand at a scenario's `path`, or to all."""

    NONE = enum.auto()
    UNLIKE = enum.auto()
    """It gets another dimension."""
    PLAIN = enum.auto()
    """It loses its unit."""
    RATIO = enum.auto()
    """It becomes a ratio."""
    FOREIGN = enum.auto()
    """It is a NumPy array, in a second call."""
    CONSTANT = enum.auto()
    """All are constants of the program, whose values even a lazy backend knows."""
    FAR = enum.auto()
    """All are rescaled by many decades."""
    NEXT_UNIT = enum.auto()
    """All take the next unit of their group."""


@dataclass(frozen=True)
class Scenario:
    form: int
    check: str
    units: UnitKind
    change: Change = Change.NONE
    path: Path = ()


_Priced: TypeAlias = tuple[Cost, Scenario]


def fixed_scenarios(row: Row, dtype: str) -> Iterator[_Priced]:
    """Each once, in order of cost."""
    forms = (_Scenarios(row, index, dtype) for index in range(len(row.forms)))
    costs: dict[Scenario, Cost] = {}
    for cost, scenario in sorted((s for form in forms for s in form.fixed()), key=lambda s: s[0]):
        costs.setdefault(scenario, cost)
    return ((cost, scenario) for scenario, cost in costs.items())


def draw_scenario(row: Row, draw: Draw) -> Scenario:
    return _Scenarios(row, draw.integer(0, len(row.forms) - 1), draw.dtype).draw(draw)


class _Scenarios:
    """Those of one form."""

    def __init__(self, row: Row, index: int, dtype: str) -> None:
        self.row, self.index, self.dtype = row, index, dtype
        self.make = functools.partial(Scenario, index)
        self.slots = slots = slots_of(row.forms[index])
        self.data = {path: slot for path, slot in slots.items() if not slot.is_unit}
        self.arrays = [path for path, slot in self.data.items() if slot.shape and not slot.foreign]
        self.groups = {slot.group for slot in slots.values()} - {NUMBER}
        self.names_unit = len(self.data) < len(slots)
        self.pinned = any(slot.pinned for slot in slots.values())
        self.whole = dtype in UNCONVERTED
        rule = row.rule
        self.numbers_only = (rule.name == PURE.name or rule.pure) and not self.names_unit
        self.converts = any(s.group != NUMBER for s in self.data.values()) and not self.whole
        # Only a call's first input may change, and these scenarios hold two calls.
        self.rescales = self.converts and rule.judges_values and not (rule.own_unit or row.mutates)
        self.mixes_libraries = len(self.arrays) > 1 and not row.mutates
        self.usual, self.rich = UnitKind.SCALED, UnitKind.COMPOUND
        if self.numbers_only:
            self.usual, self.rich = UnitKind.RATIO, UnitKind.ANGLE
        if self.numbers_only and (rule.strict or self.whole):
            self.usual = self.rich = UnitKind.UNITLESS

    def fixed(self) -> Iterator[_Priced]:
        row, make, usual, groups = self.row, self.make, self.usual, self.groups
        yield Cost.BASIC, make(VALUE, usual)
        if row.leaves_backend and not self.index:
            yield Cost.VALUES, make(VALUE, usual, Change.CONSTANT)
        if self.pinned:
            return
        yield from ((Cost.BASIC, scenario) for scenario in self._mismatches())
        # Units depend neither on the form nor on the dtype, so the first of each gets the most.
        of_form = Cost.THOROUGH if self.index else Cost.BASIC
        first_dtype = self.dtype == row.dtypes[0]
        common, rare = (Cost.BASIC, Cost.EXTRA) if first_dtype else (Cost.EXTRA, Cost.THOROUGH)
        of_both = max(of_form, common)

        yield min(of_form, rare), make(DIMENSION, self.rich)
        if self.rescales:
            kind = UnitKind.RATIO if self.numbers_only else UnitKind.SCALED
            yield min(of_form, rare), make(RESCALING, kind)
        if self.rescales and row.rule.name.endswith("drop") and not self.names_unit:
            yield of_form, make(RESCALING, UnitKind.SCALED, Change.FAR)
        if not row.leaves_backend:
            yield of_form, make(STAYS, usual)
        if not row.leaves_backend and self.mixes_libraries:
            yield of_form, make(STAYS, usual, Change.FOREIGN, self.arrays[-1])
        if groups:
            yield (
                of_both,
                make(VALUE, UnitKind.UNITLESS if self.numbers_only else UnitKind.COHERENT),
            )
        if len(groups) > 1 and not self.whole:
            yield of_both, make(VALUE, UnitKind.CANCELLING)
        if groups and (self.converts or self.names_unit):
            yield common if self.index in (0, _plainest(row)) else rare, make(VALUE, UnitKind.RATIO)
        if not self.whole:
            yield from self._beside_plain(Cost.EXTRA if self.index else common, max(of_form, rare))
        if groups and not self.numbers_only and self.dtype in _DOUBLE:
            yield of_both, make(VALUE, UnitKind.REMOTE)
        if row.rule.units and not self.rescales:
            yield of_form, make(VALUE, usual, Change.NEXT_UNIT)
        if groups and self.converts and len(self.data) == 1:
            # A prefix and any other factor are stored apart, and a lone operand has only one.
            yield rare, make(VALUE, UnitKind.RATIO, Change.NEXT_UNIT)

    def _mismatches(self) -> Iterator[Scenario]:
        for path, slot in self.slots.items():
            mates = [other for other in self.slots if self.slots[other].group == slot.group]
            needs_number = slot.group == NUMBER or self.numbers_only
            if needs_number or path in mates[1:]:
                yield self.make(MISMATCH, self.usual, Change.UNLIKE, path)
            if not needs_number and len(mates) > 1 and not slot.is_unit:
                yield self.make(MISMATCH, self.usual, Change.PLAIN, path)

    def _beside_plain(self, common: Cost, rare: Cost) -> Iterator[_Priced]:
        """Quantities beside plain operands."""
        make, pure = functools.partial(self.make, VALUE), self.row.rule.pure
        for path, slot in self.data.items():
            alone = sum(other.group == slot.group for other in self.data.values()) == 1
            if slot.group == NUMBER:
                yield common, make(UnitKind.RATIO if pure else UnitKind.SCALED, Change.RATIO, path)
            elif not alone:
                yield rare, make(UnitKind.RATIO, Change.PLAIN, path)
            elif len(self.groups) > 1:
                yield common, make(UnitKind.SCALED, Change.PLAIN, path)
        if self.groups and not self.row.is_method:
            # Plain arrays take a path of their own, in each form and dtype.
            yield Cost.BASIC, make(UnitKind.BARE)
        if self.groups:
            yield rare, make(UnitKind.ANGLE if pure else UnitKind.COMPOUND)

    def draw(self, draw: Draw) -> Scenario:
        """Any check, with any kind of units and any change that the form and the dtype allow."""
        if self.pinned:
            return self.make(VALUE, self.usual)
        checks = [VALUE] * 3 + [DIMENSION] + [RESCALING] * self.rescales
        check = draw.choice(checks + [STAYS] * (not self.row.leaves_backend))
        barred = {UnitKind.REMOTE} if self.dtype not in _DOUBLE else set()
        if self.whole:
            barred |= {UnitKind.CANCELLING, UnitKind.RATIO, UnitKind.ANGLE}
        changes: list[tuple[Change, Path]] = [(Change.PLAIN, path) for path in self.data]
        # A rule that lists its units says nothing of others, unless it takes only numbers.
        if self.numbers_only or not self.row.rule.units:
            free = [path for path, slot in self.slots.items() if not slot.foreign]
            changes += [(Change.UNLIKE, path) for path in free]
            changes += [(Change.RATIO, p) for p in free if p in self.data and not self.whole]
        if check == STAYS and self.mixes_libraries:
            changes += [(Change.FOREIGN, path) for path in self.arrays]
        # The powers of a far mantissa leave the range of float32.
        if check == RESCALING and (self.dtype in _DOUBLE or self.row.rule.name.endswith("drop")):
            changes.append((Change.FAR, ()))
        kind = draw.choice([self.usual, *(kind for kind in UnitKind if kind not in barred)])
        if not changes or draw.integer(0, 2) < 2:
            return self.make(check, kind, draw.choice((Change.NONE, Change.NEXT_UNIT)))
        return self.make(check, kind, *draw.choice(changes))


def _plainest(row: Row) -> int:
    """The form with the fewest operands and keywords, which may take a path of its own."""
    sizes = [len(slots_of(form)) + len(form.kwargs) for form in row.forms]
    return sizes.index(min(sizes))
