"""The suite quantization: conversions between values and codes, and arithmetic on codes."""

from xpmatrix.ops.record import Op
from xpmatrix_suites.quantization import arithmetic, conversions

OPS: tuple[Op, ...] = (*conversions.OPS, *arithmetic.OPS)
