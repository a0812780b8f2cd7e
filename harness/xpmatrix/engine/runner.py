"""Putting one case to the backend, and counting the calls."""

import contextlib
from collections.abc import Hashable, Iterator
from typing import TypeAlias

from xpmatrix.engine.judge import Judge
from xpmatrix.model import Answer, Death, HarnessError, Outcome, Refusal, Verdict
from xpmatrix.model.baseline import Entry
from xpmatrix.model.outcome import Missing
from xpmatrix.model.program import Program
from xpmatrix.model.traits import Opinion
from xpmatrix.ops import Case
from xpmatrix.oracle import Fault, Remark
from xpmatrix.oracle.expectation import faults_in
from xpmatrix.worker.client import Worker
from xpmatrix.worker.service import Execute
from xpmatrix.worker.wire import pack

Reply: TypeAlias = Answer | Refusal | Death
"""An outcome that is the backend's own doing."""
_PATIENCE = 5
"""Time limits for a call that may be a known fault: a busy machine must not make that a hang."""
_NODES_PER_TIME_LIMIT = 200


class Unavailable(Exception):
    """A library that the cell needs is not installed."""


class Runner:
    def __init__(self, worker: Worker, judge: Judge, dtype: str, known: list[Entry]) -> None:
        self.worker, self.judge, self.op, self.dtype = worker, judge, judge.op, dtype
        self.known, self.calls, self.hung = known, 0, False
        hangs = any(entry.verdict is Verdict.HANG for entry in known)
        self._patience: float = _PATIENCE if known and not hangs else 1

    def hurried(self, share: float) -> contextlib.AbstractContextManager[None]:
        """Where `share` is under 1, calls get only that much of the time limit."""
        return self._with_patience(share if share < 1 else self._patience)

    def patient(self) -> contextlib.AbstractContextManager[None]:
        """For calls that a slow backend may lawfully take long over."""
        return self._with_patience(_PATIENCE)

    def slowed(self, nodes: int) -> contextlib.AbstractContextManager[None]:
        """For a graph of so many nodes."""
        return self._with_patience(self._patience * max(nodes / _NODES_PER_TIME_LIMIT, 1))

    @contextlib.contextmanager
    def _with_patience(self, patience: float) -> Iterator[None]:
        usual, self._patience = self._patience, patience
        try:
            yield
        finally:
            self._patience = usual

    def execute(self, program: Program, variant: str = "", opinion: Opinion | None = None) -> Reply:
        self.calls += 1
        outcome = self.worker.run(program, variant, opinion, self._patience)
        if isinstance(outcome, Missing):
            raise Unavailable(outcome.message)
        if isinstance(outcome, HarnessError):
            raise RuntimeError(f"in the worker:\n{outcome.traceback}")
        self.hung |= isinstance(outcome, Death) and outcome.hang
        return outcome

    def run(
        self, case: Case, variant: str = "", plain: Answer | None = None
    ) -> tuple[Reply, list[Remark]]:
        """Execute and judge. An answer that repeats the `plain` one needs no second judgement."""
        outcome = self.execute(case.program, variant)
        if plain and isinstance(outcome, Answer) and pack(outcome.value) == pack(plain.value):
            return outcome, list(self.judge.side_effects(case, outcome, variant))
        remarks = self.judge.remarks(case, outcome, variant)
        for fault in faults_in(remarks):
            self._doubt(case, variant, outcome, fault)
        return outcome, remarks

    def _doubt(self, case: Case, variant: str, outcome: Reply, fault: Fault) -> None:
        """Have one fault of each sort confirmed in a fresh process."""
        sort: Hashable = fault.verdict, fault.kind
        if isinstance(outcome, Refusal):
            sort = outcome.exception, outcome.frames[-1:] or outcome.message[:20]
        if isinstance(outcome, Death) or getattr(outcome, "stage", "") == "lookup":
            return

        def is_faulty(other: Outcome) -> bool:
            if not isinstance(other, Reply):
                return True
            return bool(faults_in(self.judge.remarks(case, other, variant)))

        self.worker.trail.faults.setdefault(sort, (Execute(case.program, variant), is_faulty))
