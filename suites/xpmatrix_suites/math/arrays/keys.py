"""Which elements a subscript selects, by the standard's chapter on indexing."""

import math
from typing import Any

import numpy as np

from xpmatrix.model import Array, Shape, arrays_in, dtype_info
from xpmatrix.ops import LeftOpen, MustRaise, ShouldRaise, require
from .rules import as_tuple, common_shape, grid, positions
from .taking import from_start


def index_arrays(key: Any) -> list[Array]:
    return [array for array in arrays_in(key) if dtype_info(array).integer]


def is_mask(key: Any) -> bool:
    return any(dtype_info(array).boolean for array in arrays_in(key))


def selected(shape: Shape, key: Any) -> Array:
    """The row-major position of each selected element, in the shape of the selection."""
    parts = as_tuple(key)
    if is_mask(key):
        if len(parts) > 1:
            raise LeftOpen("a boolean array is not the sole index")
        return _masked(shape, parts[0])
    if index_arrays(key):
        return _zipped(shape, parts)
    return _sliced(shape, _spelt_out(parts, len(shape)))


def _spelt_out(parts: tuple[Any, ...], rank: int) -> list[Any]:
    """`parts` with the ellipsis replaced by the slices that it stands for."""
    ellipses = sum(part is Ellipsis for part in parts)
    missing = rank - sum(part is not None and part is not Ellipsis for part in parts)
    if ellipses > 1:
        raise MustRaise("the key holds two ellipses")
    if missing < 0:
        raise MustRaise("the key has more indices than the array has axes")
    if missing and not ellipses:
        raise ShouldRaise("the key leaves out an axis")
    return [p for part in parts for p in ([slice(None)] * missing if part is Ellipsis else [part])]


def is_supported(part: slice, side: int) -> bool:
    """Whether the bounds of a slice lie where the standard asks for no clipping."""
    backwards = (part.step or 1) < 0
    low, high = (-side - 1, max(0, side - 1)) if backwards else (-side, side)
    # A backward slice from `side` is in the listed range, but starts out of bounds.
    return (part.start is None or -side <= part.start <= side - backwards) and (
        part.stop is None or low <= part.stop <= high
    )


def _sliced(shape: Shape, parts: list[Any]) -> Array:
    sides = iter(shape)
    result: list[int] = []
    # For each axis of the array: its first index, its step, and the result's axis for it.
    walks: list[tuple[int, int, int | None]] = []
    for part in parts:
        if part is None:
            result.append(1)
        elif not isinstance(part, slice):
            require(type(part) is int, "not an index")
            walks.append((int(from_start(part, next(sides))), 0, None))
        elif is_supported(part, side := next(sides)):
            chosen = range(side)[part]
            walks.append((chosen.start, chosen.step, len(result)))
            result.append(len(chosen))
        else:
            raise LeftOpen("a slice is out of bounds")
    index = grid(tuple(result))
    coordinates = [start if at is None else start + step * index[at] for start, step, at in walks]
    return positions(shape, coordinates, tuple(result))


def _zipped(shape: Shape, parts: tuple[Any, ...]) -> Array:
    if len(parts) != len(shape) or not all(isinstance(part, int | np.ndarray) for part in parts):
        raise LeftOpen("integer arrays stand only beside integers, one for each axis")
    try:
        result = common_shape(np.shape(part) for part in parts)
    except ValueError as why:
        raise MustRaise("the index arrays do not broadcast", "2024.12") from why
    return positions(shape, list(map(from_start, parts, shape)), result)


def _masked(shape: Shape, mask: Array) -> Array:
    if mask.ndim > len(shape):
        raise MustRaise("the mask has more axes than the array")
    if any(side not in (0, own) for side, own in zip(mask.shape, shape, strict=False)):
        raise MustRaise("the mask does not match the array")
    if mask.shape != shape[: mask.ndim]:
        raise LeftOpen("an empty mask of another shape")
    rest = shape[mask.ndim :]
    rows = np.array([i for i, chosen in enumerate(mask.ravel().tolist()) if chosen], np.intp)
    result = (len(rows), *rest)
    row, *others = grid(result)
    return positions((math.prod(mask.shape), *rest), [rows[row], *others], result)
