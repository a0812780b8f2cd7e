"""What a cell has seen so far, with one witness for each sort of failure."""

import collections
from dataclasses import dataclass
from typing import Any

from xpmatrix.engine.bench import Observation
from xpmatrix.engine.trials import UNSPECIFIED
from xpmatrix.model.outcome import Answer
from xpmatrix.model.verdict import Kind, Verdict
from xpmatrix.oracle.expectation import Fault, Note


@dataclass(frozen=True, eq=False)
class Witness:
    check: str
    seen: Observation
    fault: Fault

    @property
    def preference(self) -> tuple[bool, float, int]:
        """Fixed cases come first, so that neither example nor error follows the seed."""
        return self.seen.trial.drawn, -(self.fault.error or 0), self.seen.trial.size


class Tally:
    def __init__(self) -> None:
        self.held: dict[str, None] = {}
        """Checks with a case that had no fault."""
        self.answered: set[str] = set()
        """Checks with a specified case that was answered, rightly or not."""
        self.witnesses: dict[Any, Witness] = {}
        self.deaths: collections.Counter[str] = collections.Counter()
        self.hangs = 0
        self.notes: set[str] = set()
        self.routes: set[str] = set()
        self.values = 0

    @property
    def refused(self) -> set[str]:
        """Checks whose every case so far was refused, or ended the process."""
        return {w.check for w in self.witnesses.values()} - self.answered - set(self.held)

    def add(self, check: str, seen: Observation, *, replayed: bool = False) -> None:
        faults = seen.faults
        self.notes.update(remark.text for remark in seen.remarks if isinstance(remark, Note))
        if not faults:
            self.held[check] = None
        refused = any(fault.kind is Kind.REFUSAL for fault in faults)
        if isinstance(seen.outcome, Answer) and not refused and check != UNSPECIFIED:
            self.answered.add(check)
            self.routes.add(seen.outcome.route)
            self.values += 0 if seen.variant or replayed else seen.trial.judged
        for fault in faults:
            self.deaths[check] += fault.verdict in (Verdict.CRASH, Verdict.HANG)
            self.hangs += fault.verdict is Verdict.HANG
            # Unlike values may fail for unlike reasons, so each sort keeps its own witness.
            key = (check, fault.verdict, fault.kind, seen.trial.features[1])
            witness = Witness(check, seen, fault)
            if key not in self.witnesses or witness.preference < self.witnesses[key].preference:
                self.witnesses[key] = witness
