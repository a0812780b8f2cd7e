"""Smaller forms of a failing call, most promising first.

A candidate may be no valid input at all; the engine drops those that the reference rejects.
"""

from collections.abc import Iterator

import numpy as np

from xpmatrix.inputs.fill import ORDINARY_RANGE
from xpmatrix.model.call import Array, Call, arrays_in, with_arrays

Index = tuple[int, ...] | None


def shrink_arrays(call: Call, at: Index = None) -> Iterator[Call]:
    """Cut axes, drop dimensions and keywords, then simplify values."""
    arrays = arrays_in(call)
    for smaller in _smaller(arrays):
        yield with_arrays(call, smaller)
    for dropped in call.kwargs:
        yield Call(call.op, call.args, {k: v for k, v in call.kwargs.items() if k != dropped})
    for position, array in enumerate(arrays):
        for simpler in _simpler(array):
            yield with_arrays(call, [*arrays[:position], simpler, *arrays[position + 1 :]])


def shrink_elementwise(call: Call, at: Index = None) -> Iterator[Call]:
    """Go straight to the elements behind the result at `at`, then on as `shrink_arrays` does."""
    arrays = arrays_in(call)
    if arrays and any(array.shape != (1,) for array in arrays):
        spread = np.broadcast_arrays(*arrays)
        if at is not None and len(at) == spread[0].ndim and spread[0].size:
            yield with_arrays(call, [np.array([array[at]], array.dtype) for array in spread])
        if any(array.ndim != 1 or array.size != spread[0].size for array in arrays):
            yield with_arrays(call, [array.flatten() for array in spread])
    yield from shrink_arrays(call)


def no_shrinking(call: Call, at: Index = None) -> Iterator[Call]:
    return iter(())


def _smaller(arrays: list[Array]) -> Iterator[list[Array]]:
    axes = [(i, axis) for i, array in enumerate(arrays) for axis in range(-array.ndim, 0)]
    length = {(i, axis): arrays[i].shape[axis] for i, axis in axes}
    groups: dict[tuple[tuple[int, int], ...], None] = {}
    for one in sorted((a for a in axes if length[a] > 1), key=lambda a: -length[a]):
        equal = [other for other in axes if length[other] == length[one]]
        # Axes that broadcast together, then those that must stay equal, then the one alone.
        groups[tuple(other for other in equal if other[1] == one[1])] = None
        groups[tuple(equal)] = None
        groups[(one,)] = None
    for depth in range(max((n.bit_length() for n in length.values()), default=0) + 1):
        for group in groups:
            for kept in _cuts(length[group[0]], depth):
                yield _cut(arrays, group, kept)
        if depth == 0:
            yield from _flatter(arrays)


def _cuts(length: int, depth: int) -> list[slice]:
    """One element, then a half, then all but a quarter, an eighth and so on, from either end."""
    kept = 1 if depth == 0 else length - (length >> depth)
    if kept == length or (depth > 0 and kept == 1):
        return []
    return [slice(0, kept), slice(length - kept, length)]


def _cut(arrays: list[Array], group: tuple[tuple[int, int], ...], kept: slice) -> list[Array]:
    cut = list(arrays)
    for i, axis in group:
        cut[i] = cut[i].take(np.arange(kept.start, kept.stop), axis)
    return cut


def _flatter(arrays: list[Array]) -> Iterator[list[Array]]:
    top = max((array.ndim for array in arrays), default=0)
    for axis in range(-top, 0) if top > 1 else ():
        deep = [array.ndim >= max(-axis, 2) for array in arrays]
        pairs = list(zip(arrays, deep, strict=True))
        if all(array.shape[axis] == 1 for array, has_axis in pairs if has_axis):
            yield [array.squeeze(axis) if has_axis else array for array, has_axis in pairs]


def _simpler(array: Array) -> Iterator[Array]:
    if array.dtype.kind not in "iufc" or not array.size:
        return
    one = np.ones((), array.dtype)
    with np.errstate(all="ignore"):
        size = abs(array.astype(np.complex128))
        usual = (size >= ORDINARY_RANGE[0]) & (size <= ORDINARY_RANGE[1])
        candidates = [np.where(usual, array, one), np.where(usual, np.round(array), array)]
        if array.size > 16:
            candidates.insert(0, np.ones_like(array))
        else:
            spots = np.arange(array.size).reshape(array.shape)
            candidates += [np.where(spots == i, one, array) for i in np.flatnonzero(~usual)]
    # Rounding may make zeros, which are then no simpler than what they replace.
    for candidate in candidates:
        if candidate.tobytes() != array.tobytes() and not ((candidate == 0) & usual).any():
            yield candidate.astype(array.dtype)
