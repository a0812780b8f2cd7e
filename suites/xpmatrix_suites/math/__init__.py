"""The standard's main namespace, and the array's operators and attributes."""

from xpmatrix.ops import records_in

OPS = records_in(__name__)
