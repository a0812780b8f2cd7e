"""The values that fill an op's data, by what the op does with them."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from xpmatrix.inputs import Fill, Values, extreme_values, inwards, shuffled, special_values
from xpmatrix.model import Array, Call, Shape, call, dtype_info
from xpmatrix.ops import LeftOpen, require
from xpmatrix.oracle import is_subnormal

_MOST_PAIRS = 2**22


def require_comparable(*arrays: Array) -> None:
    if any(is_subnormal(array).any() for array in arrays):
        raise LeftOpen("a subnormal may compare as zero")


def require_ordered(*arrays: Array) -> None:
    require_comparable(*arrays)
    if any((array != array).any() for array in arrays):
        raise LeftOpen("the order of nan")


def has_both_zeros(*arrays: Array) -> bool:
    signs = {sign for array in arrays for sign in np.signbit(array[array == 0]).tolist()}
    return len(signs) == 2


def require_few_pairs(first: Any, second: Any) -> None:
    """A graph without a kernel for searching compares each element with each."""
    require(np.size(first) * np.size(second) <= _MOST_PAIRS, "the search is too large")


def mixed_values(fill: Fill, dtype: str, shape: Shape = (4, 16)) -> Array:
    """Ordinary, special and extreme values side by side."""
    share = (math.prod(shape) // 3,)
    pools = (special_values(dtype), extreme_values(dtype), fill.ordinary(share, dtype))
    return shuffled(fill, np.concatenate([shuffled(fill, pool, share) for pool in pools]), shape)


def unordered(name: str, fill: Fill) -> Iterator[Call]:
    """Nan and both zeros, whose order is open, but which must not end the process."""
    if dtype_info(fill.dtype).floating:
        yield call(name, shuffled(fill, special_values(fill.dtype), (40,)))


def _close(fill: Fill, shape: Shape) -> Array:
    """Ties, neighbours that a narrower type would tie, and zeros."""
    info, pool = dtype_info(fill.dtype), fill.ordinary(3 + math.prod(shape) // 200)
    if info.boolean:
        return fill.ordinary(shape)
    groups = [pool, pool + 1 if info.integer else pool * (1 + info.limits.eps)]
    if info.complex:
        groups += [pool.conj(), pool.real, pool - pool.real]
    return shuffled(fill, np.concatenate([*groups, np.zeros_like(pool[::2])]), shape)


def _normal_extreme(fill: Fill, shape: Shape) -> Array:
    pool = extreme_values(fill.dtype)
    pool = pool[~is_subnormal(pool)]
    if dtype_info(pool).integer:
        # The limits and their neighbours decide most comparisons, and must meet in short lanes.
        ends = np.resize(pool[[0, 1, -2, -1]], len(pool))
        pool = np.concatenate([pool, ends, np.zeros(1, pool.dtype)])
    return shuffled(fill, pool, shape)


def neighbours(dtype: str) -> Array:
    """A row for each extreme value and the next one towards zero, in either order."""
    edges = extreme_values(dtype)
    pairs = np.stack([edges, inwards(edges)], axis=1)
    pairs = pairs[~is_subnormal(pairs).any(axis=1)]
    return np.concatenate([pairs, pairs[:, ::-1]])


def _ordered_special(fill: Fill, shape: Shape) -> Array:
    return shuffled(fill, np.array([-0.0, 1, -1, np.inf, -np.inf], fill.dtype), shape)


COMPARED = Values(_close, _normal_extreme)
ORDERED = Values(_close, _normal_extreme, (_ordered_special,))
