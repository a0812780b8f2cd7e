"""Whether ``copy=True`` copies: writing to the result must leave the input as it was."""

import numpy as np

from xpmatrix.inputs.fill import Fill
from xpmatrix.model.call import Call, call
from xpmatrix.ops.case import Case
from xpmatrix.ops.reference import Reference, refusable, require
from xpmatrix.oracle.arrays import Exactly
from xpmatrix.oracle.expectation import Expectation

COPY_VOCABULARY = frozenset({"__setitem__"})


def written(copying: Call, fill: Fill) -> Case:
    """Overwrite the result of `copying`. The engine sees to it that inputs stay unchanged."""
    value = not copying.args[0].flat[0] if fill.dtype == "bool" else 101
    return Case(call("__setitem__", copying, ..., value), "keywords")


def or_written(reference: Reference) -> Reference:
    """`reference`, extended to the calls that `written` makes."""

    def extended(node: Call) -> Expectation:
        if node.op not in COPY_VOCABULARY:
            return reference(node)
        copying, _, value = node.args
        require(copying.kwargs.get("copy", copying.op == "astype"), "the result may be a view")
        copy = reference(copying)
        assert isinstance(copy, Exactly)
        # A library of immutable arrays needs no copy, and refuses the assignment.
        return refusable(Exactly(np.full_like(copy.values, value)))

    return extended
