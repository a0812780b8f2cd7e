"""Quantized dtypes, and conversions between the dtypes of several libraries."""

from xpmatrix.dtypes._calibrate import calibrate
from xpmatrix.dtypes._codes import dequantize, quantize
from xpmatrix.dtypes._convert import convert, join, split
from xpmatrix.dtypes._model import read_model
from xpmatrix.dtypes._quantized import QuantizedDType
from xpmatrix.dtypes._systems import ConversionError
from xpmatrix.dtypes._tensors import ModelDTypes

__all__ = [
    "ConversionError",
    "ModelDTypes",
    "QuantizedDType",
    "calibrate",
    "convert",
    "dequantize",
    "join",
    "quantize",
    "read_model",
    "split",
]
