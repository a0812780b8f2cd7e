"""Constants that make an op a no-op, or nearly so, and arrays that meet themselves."""

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from xpmatrix.model import Call, Constant, call, dtype_info
from xpmatrix.ops import require
from .build import NUMBERS, Build, Sketch, Value, family, placed, shape_of, with_specials
from .steps import STEPS, chain

_SHAPE = (3, 4)
_SIMPLE: dict[str, list[float]] = {
    "add": [0],
    "subtract": [0],
    "multiply": [1, 0, -1, 2],
    "divide": [1, -1, 2],
    "floor_divide": [1, 2],
    "remainder": [1, 2],
    "pow": [1, 0, 2, 3, 0.5, -0.5, -1],
    "maximum": [0, -np.inf],
    "minimum": [0, np.inf],
}
_LOST_IN_NARROWER = {"float64": (1e-10, 1e-50), "float32": (2e-4, 1e-9)}
"""Beside 1, and beside 0."""


def _exactly(value: float, dtype: str) -> float:
    if dtype_info(dtype).floating:
        return float(value)
    require(value % 1 == 0, "it is no integer")
    return int(value)


def _nearly(value: float, dtype: str) -> float:
    """A value that a narrower type takes for this one."""
    if dtype == "int64":
        return _exactly(value, dtype) + 2**32
    require(dtype in _LOST_IN_NARROWER and np.isfinite(value), "no type is narrower")
    beside_one, beside_zero = _LOST_IN_NARROWER[dtype]
    return value * (1 + beside_one) if value else beside_zero


def _all_but_one(b: Build, value: float) -> Constant:
    values = np.full(_SHAPE[-1], value, b.dtype)
    values[-1] = 3
    return Constant(values)


_FORMS: tuple[Callable[[Build, float], Any], ...] = (
    lambda b, value: value,
    lambda b, value: b.full((), value),
    lambda b, value: b.full(_SHAPE[-1:], value),
    # These two make the result larger than the other operand.
    lambda b, value: b.full((1, 1, 1), value),
    lambda b, value: b.full((2, 1, 1), value),
    _all_but_one,
)


def _with_constant(
    name: str, value: float, near: bool, form: int, first: bool, b: Build, y: Value
) -> Call:
    constant = _FORMS[form](b, (_nearly if near else _exactly)(value, b.dtype))
    if near and not value and b.floating:
        # Only beside something as small does such a constant show.
        y = call("multiply", y, b.full(shape_of(y), 4 * _nearly(0, b.dtype)))
    return call(name, *((constant, y) if first else (y, constant)))


def _wider_constant(name: str, value: int, b: Build, y: Value) -> Call:
    wider = {"float16": "float32", "float32": "float64", "int32": "int64"}.get(b.dtype)
    require(wider, "no type is wider")
    return call(name, y, b.full(_SHAPE[-1:], value, str(wider)))


def _beside(name: str, b: Build, y: Value) -> Call:
    """The other operand lacks any axis that a constant has added."""
    return call(name, y, b.input(_SHAPE))


def _with_itself(name: str, b: Build, y: Value) -> Call:
    return call(name, y, y)


def _undone(name: str, inverse: str, constant: bool, b: Build, y: Value) -> Call:
    other = b.constant(_SHAPE[-1:]) if constant else b.beside(y)
    return call(inverse, call(name, y, other), other)


def _sketches() -> Iterator[Sketch]:
    for name, values in _SIMPLE.items():
        for value, near, first in itertools.product(values, (False, True), (False, True)):
            for form in range(len(_FORMS) if value == values[0] else 2):
                step = functools.partial(_with_constant, name, value, near, form, first)
                yield placed(step, _SHAPE)
                if form < 2 and not near:
                    yield with_specials(placed(step, _SHAPE))
                if value == values[0] and (form < 2 or not near):
                    # As in (1 / x) * y, the next op may be the one that takes the constant in.
                    others = (functools.partial(_beside, each) for each in ("multiply", "add"))
                    yield from (placed(chain(step, other), _SHAPE) for other in others)
                if value == values[0] and form < 2:
                    yield placed(chain(step, STEPS["matmul"]), _SHAPE)
                    yield placed(chain(STEPS["matmul"], step), _SHAPE)
    for name, value in (("add", 0), ("subtract", 0), ("multiply", 1), ("divide", 1)):
        yield placed(functools.partial(_wider_constant, name, value), _SHAPE)
    twice = [functools.partial(_with_itself, name) for name in (*_SIMPLE, "equal", "less_equal")]
    inverses = [("add", "subtract"), ("multiply", "divide"), ("multiply", "floor_divide")]
    for pair, constant in itertools.product(inverses, (False, True)):
        twice += [functools.partial(_undone, *order, constant) for order in (pair, pair[::-1])]
    for each in twice:
        yield from (placed(each, _SHAPE), with_specials(placed(each, _SHAPE)))


OPS = (family("constants", _sketches, NUMBERS, section="rewrites"),)
