"""onert: programs traced into Circle models, and run on the wheel's native runtime."""

from xpmatrix.backends.onert.backend import OnertBackend

__all__ = ["OnertBackend"]
