"""Other orders of evaluation, and flushed subnormals, get no red cell."""

import math

import array_api_strict
import numpy as np
import pytest

from support import flushing, judge, namespace, record
from xpmatrix.inputs.lanes import Lanes
from xpmatrix.model.calls import call
from xpmatrix.model.traits import Traits
from xpmatrix.oracle.expectation import Unspecified
from xpmatrix_suites.math.statistics import OPS

pytestmark = pytest.mark.filterwarnings("ignore")


def by_lanes(name, fold):
    """A reduction that hands `fold` the lanes as rows."""

    def reduce(x, axis=None, keepdims=False, **keywords):
        usual = getattr(np, name)(x, axis=axis, keepdims=keepdims, **keywords)
        if not x.size:
            return usual
        rows = Lanes(x.shape, axis).gather(x).astype(usual.dtype)
        return np.asarray(fold(rows, keywords.get("correction", 0)), usual.dtype).reshape(
            usual.shape
        )

    return reduce


def in_order(ufunc, arrange):
    return lambda rows, _: ufunc.accumulate(arrange(rows), axis=1)[:, -1]


def welford(rows, correction):
    mean, squares = np.zeros((2, len(rows)), rows.dtype)
    for count, column in enumerate(rows.T, 1):
        step = column - mean
        mean = mean + step / count
        squares = squares + step * (column - mean)
    freedom = rows.shape[1] - correction
    return squares / (freedom if freedom > 0 else np.nan)


def backwards_vecdot(a, b, axis=-1):
    np.vecdot(a, b, axis=axis)
    terms = np.flip(a.conj() * b, axis)
    return np.cumulative_sum(terms, axis=axis, include_initial=True).take(-1, axis)


VARIANTS = [
    ("sum", by_lanes("sum", in_order(np.add, np.fliplr))),
    ("sum", by_lanes("sum", in_order(np.add, np.sort))),
    ("prod", by_lanes("prod", in_order(np.multiply, lambda rows: np.sort(rows, stable=True)))),
    ("mean", by_lanes("mean", in_order(np.add, lambda rows: np.sort(rows) / rows.shape[1]))),
    ("var", by_lanes("var", welford)),
    ("std", by_lanes("std", lambda rows, correction: np.sqrt(welford(rows, correction)))),
    ("vecdot", backwards_vecdot),
    *(
        (name, flushing(getattr(np, name)))
        for name in ("sum", "prod", "max", "min", "cumulative_sum", "matmul")
    ),
]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(("name", "variant"), VARIANTS)
def test_a_lawful_variant_passes(name, variant, dtype):
    cell = judge(name, dtype, namespace(**{name: variant}), profile="default", cases=8)
    assert cell.verdict == "pass", cell.findings


@pytest.mark.parametrize("op", OPS, ids=lambda op: op.name)
def test_array_api_strict_passes_wherever_numpy_keeps_the_standard(op):
    for dtype in op.dtypes:
        cell = judge(op, dtype, array_api_strict)
        # With no degrees of freedom left NumPy gives inf, where the standard says nan.
        assert {finding.check for finding in cell.findings} <= {"degrees-of-freedom"}, dtype


@pytest.mark.parametrize(
    "case",
    [
        call("sum", np.array([2**63 - 1, 1, -1])),
        call("prod", np.array([2**62, 4, 0])),
        call("matmul", np.array([100, 100], np.int8), np.array([1, 1], np.int8)),
        call("diff", np.array([1, 0], np.uint8)),
        call("sum", np.array([3e38, 3e38, -3e38], np.float32)),
        call("max", np.zeros(0)),
    ],
    ids=lambda case: case.op,
)
def test_what_the_standard_leaves_open_is_unspecified(case):
    assert isinstance(record("math", case.op).reference(case), Unspecified)


def test_the_wide_sum_keeps_what_double_precision_loses():
    terms = np.random.default_rng(0).uniform(-1, 1, 4097)
    right = record("math", "sum").reference(call("sum", terms))
    assert abs(right.values - math.fsum(terms)) < right.tolerance / 1000


def test_a_sum_of_small_integers_has_the_backends_default_dtype():
    right = record("math", "sum").reference(call("sum", np.array([100, 100], np.int8)))
    narrow = Traits(default_dtypes={"integral": "int32"})
    assert not list(right.judge(np.array(200, np.int32), narrow))
    assert [fault.kind for fault in right.judge(np.array(200, np.int64), narrow)] == ["dtype"]


def test_a_sum_may_be_widened_under_the_versions_that_asked_for_it():
    right = record("math", "sum").reference(call("sum", np.ones(2, np.float32)))
    defaults = {"real floating": "float64"}
    assert not list(right.judge(np.array(2.0), Traits("2022.12", defaults)))
    assert list(right.judge(np.array(2.0), Traits("2023.12", defaults)))
