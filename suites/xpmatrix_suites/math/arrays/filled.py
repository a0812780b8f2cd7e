"""Creation functions that fill a shape with one value, or with none."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from xpmatrix.inputs.draw import Draw
from xpmatrix.inputs.fill import Fill, extreme_values
from xpmatrix.model.call import Array, Call, DType, Shape
from xpmatrix.ops.checks import shape_class, value_class
from xpmatrix.ops.record import Op
from xpmatrix.ops.reference import require
from xpmatrix.oracle.arrays import Exactly, Form
from xpmatrix.oracle.expectation import Expectation
from xpmatrix_suites.math.arrays.records import (
    DEVICE_VOCABULARY,
    HIGH_RANK,
    LARGE,
    Function,
    on_device,
    record,
    reference_of,
)
from xpmatrix_suites.math.arrays.rules import Axes, as_tuple
from xpmatrix_suites.math.arrays.scalars import INFERRED, SECTION, held, in_dtype, smaller_sizes
from xpmatrix_suites.math.arrays.values import MOVED

_SHAPES = ((2, 3), (), (2, 0, 3), HIGH_RANK, LARGE)
_MORE_SHAPES = ((1,), (0,), (3, 2, 1, 2), (2, 2, 1, 2, 3, 2))

Content = Callable[..., Expectation]
"""From a shape, a dtype and the fill value, if the op takes one."""


def _repeated(element: Array, shape: Shape) -> Expectation:
    return Exactly(np.ndarray(shape, element.dtype, element.tobytes() * math.prod(shape)))


_CONTENTS: dict[str, Content] = {
    "empty": Form,
    "full": lambda shape, dtype, value: _repeated(held([value], dtype), shape),
    "ones": lambda shape, dtype: _repeated(np.array(1, dtype), shape),
    "zeros": lambda shape, dtype: _repeated(np.array(0, dtype), shape),
}


def _fill_values(node: Call) -> list[Any]:
    return [*node.args[1:], *(v for key, v in node.kwargs.items() if key == "fill_value")]


def _check(node: Call) -> str:
    """The result's shape and the fill value decide. A dtype that names the cell is no feature."""
    first = node.args[0] if node.args else node.kwargs["shape"]
    like = isinstance(first, np.ndarray)
    dtype = node.kwargs.get("dtype")
    result = first if like else np.empty(first, bool)
    values = [np.array(value) for value in _fill_values(node)]
    plain = len(node.kwargs) == (0 if like else 1) and (like or dtype is not None)
    return (
        shape_class([result])
        or value_class([*values, result] if like else values)
        or ("ordinary" if plain else "keywords")
    )


def _unusual_values(fill: Fill) -> list[Any]:
    kind = np.dtype(fill.dtype).kind
    if kind == "b":
        return [False, True]
    limits = extreme_values(fill.dtype)[[0, -1]].tolist()
    if kind in "iu":
        # One short of the largest is not a power of two, even after rounding to a float.
        return [0, limits[0], limits[1] - 1]
    if kind == "c":
        return [complex(-0.0, math.inf), complex(math.nan, -0.0), limits[0], 2, 1.5]
    return [-0.0, math.nan, -math.inf, limits[0], 2]


def _record(name: str, like: bool) -> Op:
    content = _CONTENTS[name]
    takes_value = name == "full"

    def right(
        shape: Axes | Array,
        *values: Any,
        dtype: DType | None = None,
        device: Any = None,
        **named: Any,
    ) -> Expectation:
        values += tuple(named.values())
        require(len(values) == takes_value, "a fill value is missing or out of place")
        if isinstance(shape, np.ndarray):
            expectation = content(shape.shape, dtype.name if dtype else shape.dtype.name, *values)
            expectation.judged = 0 if name == "empty" else None
            return expectation
        sides = as_tuple(shape)
        return in_dtype(dtype, values or [1.0], lambda result: content(sides, result, *values))

    def made(f: Function, shape: Shape, fill: Fill, *given: Any, **more: Any) -> Call:
        values = given or [fill.ordinary(()).item()] * takes_value
        if like:
            return f(fill.ordinary(shape), *values, **more)
        return f(shape, *values, dtype=DType(fill.dtype), **more)

    def cases(f: Function, fill: Fill) -> Iterator[Call]:
        yield from (made(f, shape, fill) for shape in _SHAPES + _MORE_SHAPES * (fill.depth > 0))
        yield made(f, (2, 3), fill, **on_device(fill))
        named = {"fill_value": fill.ordinary(()).item()} if takes_value else {}
        values = _unusual_values(fill) if takes_value else []
        yield from (made(f, (2, 3), fill, value) for value in values)
        if like:
            yield f(fill.ordinary((2, 3), _other(fill.dtype)), dtype=DType(fill.dtype), **named)
            # Multiplying by zero, or adding to it, would let these through.
            for source in MOVED(fill.dtype)[1:]:
                yield f(source(fill, (7, 7)), *named.values())
        else:
            yield f(shape=5, dtype=DType(fill.dtype), **named)
            if fill.dtype in (INFERRED if takes_value else ("float64",)):
                yield f((2, 3), *named.values())

    def drawn(f: Function, draw: Draw) -> Call:
        return made(f, draw.shape(1, 4, 1), draw)

    return record(
        f"{name}_like" if like else name,
        SECTION,
        reference_of(right),
        cases,
        drawn,
        candidates=smaller_sizes(0),
        own_check=_check,
        vocabulary=DEVICE_VOCABULARY,
    )


def _other(dtype: str) -> str:
    """Another dtype, of those that nearly every backend has."""
    return "int32" if dtype == "float32" else "float32"


OPS = tuple(_record(name, like) for name in _CONTENTS for like in (False, True))
