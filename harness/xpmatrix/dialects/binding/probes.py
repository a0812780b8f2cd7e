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


def run_on_zeros(onert: Any, model: bytes, measure: bool) -> list[tuple[str, Any]]:
    """As onert's samples do it: inputs of zeros, made from each tensorinfo."""
    session = open_session(onert, model)
    infos = session.get_inputs_tensorinfo()
    inputs = [np.zeros(tuple(info.dims[: info.rank]), dtype=info.dtype) for info in infos]
    outputs = session.infer(inputs, measure=True)[0] if measure else session.infer(inputs)
    return [(y.dtype.name, y.tolist()) for y in outputs]


def quantization_of(onert: Any, model: bytes) -> tuple[float, int]:
    """The first input's scale and zero point, from wherever the binding holds them."""
    info = open_session(onert, model).input_tensorinfo(0)
    for holder in (info, info.dtype, getattr(info, "quantization", info)):
        if hasattr(holder, "scale") and hasattr(holder, "zero_point"):
            return float(holder.scale), int(holder.zero_point)
    raise AttributeError("neither a tensorinfo nor its dtype has a scale and a zero point")


def loaded(onert: Any, source: str, dtype: str, named: str, values: Any) -> list[tuple[Any, ...]]:
    """Each batch of three, with the same data as input and as expected output.

    `named` is one of onert's dtype objects, to use in place of NumPy's dtype.
    """
    import importlib
    import tempfile

    loader = importlib.import_module(f"{onert.__name__}.experimental.train").DataLoader
    x, given = np.array(values, dtype), getattr(onert, named) if named else np.dtype(dtype)
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/data.npy", x)
        x.tofile(f"{folder}/data.raw")
        data = f"{folder}/data.{source}" if source in ("npy", "raw") else [x]
        whole = loader(data, data, 3, input_shape=x.shape, expected_shape=x.shape, dtype=given)
    parts = whole.split(0.5) if source == "split" else [whole]
    batches = (batch for part in parts for batch in part)
    return [(a.dtype.name, a.tolist(), b.dtype.name, b.tolist()) for (a,), (b,) in batches]
