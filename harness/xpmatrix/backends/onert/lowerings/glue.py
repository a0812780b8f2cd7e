"""Constants, and the builtins that fit a dtype or a shape to another builtin."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from xpmatrix.backends.onert.array import Tracer, emit
from xpmatrix.backends.onert.errors import InvalidValue
from xpmatrix.backends.onert.graph import Quantization, Tensor
from xpmatrix.model import Array, Shape, dtype_info

FLOAT, COMPLEX, INT = "float32", "complex64", "int32"
"""The default dtypes: those with the most kernels. Indices are `INT` too."""
_NOT_CAST = ("int8", "int16")


def constant(value: Any, dtype: str | None = None) -> Tracer:
    """Python or NumPy data, stored in the model."""
    try:
        if dtype is None and not isinstance(value, np.ndarray | np.generic):
            dtype = _default_dtype(np.asarray(value))
        with np.errstate(over="ignore"):
            data = np.array(value, dtype)
    except (OverflowError, TypeError, ValueError) as error:
        raise InvalidValue(
            f"cannot store this {type(value).__name__} as {dtype or 'an array'}: {error}"
        ) from error
    return Tracer(Tensor(data.shape, data.dtype.name, data=data))


def _default_dtype(data: Array) -> str:
    info = dtype_info(data)
    kinds = {"bool": info.boolean, INT: info.signed, COMPLEX: info.complex, FLOAT: info.floating}
    if not any(kinds.values()):
        raise TypeError(f"NumPy reads it as {data.dtype}")
    return next(name for name, fits in kinds.items() if fits)


def integers(values: Any) -> Tracer:
    """A shape, axis or index operand."""
    return constant(values, INT)


def is_floating(x: Tracer) -> bool:
    return x.dtype.info.floating


def cast(x: Tracer, dtype: str, *, glue: bool = True) -> Tracer:
    """CAST lacks int8 and int16, so these go by way of float32, which holds all their values."""

    def step(builtin: str, x: Tracer, to: str, parameters: Quantization | None = None) -> Tracer:
        return emit(builtin, [x], x.shape, to, quantization=parameters, glue=glue)

    if x.dtype.name == dtype:
        return x
    whole = not is_floating(x)
    if x.dtype.name in _NOT_CAST:
        x = step("DEQUANTIZE", x, FLOAT)
    if dtype not in _NOT_CAST:
        return x if x.dtype.name == dtype else _unshared(step("CAST", _unshared(x), dtype))
    # QUANTIZE rounds where a cast truncates.
    x = cast(x if whole else step("CAST", x, INT), FLOAT, glue=glue)
    if dtype == "int8":
        # onert quantizes to int8 from uint8 alone.
        x = step("QUANTIZE", x, "uint8", Quantization((1.0,), (128,)))
    return step("QUANTIZE", x, dtype)


def _unshared(x: Tracer) -> Tracer:
    """The loader strips the scale from a CAST's uint8 tensors, which other builtins then refuse."""
    return copied(x) if x.dtype.name == "uint8" else x


def reshaped(x: Tracer, shape: Sequence[int]) -> Tracer:
    return x if x.shape == tuple(shape) else copied(x, shape)


def copied(x: Tracer, shape: Sequence[int] | None = None) -> Tracer:
    """The same elements through RESHAPE, even where the shape stays."""
    shape = x.shape if shape is None else shape
    return emit("RESHAPE", [x, integers(shape)], shape, glue=True)


def flat(x: Tracer) -> Tracer:
    return reshaped(x, (x.size,))


def broadcast(x: Tracer, shape: Shape) -> Tracer:
    return x if x.shape == shape else emit("BROADCAST_TO", [x, integers(shape)], shape)


def transposed(x: Tracer, order: Sequence[int]) -> Tracer:
    return emit("TRANSPOSE", [x, integers(order)], [x.shape[axis] for axis in order])


def reordered(x: Tracer, order: Sequence[int]) -> Tracer:
    """As `transposed`, with no builtin where nothing moves."""
    return x if list(order) == sorted(order) else transposed(x, order)


def gathered(x: Tracer, indices: Tracer, axis: int = 0) -> Tracer:
    shape = (*x.shape[:axis], *indices.shape, *x.shape[axis + 1 :])
    return emit("GATHER", [x, indices], shape, axis=axis)


def positions(shape: Shape) -> Any:
    """The flat index of each element, as a NumPy array to select or rearrange."""
    return np.arange(math.prod(shape)).reshape(shape)


def with_side(shape: Shape, axis: int, *sides: int) -> Shape:
    """`shape` with these sides, or none, in place of one."""
    return (*shape[:axis], *sides, *shape[axis + 1 :])


def without_axes(shape: Shape, axes: Sequence[int]) -> Shape:
    return tuple(side for axis, side in enumerate(shape) if axis not in axes)


def sliced(x: Tracer, spans: Sequence[range]) -> Tracer:
    """The elements at these indices along each axis."""
    if not spans:
        return copied(x)
    # Bounds that would count from the end, and steps past int32, have plainer spellings.
    spans = [s if len(s) > 1 else range(s[0], s[0] + 1) if s else range(0) for s in spans]
    if x.dtype.name == "uint8" and all(span.step == 1 for span in spans):
        # STRIDED_SLICE takes no uint8.
        sides = [*map(len, spans)]
        return emit("SLICE", [x, integers([span.start for span in spans]), integers(sides)], sides)
    ends = [span[-1] + (1 if span.step > 0 else -1) if span else 0 for span in spans]
    bounds = [span.start for span in spans], [max(end, 0) for end in ends], [s.step for s in spans]
    mask = sum(1 << axis for axis, end in enumerate(ends) if end < 0)
    return emit("STRIDED_SLICE", [x, *map(integers, bounds)], [*map(len, spans)], endMask=mask)


def along(x: Tracer, axis: int, start: int | None, stop: int | None) -> Tracer:
    """A slice of one axis."""
    spans = [range(side) for side in x.shape]
    spans[axis] = spans[axis][start:stop]
    return sliced(x, spans)


def order_reversed(x: Tracer) -> Tracer:
    """Its own inverse, and free of overflow."""
    return -x if is_floating(x) else ~x
