"""The values at which elementwise functions go wrong. Every function gets all of them."""

import functools
import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import bits, real_of
from xpmatrix.inputs import Fill, extreme_values, rounded, seed_of, special_values
from xpmatrix.inputs.fill import is_ordinary
from xpmatrix.model import Array, dtype_info
from xpmatrix.oracle import parts_of


@functools.lru_cache(maxsize=48)
def hard_values(dtype: str, arity: int, count: int) -> dict[str, list[Array]]:
    """Flat operands by check, with `count` random values of each sort."""
    fill, info = Fill(dtype, seed_of("hard values", dtype), 0), dtype_info(dtype)
    groups: list[Any]
    if arity == 2:
        groups = [*_pairs(fill, count)]
        groups += _real_pairs(fill, count) if info.real_floating else []
        groups += [_shifts(fill, count)] if info.integer else []
    else:
        groups = [(_singles(fill, count),)] if arity == 1 else [*_triples(fill, count)]
    columns = zip(*(np.broadcast_arrays(*group) for group in groups), strict=True)
    return by_check(_distinct([np.concatenate(x, axis=None).astype(dtype) for x in columns]))


@functools.lru_cache(maxsize=8)
def every_value(dtype: str, arity: int) -> list[list[Array]]:
    """Flat operands: all values of up to 16 bits, or all pairs of 8-bit integers."""
    info = dtype_info(dtype)
    if not info.numeric or bits(dtype) > 16:
        return []
    if arity == 1:
        grids = [[np.arange(2 ** bits(dtype)).astype(f"uint{bits(dtype)}").view(dtype)]]
    elif arity == 2:
        bytes_ = ["int8"] * (not info.unsigned) + ["uint8"] * (not info.signed)
        lines = (np.arange(256).astype(name).astype(dtype) for name in bytes_)
        grids = [[x.ravel() for x in np.meshgrid(line, line)] for line in lines]
    else:
        return []
    return [group for grid in grids for group in by_check(grid).values()]


def by_check(operands: list[Array]) -> dict[str, list[Array]]:
    """By the rules of `value_class`. A call of one class alone lets no fault hide another's."""
    info = dtype_info(operands[0])
    size: Any = abs(np.hstack([parts_of(x).astype(np.float64) for x in operands]))
    special = info.floating & (~np.isfinite(size) | (size == 0)).any(axis=1)
    extreme = ~np.all([is_ordinary(x) for x in operands], axis=0)
    marks = {"ordinary": ~special & ~extreme, "special": special, "extreme": extreme & ~special}
    return {check: [x[chosen] for x in operands] for check, chosen in marks.items()}


def _distinct(operands: list[Array]) -> list[Array]:
    rows = np.stack(operands, axis=1)
    keys = rows.view(f"V{rows.itemsize * len(operands)}")[:, 0]
    kept = np.sort(np.unique(keys, return_index=True)[1])
    return [operand[kept] for operand in operands]


def _corners(dtype: str) -> Array:
    """The special values, and a few of each other sort to meet them."""
    info, specials = dtype_info(dtype), special_values(dtype)
    if info.boolean or info.complex:
        return specials
    if info.floating:
        floats = info.limits
        sizes = np.array([2, 3, 0.5, 0.1, 2.7, floats.max, floats.tiny, floats.tiny / 4], dtype)
        return np.concatenate([specials, sizes, -sizes, -np.array([np.nan], dtype)])
    low, high = info.limits.min, info.limits.max
    wanted = (2, 3, 7, -2, -3, -7, low, low + 1, high - 1, high)
    return np.concatenate([specials, np.array([n for n in wanted if n >= low], dtype)])


def _singles(fill: Fill, count: int) -> Array:
    info = dtype_info(fill.dtype)
    pieces = [_corners(fill.dtype), extreme_values(fill.dtype), fill.extreme(count)]
    if info.integer:
        root = math.isqrt(info.limits.max)
        pieces += [np.array([root, root + 1], fill.dtype), fill.between(count, -root, root)]
    elif info.real_floating:
        pieces.append(_regions(fill, fill.dtype, count))
    elif info.complex:
        pieces += _plane(fill, count)
    return np.concatenate(pieces)


