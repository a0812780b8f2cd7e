"""What a row is tried on: which form, with which kind of units, under which check."""

import enum
import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from xpmatrix.inputs.fill import THOROUGH
from xpmatrix_suites.units.forms import NUMBER, Path, Row, Slot, slots_of
from xpmatrix_suites.units.rules import PURE
from xpmatrix_suites.units.spelling import DIMENSION, MISMATCH, RESCALING, STAYS, VALUE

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
    FAR = enum.auto()
    """All are rescaled by many decades."""
    NEXT_UNIT = enum.auto()
    """All take the next unit of their group."""


@dataclass(frozen=True)
class Scenario:
    form: int
    aspect: str
    units: UnitKind
    change: Change = Change.NONE
    path: Path = ()


_OfForm: TypeAlias = Callable[..., Scenario]
"""Makes a scenario from its fields after `form`."""


@functools.cache
def scenarios_of(row: Row, dtype: str, depth: int) -> tuple[Scenario, ...]:
    found = (s for i in range(len(row.forms)) for s in _of_form(row, i, dtype, depth))
    return tuple(dict.fromkeys(found))


def _of_form(row: Row, index: int, dtype: str, depth: int) -> Iterator[Scenario]:
    scenario = functools.partial(Scenario, index)
    rule, slots = row.rule, slots_of(row.forms[index])
    named = any(slot.is_unit for slot in slots.values())
    data = {path: slot for path, slot in slots.items() if not slot.is_unit}
    groups = {slot.group for slot in slots.values()} - {NUMBER}
    numbers_only = (rule.name == PURE.name or rule.pure) and not named
    whole = dtype in UNCONVERTED
    converts = any(slot.group != NUMBER for slot in data.values()) and not whole
    # Only a call's first input may change, and these scenarios hold two calls.
    rescales = converts and rule.judges_values and not (rule.own_unit or row.mutates)
    usual, rich = UnitKind.SCALED, UnitKind.COMPOUND
    if numbers_only:
        usual, rich = UnitKind.RATIO, UnitKind.ANGLE
    if numbers_only and (rule.strict or whole):
        usual = rich = UnitKind.UNITLESS
    # Units do not depend on the dtype, so all but the first are tried as at one profile less.
    effort = depth - (dtype != row.dtypes[0] and depth < THOROUGH)
    in_full = index == 0 or depth == THOROUGH

    yield scenario(VALUE, usual)
    if any(slot.pinned for slot in slots.values()):
        return
    yield from _mismatches(scenario, slots, usual, numbers_only)
    if in_full or effort > 0:
        yield scenario(DIMENSION, rich)
        if rescales:
            yield scenario(RESCALING, UnitKind.RATIO if numbers_only else UnitKind.SCALED)
    if in_full and rescales and rule.name.endswith("drop") and not named:
        yield scenario(RESCALING, UnitKind.SCALED, Change.FAR)
    if in_full and not row.leaves:
        yield scenario(STAYS, usual)
        arrays = [path for path, slot in data.items() if slot.shape and not slot.foreign]
        if len(arrays) > 1 and not row.mutates:
            yield scenario(STAYS, usual, Change.FOREIGN, arrays[-1])
    if in_full and groups and effort >= 0:
        yield scenario(VALUE, UnitKind.UNITLESS if numbers_only else UnitKind.COHERENT)
        if len(groups) > 1 and not whole:
            yield scenario(VALUE, UnitKind.CANCELLING)
    central = in_full or index == _plainest(row)
    if groups and (converts or named) and effort >= (0 if central else 1):
        yield scenario(VALUE, UnitKind.RATIO)
    if not whole and effort >= 0 and (in_full or depth):
        yield from _among_plain(row, scenario, data, groups, in_full and effort > 0)
    if in_full and groups and not numbers_only and dtype in _DOUBLE and effort >= 0:
        yield scenario(VALUE, UnitKind.REMOTE)
    if in_full and rule.units and not rescales:
        yield scenario(VALUE, usual, Change.NEXT_UNIT)
    if groups and converts and len(data) == 1 and effort > 0:
        # A prefix and any other factor are stored apart, and a lone operand has only one of them.
        yield scenario(VALUE, UnitKind.RATIO, Change.NEXT_UNIT)


def _plainest(row: Row) -> int:
    """The form with the fewest operands and keywords, which may take a path of its own."""
    sizes = [len(slots_of(form)) + len(form.kwargs) for form in row.forms]
    return sizes.index(min(sizes))


def _mismatches(
    scenario: _OfForm, slots: dict[Path, Slot], usual: UnitKind, numbers_only: bool
) -> Iterator[Scenario]:
    for path, slot in slots.items():
        mates = [other for other in slots if slots[other].group == slot.group]
        if slot.group == NUMBER or numbers_only or path in mates[1:]:
            yield scenario(MISMATCH, usual, Change.UNLIKE, path)
        if slot.group != NUMBER and len(mates) > 1 and not slot.is_unit and not numbers_only:
            yield scenario(MISMATCH, usual, Change.PLAIN, path)


def _among_plain(
    row: Row, scenario: _OfForm, data: dict[Path, Slot], groups: set[str], fully: bool
) -> Iterator[Scenario]:
    """Quantities beside plain operands; `fully` adds the rarer mixes."""
    for path, slot in data.items():
        alone = sum(other.group == slot.group for other in data.values()) == 1
        if slot.group == NUMBER:
            yield scenario(
                VALUE, UnitKind.RATIO if row.rule.pure else UnitKind.SCALED, Change.RATIO, path
            )
        elif len(groups) > 1 and alone:
            yield scenario(VALUE, UnitKind.SCALED, Change.PLAIN, path)
        elif fully and not alone:
            yield scenario(VALUE, UnitKind.RATIO, Change.PLAIN, path)
    if groups and not row.is_method:
        yield scenario(VALUE, UnitKind.BARE)
    if fully and groups:
        yield scenario(VALUE, UnitKind.ANGLE if row.rule.pure else UnitKind.COMPOUND)
