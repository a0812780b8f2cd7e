"""Quantization on onert: each op is one builtin on quantized tensors, so no fault is hidden."""

from typing import Any

import numpy as np

from xpmatrix.backends.onert.array import Tracer, emit
from xpmatrix.backends.onert.errors import NoRoute, guarded
from xpmatrix.backends.onert.graph import Quantization
from xpmatrix.backends.onert.lowerings.glue import integers
from xpmatrix.backends.onert.writer import TENSOR_TYPES
from xpmatrix.dialects.quantization.route import CARRIERS, Route, Scheme
from xpmatrix.model import Shape

_BUILTINS = {
    "subtract": "SUB",
    "multiply": "MUL",
    "matmul": "BATCH_MATMUL",
    "concat": "CONCATENATION",
    "argmax": "ARG_MAX",
    "argmin": "ARG_MIN",
}


def _parameters(scheme: Scheme, rank: int) -> Quantization:
    if "block_size" in scheme:
        raise NoRoute("Circle has no blocked quantization")
    if scheme["storage"] in CARRIERS:
        raise NoRoute(f"onert has no input or output of {scheme['storage']}")
    if "axis" not in scheme:
        return Quantization((scheme["scale"],), (scheme["zero_point"],))
    return Quantization(tuple(scheme["scale"]), tuple(scheme["zero_point"]), scheme["axis"] % rank)


def _as_codes(codes: Tracer, scheme: Scheme) -> Tracer:
    """An input of the model learns its parameters from the op that reads it."""
    codes.tensor.quantization = _parameters(scheme, codes.ndim)
    return codes


def _emit_codes(
    builtin: str, operands: list[Tracer], shape: Shape, scheme: Scheme, **options: Any
) -> Tracer:
    parameters = _parameters(scheme, len(shape))
    return emit(builtin, operands, shape, scheme["storage"], quantization=parameters, **options)


@guarded
def _quantize(x: Tracer, scheme: Scheme) -> Tracer:
    return _emit_codes("QUANTIZE", [x], x.shape, scheme)


@guarded
def _dequantize(codes: Tracer, scheme: Scheme) -> Tracer:
    return emit("DEQUANTIZE", [_as_codes(codes, scheme)], codes.shape, "float32")


@guarded
def _requantize(codes: Tracer, source: Scheme, target: Scheme) -> Tracer:
    return _quantize(_as_codes(codes, source), target)


@guarded
def _compute(
    name: str, *codes: Tracer, inputs: list[Scheme], output: Scheme | None = None, **options: Any
) -> Tracer:
    builtin, operands = _BUILTINS.get(name, name.upper()), list(map(_as_codes, codes, inputs))
    first, axis = codes[0].shape, options.get("axis")
    shape = _result_shape(name, [operand.shape for operand in codes], **options)
    if output is None and axis is None:
        return emit(builtin, operands, shape, "bool")
    if output is None:
        index_type = TENSOR_TYPES["int32"]
        return emit(builtin, [*operands, integers(axis)], shape, "int32", outputType=index_type)
    if name == "concat":
        return _emit_codes(builtin, operands, shape, output, axis=axis)
    if name == "mean":
        # Without keepDims onert refuses half of the sets of axes at rank 4.
        kept = np.zeros(first, bool).any(axis, keepdims=True).shape
        mean = _emit_codes(builtin, [*operands, integers(axis)], kept, output, keepDims=True)
        return _emit_codes("RESHAPE", [mean, integers(shape)], shape, output, glue=True)
    return _emit_codes(builtin, [*operands, *map(integers, options.values())], shape, output)


def _result_shape(name: str, shapes: list[Shape], **options: Any) -> Shape:
    blanks = [np.zeros(shape, bool) for shape in shapes]
    if name == "concat":
        return tuple(np.concat(blanks, **options).shape)
    if name == "matmul" or options:
        return tuple(getattr(np, name)(*blanks, **options).shape)
    return np.broadcast_shapes(*shapes)


# onert's kernel rounds with std::round, as TensorFlow Lite's reference does.
ROUTE = Route(_quantize, _dequantize, _requantize, _compute, tie_rule="half_away")
