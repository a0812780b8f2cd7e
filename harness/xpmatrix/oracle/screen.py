"""A fast look at the answers of a unary function on float32.

It passes answers or marks them as suspect. Only the op's own expectation finds a fault.
"""

import functools
from dataclasses import dataclass

import numpy as np

from xpmatrix.model import Array
from xpmatrix.oracle.formula import EXACT, ROUNDED, Formula

_SINGLE = np.finfo(np.float32)
_EXPONENT_BITS = np.uint64(0x7FF << 52)
_LOWEST, _HIGHEST = (np.uint64((1023 + e) << 52) for e in (_SINGLE.minexp, _SINGLE.maxexp - 1))
_RECIPROCAL = np.uint64((2046 + _SINGLE.nmant) << 52)
"""Less the exponent bits of a double, it gives one over the ULP of float32 there."""


@dataclass(frozen=True)
class Screened:
    suspects: Array
    """The positions that the screen cannot clear."""
    errors: Array | None
    """In ULP, where the function rounds."""


class Screen:
    """The reference for a block of inputs, which serves every backend."""

    def __init__(self, formula: Formula, x: Array) -> None:
        self._budget = formula.budget
        self._right = formula.screen(x.astype(np.float64))
        self.dtype = self._right.dtype if self._right.dtype == bool else x.dtype
        if self._budget != EXACT:
            # In place and on the bits: this is most of what the whole profile does.
            exponents = self._right.view(np.uint64) & _EXPONENT_BITS
            exponents.clip(_LOWEST, _HIGHEST, out=exponents)
            self._per_ulp = np.subtract(_RECIPROCAL, exponents, out=exponents).view(np.float64)

    @functools.cached_property
    def _rounded(self) -> Array:
        return self._right.astype(self.dtype)

    def __call__(self, got: Array) -> Screened:
        errors = None
        if self._budget != EXACT:
            errors = got.astype(np.float64)
            errors -= self._right
            np.abs(errors, out=errors)
            errors *= self._per_ulp
        if errors is not None and self._budget > ROUNDED:
            if errors.max() <= self._budget:
                return Screened(np.zeros(0, int), errors)
            cleared = errors <= self._budget
        else:
            bits = f"u{got.itemsize}"
            cleared = got.view(bits) == self._rounded.view(bits)
        if not cleared.all():
            cleared |= np.isnan(got) & np.isnan(self._rounded)
            cleared |= np.isinf(got) & (got == self._rounded)
        return Screened(np.flatnonzero(~cleared), errors)

    def is_normal(self, positions: Array) -> Array:
        """Whether the results there are ones that no backend may flush."""
        return np.asarray(~(abs(self._right[positions]) < _SINGLE.tiny))
