"""Which cases of one cell are worse, and which better, than a baseline has them."""

import collections
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto

from xpmatrix.model import Kind, Verdict
from xpmatrix.model.cases import (
    ALL_ELEMENTS,
    CPU_PARTS,
    GRADES,
    RANDOM_MARK,
    CaseLog,
    Failure,
    LeftOut,
    family,
    split_variant,
    unpack_elements,
    worst_errors,
)
from xpmatrix.model.results import Key

GROWTH_LIMIT = 16
"""The factor by which a known error must grow to count as a new fault."""


class Worse(Enum):
    """The ways in which a failing case is worse than the baseline has it."""

    HELD = auto()
    """The case held before."""
    OTHERWISE = auto()
    """It failed before, but not in this way."""
    ELEMENTS = auto()
    """It failed in this way before, but not in these elements."""
    WRONG = auto()
    """These elements were only inexact."""
    GROWN = auto()
    """Its error is at least `GROWTH_LIMIT` times the worst that its check had."""
    UNJUDGED = auto()
    """It had no verdict, and now fails in a way that the baseline lacks."""
    ADDED = auto()
    """The baseline's release did not have the case."""


@dataclass(frozen=True)
class Regression:
    how: Worse
    failure: Failure
    elements: int = ALL_ELEMENTS
    """Those that are worse, a bit for each."""


class _IndexedLog:
    def __init__(self, log: CaseLog) -> None:
        self.fixed, self.left_out, self.erratic = log.fixed_ids, log.left_out_ids, log.erratic_ids
        self.failures: dict[str, list[Failure]] = collections.defaultdict(list)
        for failure in log.failures:
            self.failures[failure.case].append(failure)

    def known(self, name: str) -> list[Failure]:
        """A variant lists only what goes beyond the failures of its case."""
        case, variant = split_variant(name)
        return self.failures[name] + (self.failures[case] if variant else [])

    def uncovered(self, failure: Failure) -> int:
        return failure.beyond(self.known(failure.case))

    def died(self, case: str) -> bool:
        return any(own.verdict.fatal for own in self.failures[case])


