import numpy as np
import pytest

from benchmarks.mutants import orders
from benchmarks.mutants.kinds import KINDS, OPS, candidates, sampled
from benchmarks.mutants.namespace import numpy_with
from benchmarks.mutants.verdicts import Judge
from xpmatrix.backends.base import Backend

CHEAP = ["__isub__", "__getitem__", "asarray", "reshape", "roll", "sum", "argmax", "expm1"]
CHEAP += ["add", "matrix_transpose", "nonzero"]


@pytest.mark.parametrize("kind", KINDS)
def test_each_pattern_has_a_witness(kind):
    found = candidates(KINDS[kind], CHEAP if kind == "large" else OPS)
    assert [pattern for pattern in found if not sampled(pattern, found, 1, 0)] == []


def test_the_cheap_ops_meet_every_large_pattern():
    assert set(candidates(KINDS["large"], CHEAP)) == set(candidates(KINDS["large"], OPS))


def test_a_larger_sample_holds_the_smaller():
    found = candidates(KINDS["narrow"], ["add", "sin", "exp"])
    few, more = ([m.name for m in sampled("one bad input", found, n, 3)] for n in (2, 4))
    assert len(few) == 2
    assert few == more[:2]


def test_a_fault_that_the_control_shares_is_no_catch():
    def judge(function):
        return Judge(Backend(numpy_with({"negative": function})), "quick", 0)

    wrong, place = judge(np.positive), ("math", "negative", "int8")
    assert wrong.first_fault(judge(np.negative), *place) == "ordinary"
    assert not wrong.first_fault(judge(np.positive), *place)


@pytest.mark.parametrize("order", orders.ORDERS)
def test_an_order_of_summation_changes_no_exact_result(order):
    x = np.random.default_rng(0).integers(-3, 4, (3, 131))
    calls = {"vecdot": ((x, x), {}), "matmul": ((x, x.T), {})}
    for name, function in orders.in_order(order).items():
        args, keywords = calls.get(name, ((x,), {"axis": -1}))
        assert np.array_equal(function(*args, **keywords), getattr(np, name)(*args, **keywords))
