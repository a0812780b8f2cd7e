"""Correctly rounded functions of doubles, for making inputs.

NumPy's last digit follows the CPU. In an input, it would change which case or element a baseline
speaks of: a residue of rounding has no steady digit, and two values may or may not be one.
"""

from collections.abc import Callable
from typing import Any

import gmpy2
import numpy as np

from xpmatrix.model import Array

_DOUBLE = gmpy2.ieee(64)


def _elementwise(function: Callable[..., Any]) -> Callable[..., Array]:
    return np.vectorize(lambda *values: float(function(*map(float, values))), [np.float64])


power = _elementwise(_DOUBLE.pow)
exp2 = _elementwise(_DOUBLE.exp2)
log = _elementwise(_DOUBLE.log)
log1p = _elementwise(_DOUBLE.log1p)
log2 = _elementwise(_DOUBLE.log2)
cos = _elementwise(_DOUBLE.cos)
sin = _elementwise(_DOUBLE.sin)
_hypot = _elementwise(_DOUBLE.hypot)


def magnitude(values: Array) -> Array:
    """As `abs`, whose kernels for complex numbers differ."""
    if values.dtype.kind != "c":
        return np.asarray(abs(values))
    return _hypot(values.real, values.imag).astype(values.real.dtype)
