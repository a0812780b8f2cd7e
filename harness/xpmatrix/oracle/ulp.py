"""Units in the last place, and the wider types in which errors are measured."""

from typing import Any

import numpy as np

from xpmatrix.model import Array, dtype_info

LONG_DOUBLE_IS_WIDER = np.finfo(np.longdouble).nmant > np.finfo(np.float64).nmant


def wide_type(dtype: np.dtype[Any]) -> str:
    """Double for anything narrower, else the machine's widest type, which may be double too."""
    narrow = dtype_info(dtype).limits.bits < 64
    if dtype_info(dtype).complex:
        return "complex128" if narrow else "clongdouble"
    return "float64" if narrow else "longdouble"


def has_wider_type(dtype: np.dtype[Any]) -> bool:
    return LONG_DOUBLE_IS_WIDER or dtype_info(dtype).limits.bits < 64


def parts_of(values: Array) -> Array:
    """One row for each element: its value, or its real and its imaginary part."""
    flat = np.ascontiguousarray(values).reshape(-1)
    return flat.view(flat.real.dtype).reshape(-1, 2 if dtype_info(flat).complex else 1)


def ulp(values: Array, dtype: np.dtype[Any]) -> Array:
    """The spacing of `dtype` at each of the real `values`, which may be of a wider type."""
    limits = dtype_info(dtype).limits
    size = np.fmax(np.fmin(abs(values), limits.max), limits.tiny).astype(np.float64)
    return np.asarray(np.ldexp(1.0, np.frexp(size)[1] - 1 - limits.nmant))


def is_subnormal(x: Array) -> Array:
    """Which elements are, or have a part that is."""
    if not dtype_info(x).floating:
        return np.zeros(x.shape, bool)
    tiny = dtype_info(x).limits.tiny
    real, imag = ((part != 0) & (abs(part) < tiny) for part in (x.real, x.imag))
    return np.asarray(real | imag)
