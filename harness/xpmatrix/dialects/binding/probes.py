"""Uses of the package `onert`. Scripts hold their source, with that of `open_session`."""

import tempfile
from typing import Any

import numpy as np


def open_session(onert: Any, model: bytes) -> Any:
    with tempfile.NamedTemporaryFile(suffix=".circle", buffering=0) as file:
        file.write(model)
        return onert.infer.session(file.name)


def infer(onert: Any, model: bytes, dtype: str, values: Any, layout: str) -> tuple[Any, ...]:
    """The model's one output: its dtype, its shape and its values."""
    session = open_session(onert, model)
    x = np.array(values, dtype, order="F" if layout == "fortran" else "C")
    if layout == "strided":
        x = np.repeat(x, 2, axis=-1)[..., ::2]
    if layout == "reversed":
        x = np.flip(np.flip(x).copy())
    (y,) = session.infer([x])
    return y.dtype.name, y.shape, y.tolist()


def without_scale(onert: Any, model: bytes, dtype: str, values: Any) -> Any:
    """The output of a model whose tensors have no scale, unless onert refuses it."""
    try:
        session = open_session(onert, model)
    except Exception:
        return "refused"
    return session.infer([np.array(values, dtype)])[0].tolist()


def tensorinfo(onert: Any, model: bytes) -> list[tuple[str, tuple[int, ...]]]:
    """Storage and shape, of the input and of the output."""
    session = open_session(onert, model)
    infos = session.input_tensorinfo(0), session.output_tensorinfo(0)
    return [(np.dtype(info.dtype).name, tuple(info.dims[: info.rank])) for info in infos]


def reassigned_dtype(onert: Any, model: bytes) -> tuple[str, str]:
    """A tensorinfo's dtype, before and after it is assigned to itself."""
    info = open_session(onert, model).input_tensorinfo(0)
    before = info.dtype
    info.dtype = before
    return str(before), str(info.dtype)


def reported_object(onert: Any, model: bytes, name: str) -> bool:
    expected = getattr(onert, name)
    return bool(open_session(onert, model).input_tensorinfo(0).dtype == expected)


def new_tensorinfo(onert: Any, shape: tuple[int, ...]) -> tuple[int, ...]:
    info = onert.tensorinfo()
    info.rank, info.dims = len(shape), list(shape)
    return tuple(info.dims[: info.rank])


def attributes(onert: Any, name: str) -> tuple[str, str, int, str]:
    dtype = getattr(onert, name)
    return dtype.name, np.dtype(dtype.dtype).name, dtype.itemsize, repr(dtype)


def equal_objects(onert: Any, name: str, others: list[str]) -> tuple[list[str], list[str]]:
    """The others that are equal to it, and those that are not unequal."""
    dtype = getattr(onert, name)
    equal = [other for other in others if dtype == getattr(onert, other)]
    unequal = [other for other in others if dtype != getattr(onert, other)]
    return equal, [other for other in others if other not in unequal]


def as_numpy_dtype(onert: Any, name: str, values: list[Any]) -> tuple[str, list[Any]]:
    array = np.array(values, dtype=getattr(onert, name))
    return array.dtype.name, array.tolist()
