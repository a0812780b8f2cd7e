"""Creation functions that fill a shape with one value, or with none."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from xpmatrix.inputs import Fill, extreme_values, large
from xpmatrix.model import Array, Call, DType, Shape, call, dtype_info
from xpmatrix.ops import Case, Op
from xpmatrix.ops.argument import ABSENT, Argument, Chooser, Given
from xpmatrix.ops.kinds import SHAPES, Choice, Data, blank
from xpmatrix.oracle import Exactly, Expectation, Form
from .probed import on_its_device, sample, staying
from .rules import Axes, as_tuple
from .scalars import DEVICE, INFERRED, CellDType, Size, creation, held, in_dtype


def _repeated(element: Array, shape: Shape) -> Expectation:
    return Exactly(np.ndarray(shape, element.dtype, element.tobytes() * math.prod(shape)))


_CONTENTS: dict[str, Callable[..., Expectation]] = {
    "empty": Form,
    "full": lambda shape, dtype, value: _repeated(held([value], dtype), shape),
    "ones": lambda shape, dtype: _repeated(np.array(1, dtype), shape),
    "zeros": lambda shape, dtype: _repeated(np.array(0, dtype), shape),
}
"""From a shape, a dtype and the fill value, if the op takes one."""


class _FillValue(Argument):
    def choose(self, chooser: Chooser, given: Given) -> Any:
        info, limits = dtype_info(chooser.dtype), extreme_values(chooser.dtype)[[0, -1]].tolist()
        special = [complex(-0.0, math.inf), complex(math.nan, -0.0)]
        special = special if info.complex else [-0.0, math.nan]
        values = {
            "ordinary": [info.boolean or chooser.fill.ordinary(()).item()],
            "zero": [blank((), chooser.dtype).item()],
            "lowest": limits[:1] * info.numeric,
            # One short of the largest is not a power of two, even after rounding to a float.
            "highest": [limits[1] - 1] * info.integer,
            "signed zero": special[:1] * info.floating,
            "not finite": [special[1], -math.inf] * info.floating,
            "of a lower kind": [2, 1.5][: info.floating + info.complex],
        }
        return chooser.choose(self.name, values, lambda draw: draw.values(()).item())

    def seen(self, value: Any) -> Any:
        return np.array(value)


def _of_another_dtype(fill: Fill, made: Call) -> Call:
    """Where the call names a dtype, its array has another, of those that most backends have."""
    if not made.kwargs.get("dtype"):
        return made
    x = fill.ordinary(made.args[0].shape, "int32" if fill.dtype == "float32" else "float32")
    return Call(made.op, (x, *made.args[1:]), made.kwargs)


def _ones(fill: Fill, arguments: list[_FillValue]) -> list[Any]:
    return [np.ones((), fill.dtype).item()] * len(arguments)


def _records(name: str, content: Callable[..., Expectation]) -> tuple[Op, Op]:
    value = [_FillValue("fill_value", passed="either")] * (name == "full")

    def right(shape: Axes, *values: Any, dtype: Any = None, **named: Any) -> Any:
        values, sides = (*values, *named.values()), as_tuple(shape)
        return in_dtype(dtype, values or [1.0], lambda result: content(sides, result, *values))

    def like(x: Array, *values: Any, dtype: Any = None, **named: Any) -> Any:
        expectation = content(x.shape, (dtype or x.dtype).name, *values, *named.values())
        expectation.judged = 0 if name == "empty" else None
        return expectation

    def large_shapes(fill: Fill, size: int) -> Iterator[Call]:
        yield call(name, large.matrix(size), *_ones(fill, value), dtype=DType(fill.dtype))

    def large_arrays(fill: Fill, size: int) -> Iterator[Call]:
        yield call(f"{name}_like", large.ordinary(fill, large.line(size)), *_ones(fill, value))

    def placed(fill: Fill) -> Iterator[Case]:
        for keywords in ({}, {"dtype": DType(fill.dtype)}):
            yield staying(call(f"{name}_like", sample(fill.dtype), *_ones(fill, value), **keywords))

    shape = Size(
        "shape", {**SHAPES, "integer": [5]}, lambda draw, given: draw.shape(), passed="either"
    )
    dtype = CellDType(inferred=INFERRED if value else ("float64",))
    own = Choice("dtype", lambda dtype, given: {"default": [ABSENT, None], "given": [DType(dtype)]})
    return (
        creation(name, right, shape, *value, dtype, DEVICE, large=large_shapes),
        creation(
            f"{name}_like",
            like,
            Data(),
            *value,
            own,
            DEVICE,
            constrain=_of_another_dtype,
            sweep=placed,
            rules=on_its_device(),
            large=large_arrays,
        ),
    )


OPS = tuple(op for name, content in _CONTENTS.items() for op in _records(name, content))