class CaseComparison:
    def __init__(self, before: CaseLog, now: CaseLog, findings: set[Key]) -> None:
        """`findings` are the baseline's, which may lie in other checks than their cases."""
        self._before, self._now = before, now
        self._old, self._new = _IndexedLog(before), _IndexedLog(now)
        self.same_random = before.random == now.random
        self.known = {_family_key(*key) for key in findings} | {
            _family_key(*f.key) for f in before.failures
        }
        self.worst = worst_errors(before)

    def is_known(self, check: str, verdict: Verdict, kind: Kind) -> bool:
        """Whether the baseline has a fault of this kind, for a case that it does not know."""
        return _family_key(check, verdict, kind) in self.known or (
            verdict.red and self.is_erratic(check)
        )

    def is_erratic(self, check: str) -> bool:
        return check in self._before.erratic

    def regressions(self) -> Iterator[Regression]:
        for failure in self._now.failures:
            case = split_variant(failure.case)[0]
            if not self._is_comparable(case) or self._is_erratic_fault(failure):
                continue
            if (failure.barely_fails and failure.key in self.known) or self._is_progress(failure):
                continue
            if self._was_judged(failure.case):
                yield from self._compared(failure)
            elif self._is_added(case):
                yield Regression(Worse.ADDED, failure)
            elif not self.is_known(*failure.key) and self._old.uncovered(failure):
                yield Regression(Worse.UNJUDGED, failure)

    def added(self) -> int:
        """How many fixed cases the baseline's release did not have."""
        return sum(map(self._is_added, self._new.fixed))

    def lost(self) -> Iterator[LeftOut]:
        """The cases that the backend keeps from being judged, and did not before."""
        for group in self._now.left_out:
            cases = [case for case in group.cases if group.why and self._was_answered(case)]
            if cases:
                yield LeftOut(group.check, cases, group.why)

    def mended(self, worse: Iterable[Regression]) -> Iterator[Failure]:
        """The baseline's failures of which some element, at least, is better now."""
        undecided = self._new.left_out | {each.failure.case for each in worse}
        for failure in self._before.failures:
            case = split_variant(failure.case)[0]
            unseen = failure.case in undecided or case in undecided or self._now.cut_short
            by_chance = self.is_erratic(failure.check) or failure.case in self._new.erratic
            certain = self._is_comparable(case) and not (
                unseen or by_chance or failure.part in CPU_PARTS
            )
            if certain and not failure.barely_fails and self._new.uncovered(failure):
                yield failure

    def _compared(self, failure: Failure) -> Iterator[Regression]:
        old = self._old
        if not (elements := old.uncovered(failure)):
            worst = self.worst.get(failure.check)
            if worst and failure.error and failure.error >= GROWTH_LIMIT * worst:
                yield Regression(Worse.GROWN, failure)
            return
        known = old.known(failure.case)
        graded = [own for own in known if own.is_like(failure) and own.verdict in GRADES]
        if not graded or failure.verdict not in GRADES:
            how = Worse.OTHERWISE if known else Worse.HELD
            yield Regression(how, failure, elements)
            return
        held = elements
        for own in graded:
            held &= ~unpack_elements(own.elements)
        yield Regression(Worse.ELEMENTS if held else Worse.WRONG, failure, held or elements)

    def _is_comparable(self, case: str) -> bool:
        return self.same_random or not case.startswith(RANDOM_MARK)

    def _is_added(self, case: str) -> bool:
        return not (case in self._old.fixed or case[0] == RANDOM_MARK or self._before.cut_short)

    def _was_judged(self, name: str) -> bool:
        old, (case, variant) = self._old, split_variant(name)
        listed = self.same_random if case.startswith(RANDOM_MARK) else case in old.fixed
        if not listed or name in old.left_out:
            return False
        if not variant or old.failures[name]:
            return True
        # A variant runs on the first cases that hold, and that fail, so others may run it now.
        return old.fixed <= self._new.fixed and case not in old.left_out and not old.failures[case]

    def _was_answered(self, name: str) -> bool:
        refused = any(own.kind is Kind.REFUSAL for own in self._old.failures[name])
        return self._was_judged(name) and not refused and name not in self._old.erratic

    def _is_progress(self, failure: Failure) -> bool:
        """A death has become a refusal, or either one an answer as inexact as the cell's others."""
        before = self._old.failures[failure.case]
        if failure.kind is Kind.REFUSAL:
            return self._old.died(failure.case)
        unanswered = any(own.verdict.fatal or own.kind is Kind.REFUSAL for own in before)
        limit = GROWTH_LIMIT * max(self.worst.values(), default=0)
        return unanswered and failure.error is not None and failure.error < limit

    def _is_erratic_fault(self, failure: Failure) -> bool:
        """Whether it is a known fault that shows in another way each time."""
        old, name, erratic_checks = self._old, failure.case, self._before.erratic
        in_erratic_check = failure.check in erratic_checks
        if failure.part in CPU_PARTS:
            return any(own.part == failure.part for own in self._before.failures)
        if name in self._new.erratic:
            # A variant runs on any case that held, and an erratic one may hold by chance.
            anywhere = "ordinary" in erratic_checks or bool(erratic_checks and "+" in name)
            # The baseline's run may have read the same stray memory twice, which looks steady.
            was_stray = any(_may_be_stray_read(own, failure) for own in old.known(name))
            return in_erratic_check or anywhere or was_stray
        died = failure.verdict.fatal or old.died(name)
        return name in old.erratic or (in_erratic_check and died)


def _may_be_stray_read(known: Failure, failure: Failure) -> bool:
    wrong = known.verdict is Verdict.WRONG and not known.marginal
    return known.verdict.fatal or (wrong and known.is_like(failure))


def is_alike(old: float | None, new: float | None) -> bool:
    """Whether two errors are within the growth limit of each other, or one is unknown."""
    return not old or not new or 1 / GROWTH_LIMIT < new / old < GROWTH_LIMIT


def _family_key(check: str, verdict: Verdict, kind: Kind) -> Key:
    return check, family(verdict), kind
