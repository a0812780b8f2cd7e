"""These never run a suite on a held-out mutant."""

import collections

import numpy as np
import pytest

from benchmarks.mutants.held_out import PATTERNS
from benchmarks.mutants.kinds import FUNCTIONS, KINDS, OPS, candidates, named, sampled
from benchmarks.mutation import print_counts

FOUND = candidates(KINDS["held_out"], OPS)


@pytest.mark.parametrize("pattern", [each.name for each in PATTERNS])
def test_each_pattern_has_a_witnessed_function_that_its_name_finds(pattern):
    (mutant,) = sampled(pattern, FOUND, 1, 0)
    assert mutant.op in FUNCTIONS
    args, kwargs = mutant.witness
    with np.errstate(all="ignore"):
        own, found = (
            each.function(*args, **kwargs) for each in (mutant.mutation, named(mutant.name))
        )
    np.testing.assert_equal(own, found)


def test_each_pattern_names_real_functions():
    names = {op.rpartition(".")[2] for op in FUNCTIONS}
    assert {name for each in PATTERNS for name in each.ops.split()} <= names


def test_a_fault_is_the_same_by_position_and_by_name():
    clip, x = named("clip: zero taken for an absent argument min").function, np.array([-1, 3])
    assert clip(x, 0, 2).tolist() == clip(x, min=0, max=2).tolist() == [-1, 2]


def test_a_mutant_refuses_what_numpy_refuses():
    with pytest.raises(ValueError, match="broadcast"):
        named("add: broadcast by cycling").function(np.ones(2), np.ones(3))


def test_the_total_is_given_apart(capsys):
    counts = {
        ("held_out", "a"): collections.Counter(mutants=4, quick=1),
        ("rules", "b"): collections.Counter(mutants=2, quick=2),
    }
    print_counts(counts, ["quick"])
    totals = capsys.readouterr().out.splitlines()[-2:]
    assert totals == ["| all |  | 2 | 2 (100.0%) |", "| held_out | all | 4 | 1 (25.0%) |"]
