"""The extension fft."""

from xpmatrix.ops.record import records_in

OPS = records_in(__name__)
