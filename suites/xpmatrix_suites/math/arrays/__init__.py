"""Ops that make, convert, rearrange, index, search or sort arrays."""

from xpmatrix.ops import records_in

OPS = records_in(__name__)
