"""Functions with integer or boolean results, in Python's own arithmetic."""

import cmath
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from xpmatrix.model.call import Array

# Stands for a result too long to compute, and outside every dtype.
_HUGE = 2**64


def _power(base: int, exponent: int) -> int:
    return _HUGE if exponent < 0 or (abs(base) > 1 and exponent > 64) else int(base**exponent)


def _left_shift(x: int, count: int) -> int:
    return x << count if 0 <= count <= 64 else _HUGE


PREDICATES: dict[str, Callable[..., Any]] = {
    "equal": operator.eq,
    "not_equal": operator.ne,
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
    "isfinite": cmath.isfinite,
    "isinf": cmath.isinf,
    "isnan": cmath.isnan,
    "signbit": lambda x: math.copysign(1, x) < 0,
    "logical_and": operator.and_,
    "logical_or": operator.or_,
    "logical_xor": operator.xor,
    "logical_not": operator.not_,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **PREDICATES,
    **dict.fromkeys(("positive", "conj", "real", "ceil", "floor", "round", "trunc"), operator.pos),
    "abs": abs,
    "add": operator.add,
    "bitwise_and": operator.and_,
    "bitwise_invert": operator.invert,
    "bitwise_left_shift": _left_shift,
    "bitwise_or": operator.or_,
    "bitwise_right_shift": operator.rshift,
    "bitwise_xor": operator.xor,
    "clip": lambda x, low, high: low if x < low else high if x > high else x,
    "floor_divide": operator.floordiv,
    "maximum": max,
    "minimum": min,
    "multiply": operator.mul,
    "negative": operator.neg,
    "pow": _power,
    "remainder": operator.mod,
    "sign": lambda x: (x > 0) - (x < 0),
    "square": lambda x: x * x,
    "subtract": operator.sub,
}


def evaluate(name: str, *operands: Array) -> Array:
    """An array of Python objects, from flat operands."""
    function = _FUNCTIONS[name]
    if name == "bitwise_invert" and operands[0].dtype.kind != "i":
        ones = 1 if operands[0].dtype.kind == "b" else int(np.iinfo(operands[0].dtype).max)
        function, operands = operator.xor, (*operands, np.array(ones, object))
    return np.asarray(np.frompyfunc(function, len(operands), 1)(*operands))
