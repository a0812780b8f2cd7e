"""Quantization in ndonnx, by ONNX's operators through spox. Scripts hold these functions' source.

ONNX spells quantized arithmetic as DequantizeLinear, an operator, QuantizeLinear. onnxruntime fuses
the three into an integer kernel where it has one.
"""

from typing import Any

import ndonnx
import numpy as np
import spox.opset.ai.onnx.v21 as op

from xpmatrix.dialects.quantization.route import CARRIERS, Scheme, through_floats


def linear(operator: Any, x: Any, storage: str, scale: Any, zero_point: Any, **where: int) -> Any:
    scale, zero_point = np.array(scale, np.float32), np.array(zero_point).astype(storage)
    return operator(x, op.const(scale), op.const(zero_point), **where)


def quantize(x: Any, scheme: Scheme) -> Any:
    codes = linear(op.quantize_linear, x.unwrap_spox(), **scheme)
    carrier = CARRIERS.get(scheme["storage"])
    return ndonnx.asarray(op.cast(codes, to=carrier) if carrier else codes)


def dequantize(codes: Any, scheme: Scheme) -> Any:
    storage, given = scheme["storage"], codes.unwrap_spox()
    stored = op.cast(given, to=storage) if storage in CARRIERS else given
    return ndonnx.asarray(linear(op.dequantize_linear, stored, **scheme))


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


ROUTE = through_floats(quantize, dequantize, operate)
