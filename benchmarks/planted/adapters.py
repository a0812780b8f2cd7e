"""Backends that take on a fault in each fork, so that one import serves all faults."""

import os
from pathlib import Path

from benchmarks.planted.catalog import FAULTS
from benchmarks.planted.second import SECOND_BUGS
from xpmatrix.backends.base import Backend
from xpmatrix.backends.registry import load_backend

CHOICE = "XPMATRIX_PLANTED"
"""The variable with the path of a file that holds a fault's name, or nothing."""


def ndonnx() -> Backend:
    return _planting(load_backend("ndonnx"))


def onert() -> Backend:
    return _planting(load_backend("onert"))


def _planting(backend: Backend) -> Backend:
    def plant() -> None:
        # The variable goes, since a fork of this fork has the fault already.
        if (choice := os.environ.pop(CHOICE, None)) and (name := Path(choice).read_text()):
            (FAULTS | SECOND_BUGS)[name].plant(backend)

    os.register_at_fork(after_in_child=plant)
    return backend
