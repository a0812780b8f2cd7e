"""The suite dtypes."""

from xpmatrix.engine.record import Op

OPS: tuple[Op, ...] = ()
