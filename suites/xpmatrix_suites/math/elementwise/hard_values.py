"""The values at which elementwise functions go wrong. Every function is swept with all of them."""

import functools
import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import bits, real_of
from xpmatrix.inputs.fill import ORDINARY_RANGE, Fill, extreme_values, seed_of, special_values
from xpmatrix.model.call import Array
from xpmatrix.oracle.ulp import parts_of

_RANDOM_VALUES = (48, 256, 2048)


@functools.lru_cache(maxsize=48)
def hard_values(dtype: str, arity: int, depth: int) -> dict[str, list[Array]]:
    """Flat operands by check. A call of one class alone lets no fault hide one of another."""
    fill = Fill(dtype, seed_of("hard values", dtype), depth)
    kind = np.dtype(dtype).kind
    if arity == 1:
        groups: Any = [(_singles(fill),)]
    elif arity == 3:
        groups = _triples(fill)
    else:
        groups = [*_pairs(fill), *(_MORE_PAIRS[kind](fill) if kind in _MORE_PAIRS else ())]
    columns = zip(*(np.broadcast_arrays(*group) for group in groups), strict=True)
    operands = _distinct([np.concatenate(column, axis=None).astype(dtype) for column in columns])
    special, extreme = _classes(operands)
    marks = {"ordinary": ~special & ~extreme, "special": special, "extreme": extreme & ~special}
    return {check: [x[chosen] for x in operands] for check, chosen in marks.items()}


def _distinct(operands: list[Array]) -> list[Array]:
    rows = np.stack(operands, axis=1)
    keys = rows.view(f"V{rows.itemsize * len(operands)}")[:, 0]
    kept = np.sort(np.unique(keys, return_index=True)[1])
    return [operand[kept] for operand in operands]


def _classes(operands: list[Array]) -> tuple[Array, Array]:
    """Which elements are special and which extreme, by the rules of `value_class`."""
    dtype = operands[0].dtype
    size: Any = abs(np.hstack([parts_of(x).astype(np.float64) for x in operands]))
    if dtype.kind in "fc":
        extreme = (size < ORDINARY_RANGE[0]) | (size > ORDINARY_RANGE[1])
        return (~np.isfinite(size) | (size == 0)).any(axis=1), extreme.any(axis=1)
    limit = 1 if dtype.kind == "b" else min(ORDINARY_RANGE[1], np.iinfo(dtype).max - 2)
    return np.zeros(len(size), bool), (size > limit).any(axis=1)


def _corners(dtype: str) -> Array:
    """The special values, and a few of each other sort to meet them."""
    kind, specials = np.dtype(dtype).kind, special_values(dtype)
    if kind in "bc":
        return specials
    if kind == "f":
        floats = np.finfo(dtype)
        sizes = np.array([2, 3, 0.5, 0.1, 2.7, floats.max, floats.tiny, floats.tiny / 4], dtype)
        return np.concatenate([specials, sizes, -sizes, -np.array([np.nan], dtype)])
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    wanted = (2, 3, 7, -2, -3, -7, low, low + 1, high - 1, high)
    return np.concatenate([specials, np.array([n for n in wanted if n >= low], dtype)])


def _singles(fill: Fill) -> Array:
    kind, count = np.dtype(fill.dtype).kind, _RANDOM_VALUES[fill.depth]
    pieces = [_corners(fill.dtype), extreme_values(fill.dtype), fill.extreme(count)]
    if kind in "iu":
        root = math.isqrt(np.iinfo(fill.dtype).max)
        pieces += [np.array([root, root + 1], fill.dtype), fill.between(count, -root, root)]
    elif kind == "f":
        pieces.append(_regions(fill, fill.dtype, count))
    elif kind == "c":
        pieces += _plane(fill, count)
    return np.concatenate(pieces)


