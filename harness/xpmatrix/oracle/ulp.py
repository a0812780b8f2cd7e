"""Units in the last place, and the wider types in which errors are measured."""

from typing import Any

import numpy as np

from xpmatrix.model.call import Array

LONG_DOUBLE_IS_WIDER = np.finfo(np.longdouble).nmant > np.finfo(np.float64).nmant


def wide_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The next floating type up, or the same width where this machine has none."""
    single = np.finfo(dtype).bits < 64
    if dtype.kind == "c":
        return np.dtype(np.complex128 if single else np.clongdouble)
    return np.dtype(np.float64 if single else np.longdouble)


def has_wider_type(dtype: np.dtype[Any]) -> bool:
    return LONG_DOUBLE_IS_WIDER or np.finfo(dtype).bits < 64


def parts_of(values: Array) -> Array:
    """One row for each element: its value, or its real and its imaginary part."""
    flat = np.ascontiguousarray(values).reshape(-1)
    return flat.view(flat.real.dtype).reshape(-1, 2 if flat.dtype.kind == "c" else 1)


def ulp(values: Array, dtype: np.dtype[Any]) -> Array:
    """The spacing of `dtype` at each of the real `values`, which may be of a wider type."""
    limits = np.finfo(dtype)
    size = np.fmax(np.fmin(abs(values), limits.max), limits.tiny).astype(np.float64)
    return np.asarray(np.ldexp(1.0, np.frexp(size)[1] - 1 - limits.nmant))


def is_subnormal(x: Array) -> Array:
    """Which elements are, or have a part that is."""
    if x.dtype.kind not in "fc":
        return np.zeros(x.shape, bool)
    real, imag = ((part != 0) & (abs(part) < np.finfo(x.dtype).tiny) for part in (x.real, x.imag))
    return np.asarray(real | imag)
