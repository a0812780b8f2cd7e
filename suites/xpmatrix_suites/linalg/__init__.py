"""The suite linalg."""

from xpmatrix.engine.record import Op

OPS: tuple[Op, ...] = ()
