"""From real values to codes, and back."""

from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from xpmatrix.dtypes._quantized import BIASES, STORAGES, QuantizedDType, real_array
from xpmatrix.dtypes._table import numpy_dtype
from xpmatrix.model import dtype_info

Rounding: TypeAlias = Literal["half_even", "half_away"]
_BIAS_PRECISION = np.longdouble
"""float32 cannot hold a bias's code, nor float64 its product with a scale."""


def quantize(
    x: ArrayLike, dtype: QuantizedDType, *, rounding: Rounding = "half_even"
) -> NDArray[Any]:
    """``round(x / scale) + zero_point``, saturated, as an array of the storage type.

    Ties go to the even integer (``half_even``, as in ONNX) or away from zero (``half_away``, as in
    onert). The division is in float32 if that holds the dtype of `x`, and else in float64;
    for a bias it is in NumPy's widest float.

    >>> quantize([0.5, 2.5, 300], QuantizedDType("int8", 1), rounding="half_away")
    array([  1,   3, 127], dtype=int8)
    """
    if rounding not in get_args(Rounding):
        raise ValueError(f"rounding must be 'half_even' or 'half_away', not {rounding!r}")
    values = real_array("x", x)
    scale, zero_point = _parameters(dtype, values.shape)
    precision: Any = np.float32 if np.can_cast(values.dtype, np.float32) else np.float64
    if dtype.storage in BIASES:
        precision, zero_point = _BIAS_PRECISION, zero_point.astype(_BIAS_PRECISION)
    low, high = STORAGES[dtype.storage]
    with np.errstate(over="ignore", under="ignore"):
        steps = np.clip(values.astype(precision) / scale, low - zero_point, high - zero_point)
    if dtype_info(dtype.storage).floating:
        codes = _round_to_float8(steps, dtype.storage, rounding)
    elif np.isnan(steps).any():
        raise ValueError(f"x holds nan, for which {dtype.storage} has no code")
    else:
        codes = _round(steps, rounding) + zero_point
    return np.asarray(codes).astype(numpy_dtype(dtype.storage))


def dequantize(codes: ArrayLike, dtype: QuantizedDType) -> NDArray[np.float32]:
    """``(codes - zero_point) * scale``, correctly rounded to float32.

    >>> dequantize(np.uint8([0, 128, 255]), QuantizedDType("uint8", 0.5, 128))
    array([-64. ,   0. ,  63.5], dtype=float32)
    """
    stored = np.asarray(codes)
    scale, zero_point = _parameters(dtype, stored.shape)
    if stored.dtype.name != dtype.storage:
        raise TypeError(f"codes must be an array of {dtype.storage}, not of {stored.dtype.name}")
    precision: Any = _BIAS_PRECISION if dtype.storage in BIASES else np.float32
    with np.errstate(over="ignore", under="ignore"):
        return np.asarray((stored.astype(precision) - zero_point) * scale, np.float32)


def _round(steps: NDArray[Any], rounding: Rounding) -> Any:
    if rounding == "half_even":
        return np.rint(steps)
    # Adding 0.5 first would carry the float just below a tie across it.
    whole = np.trunc(steps)
    return whole + np.copysign(abs(steps - whole) >= 0.5, steps)


def _round_to_float8(steps: NDArray[Any], storage: str, rounding: Rounding) -> Any:
    """Rounded here, since the cast of ml_dtypes has one tie rule and may round float64 twice."""
    limits = dtype_info(storage).limits
    last_bit = np.maximum(np.frexp(steps)[1] - 1, limits.minexp) - limits.nmant
    return np.ldexp(_round(np.ldexp(steps, -last_bit), rounding), last_bit)


def _parameters(dtype: QuantizedDType, shape: tuple[int, ...]) -> list[NDArray[np.float32]]:
    """Scale and zero point, shaped to broadcast against an array."""
    if not isinstance(dtype, QuantizedDType):
        raise TypeError(f"dtype must be a QuantizedDType, not {dtype!r}")
    parameters = [np.array(dtype.scale, np.float32), np.array(dtype.zero_point, np.float32)]
    if dtype.axis is None:
        return parameters
    if not -len(shape) <= dtype.axis < len(shape):
        raise ValueError(f"an array of shape {shape} has no axis {dtype.axis}")
    axis = dtype.axis % len(shape)
    before, length, after = shape[:axis], shape[axis], shape[axis + 1 :]
    block = dtype.block_size
    needed = (*before, -(-length // block), *after) if block else (length,)
    if parameters[0].shape != needed:
        raise ValueError(
            f"an array of shape {shape} needs scales of shape {needed}, not {parameters[0].shape}"
        )
    if block:
        return [p.take(np.arange(length) // block, axis) for p in parameters]
    return [p.reshape(length, *[1] * len(after)) for p in parameters]
