"""Values that suit each kind of reduction. Each function makes one lane in each row."""

import functools

import numpy as np

from xpmatrix.inputs import Fill, Maker, Values, extreme_values, inwards, rounded, special_values
from xpmatrix.model import Array, Shape, dtype_info, eps_of

_HALF_TERMS = 6
SPECIAL_PATTERNS = 12
"""So many lanes more than their length hold a nan in every position, and every other pattern."""


def hides_a_term(dtype: str, length: int) -> bool:
    """Whether the error bound of so long a sum could hide a whole term."""
    return dtype_info(dtype).floating and length**2 * eps_of(dtype) > 2**-7


def _with_specials(ordinary: Maker, fill: Fill, shape: Shape) -> Array:
    """Each lane gets one pattern. A few lanes get any; enough of them get all."""
    lanes, (count, length) = ordinary(fill, shape), shape
    inf, nan = np.inf, np.nan
    whole = (-inf, inf, nan, -0.0)
    pairs = ((inf,), (-inf,), (inf, -inf), (0.0, inf), (-0.0,), (-0.0, 0.0), (nan, inf), (nan, 0.0))
    patterns = fill.rng.permutation(length + SPECIAL_PATTERNS)
    if count == 1:
        patterns[0] = SPECIAL_PATTERNS + length // 2
    elif SPECIAL_PATTERNS < count < len(patterns):
        patterns.sort()
    for row, pattern in enumerate(np.resize(patterns, min(count, 2 * len(patterns)))):
        part = lanes[row].imag if dtype_info(lanes).complex and row % 2 else lanes[row].real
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
    # float16 has hardly any range to spare.
    top = max(int(dtype_info(fill.dtype).limits.maxexp * share) - 12, 1)
    exponents = fill.rng.integers(-top, top, count)
    exponents[:4] = (top, -top, min(24, top), -min(24, top))[:count]
    return np.asarray(np.ldexp(1.0, exponents))[:, None]


def few_terms(fill: Fill, shape: Shape, terms: int) -> Array:
    """For half precision, whose bound hides a term of a long sum: the others are zeros."""
    kept = fill.rng.random(shape) * terms < _HALF_TERMS
    if kept.ndim:
        kept[..., -1:] = True
    return np.where(kept, fill.ordinary(shape), np.zeros((), fill.dtype))


def _terms(fill: Fill, shape: Shape) -> Array:
    if dtype_info(fill.dtype).half:
        return few_terms(fill, shape, shape[1])
    if not hides_a_term(fill.dtype, shape[1]):
        return fill.ordinary(shape)
    # Whole numbers add up exactly, and a heavy last term cannot get lost in a mean.
    lanes = np.round(fill.between(shape, -200, 200)) + 0
    lanes[:, -1] = 8191
    return lanes


