"""Quantization on NumPy arrays, by `xpmatrix.dtypes`. Scripts hold these functions' source."""

from typing import Any

import numpy as np

from xpmatrix import dtypes
from xpmatrix.dialects.quantization.route import CARRIERS, Scheme, through_floats
from xpmatrix.model import Array
from xpmatrix.model.dtype import storage_dtype


def quantize(x: Array, scheme: Scheme, real: str = "float32") -> Array:
    codes = dtypes.quantize(x.astype(storage_dtype(real)), dtypes.QuantizedDType(**scheme))
    return codes.astype(CARRIERS.get(scheme["storage"], codes.dtype))


def dequantize(codes: Array, scheme: Scheme, real: str = "float32") -> Array:
    stored = codes.astype(storage_dtype(scheme["storage"]))
    values = dtypes.dequantize(stored, dtypes.QuantizedDType(**scheme))
    return values.astype(storage_dtype(real)).astype(values.dtype)


def operate(name: str, *operands: Array, **options: Any) -> Any:
    if name == "logistic":
        return 1 / (1 + np.exp(-operands[0]))
    if name == "concat":
        return np.concat(operands, **options)
    return getattr(np, name)(*operands, **options)


def product(name: str, *operands: Array, inputs: list[Any], output: Scheme | None = None) -> Any:
    x, weights, *bias = operands
    if name == "matmul_integer":
        first, second = (np.array(each["zero_point"], np.int32) for each in inputs)
        return (x - first) @ (weights - second)
    if name == "dynamic_matmul":
        chosen = dtypes.calibrate(x, "uint8")
        x, inputs = dtypes.quantize(x, chosen), [vars(chosen), inputs[1]]
    x, weights, *bias = map(dequantize, (x, weights, *bias), inputs)
    values = x @ weights + sum(bias)
    return quantize(values, output) if output else values


ROUTE = through_floats(quantize, dequantize, operate, product=product)
