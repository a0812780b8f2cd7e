"""The probes. Each stands alone, since scripts hold its source.

Elements are plain data: None is a null, and a time is its count of units.
"""

from typing import Any

import numpy as np

Elements = list[Any]


def through_array(xp: Any, dtype: str, elements: Elements, nullable: bool) -> tuple[str, Elements]:
    blank = "" if dtype == "str" else 0
    sent = np.array([blank if element is None else element for element in elements], dtype)
    if nullable:
        sent = np.ma.masked_array(sent, [element is None for element in elements])
    array = xp.asarray(sent)
    back = array.unwrap_numpy() if hasattr(array, "unwrap_numpy") else np.asarray(array)
    name = "str" if back.dtype.type is np.str_ else back.dtype.name
    timed = back.dtype.type in (np.datetime64, np.timedelta64)
    return name, (back.astype("int64") if timed else back).tolist()


def through_model(
    xp: Any, run: Any, dtype: str, elements: Elements, nullable: bool
) -> tuple[str, Elements]:
    blank = "" if dtype == "str" else 0
    timed = np.dtype(dtype).type in (np.datetime64, np.timedelta64)
    values = [blank if element is None else element for element in elements]
    feed = {"x": np.array(values, "int64" if timed else dtype)}
    own = xp.from_numpy_dtype(np.dtype(dtype))
    if nullable:
        own = xp.to_nullable_dtype(own)
        feed = {"x_values": feed["x"], "x_null": np.array([e is None for e in elements], bool)}
    x = xp.argument(shape=("N",), dtype=own)
    y = x[...]
    model = xp.build({"x": x}, {"y": y})
    got = dict(zip((output.name for output in model.graph.output), run(model, feed), strict=True))
    back = np.ma.masked_array(got["y_values" if nullable else "y"], got.get("y_null", False))
    stored = y.dtype.unwrap_numpy() if timed else back.dtype
    return "str" if stored.hasobject else stored.name, back.tolist()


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
