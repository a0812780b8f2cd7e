"""What the scripts of 0.1.0 for brainunit on onert import. Nothing else uses it."""

import sys

from xpmatrix.backends.base import Backend
from xpmatrix.model import program
from xpmatrix.model.errors import Refused

__all__ = ["Case", "Program", "Refused"]

Case = program.Program.of


def Program(case: program.Program, backend: Backend) -> program.Program:
    return case


# They take `Case` from this name next. A real module would hide the function `model.call`.
sys.modules["xpmatrix.model.call"] = sys.modules[__name__]
