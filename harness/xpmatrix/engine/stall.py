"""Telling a backend that hangs everywhere from one in which a few ops do."""

import numpy as np

from xpmatrix.model import Death, call
from xpmatrix.model.program import Program
from xpmatrix.model.text import show
from xpmatrix.worker.client import Worker
from xpmatrix.worker.service import Execute

# No two share an op or a dtype.
_PLAIN_CALLS = (
    call("reshape", np.ones(2, "int32"), (2, 1)),
    call("logical_not", np.ones(2, "bool")),
    call("sum", np.ones(2, "float64")),
    call("multiply", np.ones(2, "int64"), np.ones(2, "int64")),
    call("negative", np.ones(2, "float32")),
)
_MOST_HANGS = 3


class Stalled(Exception):
    """The backend hangs everywhere, so the run would take days and tell nothing more."""


def check_for_stall(worker: Worker, backend: str) -> None:
    """Raises `Stalled`."""
    hung, returned = [], 0
    for plain in _PLAIN_CALLS:
        outcome = worker.ask(Execute(Program.of(plain)))
        if isinstance(outcome, Death) and outcome.hang:
            hung.append(plain)
        else:
            returned += 1
        if len(hung) > _MOST_HANGS:
            ops = ", ".join(each.op for each in hung)
            raise Stalled(
                f"the backend {backend} hangs everywhere, so the run ends: {outcome} to plain calls"
                f" of {ops}, such as {show(plain)}. If it is only slow, raise the timeout"
            )
        if returned >= len(_PLAIN_CALLS) - _MOST_HANGS:
            return
