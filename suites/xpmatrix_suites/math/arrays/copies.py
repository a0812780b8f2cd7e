"""Whether ``copy=True`` copies: writing to the result must leave the input as it was."""

import numpy as np

from xpmatrix.inputs import Fill
from xpmatrix.model import Call, call
from xpmatrix.ops import Case, Right, refusable, require
from xpmatrix.oracle import Exactly, Expectation


def written(made: Call, fill: Fill) -> Case:
    """Overwrite the result of `made`. The engine sees to it that inputs stay unchanged."""
    value = not made.args[0].flat[0] if fill.dtype == "bool" else 101
    return Case(call("__setitem__", made, ..., value), "keywords")


def copying(right: Right) -> dict[str, Right]:
    """The references of the op that is named as `right`, and of the calls that `written` makes."""

    def overwritten(made: Call, key: object, value: complex) -> Expectation:
        require(made.kwargs.get("copy", made.op == "astype"), "the result may be a view")
        copy = right(*made.args, **made.kwargs)
        assert isinstance(copy, Exactly)
        # A library of immutable arrays needs no copy, and refuses the assignment.
        return refusable(Exactly(np.full_like(copy.values, value)))

    return {right.__name__: right, "__setitem__": overwritten}
