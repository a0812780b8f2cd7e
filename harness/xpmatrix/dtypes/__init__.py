"""Quantized dtypes, and conversions between the dtypes of several libraries."""

from xpmatrix.dtypes._codes import dequantize, quantize
from xpmatrix.dtypes._convert import convert, join, split
from xpmatrix.dtypes._quantized import QuantizedDType
from xpmatrix.dtypes._systems import ConversionError

__all__ = [
    "ConversionError",
    "QuantizedDType",
    "convert",
    "dequantize",
    "join",
    "quantize",
    "split",
]
