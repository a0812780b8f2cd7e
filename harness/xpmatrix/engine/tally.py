"""What a cell has seen so far, and the cases that failed."""

import bisect
import collections
import itertools
import operator
from collections.abc import Hashable
from dataclasses import dataclass

from xpmatrix.engine.everyday import is_everyday
from xpmatrix.engine.runner import Reply
from xpmatrix.model import Answer, Death, Kind, Origin, Verdict
from xpmatrix.model.results import Key
from xpmatrix.ops import Case
from xpmatrix.ops.checks import UNSPECIFIED, value_class
from xpmatrix.oracle import Advice, Fault, Note, Remark
from xpmatrix.oracle.expectation import Waived, faults_in

_PREFERENCE = operator.attrgetter("preference")
_MOST_OF_A_SORT = 100
"""Keeps memory flat, however many random cases fail."""


@dataclass(frozen=True, eq=False)
class Counterexample:
    """A case that failed, on its way to becoming a finding."""

    case: Case
    variant: str
    check: str
    """The case's own, or that of its variant."""
    outcome: Reply
    fault: Fault

    @property
    def key(self) -> Key:
        return self.check, self.fault.verdict, self.fault.kind

    @property
    def preference(self) -> tuple[int, float, int, int]:
        """Fixed cases come first, so that a finding which they have does not follow the seed."""
        case = self.case
        return list(Origin).index(case.origin), -(self.fault.error or 0), case.cost, case.size


@dataclass(frozen=True, eq=False)
class Advised:
    """A case whose answer drew advice."""

    case: Case
    variant: str
    outcome: Reply
    advice: Advice

    @property
    def preference(self) -> tuple[int, float, int]:
        """Fixed cases come first here too, so that the example does not follow the seed."""
        return list(Origin).index(self.case.origin), -self.advice.share, self.case.size


class Tally:
    def __init__(self) -> None:
        self.held: set[str] = set()
        """Checks with a case that had no fault."""
        self.answered: set[str] = set()
        """Checks with a specified case that was answered, rightly or not."""
        self.waived: dict[str, Counterexample] = {}
        """For each check, the best case that failed where the backend need not hold."""
        self.missed_versions: set[str] = set()
        """The version of the standard that first asks for each thing missed; "" for any."""
        self._by_sort: dict[Hashable, list[Counterexample]] = collections.defaultdict(list)
        self.hangs = self.edge_hangs = 0
        self.notes: set[Note] = set()
        self.advised: dict[str, Advised] = {}
        """The worst case for each topic, and of those the smallest."""
        self.routes: set[str] = set()
        self.values = 0
        self.kernels: set[str] = set()
        self.kernels_right: set[tuple[str, str]] = set()

    def counterexamples(self, *, others: bool = False) -> list[Counterexample]:
        """The best of each sort of failure, or the `others`, in order of preference."""
        chosen = (each[1:] if others else each[:1] for each in self._by_sort.values())
        return sorted(itertools.chain(*chosen), key=_PREFERENCE)

    @property
    def refused(self) -> set[str]:
        """Checks whose every own case so far was refused, or ended the process."""
        failing = {e.check for e in self.counterexamples() if e.case.origin is not Origin.REPLAYED}
        return failing - self.answered - self.held

    def add(
        self, case: Case, variant: str, check: str, outcome: Reply, remarks: list[Remark]
    ) -> None:
        waived = next((remark for remark in remarks if isinstance(remark, Waived)), None)
        if waived:
            remarks = [waived.remark]
            excused = Counterexample(case, variant, check, outcome, waived.fault)
            self.waived[check] = min(self.waived.get(check, excused), excused, key=_PREFERENCE)
        faults = faults_in(remarks)
        self.missed_versions.update(fault.since for fault in faults)
        self.notes.update(remark for remark in remarks if isinstance(remark, Note))
        for advice in (remark for remark in remarks if isinstance(remark, Advice)):
            seen = Advised(case, variant, outcome, advice)
            best = self.advised.get(advice.topic, seen)
            self.advised[advice.topic] = min(best, seen, key=_PREFERENCE)
            self.missed_versions.update([advice.since] if advice.since else [])
        if not isinstance(outcome, Death):
            self.kernels.update(kernel for kernel, _ in outcome.kernels)
        if waived:
            return
        if not faults:
            self.held.add(check)
        refused = any(fault.kind is Kind.REFUSAL for fault in faults)
        if isinstance(outcome, Answer) and not refused and check != UNSPECIFIED:
            self.answered.add(check)
            self.routes.add(outcome.route)
            self.kernels_right.update(() if faults else outcome.kernels)
            self.values += 0 if variant or case.origin is Origin.REPLAYED else case.judged
        for fault in faults:
            if fault.verdict is Verdict.HANG:
                self.hangs += 1
                self.edge_hangs += not is_everyday(case)
            new = Counterexample(case, variant, check, outcome, fault)
            # Unlike values may fail for unlike reasons, and a hard input for one of its own.
            alike = self._by_sort[new.key, case.origin, value_class(case.arrays), not case.features]
            bisect.insort(alike, new, key=_PREFERENCE)
            del alike[_MOST_OF_A_SORT:]
