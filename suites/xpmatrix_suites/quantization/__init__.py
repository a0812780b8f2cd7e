"""The suite quantization: conversions between values and codes, and arithmetic on codes."""

from xpmatrix.ops import records_in

OPS = records_in(__name__)
