"""The standard's main namespace, and the array's operators and attributes."""

from xpmatrix.ops.record import records_in

OPS = records_in(__name__)
