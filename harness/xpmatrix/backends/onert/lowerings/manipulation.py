"""Functions that move elements."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from xpmatrix.backends.onert.array import Tracer, emit
from xpmatrix.backends.onert.errors import InvalidType, InvalidValue, NoRoute
from xpmatrix.backends.onert.graph import Node, Tensor
from xpmatrix.model import Shape
from . import checks, glue


def broadcast_shapes(*shapes: Shape) -> Shape:
    return checks.common_shape((), *map(checks.shape_of, shapes))


def broadcast_to(x: Tracer, /, shape: Shape) -> Tracer:
    x, shape = checks.array(x), checks.shape_of(shape)
    if checks.common_shape(x.shape, shape) != shape:
        raise InvalidValue(f"shape {x.shape} does not broadcast to {shape}")
    return emit("BROADCAST_TO", [x, glue.integers(shape)], shape)


def broadcast_arrays(*arrays: Tracer) -> tuple[Tracer, ...]:
    shape = broadcast_shapes(*(checks.array(x).shape for x in arrays))
    return tuple(broadcast_to(x, shape) for x in arrays)


def _joinable(arrays: Sequence[Tracer]) -> list[Tracer]:
    if not isinstance(arrays, tuple | list):
        raise InvalidType("expected a tuple or list of arrays")
    return checks.promoted(*map(checks.array, arrays))


def concat(arrays: Sequence[Tracer], /, *, axis: int | None = 0) -> Tracer:
    parts = _joinable(arrays)
    if axis is None:
        parts, axis = [glue.flat(x) for x in parts], 0
    axis = checks.axis_of(axis, parts[0].ndim)
    if len({(x.ndim, glue.with_side(x.shape, axis)) for x in parts}) > 1:
        raise InvalidValue("the arrays differ in shape off the axis")
    shape = glue.with_side(parts[0].shape, axis, sum(x.shape[axis] for x in parts))
    return emit("CONCATENATION", parts, shape, axis=axis)


def stack(arrays: Sequence[Tracer], /, *, axis: int = 0) -> Tracer:
    parts = _joinable(arrays)
    shape = parts[0].shape
    if any(x.shape != shape for x in parts):
        raise InvalidValue("the arrays differ in shape")
    axis = checks.axis_of(axis, len(shape) + 1)
    stacked = (*shape[:axis], len(parts), *shape[axis:])
    return emit("PACK", parts, stacked, valuesCount=len(parts), axis=axis)


def unstack(x: Tracer, /, *, axis: int = 0) -> tuple[Tracer, ...]:
    x = checks.array(x)
    axis = checks.axis_of(axis, x.ndim)
    parts = [Tensor(glue.with_side(x.shape, axis), x.dtype.name) for _ in range(x.shape[axis])]
    Node("UNPACK", [x.tensor], parts, {"num": len(parts), "axis": axis})
    return tuple(map(Tracer, parts))


def reshape(x: Tracer, /, shape: Shape, *, copy: bool | None = None) -> Tracer:
    x, sides = checks.array(x), checks.integer_tuple(shape)
    if sides.count(-1) == 1 and (known := -math.prod(sides)) > 0:
        sides = glue.with_side(sides, sides.index(-1), x.size // known)
    if math.prod(checks.shape_of(sides)) != x.size:
        raise InvalidValue(f"cannot reshape {x.shape} to {shape}")
    return glue.copied(x, sides)


def expand_dims(x: Tracer, /, axis: int | tuple[int, ...]) -> Tracer:
    x, new = checks.array(x), checks.integer_tuple(axis)
    for at in sorted(checks.axes_of(new, x.ndim + len(new))):
        shape = (*x.shape[:at], 1, *x.shape[at:])
        x = emit("EXPAND_DIMS", [x, glue.integers(at)], shape, glue=True)
    return Tracer(x.tensor)


def squeeze(x: Tracer, /, axis: int | tuple[int, ...]) -> Tracer:
    x = checks.array(x)
    axes = checks.axes_of(checks.integer_tuple(axis), x.ndim)
    if any(x.shape[at] != 1 for at in axes):
        raise InvalidValue(f"axis {axis} of shape {x.shape} is not of length 1")
    shape = glue.without_axes(x.shape, axes)
    # With no axes named, SQUEEZE drops every one that it can.
    return emit("SQUEEZE", [x], shape, squeezeDims=tuple(sorted(axes))) if axes else glue.copied(x)


def permute_dims(x: Tracer, /, axes: tuple[int, ...]) -> Tracer:
    x = checks.array(x)
    order = checks.axes_of(checks.integer_tuple(axes), x.ndim)
    if len(order) != x.ndim:
        raise InvalidValue(f"{axes} is no permutation of {x.ndim} axes")
    return glue.transposed(x, order)


def moveaxis(
    x: Tracer, source: int | tuple[int, ...], destination: int | tuple[int, ...], /
) -> Tracer:
    x = checks.array(x)
    sources, targets = (
        checks.axes_of(checks.integer_tuple(axes), x.ndim) for axes in (source, destination)
    )
    if len(sources) != len(targets):
        raise InvalidValue("source and destination differ in length")
    order = [axis for axis in range(x.ndim) if axis not in sources]
    for target, axis in sorted(zip(targets, sources, strict=True)):
        order.insert(target, axis)
    return glue.transposed(x, order)


def flip(x: Tracer, /, *, axis: checks.Axes = None) -> Tracer:
    x = checks.array(x)
    axes = checks.axes_of(axis, x.ndim)
    return glue.sliced(x, [range(n)[:: -1 if at in axes else 1] for at, n in enumerate(x.shape)])


def roll(x: Tracer, /, shift: int | tuple[int, ...], *, axis: checks.Axes = None) -> Tracer:
    x, shifts = checks.array(x), checks.integer_tuple(shift)
    axes = (
        None if axis is None else [checks.axis_of(at, x.ndim) for at in checks.integer_tuple(axis)]
    )
    if len(shifts) != 1 and (axes is None or len(shifts) != len(axes)):
        raise InvalidValue("shift and axis differ in length")
    if not x.size or not x.ndim:
        return glue.copied(x)
    sources = np.roll(glue.positions(x.shape), [step % x.size for step in shifts], axes)
    return glue.reshaped(glue.gathered(glue.flat(x), glue.integers(sources.ravel())), x.shape)


def repeat(x: Tracer, repeats: Any, /, *, axis: int | None = None) -> Tracer:
    if isinstance(repeats, Tracer):
        raise NoRoute("with an array of repeats, the shape of the result depends on the data")
    x, (count,) = checks.array(x), checks.shape_of(checks.integer(repeats))
    if axis is None:
        x, axis = glue.flat(x), 0
    axis = checks.axis_of(axis, x.ndim)
    return glue.gathered(x, glue.integers(np.arange(x.shape[axis]).repeat(count)), axis)


def tile(x: Tracer, repetitions: tuple[int, ...], /) -> Tracer:
    x, counts = checks.array(x), checks.shape_of(repetitions)
    rank = max(x.ndim, len(counts))
    sides, counts = ((1,) * (rank - len(each)) + each for each in (x.shape, counts))
    shape = [side * count for side, count in zip(sides, counts, strict=True)]
    return emit("TILE", [glue.reshaped(x, sides), glue.integers(counts)], shape)
