"""The indexing functions, which pick elements along one axis."""

from collections.abc import Callable, Iterator

import numpy as np

from xpmatrix.inputs.draw import Draw
from xpmatrix.inputs.fill import Fill
from xpmatrix.inputs.values import shuffled
from xpmatrix.model.call import Array, Call, Shape
from xpmatrix.ops.reference import LeftOpen, refusable, require
from xpmatrix.oracle.arrays import Exactly
from xpmatrix.oracle.expectation import Expectation
from xpmatrix_suites.math.arrays.records import (
    INDEX_DTYPES,
    Checks,
    Function,
    OnArray,
    array_record,
    bad_axes,
    inner,
)
from xpmatrix_suites.math.arrays.rules import (
    axis_of,
    common_shape,
    gather,
    picked,
    replaced,
    stretched,
    unstretched,
)
from xpmatrix_suites.math.arrays.shrink import refitting, with_args

SECTION = "indexing"


def from_start(indices: int | Array, side: int) -> Array:
    """Indices into an axis of this length, with the negative ones resolved."""
    require(np.asarray(indices).dtype.kind in "iu", "indices are integers")
    index = np.asarray(indices, np.intp)
    if ((index < -side) | (index >= side)).any():
        raise LeftOpen("an index is out of bounds")
    return np.asarray(index + side * (index < 0))


def indices_into(
    side: int, shape: Shape, fill: Fill, dtype: str = "int64", *, negative: bool = False
) -> Array:
    """Valid indices, the last among them, with repeats if there is room."""
    if not side:
        return np.zeros([0 for _ in shape], dtype)
    indices = shuffled(fill, np.arange(side, dtype=dtype), shape)
    indices.flat[:1] = side - 1
    if negative:
        indices.flat[::2] -= side
    return indices


def take(x: Array, indices: Array, /, *, axis: int | None = None) -> Expectation:
    require(indices.ndim == 1 and (axis is not None or x.ndim == 1), "one axis of indices")
    require(-x.ndim <= (axis or 0) < x.ndim, "no such axis")
    axis = (axis or 0) % x.ndim
    taken = picked(x, axis, from_start(indices, x.shape[axis]).tolist())
    return Exactly(taken).needing("2024.12" if (indices < 0).any() else "")


def _take_forms(f: Function, x: Array, fill: Fill) -> Iterator[Call]:
    yield f(x.ravel(), indices_into(x.size, (x.size + 1,), fill))
    for axis, dtype, negative in (
        (inner(x), "int64", False),
        (-x.ndim, "int64", True),
        (x.ndim - 1, "int32", True),
    ):
        yield f(x, indices_into(x.shape[axis], (6,), fill, dtype, negative=negative), axis=axis)


def _take_extras(f: Function, fill: Fill) -> Iterator[Call]:
    x = fill.ordinary((3,))
    yield f(x, np.array([3], "int32"))
    yield f(x, np.array([2, 0], "int32"))
    yield f(fill.ordinary((2, 3)), np.array([2, 0], "int32"), axis=1)
    if fill.depth:
        yield f(x, np.array([], "int32"))
        yield f(x, np.array([2, 0], "uint8"))


def _take_drawn(f: Function, x: Array, draw: Draw) -> Call:
    axis, dtype = draw.axis(x.ndim), draw.choice(INDEX_DTYPES)
    shape = (draw.integer(1, 7),)
    return f(x, indices_into(x.shape[axis], shape, draw, dtype, negative=draw.boolean()), axis=axis)


def take_along_axis(x: Array, indices: Array, /, *, axis: int = -1) -> Expectation:
    along = axis_of(axis, x.ndim)
    require(indices.ndim == x.ndim, "the ranks differ")
    shape = common_shape([replaced(x.shape, along, 1), indices.shape])
    chosen = stretched(from_start(indices, x.shape[along]), shape)
    taken = gather(x, shape, lambda *i: replaced(unstretched(i, x.shape), along, chosen))
    # The standard names no dtype for these indices, so only the usual one must work.
    return refusable(Exactly(taken), indices.dtype != np.int64)


def _along_forms(f: Function, x: Array, fill: Fill) -> Iterator[Call]:
    def along(axis: int, count: int, dtype: str, negative: bool = False) -> Array:
        shape = replaced(x.shape, axis % x.ndim, count if x.shape[axis] else 0)
        return indices_into(x.shape[axis] or 1, shape, fill, dtype, negative=negative)

    yield f(x, along(-1, x.shape[-1], "int64"))
    yield f(x, along(inner(x), 6, "int64"), axis=inner(x))
    yield f(x, along(0, 2, "int32"), axis=0)
    yield f(x, along(-1, 3, "int64", negative=True), axis=x.ndim - 1)


def _along_extras(f: Function, fill: Fill) -> Iterator[Call]:
    # Square, so that the wrong axis gives a wrong answer and not a refusal.
    yield f(fill.ordinary((4, 4)), indices_into(4, (1, 4), fill), axis=-1)
    yield f(fill.ordinary((1, 4)), indices_into(4, (3, 5), fill))
    if fill.depth:
        yield f(fill.ordinary((3,)), np.array([3], "int32"))


def _along_drawn(f: Function, x: Array, draw: Draw) -> Call:
    axis, dtype = draw.axis(x.ndim), draw.choice(INDEX_DTYPES)
    shape = replaced(x.shape, axis % x.ndim, draw.integer(1, 5))
    return f(x, indices_into(x.shape[axis], shape, draw, dtype, negative=draw.boolean()), axis=axis)


def _negative_first(others: Checks) -> Callable[[Call], str]:
    """A kernel that mistakes a negative index reads beside the array, and fails by chance."""
    return lambda node: "negative-index" if (node.args[1] < 0).any() else others(node)


def _along_check(node: Call) -> str:
    x, indices = node.args
    axis = node.kwargs.get("axis", -1) % x.ndim
    if replaced(x.shape, axis) != replaced(indices.shape, axis):
        return "broadcast"
    return "keywords" if node.kwargs else "ordinary"


def _refit(node: Call) -> Call:
    x, indices = node.args
    side = x.shape[node.kwargs.get("axis", -1)]
    return with_args(node, x, np.clip(indices, -side * (indices.dtype.kind == "i"), side - 1))


def _candidates(node: Call) -> Iterator[Call]:
    x, indices = node.args
    if (indices < 0).any():
        counted = indices + x.shape[node.kwargs.get("axis", -1)] * (indices < 0)
        yield with_args(node, x, np.asarray(counted, indices.dtype))
    yield from refitting(_refit)(node)


_BAD_AXIS = bad_axes(lambda f, x, axis: f(x, np.zeros(x.shape, "int64"), axis=axis))

OPS = (
    array_record(
        "take",
        SECTION,
        take,
        OnArray(_take_forms, _take_drawn, [_take_extras], min_rank=1),
        since="2022.12",
        own_check=_negative_first(Checks()),
        candidates=_candidates,
    ),
    array_record(
        "take_along_axis",
        SECTION,
        take_along_axis,
        OnArray(_along_forms, _along_drawn, [_along_extras, _BAD_AXIS], min_rank=1),
        since="2024.12",
        own_check=_negative_first(Checks(plain=_along_check)),
        candidates=_candidates,
    ),
)
