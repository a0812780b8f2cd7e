"""Records: arrays."""

from xpmatrix.engine.record import Op

OPS: tuple[Op, ...] = ()
