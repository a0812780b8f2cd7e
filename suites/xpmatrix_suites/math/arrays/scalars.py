"""What the ops that make arrays from Python values share."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import DEFAULT_COMPLEX, DEFAULT_FLOAT, DEFAULT_INT, promote_scalar
from xpmatrix.model import Array, DType, Traits, call
from xpmatrix.ops import LeftOpen, Op, Right, declare, refusable
from xpmatrix.ops.argument import ABSENT, Argument, Chooser, Given, Passed
from xpmatrix.ops.kinds import Choice
from xpmatrix.oracle import Expectation, Holds, Remark
from .rules import replaced

# By precedence: the role that each Python type gets, and its narrowest and widest dtype.
_ROLES = {
    complex: (DEFAULT_COMPLEX, "complex64", "complex128"),
    float: (DEFAULT_FLOAT, "float32", "float64"),
    int: (DEFAULT_INT, "int32", "int64"),
    bool: ("bool", "bool", "bool"),
}

INFERRED = tuple(widest for _, _, widest in _ROLES.values())
"""The cells that also hold the calls without a dtype, whichever default the backend has."""


def creation(name: str, right: Right, *arguments: Argument, **fields: Any) -> Op:
    """The device changes no element, so `right` is not told it. `rules` judge its probes."""
    fields["section"] = "creation"
    rights = {name: lambda *a, device=None, **k: right(*a, **k), **fields.pop("rules", {})}
    return declare(name, rights, *arguments, **fields)


def in_dtype(
    dtype: DType | None, scalars: Iterable[complex], right: Callable[[str], Expectation]
) -> Expectation:
    """What is `right` in the given dtype, or else in the backend's default for these scalars."""
    if dtype is not None:
        return right(dtype.name)
    present = set(map(type, scalars))
    role, narrow, wide = next(roles for kind, roles in _ROLES.items() if kind in present)
    by_default = {wide: right(wide)}
    with contextlib.suppress(LeftOpen):
        by_default[narrow] = right(narrow)

    def rule(value: Any, traits: Traits) -> Iterable[Remark]:
        expectation = by_default.get(traits.default_dtypes.get(role, wide))
        return expectation.judge(value, traits) if expectation else ()

    return refusable(Holds(rule), narrow not in by_default)


def held(scalars: list[complex], dtype: str) -> Array:
    """Python scalars as elements of a dtype, which must hold each without rounding."""
    if any(promote_scalar(dtype, scalar) != dtype for scalar in scalars):
        raise LeftOpen(f"a value is of another kind than {dtype}, or beyond its range")
    array = np.array(scalars, dtype)
    for scalar, element in zip(scalars, array.tolist(), strict=True):
        parts = ((scalar.real, element.real), (scalar.imag, element.imag))
        if any(given != kept and given == given for given, kept in parts):
            raise LeftOpen(f"a value exceeds the precision of {dtype}")
    return array


@dataclass(frozen=True, eq=False)
class CellDType(Argument):
    """The `dtype` that names the cell. It is no feature of a call, but leaving it out is."""

    name: str = "dtype"
    _: KW_ONLY
    passed: Passed = "keyword"
    required: bool = True
    inferred: tuple[str, ...] = INFERRED

    def choose(self, chooser: Chooser, given: Given) -> Any:
        default: list[Any] = [ABSENT, None] * (chooser.dtype in self.inferred)
        return chooser.choose(self.name, {"given": [DType(chooser.dtype)], "default": default})

    def check(self, given: Given) -> str:
        return "" if given.get(self.name) else "keywords"


class _Device(Choice):
    vocabulary = frozenset({".device"})

    def seen(self, value: Any) -> Any:
        return None


DEVICE = _Device(
    "device",
    lambda dtype, given: {"default": [ABSENT, None], "own": [call(".device", np.ones(1, dtype))]},
)


@dataclass(frozen=True, eq=False)
class Size(Choice):
    """A length or a shape of the result."""

    _: KW_ONLY
    passed: Passed = "position"

    def seen(self, value: Any) -> Any:
        return None if value is None else np.zeros(value, bool)

    def simpler(self, given: Given) -> Iterator[Given]:
        return (given | {self.name: size} for size in _smaller(given.get(self.name)))


def _smaller(size: Any) -> Iterator[Any]:
    if isinstance(size, tuple):
        for axis, side in enumerate(size):
            yield from (replaced(size, axis, less) for less in _smaller(side))
    elif isinstance(size, int) and size > 1:
        yield 1
        yield from (size - (size >> shift) for shift in range(1, size.bit_length()))
