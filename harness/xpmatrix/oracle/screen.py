"""A fast look at the answers of a unary function on float32. It clears, and never convicts."""

from dataclasses import dataclass

import numpy as np

from xpmatrix.model import Array
from xpmatrix.oracle.formula import EXACT, ROUNDED, Formula

_SINGLE = np.finfo(np.float32)
_EXPONENT_BITS = np.uint64(0x7FF << 52)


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
        self._rounded = self._right if self._right.dtype == bool else self._right.astype(x.dtype)
        if self._budget != EXACT:
            binades = (self._right.view(np.uint64) & _EXPONENT_BITS).view(np.float64)
            top = 2.0 ** (_SINGLE.maxexp - 1)
            self._per_ulp = 2.0**_SINGLE.nmant / np.clip(binades, float(_SINGLE.tiny), top)

    def __call__(self, got: Array) -> Screened:
        errors = None
        if self._budget != EXACT:
            errors = got - self._right
            np.abs(errors, out=errors)
            errors *= self._per_ulp
        if errors is not None and self._budget > ROUNDED:
            doubtful = ~(errors <= self._budget)
        else:
            bits = f"u{got.itemsize}"
            doubtful = got.view(bits) != self._rounded.view(bits)
        if doubtful.any():
            doubtful &= ~(np.isnan(got) & np.isnan(self._rounded))
            doubtful &= ~(np.isinf(got) & (got == self._rounded))
        return Screened(np.flatnonzero(doubtful), errors)

    def fits(self, got: object) -> bool:
        return isinstance(got, np.ndarray) and got.dtype == self._rounded.dtype

    def is_normal(self, positions: Array) -> Array:
        """Whether the results there are ones that no backend may flush."""
        return np.asarray(~(abs(self._right[positions]) < _SINGLE.tiny))
