import collections

import numpy as np
import pytest

from benchmarks.mutants.catalog import mutants
from benchmarks.mutants.pairs import composed, drawn
from benchmarks.planted.second import SECOND_BUGS
from benchmarks.second_mutants import Gated, Trial, gated_in_ndonnx
from xpmatrix.engine.plan import Plan

QUICK = Plan(profile="quick")


def named(op, *names):
    own = {mutant.name.partition(": ")[2]: mutant for mutant in mutants([op])}
    return [own[name] for name in names]


@pytest.mark.parametrize("order", [1, -1])
def test_both_are_at_work_where_one_replaces_the_function(order):
    both = composed(*named("expm1", "textbook formula", "swallowed nan")[::order])
    assert both(np.array([1e-20, np.nan])).tolist() == [0, 0]


def test_a_wider_result_does_not_undo_lost_bits():
    both = composed(*named("exp", "wrong result dtype", "lower precision 12 bits fewer"))
    x = np.float32([1.0])
    assert both(x).dtype == "float64"
    assert both(x) != np.exp(x)


def test_no_pair_is_drawn_twice():
    draws = drawn(["isnan"], 1000, 0)
    pairs = [(first.name, second.name) for first, seconds in draws for second in seconds]
    assert len(set(pairs)) == len(pairs) > 4
    assert all(first != second for first, second in pairs)


def test_a_second_mutant_that_changes_no_answer_is_told_apart():
    first, second = named("sinh", "textbook formula", "lost sign of zero")
    trial, counts = Trial(first, [second], QUICK), collections.Counter()
    assert trial.caught
    assert not trial.false_alarms
    assert trial.count(counts, trial.pairs[0], list(trial.pairs[0].gated)) == "masked"
    assert +counts == {"caught": 1, "masked": 1}


def test_only_the_cases_stop_a_second_bug_in_a_red_check_of_ndonnx():
    bug = SECOND_BUGS["ndonnx frontend: cos(pi) is +1 in cos/float64"]
    assert list(gated_in_ndonnx([bug], QUICK)) == [(bug, Gated(True, False), Gated(False, False))]
