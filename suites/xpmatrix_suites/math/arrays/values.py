"""The values that fill an op's data, by what the op does with them."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from xpmatrix.dtypes._standard import ALL, partners
from xpmatrix.inputs.fill import Fill, extreme_values, inwards, special_values
from xpmatrix.inputs.values import shuffled
from xpmatrix.model.call import Array, Shape
from xpmatrix.ops.reference import LeftOpen
from xpmatrix.oracle.ulp import is_subnormal

Source = Callable[[Fill, Shape], Array]
Values = Callable[[str], list[Source]]
"""The sources that suit a dtype, the ordinary one first."""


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


def special(fill: Fill, shape: Shape) -> Array:
    return shuffled(fill, special_values(fill.dtype), shape)


def extreme(fill: Fill, shape: Shape) -> Array:
    return shuffled(fill, extreme_values(fill.dtype), shape)


def mixed_pairs(fill: Fill, among: tuple[str, ...] = ALL) -> Iterator[tuple[Array, Array]]:
    """Telling values of the cell's dtype and of dtypes that it promotes with, in one shape."""
    others = partners(fill.dtype, among)
    for other in others if fill.depth else dict.fromkeys(others[:1] + others[-1:]):
        yield telling(fill, fill.dtype), telling(fill, other)


def telling(fill: Fill, dtype: str, shape: Shape = (4, 16)) -> Array:
    """Ordinary, special and extreme values side by side."""
    share = (math.prod(shape) // 3,)
    pools = (special_values(dtype), extreme_values(dtype), fill.ordinary(share, dtype))
    return shuffled(fill, np.concatenate([shuffled(fill, pool, share) for pool in pools]), shape)


def _close(fill: Fill, shape: Shape) -> Array:
    """Ties, neighbours that a narrower type would tie, and zeros."""
    pool = fill.ordinary(3 + math.prod(shape) // 200)
    kind = pool.dtype.kind
    if kind == "b":
        return fill.ordinary(shape)
    groups = [pool, pool + 1 if kind in "iu" else pool * (1 + np.finfo(pool.dtype).eps)]
    if kind == "c":
        groups += [pool.conj(), pool.real, pool - pool.real]
    return shuffled(fill, np.concatenate([*groups, np.zeros_like(pool[::2])]), shape)


def _normal_extreme(fill: Fill, shape: Shape) -> Array:
    pool = extreme_values(fill.dtype)
    pool = pool[~is_subnormal(pool)]
    if pool.dtype.kind in "iu":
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


def _by_kind(usual: Source, limits: Source, nonfinite: Source) -> Values:
    sources = {"b": [usual], "i": [usual, limits], "u": [usual, limits]}
    return lambda dtype: sources.get(np.dtype(dtype).kind, [usual, limits, nonfinite])


MOVED = _by_kind(Fill.ordinary, extreme, special)
COMPARED = _by_kind(_close, _normal_extreme, special)
ORDERED = _by_kind(_close, _normal_extreme, _ordered_special)
