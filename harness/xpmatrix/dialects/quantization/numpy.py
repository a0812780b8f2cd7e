"""Quantization on NumPy arrays, by `xpmatrix.dtypes`. Scripts hold these functions' source."""

from typing import Any

import numpy as np

from xpmatrix import dtypes
from xpmatrix.dialects.quantization.route import CARRIERS, Scheme, through_floats
from xpmatrix.model import Array
from xpmatrix.model.dtype import storage_dtype


def quantize(x: Array, scheme: Scheme) -> Array:
    codes = dtypes.quantize(x, dtypes.QuantizedDType(**scheme))
    return codes.astype(CARRIERS.get(scheme["storage"], codes.dtype))


def dequantize(codes: Array, scheme: Scheme) -> Array:
    stored = codes.astype(storage_dtype(scheme["storage"]))
    return dtypes.dequantize(stored, dtypes.QuantizedDType(**scheme))


def operate(name: str, *operands: Array, **options: Any) -> Any:
    if name == "logistic":
        return 1 / (1 + np.exp(-operands[0]))
    if name == "concat":
        return np.concat(operands, **options)
    return getattr(np, name)(*operands, **options)


ROUTE = through_floats(quantize, dequantize, operate)
