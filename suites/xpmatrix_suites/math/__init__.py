"""The standard's main namespace, and the array's operators and attributes."""

from xpmatrix.ops import of_a_namespace, records_in

OPS = of_a_namespace(records_in(__name__))
