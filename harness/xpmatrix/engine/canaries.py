"""Plain calls whose answers show the default dtypes, and state that has no name here."""

import numpy as np

from xpmatrix.engine.sequences import SPARE_REPEATS, find_sequence
from xpmatrix.model import TOGETHER, Answer, Call, Death, Outcome, call
from xpmatrix.model.program import Program
from xpmatrix.worker.client import Worker
from xpmatrix.worker.service import Execute
from xpmatrix.worker.wire import pack

_CALLS = (
    call("asarray", 0.1),
    call("asarray", 1),
    call("zeros", (1,)),
    call("add", np.array([0.1, -3, 1e-3], "float32"), np.array([0.7, 0.2, 9], "float32")),
)


class Canaries:
    def __init__(self, worker: Worker) -> None:
        """The `worker` has served no cell yet."""
        self._worker = worker
        self.first: dict[Execute, Answer] = {}
        """What a sound process answers to each."""
        self._all: tuple[Execute, Answer] | None = None
        # No fresh process can confirm a change in this one, and one for each cell passes none on.
        if worker.in_process or worker.traits.calls_per_process <= 1:
            return
        for canary in map(_request, _CALLS):
            outcome = worker.ask(canary)
            if isinstance(outcome, Answer) and isinstance(outcome.value, np.ndarray):
                self.first[canary] = outcome
            elif isinstance(outcome, Death) and outcome.hang:
                break
        self._join()
        if worker.restarts_cheaply:
            worker.restart()

    def _join(self) -> None:
        """One program costs less than several."""
        together = _request(call(TOGETHER, *(each.program.as_call() for each in self.first)))
        answer = Answer(tuple(each.value for each in self.first.values()))
        self._all = (together, answer) if self.first else None

    def check(self, own: int) -> tuple[Outcome, list[Execute] | None] | None:
        """If one answers otherwise now: how, and which of the `own` last calls bring that about."""
        worker = self._worker
        if not self._all or not own:
            return None
        history, (together, right) = worker.history, self._all
        if _is_same(outcome := worker.ask(together), right):
            return None
        calls = [*history]
        seen: list[Outcome] = []

        def shows(request: Execute, outcome: Outcome) -> bool:
            differs = request in self.first and not _is_same(outcome, self.first[request])
            seen.extend([outcome] * differs)
            return differs

        if found := find_sequence(worker, [[*calls[-own - 1 : -1], *self.first]], shows):
            outcome = seen[-1]
        # One that fails by its own repeats has a fault for the cells of its op to find.
        suspects = found[-1:] if found else [*self.first]
        repeats = 2 * calls.count(together) + SPARE_REPEATS
        unsteady = [c for c in suspects if find_sequence(worker, [[c] * repeats], shows)]
        for canary in unsteady:
            del self.first[canary]
        worker.restart()
        self._join()
        # A backend may answer each alone, and yet not all in one program.
        if not (found or unsteady or _is_same(worker.ask(together), right)):
            self._all = None
        return None if unsteady else (outcome, found)


def _request(canary: Call) -> Execute:
    return Execute(Program.of(canary))


def _is_same(outcome: Outcome, first: Answer) -> bool:
    return isinstance(outcome, Answer) and _bits(outcome) == _bits(first)


def _bits(answer: Answer) -> list[bytes]:
    return [pack(array) for array in answer.arrays]
