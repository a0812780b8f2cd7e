import numpy as np

from xpmatrix.engine.erratic import Repeater
from xpmatrix.model import Answer, call
from xpmatrix.ops import Case
from xpmatrix.oracle import wrong

STEADY, GARBAGE = Answer(np.ones(2)), Answer(np.zeros(2))


class Scripted:
    """A worker with the given replies."""

    def __init__(self, replies):
        self.replies, self.fresh = iter(replies), []

    def experiment(self, request, *, fresh):
        self.fresh.append(fresh)
        return next(self.replies)


def is_erratic(repeater, check):
    case = Case(call("abs", np.ones(2)))
    case.check = check
    return repeater.is_erratic(case, "", STEADY, [wrong("off")])


def test_a_steady_fault_is_still_repeated_but_no_longer_in_a_new_process():
    repeater = Repeater(worker := Scripted([STEADY] * 6))
    assert not any(is_erratic(repeater, check) for check in ["ordinary"] * 5 + ["empty"])
    assert worker.fresh == [True, True, True, False, False, True]


def test_garbage_after_steady_cases_is_seen_and_brings_new_processes_back():
    repeater = Repeater(worker := Scripted([*[STEADY] * 3, GARBAGE, GARBAGE]))
    assert [is_erratic(repeater, "ordinary") for _ in range(5)] == [False] * 3 + [True] * 2
    assert worker.fresh[3:] == [False, True]
