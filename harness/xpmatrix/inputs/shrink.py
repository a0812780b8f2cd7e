"""Smaller and simpler forms of a list of arrays, the most promising first."""

from collections.abc import Iterator

import numpy as np

from xpmatrix.inputs.fill import is_ordinary
from xpmatrix.model import Array, dtype_info


def _spread(arrays: list[Array]) -> list[Array]:
    """The arrays broadcast together, or none where they cannot be."""
    try:
        return list(np.broadcast_arrays(*arrays))
    except ValueError:
        return []


def one_element(arrays: list[Array], at: tuple[int, ...] | None) -> Iterator[list[Array]]:
    """Where an op works element by element, those behind the result at `at` are all it needs."""
    if any(array.size == 0 for array in arrays):
        yield [np.ones([side or 1 for side in array.shape], array.dtype) for array in arrays]
    elif (spread := _spread(arrays)) and any(array.shape != (1,) for array in arrays):
        shape = spread[0].shape
        if at is None or len(at) != len(shape) or any(map(int.__ge__, at, shape)):
            at = (0,) * len(shape)
        yield [np.array([array[at]], array.dtype) for array in spread]


def plain_values(arrays: list[Array]) -> Iterator[list[Array]]:
    """Small whole values for unusual ones, with the same ties and, as far as they reach, order."""

    def plain(array: Array) -> Array:
        if not dtype_info(array).numeric or (is_ordinary(array) | (array == 0)).all():
            return array
        ranks = np.unique(array.ravel(), return_inverse=True)[1]
        return (ranks % 97 + 1).astype(array.dtype).reshape(array.shape)

    yield list(map(plain, arrays))


def smaller_shapes(arrays: list[Array]) -> Iterator[list[Array]]:
    if any(array.shape != (array.size,) or array.size != arrays[0].size for array in arrays) and (
        spread := _spread(arrays)
    ):
        yield [array.flatten() for array in spread]
    yield from _shorter(arrays)


def simpler_values(arrays: list[Array]) -> Iterator[list[Array]]:
    yield from plain_values(arrays)
    for position, array in enumerate(arrays):
        for simpler in _simpler(array):
            yield [*arrays[:position], simpler, *arrays[position + 1 :]]


def _shorter(arrays: list[Array]) -> Iterator[list[Array]]:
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
    if not dtype_info(array).numeric or not array.size:
        return
    one = np.ones((), array.dtype)
    with np.errstate(all="ignore"):
        usual = is_ordinary(array) & (array != 0)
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
