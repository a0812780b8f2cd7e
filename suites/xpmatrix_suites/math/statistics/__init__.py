"""Records: statistics."""

from xpmatrix.engine.record import Op

OPS: tuple[Op, ...] = ()
