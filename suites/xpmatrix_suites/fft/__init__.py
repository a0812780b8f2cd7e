"""The extension fft."""

from xpmatrix.ops import of_a_namespace, records_in

OPS = of_a_namespace(records_in(__name__))
