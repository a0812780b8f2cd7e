"""Whether a case is one that any user might meet."""

import numpy as np

from xpmatrix.inputs.fill import ORDINARY_RANGE
from xpmatrix.model import walk
from xpmatrix.ops import Case
from xpmatrix.ops.checks import shape_class, value_class
from xpmatrix.oracle import Unspecified
from xpmatrix.oracle.expectation import Raises

_EDGE_SHAPES = ("empty", "high-rank")


def is_everyday(case: Case) -> bool:
    """A valid call on the backend's own arrays: not empty, of rank 4 at most, of ordinary size."""
    if isinstance(case.expectation, Raises | Unspecified) or case.expectation.foreign_operand:
        return False
    # The check tells of an op that makes such an array out of plain ones.
    if case.check in _EDGE_SHAPES or shape_class(case.arrays) in _EDGE_SHAPES:
        return False
    leaves = list(walk(case.call))
    if any(isinstance(leaf, int) and abs(leaf) > ORDINARY_RANGE[1] for leaf in leaves):
        return False
    scalars = [np.asarray(leaf) for leaf in leaves if isinstance(leaf, float | complex)]
    return not value_class([*case.arrays, *scalars])
