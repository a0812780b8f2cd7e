"""The suite fft."""

from xpmatrix.engine.record import Op

OPS: tuple[Op, ...] = ()
