"""float16 and bfloat16 take the floating path of every expectation."""

import gmpy2
import numpy as np
import pytest

from xpmatrix.dtypes._standard import bits, complex_of, promote, promote_scalar, real_of
from xpmatrix.model.dtype import dtype_info
from xpmatrix.model.traits import Traits
from xpmatrix.oracle import sums
from xpmatrix.oracle.arrays import FLUSHED, Close, Exactly
from xpmatrix.oracle.elementwise import Computed, Predicate
from xpmatrix.oracle.expectation import Fault, Unspecified
from xpmatrix.oracle.formula import ROUNDED, Formula
from xpmatrix.oracle.special_cases import Table
from xpmatrix.oracle.ulp import is_subnormal, ulp


@pytest.fixture(params=["float16", "bfloat16"])
def half(request):
    with np.errstate(all="ignore"):
        yield dtype_info(request.param)


def array(values, half):
    return np.array(values, np.float64).astype(half.dtype)


def remarks(expectation, value):
    found = expectation.judge(value, Traits())
    return [(r.verdict, r.kind) if isinstance(r, Fault) else r for r in found]


def moved(values, steps):
    return (values.view(np.int16) + np.int16(steps)).view(values.dtype)


def test_exactly_knows_zeros_nans_and_subnormals(half):
    zero, nan = array([0.0], half), array([np.nan], half)
    assert remarks(Exactly(zero), -zero) == [("wrong", "sign")]
    assert remarks(Exactly(zero, zero_sign=False), -zero) == []
    assert remarks(Exactly(nan), -nan) == []
    assert remarks(Exactly(moved(zero, 1)), zero) == [FLUSHED]


def test_close_knows_the_limits_of_the_dtype(half):
    largest, tiny, eps = (float(getattr(half.limits, name)) for name in ("max", "tiny", "eps"))

    def judged(right, tolerance, got):
        return remarks(Close(np.array([right]), tolerance, half.name), array([got], half))

    assert judged(2 * largest, 0, np.inf) == []
    assert judged(largest / 2, 0, np.inf) == [("wrong", "value")]
    assert judged(tiny / 4, 0, 0) == [FLUSHED]
    assert judged(1.0, eps, 1 + eps) == []
    assert judged(1.0, eps / 2, 1 + eps) == [("inexact", "value")]


def test_ulp_is_the_distance_to_the_next_value(half):
    x = np.arange(array([np.inf], half).view(np.int16)[0] - 1, dtype=np.int16).view(half.dtype)
    assert np.array_equal(ulp(x, half.dtype), moved(x, 1).astype(float) - x.astype(float))
    assert is_subnormal(x).sum() == 2**half.limits.nmant - 1


@pytest.mark.parametrize(("budget", "lawful"), [(ROUNDED, 0), (3, 2)])
def test_computed_counts_in_the_dtype_s_own_ulp(half, budget, lawful):
    formula = Formula(np.sqrt, gmpy2.sqrt, budget, Table(("-0 -> -0",)))

    def judged(x, got):
        return remarks(Computed(formula, [x], half.name, x.shape, half.name), got)

    every = np.arange(2**16, dtype=np.uint16).view(half.dtype)
    assert judged(every, np.sqrt(every)) == []
    x = array([2, 3, 1000], half)
    assert judged(x, moved(np.sqrt(x), lawful)) == []
    assert [kind for _, kind in judged(x, moved(np.sqrt(x), 2 * lawful + 1))] == ["value"]
    zero = array([0.0], half)
    assert judged(-zero, zero) == [("wrong", "sign")]
    assert judged(moved(zero, 1), zero) == [FLUSHED]


def test_a_predicate_may_take_a_subnormal_for_zero(half):
    positive = Predicate(lambda x: x > 0, [moved(array([0.0], half), 1)], (1,))
    assert remarks(positive, np.array([False])) == [FLUSHED]


def test_sums_admit_the_dtype_s_roundings_and_no_gross_error(half):
    x = array(np.random.default_rng(0).uniform(1, 2, (3, 8)), half)
    wide = x.astype(np.float32)
    for estimate, right in [
        (sums.total(x, half.name), np.add.accumulate(x, axis=-1)[:, -1]),
        (sums.product(x, half.name), np.multiply.accumulate(x, axis=-1)[:, -1]),
        (sums.average(x), wide.mean(-1)),
        (sums.root(sums.variance(x, 0), half.name), wide.std(-1)),
        (sums.matrix_product(x, x.T, half.name), wide @ wide.T),
    ]:
        expectation = estimate.expect(half.name, x.size)
        assert remarks(expectation, array(right, half)) == []
        assert remarks(expectation, array(2 * right, half)) == [("wrong", "value")]


def test_a_sum_keeps_the_sign_of_zero(half):
    zeros = array([[-0.0, -0.0]], half)
    expectation = sums.total(zeros, half.name, running=True).expect(half.name, 2, zero_sign=True)
    assert remarks(expectation, -zeros) == [("wrong", "sign")]


def test_a_count_beyond_the_dtype_does_not_overflow_a_bound(half):
    x = array(np.full(70_000, 2.0**-10), half)
    assert np.isfinite([sums.total(x, half.name).tolerance, sums.average(x).tolerance]).all()


def test_a_product_of_more_roundings_than_digits_is_left_open(half):
    ones = array(np.ones(3000), half)
    assert not isinstance(sums.product(ones, half.name).expect(half.name, 3000), Unspecified)
    near_one = np.resize(array([1 + 2**-7, 1 - 2**-7], half), 3000)
    assert isinstance(sums.product(near_one, half.name).expect(half.name, 3000), Unspecified)


def test_promotion_extends_to_half_precision(half):
    name = half.name
    assert (bits(name), real_of(name), complex_of(name)) == (16, name, "complex64")
    others = ("float32", "float64", "complex64", "complex128")
    assert tuple(promote(name, other) for other in others) == others
    assert promote("float16", "bfloat16") is promote(name, "int8") is None
    assert [promote_scalar(name, scalar) for scalar in (1.5, 1, True, 1j)] == [name] * 2 + [
        None
    ] * 2
