"""Functions that make arrays."""

import math
from typing import Any

import numpy as np

from xpmatrix.backends.onert.array import DataType, Tracer, check_device, emit
from xpmatrix.backends.onert.errors import (
    InvalidAttribute,
    InvalidBuffer,
    InvalidType,
    InvalidValue,
    NoRoute,
)
from xpmatrix.model import Shape, dtype_info
from .checks import array, integer, name_of, scalar_dtype, shape_of
from .elementwise import where
from .glue import COMPLEX, FLOAT, INT, cast, constant, copied, integers, reshaped, with_side
from .manipulation import broadcast_to


def asarray(
    obj: Any, /, *, dtype: DataType | None = None, device: Any = None, copy: bool | None = None
) -> Tracer:
    check_device(device)
    if not isinstance(obj, Tracer):
        if copy is False:
            raise InvalidValue("data gets into a model only as a copy")
        return constant(obj, None if dtype is None else name_of(dtype))
    converted = cast(obj, name_of(dtype, obj.dtype.name))
    if converted is not obj and copy is False:
        raise InvalidValue("another dtype needs a copy")
    return copied(obj) if copy and converted is obj else converted


def from_dlpack(x: Any, /, *, device: Any = None, copy: bool | None = None) -> Tracer:
    if not hasattr(x, "__dlpack__"):
        raise InvalidAttribute(f"{type(x).__name__} has no __dlpack__")
    try:
        source = x if isinstance(x, Tracer) else np.from_dlpack(x)
    except BufferError as error:
        raise InvalidBuffer(str(error)) from error
    return asarray(source, device=device, copy=copy)


def _number_dtype(value: Any) -> str:
    if dtype := scalar_dtype(value):
        return dtype
    raise InvalidType(f"expected a Python scalar, not {type(value).__name__}")


def full(
    shape: int | Shape, fill_value: complex, *, dtype: DataType | None = None, device: Any = None
) -> Tracer:
    check_device(device)
    sides, name = shape_of(shape), name_of(dtype, _number_dtype(fill_value))
    return emit("FILL", [integers(sides), constant(fill_value, name)], sides, name)


def zeros(shape: int | Shape, *, dtype: DataType | None = None, device: Any = None) -> Tracer:
    return full(shape, 0.0, dtype=dtype, device=device)


def ones(shape: int | Shape, *, dtype: DataType | None = None, device: Any = None) -> Tracer:
    return full(shape, 1.0, dtype=dtype, device=device)


def full_like(
    x: Tracer, /, fill_value: complex, *, dtype: DataType | None = None, device: Any = None
) -> Tracer:
    x = array(x)
    return full(x.shape, fill_value, dtype=dtype or x.dtype, device=device)


def zeros_like(x: Tracer, /, *, dtype: DataType | None = None, device: Any = None) -> Tracer:
    x = array(x)
    if name_of(dtype, x.dtype.name) != x.dtype.name:
        return zeros(x.shape, dtype=dtype, device=device)
    check_device(device)
    return emit("ZEROS_LIKE", [x], x.shape)


def ones_like(x: Tracer, /, *, dtype: DataType | None = None, device: Any = None) -> Tracer:
    return full_like(x, 1, dtype=dtype, device=device)


def empty_like(x: Tracer, /, *, dtype: DataType | None = None, device: Any = None) -> Tracer:
    return full_like(x, 0, dtype=dtype, device=device)


empty = zeros


def arange(
    start: float,
    /,
    stop: float | None = None,
    step: float = 1,
    *,
    dtype: DataType | None = None,
    device: Any = None,
) -> Tracer:
    check_device(device)
    bounds = (0, start, step) if stop is None else (start, stop, step)
    whole = {_number_dtype(bound) for bound in bounds} == {INT}
    name = name_of(dtype, INT if whole else FLOAT)
    if step == 0 or not all(map(math.isfinite, bounds)):
        raise InvalidValue("the bounds must be finite, and the step not zero")
    first, last = bounds[:2]
    length = max(int(-((first - last) // step)) if whole else math.ceil((last - first) / step), 0)
    if not length:
        # RANGE is not defined for a limit that lies behind the start.
        last = first
    elif dtype_info(name).floating:
        # Half a step past the last element, rounding the bounds cannot change the length.
        last = first + (length - 0.5) * step
    stored = [constant(bound, name) for bound in (first, last, step)]
    begin, limit, delta = (np.real(np.asarray(x.tensor.data)).item() for x in stored)
    if not delta or not length - 1 < (limit - begin) / delta <= length:
        raise NoRoute(f"RANGE holds its bounds as {name}, which gives another length")
    return emit("RANGE", stored, (length,))


def linspace(
    start: complex,
    stop: complex,
    /,
    num: int,
    *,
    dtype: DataType | None = None,
    device: Any = None,
    endpoint: bool = True,
) -> Tracer:
    name = name_of(
        dtype, COMPLEX if COMPLEX in (_number_dtype(start), _number_dtype(stop)) else FLOAT
    )
    if not dtype_info(name).floating:
        raise InvalidType(f"the standard does not define linspace for {name}")
    (count,) = shape_of(integer(num))
    intervals = max(count - bool(endpoint), 1)
    steps = cast(arange(count, device=device), name)
    # Weighting both ends gives each exactly, and cannot overflow as their difference can.
    first, last = constant(start, name), constant(stop, name)
    return (intervals - steps) / intervals * first + steps / intervals * last


def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    *,
    k: int = 0,
    dtype: DataType | None = None,
    device: Any = None,
) -> Tracer:
    check_device(device)
    rows, columns = shape_of((n_rows, n_rows if n_cols is None else n_cols))
    name = name_of(dtype, FLOAT)
    hot = np.arange(rows) + min(max(integer(k), -rows), columns)
    inputs = [integers(hot), integers(columns), constant(1, name), constant(0, name)]
    return emit("ONE_HOT", inputs, (rows, columns), name, axis=-1)


def _lower_triangle(x: Tracer, k: int) -> Any:
    rows, columns = x.shape[-2:]
    return np.tri(rows, columns, min(max(k, -rows), columns), dtype=bool)


def tril(x: Tracer, /, *, k: int = 0) -> Tracer:
    x = array(x, min_rank=2)
    return where(constant(_lower_triangle(x, integer(k))), x, constant(0, x.dtype.name))


def triu(x: Tracer, /, *, k: int = 0) -> Tracer:
    x = array(x, min_rank=2)
    return where(constant(~_lower_triangle(x, integer(k) - 1)), x, constant(0, x.dtype.name))


def meshgrid(*arrays: Tracer, indexing: str = "xy") -> tuple[Tracer, ...]:
    if indexing not in ("xy", "ij") or any(array(x).ndim != 1 for x in arrays):
        raise InvalidValue("expected one-dimensional arrays, and indexing 'xy' or 'ij'")
    axes = list(range(len(arrays)))
    if indexing == "xy":
        axes[:2] = axes[:2][::-1]
    shape = tuple(arrays[axis].size for axis in axes)
    return tuple(
        broadcast_to(reshaped(array(x), with_side((1,) * len(axes), axis, x.size)), shape)
        for x, axis in zip(arrays, axes, strict=True)
    )
