"""Quantization on onert: each op is one builtin on quantized tensors, so no fault is hidden."""

from typing import Any

import numpy as np

from xpmatrix.backends.onert.array import Tracer, emit
from xpmatrix.backends.onert.errors import NoRoute, guarded
from xpmatrix.backends.onert.graph import Quantization
from xpmatrix.backends.onert.lowerings.glue import cast, constant, integers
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
    parameters = _parameters(scheme, codes.ndim)
    if codes.tensor.producer and codes.tensor.quantization != parameters:
        raise NoRoute("a tensor has one scale and zero point, for all that read or write it")
    codes.tensor.quantization = parameters
    return codes


def _emit_codes(
    builtin: str, operands: list[Tracer], shape: Shape, scheme: Scheme, **options: Any
) -> Tracer:
    parameters = _parameters(scheme, len(shape))
    return emit(builtin, operands, shape, scheme["storage"], quantization=parameters, **options)


@guarded
def _quantize(x: Tracer, scheme: Scheme, real: str = "") -> Tracer:
    return _emit_codes("QUANTIZE", [cast(x, real) if real else x], x.shape, scheme)


@guarded
def _dequantize(codes: Tracer, scheme: Scheme, real: str = "float32") -> Tracer:
    return cast(emit("DEQUANTIZE", [_as_codes(codes, scheme)], codes.shape, real), "float32")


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
    if name == "matmul" and codes[1].ndim == 2:
        # BATCH_MATMUL takes no codes.
        turned = [operands[1], integers((1, 0))]
        rows = _emit_codes("TRANSPOSE", turned, codes[1].shape[::-1], inputs[1], glue=True)
        return _fully_connected([operands[0], rows], output)
    if name == "concat":
        return _emit_codes(builtin, operands, shape, output, axis=axis)
    if name == "mean":
        # Without keepDims onert refuses half of the sets of axes at rank 4.
        kept = np.zeros(first, bool).any(axis, keepdims=True).shape
        mean = _emit_codes(builtin, [*operands, integers(axis)], kept, output, keepDims=True)
        return _emit_codes("RESHAPE", [mean, integers(shape)], shape, output, glue=True)
    return _emit_codes(builtin, [*operands, *map(integers, options.values())], shape, output)


@guarded
def _product(
    name: str, *operands: Tracer, inputs: list[Any], output: Scheme | None = None
) -> Tracer:
    """FULLY_CONNECTED, which has a row of weights for each channel."""
    if name == "matmul_integer":
        raise NoRoute("no builtin gives the sums of a product as integers")
    x, weights, *bias = operands
    if output is None and weights.dtype.name == "uint8":
        raise NoRoute("beside a real input, TensorFlow Lite takes uint8 weights for int8 ones")
    assert weights.tensor.data is not None
    rows = _as_codes(
        constant(weights.tensor.data.T.copy()),
        inputs[1] | {"axis": 0} if "axis" in inputs[1] else inputs[1],
    )
    given = [_as_codes(x, inputs[0]) if output else x, rows, *map(_as_codes, bias, inputs[2:])]
    return _fully_connected(given, output)


def _fully_connected(operands: list[Tracer], output: Scheme | None) -> Tracer:
    """With a bias of zeros where it has none. Without `output` it quantizes its input itself."""
    x, rows, *bias = operands
    shape = (*x.shape[:-1], rows.shape[0])
    bias = bias or [constant(np.zeros(shape[-1]), "int32" if output else "float32")]
    if output:
        return _emit_codes("FULLY_CONNECTED", [x, rows, *bias], shape, output, keepNumDims=True)
    return emit("FULLY_CONNECTED", [x, rows, *bias], shape, keepNumDims=True)


def _result_shape(name: str, shapes: list[Shape], **options: Any) -> Shape:
    blanks = [np.zeros(shape, bool) for shape in shapes]
    if name == "concat":
        return tuple(np.concat(blanks, **options).shape)
    if name == "matmul" or options:
        return tuple(getattr(np, name)(*blanks, **options).shape)
    return np.broadcast_shapes(*shapes)


# onert's kernel rounds with std::round, as TensorFlow Lite's reference does.
ROUTE = Route(_quantize, _dequantize, _requantize, _compute, "half_away", _product)
