"""Shrinking a counterexample to the least that still fails in the same way."""

import contextlib
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from xpmatrix.engine.everyday import is_everyday
from xpmatrix.engine.runner import Runner
from xpmatrix.engine.tally import Counterexample
from xpmatrix.model import Array, Refusal, Verdict
from xpmatrix.model.cyclic import recipe_of
from xpmatrix.ops import Case
from xpmatrix.ops.checks import LARGE, UNSPECIFIED
from xpmatrix.ops.reduce import candidates
from xpmatrix.oracle import Fault
from xpmatrix.oracle.expectation import Raises, faults_in

Known = Callable[[Counterexample], bool]
_CALLS = {Verdict.HANG: 0, Verdict.CRASH: 30, Verdict.PARTIAL: 40}
_CALLS_OTHERWISE = 120
_CLEARLY_OVER = 1.5
_MOST_WITHOUT_RECIPE = 4096


class _OutOfCalls(BaseException):
    """Not an Exception, which Hypothesis would take for a failure of the case."""


def shrink(
    runner: Runner,
    first: Counterexample,
    is_filed: Known = lambda example: False,
    *,
    hasty: bool = False,
    keep_check: bool = False,
) -> Counterexample:
    """The smallest counterexample found, under the check that it then falls under.

    It stops at one that `is_filed` as ordinary, which can shrink into no other check; if `hasty`,
    at any that is filed.
    """

    def is_known(example: Counterexample) -> bool:
        return (hasty or example.check == "ordinary") and is_filed(example)

    if not runner.op.shrinks:
        return first
    reduced = _Shrinker(runner, first, keep_check).reduce(is_known)
    if not first.case.shrink or is_filed(reduced):
        return reduced
    # Hypothesis's cases have new values, so they may slip to another fault: the key must hold.
    simplest = _Shrinker(runner, first, keep_check).search()
    other = _Shrinker(runner, simplest, keep_check).reduce(is_known)
    return other if other.key == reduced.key and other.case.size <= reduced.case.size else reduced


class _Shrinker:
    def __init__(self, runner: Runner, start: Counterexample, keep_check: bool) -> None:
        self._runner, self._best, self._keep_check = runner, start, keep_check
        self._limit = runner.calls + _CALLS.get(start.fault.verdict, _CALLS_OTHERWISE)
        self._everyday = is_everyday(start.case)
        self._failed = {start.case.identity: True}

    def search(self) -> Counterexample:
        """Have Hypothesis shrink the draws of a random case."""

        def fails(case: Case) -> bool:
            if (identity := case.identity) not in self._failed:
                self._failed[identity] = self._improves(case)
            return self._failed[identity]

        assert self._best.case.shrink
        with contextlib.suppress(_OutOfCalls):
            self._best.case.shrink(fails)
        return self._best

    def reduce(self, is_known: Known) -> Counterexample:
        """Take the reducer's candidates, until none fails or a known fault is reached."""
        with contextlib.suppress(_OutOfCalls), np.errstate(all="ignore"):
            while not is_known(self._best) and self._step():
                pass
        return self._best

    def _step(self) -> bool:
        op, best = self._runner.op, self._best
        if any(map(self._improves, filter(None, map(op.valid_case, best.case.simpler())))):
            return True
        # The check `large` is one of size, which only the record's own smaller calls may leave.
        if best.case.named_check == LARGE:
            return False
        has_recipes = any(map(recipe_of, best.case.arrays))
        for call in candidates(op, best.case, best.fault.index):
            unprepared = Case(call, best.case.named_check)
            if has_recipes and not all(map(_is_storable, unprepared.arrays)):
                continue
            if (identity := unprepared.identity) not in self._failed:
                case = op.valid_case(unprepared)
                # It may grow only where that rids it of a feature.
                gains = case and (case.size <= best.case.size or case.rank > best.case.rank)
                self._failed[identity] = bool(case and gains and self._improves(case))
                if self._failed[identity]:
                    return True
        return False

    def _improves(self, case: Case) -> bool:
        """Whether `case` fails as the best one does, whose place it then takes."""
        best = self._best
        check = best.check if best.variant and case.check != UNSPECIFIED else case.check
        # A case that gains a feature, or loses its required error, may meet another fault.
        raises = {isinstance(each.expectation, Raises) for each in (case, best.case)}
        leaves_check = self._keep_check and check != best.check
        leaves_cell = self._runner.dtype in set(best.case.dtypes) - set(case.dtypes)
        if case.rank < best.case.rank or len(raises) > 1 or leaves_check or leaves_cell:
            return False
        if self._everyday and not is_everyday(case):
            return False
        if self._runner.calls >= self._limit:
            raise _OutOfCalls
        outcome, remarks = self._runner.run(case, best.variant)
        for fault in faults_in(remarks) if _exception(outcome) == _exception(best.outcome) else ():
            alike = (fault.verdict, fault.kind) == (best.fault.verdict, best.fault.kind)
            if alike and _margin(fault) >= _margin(best.fault):
                case.origin = best.case.origin
                self._best = replace(best, case=case, check=check, outcome=outcome, fault=fault)
                return True
        return False


def _is_storable(array: Array) -> bool:
    """A cut of an array with a recipe has none, so files and scripts must hold its elements."""
    return array.size <= _MOST_WITHOUT_RECIPE or bool(recipe_of(array))


def _margin(fault: Fault) -> float:
    """An example that shrank to just over its budget would convince nobody."""
    if fault.verdict is not Verdict.INEXACT or not fault.error or not fault.budget:
        return _CLEARLY_OVER
    return min(fault.error / fault.budget, _CLEARLY_OVER)


def _exception(outcome: object) -> str:
    return outcome.exception if isinstance(outcome, Refusal) else ""
