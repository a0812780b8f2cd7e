"""Sums and products in Python's integers, with the range that any order of evaluation needs."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import DEFAULT_INT, DEFAULT_UINT, bits
from xpmatrix.model import Array, Traits, dtype_info
from xpmatrix.oracle.arrays import Exactly, Form
from xpmatrix.oracle.expectation import Expectation, Holds, Remark, Unspecified

OVERFLOW = "the standard leaves integer overflow open"
_BEYOND_EVERY_DTYPE = 2**65
_MANY = 2**17
"""Steps from which Python's integers are too slow. Doubles then stand in where they are exact."""
_EXACT_IN_DOUBLES = 2**52


@dataclass(frozen=True, eq=False)
class Reach:
    """Exact values, and the lowest and highest partial result on the way to each."""

    values: Array
    lowest: Array
    highest: Array

    def rearranged(self, change: Any) -> "Reach":
        """With the same change of shape made to all three arrays."""
        parts = (self.values, self.lowest, self.highest)
        return Reach(*(change(_as_array(part)) for part in parts))

    def fits(self, dtype: str) -> bool:
        limits = dtype_info(dtype).limits
        return bool(np.all(self.lowest >= limits.min) and np.all(self.highest <= limits.max))

    def expect(self, dtype: str) -> Expectation:
        if not self.fits(dtype):
            return Unspecified(OVERFLOW)
        return Exactly(_as_array(self.values).astype(dtype))

    def expect_widened(self, dtype: str) -> Expectation:
        """In `dtype` or the backend's default integer of its signedness, whichever is wider."""
        signed = dtype_info(dtype).signed
        role, widest = (DEFAULT_INT, "int64") if signed else (DEFAULT_UINT, "uint64")

        def judge(value: Any, traits: Traits) -> Iterable[Remark]:
            own = max(dtype, traits.default_dtypes.get(role, widest), key=bits)
            right = self.expect(own) if self.fits(own) else Form(np.shape(self.values), own)
            return right.judge(value, traits)

        return Holds(judge) if self.fits(widest) else Unspecified(OVERFLOW)


def _as_array(part: Any) -> Array:
    return part if isinstance(part, np.ndarray) else np.asarray(part, object)


def _exact(array: Array, steps: int, reach: Callable[[float], float]) -> Array:
    """`reach` gives the largest partial result from the largest element."""
    if steps > _MANY and reach(abs(doubles := array.astype(float)).max()) < _EXACT_IN_DOUBLES:
        return doubles
    return array.astype(object)


def multiplied(first: Array, second: Array) -> Array:
    """Stacks of matrices of whole numbers. Many small ones go through doubles, but not BLAS."""
    terms = first.shape[-1]
    many = first.size * second.shape[-1] > _MANY and second.size
    if not many or abs(first).max() * abs(second).max() * terms >= _EXACT_IN_DOUBLES:
        return np.asarray(first @ second)
    doubles = (x.astype(complex if np.iscomplexobj(x) else float) for x in (first, second))
    return np.asarray(np.einsum("...ij,...jk->...ik", *doubles), np.result_type(first, second))


def _between(values: Any, size: Any) -> Reach:
    """A partial sum lies between the sum of the negative terms and that of the positive ones."""
    return Reach(values, (values - size) // 2, (values + size) // 2)


def total(terms: Array, *, running: bool = False) -> Reach:
    exact = _exact(terms, terms.size, lambda largest: largest * terms.shape[-1])
    fold = np.cumsum if running else np.sum
    return _between(fold(exact, axis=-1), fold(abs(exact), axis=-1))


def product(factors: Array, *, running: bool = False) -> Reach:
    others = np.count_nonzero(abs(factors.astype(float)) > 1, axis=-1).max(initial=0)
    exact = _exact(factors, factors.size, lambda largest: largest ** min(others, 64))
    fold = np.cumprod if running else np.prod
    sizes = np.maximum(abs(exact), 1)
    if (np.log2(sizes.astype(float)).sum(-1) > 66).any():
        # The exact product would only cost time: no dtype holds it.
        zeros = fold(0 * exact, axis=-1)
        return Reach(zeros, zeros, zeros + _BEYOND_EVERY_DTYPE)
    values = fold(exact, axis=-1)
    return Reach(values, 0 * values, fold(sizes, axis=-1))


def matrix_product(first: Array, second: Array) -> Reach:
    left, right = first.astype(float), second.astype(float)
    if first.size * second.shape[-1] > _MANY and second.size:
        size = multiplied(abs(left), abs(right))
        if size.max() < _EXACT_IN_DOUBLES:
            return _between(multiplied(left, right), size)
    left, right = first.astype(object), second.astype(object)
    if not first.shape[-1]:
        zeros = np.zeros((first @ second).shape, int).astype(object)
        return _between(zeros, zeros)
    return _between(left @ right, abs(left) @ abs(right))
