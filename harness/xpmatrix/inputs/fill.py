"""Arrays of values, made in bulk."""

import copy
import functools
import hashlib
import math
from typing import Any, Self, TypeAlias

import numpy as np

from xpmatrix.model import Array, DTypeInfo, Shape, dtype_info

Extent: TypeAlias = int | Shape

QUICK, DEFAULT, THOROUGH = range(3)
"""The depth of each profile."""

ORDINARY_RANGE = (2.0**-14, 2.0**14)
"""Magnitudes outside it count as `extreme`."""

BLOCK_SIZES = (2, 3, 7, 8, 9, 15, 17, 31, 33, 63, 65, 127, 129, 255, 257, 1023, 1025, 4097, 8193)
"""Lengths on both sides of vector widths, pairwise-summation blocks and buffer sizes."""


def seed_of(*parts: object) -> int:
    """A seed that is the same in every process."""
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=8).digest())


@functools.cache
def special_values(dtype: str) -> Array:
    """Zeros, infinities and nan, beside 1 and -1; every pair of them for a complex dtype."""
    info = dtype_info(dtype)
    if not info.floating:
        return np.array([0, 1, -1] if info.signed else [0, 1]).astype(dtype)
    reals = np.array([0.0, -0.0, 1.0, -1.0, np.inf, -np.inf, np.nan])
    return _pairs(reals, dtype) if info.complex else reals.astype(dtype)


@functools.cache
def extreme_values(dtype: str) -> Array:
    """The limits of a dtype, and the places where a narrower type stops holding its values."""
    info = dtype_info(dtype)
    limits = info.limits
    if info.boolean:
        return special_values(dtype)
    edges = [2**power + step for power in (7, 8, 15, 16, 24, 31, 32, 53, 63) for step in (-1, 0, 1)]
    if info.integer:
        low, high = limits.min, limits.max
        wanted = {low, low + 1, high - 1, high, *edges, *(-edge for edge in edges)}
        return np.array(sorted(value for value in wanted if low <= value <= high), dtype)
    sizes = [limits.max, limits.max / 2, np.sqrt(limits.max) * 2, limits.eps, limits.eps / 4]
    sizes += [np.sqrt(limits.tiny) / 2, limits.tiny, limits.tiny / 4, limits.smallest_subnormal]
    if info.complex:
        return _pairs(np.array([*sizes, *(-size for size in sizes)]), dtype)
    single = dtype_info("float32").limits
    sizes += [*edges[12:], 2**23 - 0.5, 2**52 - 0.5, float(single.max) * 2, float(single.tiny) / 2]
    held = np.array([size for size in map(float, sizes) if size <= float(limits.max)], dtype)
    # A size may underflow, and which of two zeros `unique` keeps follows the CPU.
    return np.unique(np.concatenate([held, -held[held != 0]]))


def ordinary_limit(info: DTypeInfo) -> float:
    """The largest ordinary magnitude. The ends of a narrow integer type are extreme too."""
    return min(ORDINARY_RANGE[1], info.limits.max - 2) if info.integer else ORDINARY_RANGE[1]


def is_ordinary(array: Array) -> Array:
    """By element, as `value_class` tells it of whole arrays: neither special nor extreme."""
    info = dtype_info(array)
    if info.complex:
        return np.asarray(is_ordinary(array.real) & is_ordinary(array.imag))
    with np.errstate(invalid="ignore"):
        values = array.astype(float)
    in_range = (abs(values) >= ORDINARY_RANGE[0]) & (abs(values) <= ordinary_limit(info))
    return np.asarray(in_range | ((values == 0) & ~np.signbit(values)))


def inwards(values: Array) -> Array:
    """The next value towards zero from each real one."""
    if dtype_info(values).floating:
        return np.asarray(np.nextafter(values, np.zeros_like(values)))
    return np.asarray(values - np.sign(values))


def _pairs(parts: Array, dtype: str) -> Array:
    pairs = np.empty((len(parts), len(parts)), dtype)
    pairs.real, pairs.imag = parts[:, None], parts[None, :]
    return pairs.ravel()


class Fill:
    """Seeded values for one cell. Each method makes the cell's dtype unless given another."""

    def __init__(self, dtype: str, seed: int, depth: int) -> None:
        self.dtype = dtype
        self.depth = depth
        """`QUICK`, `DEFAULT` or `THOROUGH`."""
        self._seed = seed

    @functools.cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self._seed)

    @property
    def samples(self) -> int:
        """How many random values of each sort the profile pays for, in a case that has room."""
        return (48, 256, 2048)[self.depth]

    def of(self, dtype: str) -> Self:
        """The same stream of values, for another dtype."""
        other = copy.copy(self)
        other.dtype, other.rng = dtype, self.rng
        return other

    def between(self, shape: Extent, low: float, high: float, dtype: str = "") -> Array:
        """Uniform from `low` to `high`, both included, as far as the dtype reaches."""
        target = dtype_info(dtype or self.dtype)
        if target.boolean:
            return np.asarray(self.rng.random(shape) < 0.5)
        if target.integer:
            limits = target.limits
            low, high = max(math.ceil(low), limits.min), min(math.floor(high), limits.max)
            return np.asarray(self.rng.integers(low, high, shape, target.dtype, endpoint=True))
        return self._floating(target, lambda: self.rng.uniform(low, high, shape))

    def ordinary(self, shape: Extent, dtype: str = "") -> Array:
        """Both signs: floats from 1/16 to 16 with full mantissas, integers up to 100."""
        target = dtype_info(dtype or self.dtype)
        if not target.floating:
            return self.between(shape, -100, 100, target.name)
        return self._floating(target, lambda: self._magnitudes(shape, -4, 4))

    def tied(self, shape: Extent, dtype: str = "") -> Array:
        """Few distinct small whole values, zero among them."""
        target = dtype_info(dtype or self.dtype)
        if not target.floating:
            return self.between(shape, -2, 2, target.name)
        return self._floating(target, lambda: self.rng.integers(-2, 3, shape))

    def special(self, shape: Extent, dtype: str = "") -> Array:
        """Ordinary values, about a third of them replaced by `special_values`."""
        return self.sprinkle(self.ordinary(shape, dtype), special_values(dtype or self.dtype))

    def extreme(self, shape: Extent, dtype: str = "") -> Array:
        """Finite values over the dtype's whole range, with `extreme_values` among them."""
        target = dtype_info(dtype or self.dtype)
        if target.boolean:
            return self.ordinary(shape, target.name)
        if target.integer:
            whole = self.between(shape, -(2**63), 2**64, target.name)
            shifts = self.between(shape, 0, target.limits.bits - 2, target.name)
            spread = np.asarray(whole >> shifts)
        else:
            limits = target.limits
            low, high = limits.minexp, limits.maxexp - 1
            spread = self._floating(target, lambda: self._magnitudes(shape, low, high))
        return self.sprinkle(spread, extreme_values(target.name))

    def sprinkle(self, array: Array, values: Array, share: float = 1 / 3) -> Array:
        """`array` with about this share of its elements drawn from `values`."""
        chosen = self.rng.random(array.shape) < share
        return np.where(chosen, self.rng.choice(values, array.shape), array)

    def _magnitudes(self, shape: Extent, low: int, high: int) -> Any:
        signs = np.where(self.rng.random(shape) < 0.5, -1.0, 1.0)
        return np.ldexp(signs * self.rng.uniform(1, 2, shape), self.rng.integers(low, high, shape))

    @staticmethod
    def _floating(target: DTypeInfo, part: Any) -> Array:
        array = np.array(part(), target.dtype)
        if target.complex:
            array.imag = part()
        return array