def _extreme_terms(fill: Fill, shape: Shape, share: float = 1.0) -> Array:
    count, length = shape
    if dtype_info(fill.dtype).floating:
        return (fill.ordinary(shape) * _scales(fill, count, share)).astype(fill.dtype)
    limits = dtype_info(fill.dtype).limits
    room = max(length, 1) if limits.bits == 64 else 1
    low, high = -(-limits.min // room), limits.max // room
    lanes = fill.between(shape, low, high)
    lanes[1:2], lanes[2:3], lanes[3:5] = high, low, 0
    lanes[3:4, :1], lanes[4:5, -1:] = limits.max, limits.min
    return lanes


def _offset_terms(fill: Fill, shape: Shape) -> Array:
    """A mean so far above the spread that the difference of squares has no digit left."""
    spread = fill.between(shape, -1, 1) * np.sqrt(dtype_info(fill.dtype).limits.eps)
    return np.asarray(1000 * (1 + spread) * fill.between((shape[0], 1), 1, 2), fill.dtype)


def _equal_terms(fill: Fill, shape: Shape) -> Array:
    return np.repeat(fill.ordinary((shape[0], 1)), shape[1], axis=1)


def _units(fill: Fill, shape: Shape) -> Array:
    info = dtype_info(fill.dtype)
    units = [1, -1, 1j, 0 - 1j][: 4 if info.complex else 1 if info.unsigned else 2]
    return np.asarray(fill.rng.choice(np.array(units, fill.dtype), shape))


def _factors(fill: Fill, shape: Shape) -> Array:
    """At most eight factors of a lane are not units, so that no order overflows."""
    lanes, length = _units(fill, shape), shape[1]
    whole = dtype_info(fill.dtype).integer
    others = fill.between(shape, 2, 11) * lanes if whole else fill.ordinary(shape)
    places = np.append(fill.rng.permutation(max(length - 1, 0))[:7], np.arange(length)[-1:])
    lanes[:, places] = others[:, places]
    return lanes


def _positive_factors(fill: Fill, shape: Shape) -> Array:
    """Floats lie far from one, where a detour through logarithms loses digits."""
    sizes = rounded.magnitude(_factors(fill, shape))
    return np.asarray(
        rounded.power(sizes, 3) if dtype_info(fill.dtype).real_floating else sizes, fill.dtype
    )


def _factors_with_zero(fill: Fill, shape: Shape) -> Array:
    return _planted(fill, _factors(fill, shape), np.zeros(1, fill.dtype))


def _extreme_factors(fill: Fill, shape: Shape) -> Array:
    count, length = shape
    if dtype_info(fill.dtype).floating:
        lanes = _factors(fill, shape)
        lanes[::2] = rounded.magnitude(lanes[::2])
        lanes[:, :1] *= _scales(fill, count, 0.7)
        return lanes
    limits = dtype_info(fill.dtype).limits
    lanes = _units(fill, shape)
    lanes[::2] = 1
    # Odd factors that fill 62 bits between them: no float holds their product.
    many = min(length, 1 if limits.bits == 64 else 62 // limits.bits + 1)
    high = min(limits.max, 2 ** (62 // max(many, 1)) - 1)
    lanes[:, :many] *= fill.between((count, many), high // 2, high) | 1
    return lanes


def _ranked(fill: Fill, shape: Shape, sign: int) -> Array:
    """Lanes whose winner stands alone; some lie wholly on one side of zero."""
    lanes = fill.ordinary(shape)
    lanes[2::3] = abs(lanes[2::3]) + 1
    if dtype_info(fill.dtype).unsigned:
        lanes += 2
        winner = 120 if sign > 0 else 1
    else:
        lanes[3::3] = -abs(lanes[3::3]) - 1
        winner = 120 * sign
    winners = (np.full(2, winner) + fill.between(2, 0, 0.9)).astype(fill.dtype)
    _planted(fill, lanes[:2], winners)
    return lanes


def _extreme_ranked(fill: Fill, shape: Shape) -> Array:
    """Each extreme value beside a neighbour, which a narrower type cannot tell from it, and alone
    among ordinary values of its sign, so that not every lane is decided by the highest bits.
    """
    lanes, count = fill.extreme(shape), shape[0]
    edges = extreme_values(fill.dtype)
    centres = np.resize(np.concatenate([edges[[-1, 0]], fill.rng.permutation(edges)]), (count, 1))
    close = np.where(fill.rng.random(lanes.shape) < 0.5, centres, inwards(centres))
    quarter = (count + 3) // 4
    lanes[:quarter] = close[:quarter]
    alone = lanes[quarter : 3 * quarter]
    lone = np.resize(fill.rng.permutation(edges), len(alone))
    alone[:] = _planted(fill, abs(fill.ordinary(alone.shape)) * np.sign(lone)[:, None], lone)
    return lanes


def _truths(fill: Fill, shape: Shape, pool: Array, common: bool) -> Array:
    """Lanes of the `common` truth value; one element decides two lanes in three."""
    zeros = pool[pool == 0] if (pool == 0).any() else np.zeros(1, fill.dtype)
    true = fill.rng.permutation(pool[pool != 0])
    many, few = (true, zeros) if common else (zeros, true)
    lanes = np.asarray(fill.rng.choice(many, shape))
    decided = np.arange(shape[0]) % 3 < 2
    lanes[decided] = _planted(fill, lanes[decided], few)
    return lanes


def _ordinary_truths(fill: Fill, shape: Shape, common: bool) -> Array:
    info = dtype_info(fill.dtype)
    small = 0.25j if info.complex else 0.25 if info.floating else 64
    pool = [1, small, 2] if info.unsigned else [1, -1, small, 0 - small]
    return _truths(fill, shape, np.array(pool, fill.dtype), common)


def truths(common: bool) -> Values:
    def extreme(fill: Fill, shape: Shape) -> Array:
        pool = extreme_values(fill.dtype)
        if dtype_info(pool).floating:
            pool = pool[np.minimum(abs(pool.real), abs(pool)) >= dtype_info(pool).limits.tiny]
        return _truths(fill, shape, pool, common)

    def special(fill: Fill, shape: Shape) -> Array:
        return _truths(fill, shape, special_values(fill.dtype), common)

    def undecided(fill: Fill, shape: Shape) -> Array:
        return np.repeat(_ordinary_truths(fill, (3, shape[1]), common)[2:], shape[0], axis=0)

    ordinary = functools.partial(_ordinary_truths, common=common)
    return Values(ordinary, extreme, (special,), {"undecided": undecided})


def _values(ordinary: Maker, extreme: Maker, **hard: Maker) -> Values:
    return Values(ordinary, extreme, (functools.partial(_with_specials, ordinary),), hard)


def ranked(sign: int) -> Values:
    return _values(functools.partial(_ranked, sign=sign), _extreme_ranked)


_squarable_terms = functools.partial(_extreme_terms, share=0.4)
TERMS = _values(_terms, _extreme_terms)
SQUARED_TERMS = _values(_terms, _squarable_terms, zeros=Fill.tied)
DEVIATIONS = _values(_terms, _squarable_terms, offset=_offset_terms, equal=_equal_terms)
FACTORS = _values(_factors, _extreme_factors, positive=_positive_factors, zero=_factors_with_zero)
