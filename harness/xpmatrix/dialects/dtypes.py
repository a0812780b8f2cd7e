"""Dtypes that no array of a call can carry, and what ndonnx's models say of a dtype.

Each probe stands alone, since scripts hold its source. Elements are plain data: None is a null, and
a time is its count of units.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from xpmatrix.backends.base import Backend

Elements = list[Any]


def through_array(xp: Any, dtype: str, elements: Elements, nullable: bool) -> tuple[str, Elements]:
    blank = "" if dtype == "str" else 0
    sent = np.array([blank if element is None else element for element in elements], dtype)
    if nullable:
        sent = np.ma.masked_array(sent, [element is None for element in elements])
    array = xp.asarray(sent)
    back = array.unwrap_numpy() if hasattr(array, "unwrap_numpy") else np.asarray(array)
    name = "str" if back.dtype.kind == "U" else back.dtype.name
    return name, (back.astype("int64") if back.dtype.kind in "mM" else back).tolist()


def through_model(xp: Any, dtype: str, elements: Elements, nullable: bool) -> tuple[str, Elements]:
    import onnxruntime

    blank, timed = "" if dtype == "str" else 0, np.dtype(dtype).kind in "mM"
    values = [blank if element is None else element for element in elements]
    feed = {"x": np.array(values, "int64" if timed else dtype)}
    own = xp.from_numpy_dtype(np.dtype(dtype))
    if nullable:
        own = xp.to_nullable_dtype(own)
        feed = {"x_values": feed["x"], "x_null": np.array([e is None for e in elements], bool)}
    x = xp.argument(shape=("N",), dtype=own)
    y = x[...]
    session = onnxruntime.InferenceSession(xp.build({"x": x}, {"y": y}).SerializeToString())
    back = session.run(["y_values", "y_null"] if nullable else ["y"], feed)
    stored = y.dtype.unwrap_numpy() if timed else back[0].dtype
    name = "str" if stored.kind == "O" else stored.name
    return name, np.ma.masked_array(back[0], back[1] if nullable else False).tolist()


def onnx_types(xp: Any, name: str, source: str) -> list[int]:
    """Of a model's input and output, for the dtype of this name in NumPy or in ndonnx."""
    dtype = xp.from_numpy_dtype(np.dtype(name)) if source == "numpy" else getattr(xp, name)
    x = xp.argument(shape=(2,), dtype=dtype)
    graph = xp.build({"x": x}, {"y": x[...]}).graph
    return [value.type.tensor_type.elem_type for value in (*graph.input, *graph.output)]


def onnx_parameters(
    xp: Any, shape: tuple[int, ...], storage: str, scale: Any, zero_point: Any, **where: Any
) -> tuple[int, dict[str, Any]]:
    """The type and parameters of a QuantizeLinear, as read back from the model's bytes."""
    import onnx
    import spox.opset.ai.onnx.v21 as op

    x = xp.argument(shape=shape, dtype=xp.float32)
    given = op.const(np.array(scale, "float32")), op.const(np.array(zero_point).astype(storage))
    codes = op.quantize_linear(x.unwrap_spox(), *given, **where)
    y = xp.asarray(op.dequantize_linear(codes, *given, **where))
    nodes = onnx.load_from_string(xp.build({"x": x}, {"y": y}).SerializeToString()).graph.node
    constants = {n.output[0]: n.attribute[0].t for n in nodes if n.op_type == "Constant"}
    (node,) = (n for n in nodes if n.op_type == "QuantizeLinear")
    scales, zero_points = (constants[name] for name in node.input[1:])
    read = {
        "scale": onnx.numpy_helper.to_array(scales).tolist(),
        "zero_point": onnx.numpy_helper.to_array(zero_points).astype("int64").tolist(),
    }
    attributes = {attribute.name: attribute.i for attribute in node.attribute}
    return zero_points.data_type, read | {key: attributes[key] for key in where}


def probe(name: str, *, builds_models: bool) -> Callable[..., Any]:
    probes: dict[str, Callable[..., Any]] = {
        "carry": through_model if builds_models else through_array,
        "onnx_types": onnx_types,
        "onnx_parameters": onnx_parameters,
    }
    return probes[name]


def resolve(name: str, backend: Backend) -> Callable[..., Any]:
    builds_models = type(backend).__name__ == "GraphBackend"
    return functools.partial(probe(name, builds_models=builds_models), backend.xp)