def _regions(fill: Fill, dtype: str, count: int) -> Array:
    limits, rng = np.finfo(dtype), fill.rng
    small = 2.0 ** -np.linspace(1, limits.nmant + 3, count // 2)
    overflow = np.log(np.array([limits.max, limits.tiny, limits.smallest_subnormal, limits.eps]))
    turns = np.concatenate([np.arange(1, 9), np.round(2 ** np.linspace(4, 40, count // 8))])
    landmarks = np.concatenate(
        [
            [1, 0.5, 1.5, 2.5, 3.5, 1000.5, 2**limits.nmant + 1],
            turns * np.pi / 2,
            abs(overflow),
            abs(overflow) / 2,
            [overflow[0] + np.log(2), overflow[0] + 0.5, overflow[0] - 0.5],
        ]
    ).astype(dtype)
    sizes = np.concatenate(
        [
            landmarks,
            np.nextafter(landmarks, 0),
            np.nextafter(landmarks, np.inf),
            *(small, 1 + small, 1 - small, 1 / small),
            10.0 ** np.arange(-8, 23),
            rng.uniform(0, 1.1 * overflow[0], count // 2),
            2 ** np.linspace(limits.minexp, limits.maxexp - 0.01, count // 2),
        ]
    ).astype(dtype)
    return np.concatenate([sizes, -sizes])


def saturating(fill: Fill, count: int) -> Array:
    """Evenly up to where exp(-x) is lost beside 1: an approximation errs most near its end."""
    sizes = fill.between(count, 1, -math.log(np.finfo(fill.dtype).eps))
    return np.where(fill.rng.random(count) < 0.5, sizes, -sizes)


def _complex(real: Any, imag: Any, dtype: str) -> Array:
    return np.stack(np.broadcast_arrays(real, imag), axis=-1).astype(real_of(dtype)).view(dtype)


def _plane(fill: Fill, count: int) -> list[Array]:
    """Both sides of the axes, where the branch cuts lie; the unit circle; the branch points."""
    dtype, rng = fill.dtype, fill.rng
    corners, line = _corners(real_of(dtype))[:-1], _regions(fill, real_of(dtype), count // 2)
    beside = rng.choice([0.0, -0.0, 1e-3, -1e-3, 1e-12, -1e-12, 0.7, -2.3], len(line))
    circle = np.exp(1j * rng.uniform(-np.pi, np.pi, count))
    nearby = circle * 2 ** -np.linspace(1, np.finfo(dtype).nmant + 3, count)
    pieces = [
        _complex(corners[:, None], corners, dtype),
        _complex(line, beside, dtype),
        _complex(beside, line, dtype),
        *(circle, circle - 1, nearby, nearby + rng.choice([1, -1, 1j, -1j], count)),
    ]
    return [piece.astype(dtype).ravel() for piece in pieces]


def _pairs(fill: Fill) -> Iterator[tuple[Array, Array]]:
    corners, edges, singles = _corners(fill.dtype), extreme_values(fill.dtype), _singles(fill)
    kind, count = singles.dtype.kind, _RANDOM_VALUES[fill.depth]
    yield corners[:, None], corners
    if kind != "c":
        yield (edges[:, None], edges) if fill.depth else (edges, edges[::-1])
        yield edges, edges
        yield edges[1:], edges[:-1]
        yield edges[:-1], edges[1:]

    def some(values: Array) -> Array:
        return fill.rng.choice(values, 2 * count)

    plain = fill.ordinary(2 * count)
    for x, y in ((some(singles), plain), (some(singles), some(corners)), (plain, some(corners))):
        yield x, y
        yield y, x
    yield some(singles), some(singles)
    x = some(singles)
    yield x, x
    if kind in "ifc":
        yield x, -x
    if kind == "c":
        yield x, x.conj()
        yield x, -x.conj()


def _real_pairs(fill: Fill) -> Iterator[tuple[Array, Array]]:
    limits, rng, count = np.finfo(fill.dtype), fill.rng, _RANDOM_VALUES[fill.depth]
    for x in (fill.ordinary(count), fill.extreme(count)):
        sign = rng.choice(np.array([1, -1], fill.dtype), count)
        whole = rng.integers(-20, 21, count).astype(fill.dtype)
        yield x, np.nextafter(x, sign * np.inf) * rng.permutation(sign)
        yield x, np.spacing(x) * sign / 2  # sums that tie
        yield x * whole, x  # quotients beside a whole number
        yield x, whole
        yield x, x * fill.ordinary(count)
    # Powers from underflow to overflow, also of bases near 1.
    base = np.concatenate(
        [abs(fill.ordinary(count)), 1 + 2 ** -rng.uniform(1, limits.nmant, count)]
    )
    yield base, rng.uniform(-1.1, 1.1, 2 * count) * limits.maxexp / np.log2(base)
    # Exponentials that sum to 1, and ones that overflow or vanish.
    share = rng.uniform(0, 1, count)
    yield np.log(share), np.log1p(-share)
    large = rng.uniform(-2, 2, count) * np.log(limits.max)
    yield large, large + fill.ordinary(count)


def _integer_pairs(fill: Fill) -> Iterator[tuple[Array, Array]]:
    """Every shift and exponent up to the width, and just past it."""
    firsts = np.concatenate([_corners(fill.dtype), fill.extreme(2 + 4 * fill.depth)])
    yield firsts[:, None], np.arange(bits(fill.dtype) + 2, dtype=fill.dtype)


def mixed_integers(first: str, second: str) -> list[Array]:
    """Flat operands of two dtypes: their corners, and counts at which a narrower one gives out."""
    counts = np.array([width + step for width in (8, 16, 32, 64) for step in (-2, -1, 0)], second)
    seconds = np.unique(np.concatenate([_corners(second), counts]))
    return [x.ravel() for x in np.meshgrid(np.unique(_corners(first)), seconds)]


_MORE_PAIRS = {"f": _real_pairs, "i": _integer_pairs, "u": _integer_pairs}


def _triples(fill: Fill) -> Iterator[tuple[Array, ...]]:
    yield np.ix_(*[special_values(fill.dtype)] * 3)
    singles = np.sort(_singles(fill))
    yield from itertools.permutations((singles[:-2], singles[1:-1], singles[2:]))
    yield tuple(fill.rng.permutation(singles) for _ in range(3))
