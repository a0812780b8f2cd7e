"""Elementwise functions that one builtin computes, or a few exact ones."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from xpmatrix.backends.dissection.network import Undefined
from xpmatrix.backends.onert.array import Tracer, emit
from xpmatrix.backends.onert.kernels import elementwise_builtin as builtin
from xpmatrix.dtypes._standard import ALL, BOOL, FLOATING, NUMERIC, REAL, REAL_FLOATING, real_of
from xpmatrix.model import Array, dtype_info
from .checks import Operand, array, common_shape, operands
from .glue import cast, copied, is_floating


def _unary(name: str, among: Sequence[str]) -> Callable[[Tracer], Tracer]:
    def function(x: Tracer, /) -> Tracer:
        x = array(x, among)
        return emit(name, [x], x.shape)

    return function


def _binary(
    name: str, among: Sequence[str], dtype: str | None = None
) -> Callable[[Operand, Operand], Tracer]:
    def function(x1: Operand, x2: Operand, /) -> Tracer:
        x1, x2 = operands(x1, x2, among=among)
        return emit(name, [x1, x2], common_shape(x1.shape, x2.shape), dtype)

    return function


def _rounding(lower: Callable[[Tracer], Tracer]) -> Callable[[Tracer], Tracer]:
    def function(x: Tracer, /) -> Tracer:
        x = array(x, NUMERIC)
        return lower(x) if is_floating(x) else copied(x)

    return function


def _floor_div(x1: Array, x2: Array) -> Any:
    return np.floor(x1 / x2) if dtype_info(x1).real_floating else x1 // x2


def _pow(x1: Array, x2: Array) -> Any:
    if dtype_info(x1).signed and (x2 < 0).any():
        raise Undefined("a negative power of an integer")
    # With a lone exponent of 0.5 NumPy takes a root, which differs at -0 and -inf.
    return np.power(*(np.array(x, ndmin=1) for x in np.broadcast_arrays(x1, x2))).reshape(
        np.broadcast_shapes(x1.shape, x2.shape)
    )


# OpenCL's single-precision limits, with NumPy's 4 for LOG, and one more for the rounded reference.
abs = _unary(builtin("ABS", np.abs), NUMERIC)
negative = _unary(builtin("NEG", np.negative), NUMERIC)
sqrt = _unary(builtin("SQRT", np.sqrt), FLOATING)
exp = _unary(builtin("EXP", np.exp, ulps=4), FLOATING)
log = _unary(builtin("LOG", np.log, ulps=5), FLOATING)
sin = _unary(builtin("SIN", np.sin, ulps=5), FLOATING)
cos = _unary(builtin("COS", np.cos, ulps=5), FLOATING)
tanh = _unary(builtin("TANH", np.tanh, ulps=6), FLOATING)
logical_not = _unary(builtin("LOGICAL_NOT", np.logical_not), BOOL)

add = _binary(builtin("ADD", np.add), NUMERIC)
subtract = _binary(builtin("SUB", np.subtract), NUMERIC)
multiply = _binary(builtin("MUL", np.multiply), NUMERIC)
divide = _binary(builtin("DIV", np.divide), NUMERIC)
floor_divide = _binary(builtin("FLOOR_DIV", _floor_div), REAL)
remainder = _binary(builtin("FLOOR_MOD", np.remainder), REAL)
pow = _binary(builtin("POW", _pow, ulps=17), NUMERIC)
maximum = _binary(builtin("MAXIMUM", np.maximum, any_zero=True), REAL)
minimum = _binary(builtin("MINIMUM", np.minimum, any_zero=True), REAL)
equal = _binary(builtin("EQUAL", np.equal), ALL, "bool")
not_equal = _binary(builtin("NOT_EQUAL", np.not_equal), ALL, "bool")
less = _binary(builtin("LESS", np.less), REAL, "bool")
less_equal = _binary(builtin("LESS_EQUAL", np.less_equal), REAL, "bool")
greater = _binary(builtin("GREATER", np.greater), REAL, "bool")
greater_equal = _binary(builtin("GREATER_EQUAL", np.greater_equal), REAL, "bool")
logical_and = _binary(builtin("LOGICAL_AND", np.logical_and), BOOL)
logical_or = _binary(builtin("LOGICAL_OR", np.logical_or), BOOL)
logical_xor = _binary("NOT_EQUAL", BOOL)

_SQUARE = builtin("SQUARE", np.square)

round = _rounding(_unary(builtin("ROUND", np.rint), FLOATING))
floor = _rounding(_unary(builtin("FLOOR", np.floor), REAL))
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
    return emit("REAL", [x], x.shape, real_of(x.dtype.name)) if x.dtype.info.complex else copied(x)


def conj(x: Tracer, /) -> Tracer:
    x = array(x, NUMERIC)
    return 2 * real(x) - x if x.dtype.info.complex else copied(x)


def square(x: Tracer, /) -> Tracer:
    x = array(x, NUMERIC)
    return emit(_SQUARE, [x], x.shape) if is_floating(x) else x * x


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
