"""The operands for which the standard leaves a result open.

Each rule takes flat operands of their promoted dtype, and marks elements.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

import numpy as np

from xpmatrix.model.call import Array
from xpmatrix.oracle.arrays import WRONG_SHARE
from xpmatrix.oracle.ulp import parts_of
from xpmatrix_suites.math.elementwise import budgets, complex_formulas, discrete

Marks: TypeAlias = Iterator[tuple[str, Array]]

_MAY_OVERFLOW = {"add", "subtract", "multiply", "square", "pow", "bitwise_left_shift"}
_MAY_OVERFLOW |= {"abs", "negative"}


def left_open(name: str, operands: Sequence[Array]) -> Marks:
    """Each reason that applies to some element, with the elements that no earlier one marks."""
    kind = operands[0].dtype.kind
    rules: Callable[..., Marks] = _complex if kind == "c" else _real if kind == "f" else _integer
    taken = np.zeros(len(operands[0]), bool)
    for why, marks in rules(name, *operands):
        if (fresh := marks & ~taken).any():
            taken |= fresh
            yield why, fresh


def hazardous(name: str, operands: Sequence[Array]) -> Array:
    """Elements that the standard defines but C does not, so that a refusal or crash is likely."""
    x = operands[0]
    if name == "bitwise_right_shift":
        return np.asarray(operands[1] >= x.itemsize * 8)
    if name == "remainder" and x.dtype.kind == "i":
        return _lowest_by_minus_one(*operands)
    return np.zeros(len(x), bool)


def _lowest_by_minus_one(x: Array, y: Array) -> Array:
    return np.asarray((x == np.iinfo(x.dtype).min) & (y == -1))


def _integer(name: str, x: Array, *others: Array) -> Marks:
    if name in ("floor_divide", "remainder"):
        yield "integer division by zero", others[0] == 0
    if name == "floor_divide" and x.dtype.kind == "i":
        yield "integer overflow", _lowest_by_minus_one(x, *others)
    if name == "pow" or name.endswith("shift"):
        yield "a negative exponent or shift", others[0] < 0
    if name == "bitwise_left_shift":
        yield "a shift by the whole width", others[0] >= x.itemsize * 8
    if name in _MAY_OVERFLOW:
        yield "integer overflow", _overflows(name, x, *others)
    if name == "clip":
        yield from _real(name, x, *others)


def _overflows(name: str, *operands: Array) -> Array:
    limits, results = np.iinfo(operands[0].dtype), discrete.evaluate(name, *operands)
    return np.asarray((results < limits.min) | (results > limits.max))


def _real(name: str, x: Array, *others: Array) -> Marks:
    if name == "clip":
        yield "min is above max", others[0] > others[1]
    if name == "pow":
        yield "1 to the power of nan", (x == 1) & np.isnan(others[0])


def _complex(name: str, *operands: Array) -> Marks:
    formula = complex_formulas.FORMULAS.get(name)
    if formula is None or formula.budget < 1:
        return
    parts = np.hstack([parts_of(operand) for operand in operands])
    finite = np.isfinite(parts).all(axis=1)
    if not finite.all():
        unlisted = ~finite
        if formula.table:
            unlisted[formula.table.look_up(parts).rows] = False
        yield "a special value that the standard does not list", unlisted
    if name in _UNSAFE:
        yield "the standard's own formula breaks down", finite & _UNSAFE[name](*operands)


def _out_of_range(*factors: Array) -> Array:
    """The product overflows, or is so small that the underflow of a term would show."""
    limits = np.finfo(factors[0].dtype)
    exponent = sum(np.log2(abs(parts_of(z)).max(axis=1).astype(np.float64)) for z in factors)
    outside = (exponent > limits.maxexp - 2) | (exponent < limits.minexp + limits.nmant)
    return np.asarray(outside & np.isfinite(exponent))


def _unsafe_quotient(x: Array, y: Array) -> Array:
    return np.asarray((y == 0) | _out_of_range(y, y) | _out_of_range(x, y))


def _unsafe_power(x: Array, y: Array) -> Array:
    bound = complex_formulas.power_condition(x, y) * budgets.COMPLEX_FUNCTION
    return np.asarray(~(bound * np.finfo(x.dtype).eps < WRONG_SHARE))


_UNSAFE: dict[str, Callable[..., Array]] = {
    "multiply": _out_of_range,
    "square": lambda z: _out_of_range(z, z),
    "divide": _unsafe_quotient,
    "reciprocal": lambda z: _unsafe_quotient(np.ones_like(z), z),
    "sign": _out_of_range,
    "pow": _unsafe_power,
}
