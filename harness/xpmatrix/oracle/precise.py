"""Elementwise evaluation in MPFR and MPC."""

from collections.abc import Callable, Sequence
from typing import Any

import gmpy2
import numpy as np

from xpmatrix.model import Array, dtype_info
from xpmatrix.oracle.ulp import wide_type

# Rounding twice is harmless to + - * / and sqrt from 2 * 53 + 2 bits on (Figueroa, 1995).
_BITS = 128
_EXPONENT_LIMIT = 20_000


def evaluate(
    function: Callable[..., Any], operands: Sequence[Array], dtype: np.dtype[Any], *, rounded: bool
) -> Array:
    """The parts of `function` of each element, a row each, in the type wider than `dtype`.

    `function` is given Python numbers. With `rounded`, the parts are rounded to doubles at once.
    """
    with gmpy2.context(precision=_BITS):
        results = list(map(function, *(operand.tolist() for operand in operands)))
        if dtype_info(dtype).complex:
            results = [part for result in results for part in (result.real, result.imag)]
        pieces = [(float(result), 0.0, 0) if rounded else _split(result) for result in results]
    high, low, exponent = np.array(pieces).reshape(-1, 3).T
    wide = high.astype(wide_type(dtype_info(dtype).limits.dtype))
    parts = np.ldexp(np.where(low == 0, wide, wide + low), exponent.astype(np.int32))
    return np.asarray(parts).reshape(-1, 2 if dtype_info(dtype).complex else 1)


def _split(number: Any) -> tuple[float, float, int]:
    """Two doubles and a power of two, which hold more digits and range than one double."""
    if not gmpy2.is_regular(gmpy2.mpfr(number)):
        return float(number), 0.0, 0
    exponent, mantissa = gmpy2.frexp(gmpy2.mpfr(number))
    high = float(mantissa)
    return high, float(mantissa - high), max(-_EXPONENT_LIMIT, min(exponent, _EXPONENT_LIMIT))
