import numpy as np
import pytest

from support import judge, namespace


def rounded_once(right):
    return lambda x: right(x.astype("float64")).astype(x.dtype)


def test_a_cell_that_passes_has_its_worst_error_and_a_plot():
    cell = judge("cos", "float32", namespace(cos=rounded_once(np.cos)))
    accuracy, inputs = cell.accuracy, [x for x, _ in cell.accuracy.points]
    assert (cell.verdict, accuracy.measure, accuracy.budget) == ("pass", "ULP", 5)
    assert 0.49 < accuracy.worst <= 0.5
    assert len(inputs) > 40
    assert min(inputs) < -1e30 < 1e30 < max(inputs)
    assert not accuracy.exhaustive


def test_the_worst_error_is_that_of_its_input_and_counts_wrong_elements():
    def exp(x):
        return np.where(x == 0.5, np.float32(2), rounded_once(np.exp)(x))

    accuracy = judge("exp", "float32", namespace(exp=exp)).accuracy
    assert accuracy.at == "0.5"
    assert accuracy.worst == pytest.approx((2 - np.exp(0.5)) * 2**23, rel=1e-3)
    assert max(error for _, error in accuracy.points) == pytest.approx(accuracy.worst, rel=1e-2)


def test_nan_for_a_finite_result_is_told_apart():
    def exp(x):
        return np.where(x == 0.5, np.float32("nan"), rounded_once(np.exp)(x))

    accuracy = judge("exp", "float32", namespace(exp=exp)).accuracy
    assert accuracy.not_finite_at == "0.5"
    assert accuracy.worst <= 0.5


def test_a_lawful_flush_is_no_error():
    def exp(x):
        right = rounded_once(np.exp)(x)
        return np.where(right < np.finfo("float32").tiny, np.float32(0), right)

    assert judge("exp", "float32", namespace(exp=exp)).accuracy.worst <= 0.5


@pytest.mark.parametrize(
    ("suite", "op"), [("math", "sum"), ("linalg", "linalg.qr"), ("fft", "fft.rfft")]
)
def test_other_ops_are_measured_by_their_bound(suite, op):
    accuracy = judge(op, "float32", suite=suite).accuracy
    assert accuracy.measure == "bounds"
    assert 0 < accuracy.worst < 1
    assert accuracy.at.startswith(op)


@pytest.mark.parametrize(
    ("op", "dtype"), [("abs", "float32"), ("add", "int8"), ("flip", "float64")]
)
def test_a_cell_that_rounds_nothing_has_none(op, dtype):
    assert judge(op, dtype).accuracy is None


@pytest.mark.parametrize("op", ["divide", "multiply", "sqrt", "reciprocal"])
def test_a_tie_of_the_wider_type_is_no_error(op):
    assert 0.49 < judge(op, "float64", namespace(), profile="default").accuracy.worst <= 0.5
