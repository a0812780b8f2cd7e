"""Comparisons, tests of a value, and the logical and bitwise functions."""

import cmath
import math
import operator

from xpmatrix.dtypes._standard import ALL, BOOL, INTEGER, NUMERIC, REAL, REAL_FLOATING
from xpmatrix.model import Array, DTypeInfo, dtype_info
from .function import Binary, Function, Marks, Span, Unary


def _comparison(name: str, method: str, takes: tuple[str, ...] = REAL) -> Function:
    exact = getattr(operator, method)
    return Binary(name, exact=exact, takes=takes, predicate=True, operator=method)


class _Invert(Unary):
    def evaluate(self, *operands: Array) -> Array:
        """Python's integers have no width, so the bits to flip come from the dtype."""
        info = dtype_info(operands[0])
        ones = -1 if info.signed else 1 if info.boolean else int(info.limits.max)
        flipped: Array = operands[0].astype(object) ^ ones
        return flipped


def _signbit(x: float) -> bool:
    return math.copysign(1, x) < 0


def _negative_count(x: Array, count: Array) -> Marks:
    yield "a negative exponent or shift", count < 0


def _no_left_shift(x: Array, count: Array) -> Marks:
    yield from _negative_count(x, count)
    yield "a shift by the whole width", count >= dtype_info(x).limits.bits


def _half_widths(top: int, info: DTypeInfo) -> list[Span]:
    half = info.limits.bits // 2
    top = min(top, 2 ** (half - 1) - 1)
    return [(-top, top), (0, half)]


FUNCTIONS = (
    _comparison("equal", "eq", ALL),
    _comparison("not_equal", "ne", ALL),
    _comparison("less", "lt"),
    _comparison("less_equal", "le"),
    _comparison("greater", "gt"),
    _comparison("greater_equal", "ge"),
    Unary("isfinite", exact=cmath.isfinite, takes=NUMERIC, predicate=True),
    Unary("isinf", exact=cmath.isinf, takes=NUMERIC, predicate=True),
    Unary("isnan", exact=cmath.isnan, takes=NUMERIC, predicate=True),
    Unary("signbit", exact=_signbit, takes=REAL_FLOATING, predicate=True, since="2023.12"),
    Binary("logical_and", exact=operator.and_, takes=BOOL),
    Binary("logical_or", exact=operator.or_, takes=BOOL),
    Binary("logical_xor", exact=operator.xor, takes=BOOL),
    Unary("logical_not", exact=operator.not_, takes=BOOL),
    Binary("bitwise_and", takes=BOOL + INTEGER, exact=operator.and_, operator="and"),
    Binary("bitwise_or", takes=BOOL + INTEGER, exact=operator.or_, operator="or"),
    Binary("bitwise_xor", takes=BOOL + INTEGER, exact=operator.xor, operator="xor"),
    _Invert("bitwise_invert", takes=BOOL + INTEGER, operator="invert"),
    Binary(
        "bitwise_left_shift",
        exact=lambda x, count: x << min(max(count, 0), 64),
        operator="lshift",
        spans=_half_widths,
        overflows=True,
        unspecified=_no_left_shift,
    ),
    Binary(
        "bitwise_right_shift",
        exact=operator.rshift,
        operator="rshift",
        spans=lambda top, info: [(-top, top), (0, info.limits.bits - 1)],
        unspecified=_negative_count,
        hazard=lambda x, count: count >= dtype_info(x).limits.bits,
    ),
)
