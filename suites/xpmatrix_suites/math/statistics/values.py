"""Lanes of values that suit each kind of reduction, one lane in each row."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from xpmatrix.inputs.fill import Fill, extreme_values, inwards, special_values
from xpmatrix.model.call import Array

Maker: TypeAlias = Callable[[Fill, int, int], Array]
"""From a count of lanes and their length."""

LONG = 256
"""Past this length the error bound of a single-precision sum could hide a whole term."""


def kind_of(dtype: str) -> str:
    return np.dtype(dtype).kind


def is_single(dtype: str) -> bool:
    return dtype in ("float32", "complex64")


@dataclass(frozen=True)
class Values:
    ordinary: Maker
    extreme: Maker
    special: Maker | None = None
    """By default, `ordinary` lanes with the patterns of `with_specials`."""
    hard: tuple[Maker, ...] = ()
    """Ordinary magnitudes on which a careless formula fails."""
    extreme_lanes: int = 24

    def specials(self, fill: Fill, count: int, length: int) -> Array:
        if self.special:
            return self.special(fill, count, length)
        return with_specials(fill, self.ordinary(fill, count, length))


SPECIAL_PATTERNS = 12
"""So many lanes more than their length hold a nan in every position, and every other pattern."""


def with_specials(fill: Fill, lanes: Array) -> Array:
    """Each lane gets one pattern. A few lanes get any; enough of them get all."""
    count, length = lanes.shape
    inf, nan = np.inf, np.nan
    whole = (-inf, inf, nan, -0.0)
    pairs = ((inf,), (-inf,), (inf, -inf), (0.0, inf), (-0.0,), (-0.0, 0.0), (nan, inf), (nan, 0.0))
    patterns = fill.rng.permutation(length + SPECIAL_PATTERNS)
    if count == 1:
        patterns[0] = SPECIAL_PATTERNS + length // 2
    elif SPECIAL_PATTERNS < count < len(patterns):
        patterns.sort()
    for row, pattern in enumerate(np.resize(patterns, min(count, 2 * len(patterns)))):
        part = lanes[row].imag if lanes.dtype.kind == "c" and row % 2 else lanes[row].real
        if pattern < len(whole):
            part[:] = whole[pattern]
        elif pattern < SPECIAL_PATTERNS:
            chosen = pairs[pattern - len(whole)][:length]
            part[fill.rng.choice(length, len(chosen), replace=False)] = chosen
        else:
            part[pattern - SPECIAL_PATTERNS] = nan
    return lanes


def _planted(fill: Fill, lanes: Array, values: Array) -> Array:
    """One of `values` in each lane, in turn; the first two lanes have theirs last and first."""
    count, length = lanes.shape
    if lanes.size:
        places = np.asarray(fill.rng.integers(0, length, count))
        places[:2] = (length - 1, 0)[:count]
        lanes[np.arange(count), places] = np.resize(values, count)
    return lanes


def _scales(fill: Fill, count: int, share: float) -> Array:
    """Powers of two from both ends of this share of the exponent range inwards."""
    top = int(np.finfo(fill.dtype).maxexp * share) - 12
    exponents = fill.rng.integers(-top, top, count)
    exponents[:4] = (top, -top, 24, -24)[:count]
    return np.asarray(np.ldexp(1.0, exponents))[:, None]


def _terms(fill: Fill, count: int, length: int) -> Array:
    if length <= LONG or not is_single(fill.dtype):
        return fill.ordinary((count, length))
    # Whole numbers add up exactly, and a heavy last term cannot get lost in a mean.
    lanes = np.round(fill.between((count, length), -200, 200)) + 0
    lanes[:, -1] = 8191
    return lanes


def _extreme_terms(fill: Fill, count: int, length: int, share: float = 1.0) -> Array:
    shape = (count, length)
    if kind_of(fill.dtype) in "fc":
        return (fill.ordinary(shape) * _scales(fill, count, share)).astype(fill.dtype)
    limits = np.iinfo(fill.dtype)
    room = max(length, 1) if limits.bits == 64 else 1
    low, high = -(-limits.min // room), limits.max // room
    lanes = fill.between(shape, low, high)
    lanes[1:2], lanes[2:3], lanes[3:5] = high, low, 0
    lanes[3:4, :1], lanes[4:5, -1:] = limits.max, limits.min
    return lanes


def _offset_terms(fill: Fill, count: int, length: int) -> Array:
    """A mean so far above the spread that the difference of squares has no digit left."""
    spread = fill.between((count, length), -1, 1) * np.sqrt(np.finfo(fill.dtype).eps)
    return np.asarray(1000 * (1 + spread) * fill.between((count, 1), 1, 2), fill.dtype)


def _equal_terms(fill: Fill, count: int, length: int) -> Array:
    return np.repeat(fill.ordinary((count, 1)), length, axis=1)


def _units(fill: Fill, shape: tuple[int, int]) -> Array:
    units = {"u": [1], "c": [1, -1, 1j, 0 - 1j]}.get(kind_of(fill.dtype), [1, -1])
    return np.asarray(fill.rng.choice(np.array(units, fill.dtype), shape))


def _factors(fill: Fill, count: int, length: int) -> Array:
    """At most eight factors of a lane are not units, so that no order overflows."""
    shape = (count, length)
    lanes = _units(fill, shape)
    whole = kind_of(fill.dtype) in "iu"
    others = fill.between(shape, 2, 11) * lanes if whole else fill.ordinary(shape)
    places = np.append(fill.rng.permutation(max(length - 1, 0))[:7], np.arange(length)[-1:])
    lanes[:, places] = others[:, places]
    return lanes


def _positive_factors(fill: Fill, count: int, length: int) -> Array:
    """Floats lie far from one, where a detour through logarithms loses digits."""
    sizes = abs(_factors(fill, count, length))
    return np.asarray(sizes**3 if kind_of(fill.dtype) == "f" else sizes, fill.dtype)


def _factors_with_zero(fill: Fill, count: int, length: int) -> Array:
    return _planted(fill, _factors(fill, count, length), np.zeros(1, fill.dtype))


def _extreme_factors(fill: Fill, count: int, length: int) -> Array:
    if kind_of(fill.dtype) in "fc":
        lanes = _factors(fill, count, length)
        lanes[::2] = abs(lanes[::2])
        lanes[:, :1] *= _scales(fill, count, 0.7)
        return lanes
    limits = np.iinfo(fill.dtype)
    lanes = _units(fill, (count, length))
    lanes[::2] = 1
    # Odd factors that fill 62 bits between them: no float holds their product.
    many = min(length, 1 if limits.bits == 64 else 62 // limits.bits + 1)
    high = min(limits.max, 2 ** (62 // max(many, 1)) - 1)
    lanes[:, :many] *= fill.between((count, many), high // 2, high) | 1
    return lanes


def _ranked(fill: Fill, count: int, length: int, sign: int) -> Array:
    """Lanes whose winner stands alone; some lie wholly on one side of zero."""
    lanes = fill.ordinary((count, length))
    lanes[2::3] = abs(lanes[2::3]) + 1
    if kind_of(fill.dtype) == "u":
        lanes += 2
        winner = 120 if sign > 0 else 1
    else:
        lanes[3::3] = -abs(lanes[3::3]) - 1
        winner = 120 * sign
    winners = (np.full(2, winner) + fill.between(2, 0, 0.9)).astype(fill.dtype)
    _planted(fill, lanes[:2], winners)
    return lanes


def _extreme_ranked(fill: Fill, count: int, length: int) -> Array:
    """Each extreme value beside a neighbour, which a narrower type cannot tell from it, and alone
    among ordinary values of its sign, so that not every lane is decided by the highest bits.
    """
    lanes = fill.extreme((count, length))
    edges = extreme_values(fill.dtype)
    centres = np.resize(np.concatenate([edges[[-1, 0]], fill.rng.permutation(edges)]), (count, 1))
    close = np.where(fill.rng.random(lanes.shape) < 0.5, centres, inwards(centres))
    quarter = (count + 3) // 4
    lanes[:quarter] = close[:quarter]
    alone = lanes[quarter : 3 * quarter]
    lone = np.resize(fill.rng.permutation(edges), len(alone))
    alone[:] = _planted(fill, abs(fill.ordinary(alone.shape)) * np.sign(lone)[:, None], lone)
    return lanes


def _truths(fill: Fill, count: int, length: int, pool: Array, common: bool) -> Array:
    """Lanes of the `common` truth value; one element decides two lanes in three."""
    zeros = pool[pool == 0] if (pool == 0).any() else np.zeros(1, fill.dtype)
    true = fill.rng.permutation(pool[pool != 0])
    many, few = (true, zeros) if common else (zeros, true)
    lanes = np.asarray(fill.rng.choice(many, (count, length)))
    decided = np.arange(count) % 3 < 2
    lanes[decided] = _planted(fill, lanes[decided], few)
    return lanes


def _ordinary_truths(fill: Fill, count: int, length: int, common: bool) -> Array:
    pools = {"b": [1], "u": [1, 2, 64], "i": [1, -1, 2, -64], "f": [1, -1, 0.25, -0.25]}
    pool = np.array(pools.get(kind_of(fill.dtype), [1, -1, 0.25j, 0 - 0.25j]), fill.dtype)
    return _truths(fill, count, length, pool, common)


def _extreme_truths(fill: Fill, count: int, length: int, common: bool) -> Array:
    pool = extreme_values(fill.dtype)
    if pool.dtype.kind in "fc":
        pool = pool[np.minimum(abs(pool.real), abs(pool)) >= np.finfo(pool.dtype).tiny]
    return _truths(fill, count, length, pool, common)


def _special_truths(fill: Fill, count: int, length: int, common: bool) -> Array:
    return _truths(fill, count, length, special_values(fill.dtype), common)


def ranked(sign: int) -> Values:
    return Values(functools.partial(_ranked, sign=sign), _extreme_ranked, extreme_lanes=240)


def truths(common: bool) -> Values:
    ordinary, extreme, special = (
        functools.partial(maker, common=common)
        for maker in (_ordinary_truths, _extreme_truths, _special_truths)
    )

    def undecided(fill: Fill, count: int, length: int) -> Array:
        return np.repeat(ordinary(fill, 3, length)[2:], count, axis=0)

    return Values(ordinary, extreme, special, (undecided,))


TERMS = Values(_terms, _extreme_terms)
SQUARED_TERMS = Values(_terms, functools.partial(_extreme_terms, share=0.4))
DEVIATIONS = Values(_terms, SQUARED_TERMS.extreme, hard=(_offset_terms, _equal_terms))
FACTORS = Values(_factors, _extreme_factors, hard=(_positive_factors, _factors_with_zero))
