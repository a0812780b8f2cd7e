"""The suite quantization."""

from xpmatrix.engine.record import Op

OPS: tuple[Op, ...] = ()
