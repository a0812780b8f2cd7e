import numpy as np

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
