"""Whether ``copy=True`` copies: writing to the result must leave the input as it was."""

from dataclasses import replace

import numpy as np

from xpmatrix.inputs.fill import Fill
from xpmatrix.model.call import Call, call
from xpmatrix.ops.case import Case
from xpmatrix.ops.record import Op
from xpmatrix.ops.reference import refusable, require
from xpmatrix.oracle.arrays import Exactly
from xpmatrix.oracle.expectation import Expectation


def written(made: Call, fill: Fill) -> Case:
    """Overwrite the result of `made`. The engine sees to it that inputs stay unchanged."""
    value = not made.args[0].flat[0] if fill.dtype == "bool" else 101
    return Case(call("__setitem__", made, ..., value), "keywords")


def copying(op: Op) -> Op:
    """`op`, extended to the calls that `written` makes."""

    def reference(node: Call) -> Expectation:
        if node.op != "__setitem__":
            return op.reference(node)
        made, _, value = node.args
        require(made.kwargs.get("copy", made.op == "astype"), "the result may be a view")
        copy = op.reference(made)
        assert isinstance(copy, Exactly)
        # A library of immutable arrays needs no copy, and refuses the assignment.
        return refusable(Exactly(np.full_like(copy.values, value)))

    return replace(op, reference=reference, vocabulary=op.vocabulary | {"__setitem__"})
