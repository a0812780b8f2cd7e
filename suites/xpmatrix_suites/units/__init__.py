"""The suite units."""

from xpmatrix.engine.record import Op

OPS: tuple[Op, ...] = ()
