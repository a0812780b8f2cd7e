"""On an eager backend, a fault that no experiment places is nobody's."""

import numpy as np

from benchmarks.mutants.unit_rules import planted
from support import judge
from xpmatrix import Backend


class Own(np.ndarray):
    is_input = False


class Marking(Backend):
    def from_numpy(self, array):
        own = array.copy().view(Own)
        own.is_input = True
        return own


def test_a_chain_that_is_right_on_numpy_s_own_arrays_is_not_charged_to_the_backend():
    def after_another_op(u, right):
        def tanh(x):
            mantissa = u.get_mantissa(x)
            return right(x) * (1.1 if isinstance(mantissa, Own) and not mantissa.is_input else 1)

        return tanh

    with planted("tanh", after_another_op):
        found = judge("chain", "float32", Marking(np), "units", cases=0).findings
    assert {finding.blame.party for finding in found} == {"unknown"}
