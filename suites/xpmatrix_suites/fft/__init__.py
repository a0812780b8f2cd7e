"""The extension fft."""

from xpmatrix.ops import records_in

OPS = records_in(__name__)
