import numpy as np
import pytest

from benchmarks.mutants.catalog import mutants
from benchmarks.mutants.namespace import numpy_with, right_function
from benchmarks.mutants.samples import arrays_of, map_arrays
from benchmarks.mutation import Catcher, of_the_standard
from xpmatrix.model.operators import operator_named

OPS = ["__neg__", "__rsub__", "__imatmul__", "__getitem__", "__setitem__"]


def applied(op, xp, arguments):
    operands = map_arrays(arguments[0], xp.asarray)
    arrays = arrays_of([operator_named(op)(*operands), operands])
    return [(array.dtype, array.tobytes()) for array in arrays]


@pytest.mark.parametrize("op", OPS)
def test_a_planted_operator_differs_from_numpy_only_by_its_mutation(op):
    found = [mutant for mutant in mutants([op]) if mutant.mutation.detail != "strided"]
    assert found
    for mutant in found:
        libraries = [
            np,
            *(numpy_with({op: f}) for f in (right_function(op), mutant.mutation.function)),
        ]
        usual, right, wrong = (
            applied(op, xp, map_arrays(mutant.witness, np.copy)) for xp in libraries
        )
        assert usual == right != wrong, mutant.name


def test_the_sweep_catches_each_mutant_of_an_operator():
    catcher = Catcher("quick")
    assert {catcher.catches(planted) for planted in of_the_standard(["__isub__"])} == {True}