def _regions(fill: Fill, dtype: str, count: int) -> Array:
    limits, rng = dtype_info(dtype).limits, fill.rng
    small = rounded.exp2(-np.linspace(1, limits.nmant + 3, count // 2))
    ends = [limits.max, limits.tiny, limits.smallest_subnormal, limits.eps]
    overflow = rounded.log(ends).astype(np.result_type(*ends))
    turns = np.concatenate([np.arange(1, 9), rounded.exp2(np.linspace(4, 40, count // 8)).round()])
    landmarks = np.concatenate(
        [
            [1, 0.5, 1.5, 2.5, 3.5, 1000.5, 2**limits.nmant + 1],
            turns * np.pi / 2,
            abs(overflow),
            abs(overflow) / 2,
            [overflow[0] + rounded.log(2), overflow[0] + 0.5, overflow[0] - 0.5],
        ]
    ).astype(dtype)
    sizes = np.concatenate(
        [
            landmarks,
            np.nextafter(landmarks, 0),
            np.nextafter(landmarks, np.inf),
            *(small, 1 + small, 1 - small, 1 / small),
            rounded.power(10, np.arange(-8, 23)),
            rng.uniform(0, 1.1 * overflow[0], count // 2),
            rounded.exp2(np.linspace(limits.minexp, limits.maxexp - 0.01, count // 2)),
        ]
    ).astype(dtype)
    return np.concatenate([sizes, -sizes])


def saturating(fill: Fill, count: int) -> Array:
    """Evenly up to where exp(-x) is lost beside 1: an approximation errs most near its end."""
    sizes = fill.between(count, 1, -float(rounded.log(dtype_info(fill.dtype).limits.eps)))
    return np.where(fill.rng.random(count) < 0.5, sizes, -sizes)


def _complex(real: Any, imag: Any, dtype: str) -> Array:
    return np.stack(np.broadcast_arrays(real, imag), axis=-1).astype(real_of(dtype)).view(dtype)


def _plane(fill: Fill, count: int) -> list[Array]:
    """Both sides of the axes, where the branch cuts lie; the unit circle; the branch points."""
    dtype, rng = fill.dtype, fill.rng
    corners, line = _corners(real_of(dtype))[:-1], _regions(fill, real_of(dtype), count // 2)
    beside = rng.choice([0.0, -0.0, 1e-3, -1e-3, 1e-12, -1e-12, 0.7, -2.3], len(line))
    angles = rng.uniform(-np.pi, np.pi, count)
    circle = rounded.cos(angles) + 1j * rounded.sin(angles)
    nearby = circle * rounded.exp2(-np.linspace(1, dtype_info(dtype).limits.nmant + 3, count))
    pieces = [
        _complex(corners[:, None], corners, dtype),
        _complex(line, beside, dtype),
        _complex(beside, line, dtype),
        *(circle, circle - 1, nearby, nearby + rng.choice([1, -1, 1j, -1j], count)),
    ]
    return [piece.astype(dtype).ravel() for piece in pieces]


def _pairs(fill: Fill, count: int) -> Iterator[tuple[Array, Array]]:
    corners, edges = _corners(fill.dtype), extreme_values(fill.dtype)
    info, singles = dtype_info(fill.dtype), _singles(fill, count)
    yield corners[:, None], corners
    if not info.complex:
        yield edges[:, None], edges

    def some(values: Array) -> Array:
        return fill.rng.choice(values, 2 * count)

    plain = fill.ordinary(2 * count)
    for x, y in ((some(singles), plain), (some(singles), some(corners)), (plain, some(corners))):
        yield x, y
        yield y, x
    yield some(singles), some(singles)
    x = some(singles)
    yield x, x
    if info.signed or info.floating:
        yield x, -x
    if info.complex:
        yield x, x.conj()
        yield x, -x.conj()


def _real_pairs(fill: Fill, count: int) -> Iterator[tuple[Array, Array]]:
    rng = fill.rng
    for x in (fill.ordinary(count), fill.extreme(count)):
        sign = rng.choice(np.array([1, -1], fill.dtype), count)
        whole = rng.integers(-20, 21, count).astype(fill.dtype)
        yield x, np.nextafter(x, sign * np.inf) * rng.permutation(sign)
        yield x, np.spacing(x) * sign / 2  # sums that tie
        yield x * whole, x  # quotients beside a whole number
        yield x, whole
        yield x, x * fill.ordinary(count)


def _shifts(fill: Fill, count: int) -> tuple[Array, Array]:
    """Every shift and exponent up to the width, and just past it."""
    firsts = np.concatenate([_corners(fill.dtype), fill.extreme(2 + count // 64)])
    return firsts[:, None], np.arange(bits(fill.dtype) + 2, dtype=fill.dtype)


def mixed_integers(first: str, second: str) -> list[Array]:
    """Flat operands of two dtypes: their corners, and counts at which a narrower one gives out."""
    counts = np.array([width + step for width in (8, 16, 32, 64) for step in (-2, -1, 0)], second)
    seconds = np.unique(np.concatenate([_corners(second), counts]))
    return [x.ravel() for x in np.meshgrid(np.unique(_corners(first)), seconds)]


def _triples(fill: Fill, count: int) -> Iterator[tuple[Array, ...]]:
    yield np.ix_(*[special_values(fill.dtype)] * 3)
    # Another sort would leave the zeros of either sign in an order that follows the CPU.
    singles = np.sort(_singles(fill, count), stable=True)
    yield from itertools.permutations((singles[:-2], singles[1:-1], singles[2:]))
    yield tuple(fill.rng.permutation(singles) for _ in range(3))
