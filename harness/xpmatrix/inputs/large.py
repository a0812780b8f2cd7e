"""Shapes and values for large arrays. Every side is odd, so that every block size leaves a tail."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from xpmatrix.inputs.fill import Fill
from xpmatrix.model import Array, Shape, dtype_info, eps_of
from xpmatrix.model.cyclic import Recipe, from_recipe

PERIODIC_ROWS = 31
"""The rows of a `matrix` repeat after so many."""
_ROW_FACTOR = 37
PERIOD = PERIODIC_ROWS * _ROW_FACTOR
"""An element that moves by a multiple of this goes unseen, so it is no likely size of a block."""
_MOST_PLANTED = 2000
_WIDEST_FACTOR = 2**25 + 1
_MOST_VARIED = 2**21


def line(size: int) -> Shape:
    """Like the other shapes, it has `size` elements or a few more."""
    return (size | 1,)


def matrix(size: int) -> Shape:
    side = math.isqrt(size) + 1
    return side | 1, _ROW_FACTOR * (-(-side // _ROW_FACTOR) | 1)


def cube(size: int) -> Shape:
    side = round(size ** (1 / 3)) | 1
    return side, -(-size // (side * (side + 2))) | 1, side + 2


def product_sides(size: int) -> Shape:
    """The rows, the terms and the columns of a product: each past 512 at 2**20."""
    side = min(math.isqrt(size) // 2, 1200) | 1
    return side + 2, side + 6, side + 4


def cycled(
    period: Array, shape: Shape, places: Sequence[int] = (), planted: Any = (), step: int = 0
) -> Array:
    """`period` over and over, but for the values `planted` in turn at `places`."""
    values = np.resize(np.asarray(planted).astype(period.dtype), len(places))
    return from_recipe(Recipe(period.ravel(), shape, step, list(places), values))


def ordinary(fill: Fill, shape: Shape) -> Array:
    return cycled(fill.ordinary(PERIOD), shape)


def varied(fill: Fill, shape: Shape) -> Array:
    """Whole numbers in no order, of which most differ if the dtype has that many."""
    size = math.prod(shape)
    # Each distinct value costs a reference in Python some hundred bytes.
    if size > _MOST_VARIED or whole_limit(fill.dtype) < 2 * size:
        return ordinary(fill, shape)
    return cycled(fill.rng.integers(0, size, PERIOD).astype(fill.dtype), shape, step=1)


def ascending(fill: Fill, shape: Shape) -> Array:
    """Whole numbers from 0, in runs as short as the dtype allows."""
    run = -(-math.prod(shape) // whole_limit(fill.dtype))
    return cycled(np.zeros(run, fill.dtype), shape, step=1)


def indices(fill: Fill, shape: Shape, side: int) -> Array:
    """From all over an axis of this length, with the last index last."""
    return cycled(fill.rng.integers(0, side, PERIOD), shape, [-1], side - 1)


def scattered(fill: Fill, shape: Shape, count: int) -> list[int]:
    """The last place, the first, and others at random: `count` in all, or as many as fit."""
    size = math.prod(shape)
    others = fill.rng.integers(0, size, min(count, _MOST_PLANTED)).tolist()
    return list(dict.fromkeys([size - 1, 0, *others]))[:count]


def whole_limit(dtype: str) -> int:
    """Up to this, the dtype holds every whole number."""
    info = dtype_info(dtype)
    if info.floating:
        return int(2 / eps_of(dtype))
    return int(info.limits.max) if info.integer else 1


def units(fill: Fill, count: int) -> Array:
    """None is zero, and most are 1, so that a sum shows a lost block as well as a lost term."""
    info = dtype_info(fill.dtype)
    pool = [1, 1, 1j, -1] if info.complex else [1, 2] if info.unsigned else [1, 1, -1]
    return np.asarray(fill.rng.choice(np.array(pool).astype(fill.dtype), count))


def thinned_units(fill: Fill, shape: Shape, share: float) -> Array:
    """`units` in this share of the places, the first and the last among them; else zeros.

    A share over 1 goes into an odd factor, whose digits a narrower type would lose.
    """
    period = units(fill, PERIOD)
    if share >= 1:
        factor = (int(min(share, whole_limit(fill.dtype) // 2 or 1, _WIDEST_FACTOR)) - 1) | 1
        return cycled(period * np.array(factor).astype(fill.dtype), shape)
    count = max(int(share * math.prod(shape)), 2)
    if count <= _MOST_PLANTED:
        return cycled(np.zeros(1, fill.dtype), shape, scattered(fill, shape, count), period)
    period[fill.rng.permutation(PERIOD)[max(int(share * PERIOD), 1) :]] = 0
    return cycled(period, shape, [0, -1], 1)
