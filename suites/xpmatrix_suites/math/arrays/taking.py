"""The indexing functions, which pick elements along one axis."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from xpmatrix.inputs import Fill, large, shuffled
from xpmatrix.model import Array, Call, Shape, call, dtype_info
from xpmatrix.ops import LeftOpen, Op, declare, refusable, require
from xpmatrix.ops.argument import Argument, Chooser, Given
from xpmatrix.ops.kinds import Axis, Data, blank, choose_broadcast
from xpmatrix.oracle import Exactly, Expectation
from .rules import axis_of, common_shape, gather, picked, replaced, stretched, unstretched


def from_start(indices: int | Array, side: int) -> Array:
    """Indices into an axis of this length, with the negative ones resolved."""
    require(dtype_info(np.asarray(indices)).integer, "indices are integers")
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
    taken = picked(x, axis, from_start(indices, x.shape[axis]))
    return Exactly(taken).needing("2024.12" if (indices < 0).any() else "")


def take_along_axis(x: Array, indices: Array, /, *, axis: int = -1) -> Expectation:
    along = axis_of(axis, x.ndim)
    require(indices.ndim == x.ndim, "the ranks differ")
    shape = common_shape([replaced(x.shape, along, 1), indices.shape])
    chosen = stretched(from_start(indices, x.shape[along]), shape)
    taken = gather(x, shape, lambda *i: replaced(unstretched(i, x.shape), along, chosen))
    # The standard names no dtype for these indices, so only the usual one must work.
    return refusable(Exactly(taken), indices.dtype != np.int64)


@dataclass(frozen=True, eq=False)
class _Indices(Argument):
    name: str = "indices"
    along: bool = False
    """They have the rank of `x`, and broadcast with it beside the axis."""

    def choose(self, chooser: Chooser, given: Given) -> Any:
        x, axis = given["x"], given.get("axis", -1) % given["x"].ndim
        side = x.shape[axis]
        counts = {"some": [6, 1], "all and more": [side + 1], "none": [0]}
        count = chooser.choose("count", counts, lambda draw: draw.side(0, 33)) if side else 0
        shape: Shape = (count,)
        if self.along:
            own, shape = choose_broadcast(chooser, "indices shape", x.shape)
            require(len(own) == x.ndim, "the ranks differ")
            given["x"] = blank(replaced(own, axis, side), chooser.dtype)
            shape = replaced((1,) * (x.ndim - len(shape)) + shape, axis, count)
        dtypes = {"int64": ["int64"], "another": ["int32", "uint8"][: 1 + (side < 256)]}
        dtype = chooser.choose("index dtype", dtypes)
        negative = chooser.choose(
            "sign", {"positive": [False], "negative": [True] * (dtype[0] == "i")}
        )
        return indices_into(side or 1, shape, chooser.fill, dtype, negative=negative)

    def check(self, given: Given) -> str:
        x, indices, axis = given["x"], given[self.name], given.get("axis", -1) % given["x"].ndim
        differ = self.along and replaced(x.shape, axis) != replaced(indices.shape, axis)
        return "broadcast" if differ else ""

    def simpler(self, given: Given) -> Iterator[Given]:
        indices, side = given[self.name], given["x"].shape[given.get("axis", -1)]
        yield given | {self.name: np.where(indices < 0, indices.astype(int) + side, indices)}

    def fit(self, given: Given) -> Any:
        indices, side = given[self.name], given["x"].shape[given.get("axis", -1)]
        return np.clip(indices.astype(int), -side, side - 1).astype(indices.dtype)


def _taking(right: Callable[..., Expectation], axis: Axis, indices: _Indices, since: str) -> Op:
    name = right.__name__

    def hard_inputs(fill: Fill) -> Iterator[Call]:
        yield call(name, fill.ordinary(3), np.array([3], "int32"))
        # In a square, the wrong axis gives a wrong answer and not a refusal.
        square = indices_into(4, (4, 4)[: 1 + indices.along], fill)
        yield call(name, fill.ordinary((4, 4)), square, axis=-1)

    def large_inputs(fill: Fill, size: int) -> Iterator[Call]:
        line, matrix = large.line(size), large.matrix(size)
        for shape, along in ((line, 0), (matrix, 0), (matrix, -1)):
            side = shape[along]
            chosen = large.indices(fill, shape if indices.along else (side,), side)
            yield call(name, large.ordinary(fill, shape), chosen, axis=along)

    return declare(
        name,
        right,
        Data(min_rank=1),
        axis,
        indices,
        section="indexing",
        since=since,
        sweep=hard_inputs,
        large=large_inputs,
        # A kernel that mistakes a negative index reads beside the array, and fails by chance.
        classify=lambda made: "negative-index" if (made.args[1] < 0).any() else "",
    )


OPS = (
    _taking(take, Axis(optional="for a vector", checked=False), _Indices(), "2022.12"),
    _taking(take_along_axis, Axis(), _Indices(along=True), "2024.12"),
)
