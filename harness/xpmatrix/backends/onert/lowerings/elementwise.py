"""Elementwise functions that one builtin computes, or a few exact ones."""

import math
from collections.abc import Callable, Sequence

from xpmatrix.backends.onert.array import Tracer, emit
from xpmatrix.backends.onert.lowerings.operands import (
    Operand,
    array,
    cast,
    common_shape,
    copied,
    is_floating,
    operands,
)
from xpmatrix.dtypes._standard import (
    ALL,
    BOOL,
    COMPLEX,
    FLOATING,
    NUMERIC,
    REAL,
    REAL_FLOATING,
    real_of,
)

__all__ = [
    "abs", "add", "ceil", "clip", "conj", "copysign", "cos", "divide", "equal", "exp", "floor",
    "floor_divide", "greater", "greater_equal", "isfinite", "isinf", "isnan", "less", "less_equal",
    "log", "logical_and", "logical_not", "logical_or", "logical_xor", "maximum", "minimum",
    "multiply", "negative", "not_equal", "positive", "pow", "real", "reciprocal", "remainder",
    "round", "sign", "signbit", "sin", "sqrt", "square", "subtract", "tanh", "trunc", "where",
]  # fmt: skip


def _unary(builtin: str, among: Sequence[str]) -> Callable[[Tracer], Tracer]:
    def function(x: Tracer, /) -> Tracer:
        x = array(x, among)
        return emit(builtin, [x], x.shape)

    return function


def _binary(
    builtin: str, among: Sequence[str], dtype: str | None = None
) -> Callable[[Operand, Operand], Tracer]:
    def function(x1: Operand, x2: Operand, /) -> Tracer:
        x1, x2 = operands(x1, x2, among=among)
        return emit(builtin, [x1, x2], common_shape(x1.shape, x2.shape), dtype)

    return function


def _rounding(lower: Callable[[Tracer], Tracer]) -> Callable[[Tracer], Tracer]:
    def function(x: Tracer, /) -> Tracer:
        x = array(x, NUMERIC)
        return lower(x) if is_floating(x) else copied(x)

    return function


abs = _unary("ABS", NUMERIC)
negative = _unary("NEG", NUMERIC)
sqrt = _unary("SQRT", FLOATING)
exp = _unary("EXP", FLOATING)
log = _unary("LOG", FLOATING)
sin = _unary("SIN", FLOATING)
cos = _unary("COS", FLOATING)
tanh = _unary("TANH", FLOATING)
logical_not = _unary("LOGICAL_NOT", BOOL)

add = _binary("ADD", NUMERIC)
subtract = _binary("SUB", NUMERIC)
multiply = _binary("MUL", NUMERIC)
divide = _binary("DIV", NUMERIC)
floor_divide = _binary("FLOOR_DIV", REAL)
remainder = _binary("FLOOR_MOD", REAL)
pow = _binary("POW", NUMERIC)
maximum = _binary("MAXIMUM", REAL)
minimum = _binary("MINIMUM", REAL)
equal = _binary("EQUAL", ALL, "bool")
not_equal = _binary("NOT_EQUAL", ALL, "bool")
less = _binary("LESS", REAL, "bool")
less_equal = _binary("LESS_EQUAL", REAL, "bool")
greater = _binary("GREATER", REAL, "bool")
greater_equal = _binary("GREATER_EQUAL", REAL, "bool")
logical_and = _binary("LOGICAL_AND", BOOL)
logical_or = _binary("LOGICAL_OR", BOOL)
logical_xor = _binary("NOT_EQUAL", BOOL)

round = _rounding(_unary("ROUND", FLOATING))
floor = _rounding(_unary("FLOOR", REAL))
ceil = _rounding(lambda x: -floor(-x))
trunc = _rounding(lambda x: where(x < 0, ceil(x), floor(x)))


def where(condition: Tracer, x1: Operand, x2: Operand, /) -> Tracer:
    condition = cast(array(condition), "bool")
    x1, x2 = operands(x1, x2)
    shape = common_shape(condition.shape, x1.shape, x2.shape)
    return emit("SELECT_V2", [condition, x1, x2], shape, x1.dtype.name)


def positive(x: Tracer, /) -> Tracer:
    return copied(array(x, NUMERIC))


def real(x: Tracer, /) -> Tracer:
    x = array(x, NUMERIC)
    return (
        emit("REAL", [x], x.shape, real_of(x.dtype.name)) if x.dtype.name in COMPLEX else copied(x)
    )


def conj(x: Tracer, /) -> Tracer:
    x = array(x, NUMERIC)
    return 2 * real(x) - x if x.dtype.name in COMPLEX else copied(x)


def square(x: Tracer, /) -> Tracer:
    x = array(x, NUMERIC)
    return emit("SQUARE", [x], x.shape) if is_floating(x) else x * x


def reciprocal(x: Tracer, /) -> Tracer:
    return 1 / array(x, FLOATING)


def isnan(x: Tracer, /) -> Tracer:
    return not_equal(array(x, NUMERIC), x)


def isinf(x: Tracer, /) -> Tracer:
    x = array(x, NUMERIC)
    return abs(x) == math.inf if is_floating(x) else not_equal(x, x)


def isfinite(x: Tracer, /) -> Tracer:
    x = array(x, NUMERIC)
    return less(abs(x), math.inf) if is_floating(x) else equal(x, x)


def sign(x: Tracer, /) -> Tracer:
    x = array(x, REAL)
    steps = cast(x > 0, x.dtype.name) - cast(x < 0, x.dtype.name)
    return where(isnan(x), x, steps) if is_floating(x) else steps


def signbit(x: Tracer, /) -> Tracer:
    """No builtin shows the sign of a nan."""
    x = array(x, REAL_FLOATING)
    return (x < 0) | (1 / x < 0)


def copysign(x1: Operand, x2: Operand, /) -> Tracer:
    x1, x2 = operands(x1, x2, among=REAL_FLOATING)
    size = abs(x1)
    return where(signbit(x2), -size, size)


def clip(x: Tracer, /, min: Operand | None = None, max: Operand | None = None) -> Tracer:
    x = array(x, REAL)
    clipped = copied(x) if min is None and max is None else x
    for bound, limit in ((min, maximum), (max, minimum)):
        if bound is not None:
            clipped = limit(clipped, bound)
    return cast(clipped, x.dtype.name)
