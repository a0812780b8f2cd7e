"""Quantization in ndonnx, by ONNX's operators through spox. Scripts hold these functions' source.

ONNX spells quantized arithmetic as DequantizeLinear, an operator, QuantizeLinear. onnxruntime fuses
the three into an integer kernel where it has one.
"""

from typing import Any

import ndonnx
import numpy as np
import spox.opset.ai.onnx.v21 as op

from xpmatrix.dialects.quantization.route import CARRIERS, Scheme, through_floats


def linear(
    operator: Any, x: Any, real: str, storage: str, scale: Any, zero_point: Any, **where: int
) -> Any:
    scale, zero_point = np.array(scale, real), np.array(zero_point).astype(storage)
    return operator(x, op.const(scale), op.const(zero_point), **where)


def quantize(x: Any, scheme: Scheme, real: str = "float32") -> Any:
    values = x.unwrap_spox() if real == "float32" else op.cast(x.unwrap_spox(), to=real)
    codes = linear(op.quantize_linear, values, real, **scheme)
    carrier = CARRIERS.get(scheme["storage"])
    return ndonnx.asarray(op.cast(codes, to=carrier) if carrier else codes)


def dequantize(codes: Any, scheme: Scheme, real: str = "float32") -> Any:
    storage, given = scheme["storage"], codes.unwrap_spox()
    stored = op.cast(given, to=storage) if storage in CARRIERS else given
    values = linear(op.dequantize_linear, stored, real, **scheme)
    return ndonnx.asarray(values if real == "float32" else op.cast(values, to="float32"))


def operate(name: str, *operands: Any, **options: Any) -> Any:
    ops: Any = op  # spox does not declare the operators that an opset inherits
    spelt: dict[str, Any] = {
        "subtract": ops.sub,
        "multiply": ops.mul,
        "logistic": ops.sigmoid,
        "maximum": lambda *x: ops.max(x),
        "minimum": lambda *x: ops.min(x),
        "concat": lambda *x, axis: ops.concat(x, axis=axis),
        "mean": lambda x, axis: ops.reduce_mean(x, op.const(np.int64(axis)), keepdims=0),
        "argmax": lambda x, axis: ops.arg_max(x, axis=axis, keepdims=0),
        "argmin": lambda x, axis: ops.arg_min(x, axis=axis, keepdims=0),
        "pad": lambda x, pad_width: ops.pad(x, op.const(np.ravel(pad_width, "F"))),
    }
    function = spelt.get(name) or getattr(op, name)
    return ndonnx.asarray(function(*(x.unwrap_spox() for x in operands), **options))


def product(name: str, *operands: Any, inputs: list[Any], output: Scheme | None = None) -> Any:
    """In the nodes that onnxruntime's quantizer writes."""
    ops: Any = op
    if name == "fully_connected":
        assert output
        real = [dequantize(*pair).unwrap_spox() for pair in zip(operands, inputs, strict=True)]
        values = ops.gemm(*real) if len(real) == 3 else ops.matmul(*real)
        return quantize(ndonnx.asarray(values), output)

    def parameters(scheme: Any) -> tuple[Any, Any]:
        scale, zero_point = np.float32(scheme["scale"]), np.array(scheme["zero_point"])
        return op.const(scale), op.const(zero_point.astype(scheme["storage"]))

    x, weights = (each.unwrap_spox() for each in operands)
    x, *own = (x, *parameters(inputs[0])) if inputs[0] else ops.dynamic_quantize_linear(x)
    other = parameters(inputs[1])
    if name == "qlinear_matmul":
        return ndonnx.asarray(ops.qlinear_matmul(x, *own, weights, *other, *parameters(output)))
    sums = ops.matmul_integer(x, weights, own[1], other[1])
    if name == "matmul_integer":
        return ndonnx.asarray(sums)
    return ndonnx.asarray(ops.mul(op.cast(sums, to=np.float32), ops.mul(own[0], other[0])))


ROUTE = through_floats(quantize, dequantize, operate, product=product)
