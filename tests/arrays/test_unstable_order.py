"""The gate on an `argsort` that is not stable, and swaps other ties on each CPU."""

import numpy as np
import pytest

from benchmarks.second_mutants import Accepted
from support import judge, namespace
from xpmatrix.engine.plan import Plan


def cell(seed, spoil=lambda order: order):
    def argsort(x, *, axis=-1, descending=False, stable=True):
        ranks = np.unique(x, return_inverse=True)[1].reshape(x.shape)
        ties = np.random.default_rng(seed).random(x.shape)
        return spoil(np.lexsort((ties, -ranks if descending else ranks), axis))

    return judge("argsort", "int32", namespace(argsort=argsort), profile="quick")


@pytest.mark.parametrize(("spoil", "stopped"), [(np.asarray, False), (np.flip, True)])
def test_other_ties_pass_but_indices_that_do_not_sort_fail(spoil, stopped):
    known = cell(0)
    assert known.verdict.red
    assert Accepted(known, Plan(profile="quick")).gate(cell(1, spoil)).stopped is stopped


def test_ties_excuse_no_other_fault_of_their_cases():
    known, worse = cell(0), cell(0, np.zeros_like)
    tied = {failure.case for failure in known.cases.failures}
    worse.cases.failures = [failure for failure in worse.cases.failures if failure.case in tied]
    assert Accepted(known, Plan(profile="quick")).gate(worse).stopped
