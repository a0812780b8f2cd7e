import numpy as np
import pytest

from support import judge, namespace
from xpmatrix.model import codec
from xpmatrix.model.calls import arrays_in


def topics(cell):
    return [advisory.topic for advisory in cell.advisories]


def test_merged_nans_pass_with_one_advisory_and_its_example():
    cell = judge("unique_values", "float32", namespace(unique_values=np.unique))
    assert (cell.verdict, topics(cell)) == ("pass", ["merged-nans"])
    (x,) = arrays_in(codec.decode(cell.advisories[0].example.call))
    assert np.isnan(x).sum() > 1


def test_zeros_kept_apart_pass_with_an_advisory():
    def by_bits(x):
        numbers = np.unique(x[x == x].view("uint32")).view("float32")
        return np.concatenate([numbers, x[x != x]])

    cell = judge("unique_values", "float32", namespace(unique_values=by_bits))
    assert (cell.verdict, topics(cell)) == ("pass", ["split-zeros"])


def test_an_answer_as_recommended_draws_no_advice():
    assert topics(judge("unique_counts", "float32")) == []


@pytest.mark.parametrize(
    ("op", "dtype"),
    [
        ("T", "int8"),
        ("astype", "complex64"),
        ("__array_namespace__", "int8"),
        ("matmul", "int8"),
        ("__getitem__", "int8"),
    ],
)
def test_a_recommended_error_draws_no_advice(op, dtype):
    assert topics(judge(op, dtype, "array_api_strict", profile="default")) == []


def test_an_answer_where_an_error_is_recommended_passes_with_an_advisory():
    def squeeze(x, axis):
        try:
            return np.squeeze(x, axis)
        except np.exceptions.AxisError:
            raise
        except ValueError:
            return x

    for cell in (judge("T", "int8"), judge("squeeze", "int8", namespace(squeeze=squeeze))):
        assert (cell.verdict, topics(cell)) == ("pass", ["no-error"])


def test_a_product_of_misfits_or_a_key_that_leaves_out_an_axis_passes_with_an_advisory():
    def matmul(x1, x2):
        return np.matmul(x1, x2) if x1.ndim else x1 * x2

    for cell in (judge("matmul", "int8", namespace(matmul=matmul)), judge("__getitem__", "int8")):
        assert (cell.verdict, topics(cell)) == ("pass", ["no-error"])
