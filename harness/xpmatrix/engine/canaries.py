"""Plain calls whose answers show the default dtypes, and state that has no name here."""

import numpy as np

from xpmatrix.engine.sequences import SPARE_REPEATS, find_sequence
from xpmatrix.model import TOGETHER, Answer, Call, Death, Outcome, call
from xpmatrix.model.program import Program
from xpmatrix.worker.client import Worker
from xpmatrix.worker.service import Execute
from xpmatrix.worker.wire import pack

_TERMS = np.array([0.1, -3, 1e-3], "float32"), np.array([0.7, 0.2, 9], "float32")
_CALLS = {
    "later floats": call("asarray", 0.1),
    "later integers": call("asarray", 1),
    "later zeros": call("zeros", (1,)),
    "later sums": call("add", *_TERMS),
}
SHOWN_BY = {Execute(Program.of(canary)): symptom for symptom, canary in _CALLS.items()}
"""The symptom that each stands for."""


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
        for canary in SHOWN_BY:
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

    def check(self, own: int) -> list[tuple[Outcome, list[Execute] | None]]:
        """For each that answers otherwise now: how, and which of the `own` last calls cause it."""
        worker = self._worker
        if not self._all or not own:
            return []
        history, (together, right) = worker.history, self._all
        if _is_same(outcome := worker.ask(together), right):
            return []
        calls = [*history]
        seen: list[Outcome] = []

        def shows(request: Execute, outcome: Outcome) -> bool:
            differs = request in self.first and not _is_same(outcome, self.first[request])
            seen.extend([outcome] * differs)
            return differs

        def among(request: Execute, outcome: Outcome) -> bool:
            return request in rest and shows(request, outcome)

        changes: list[tuple[Outcome, list[Execute] | None]] = []
        suspects, rest = [], [*self.first]
        while rest and (found := find_sequence(worker, [[*calls[-own - 1 : -1], *rest]], among)):
            changes.append((seen[-1], found))
            suspects.append(found[-1])
            # Which call meets damaged memory is chance, so one death stands for all.
            rest = [] if isinstance(seen[-1], Death) else [c for c in rest if c != found[-1]]
        # One that fails by its own repeats has a fault for the cells of its op to find.
        suspects = suspects or [*self.first]
        repeats = 2 * calls.count(together) + SPARE_REPEATS
        unsteady = [c for c in suspects if find_sequence(worker, [[c] * repeats], shows)]
        for canary in unsteady:
            del self.first[canary]
        worker.restart()
        self._join()
        # A backend may answer each alone, and yet not all in one program.
        if not (changes or unsteady or _is_same(worker.ask(together), right)):
            self._all = None
        if not (changes or unsteady):
            return [(outcome, None)]
        return [(now, found) for now, found in changes if found and found[-1] not in unsteady]


def _request(canary: Call) -> Execute:
    return Execute(Program.of(canary))


def _is_same(outcome: Outcome, first: Answer) -> bool:
    return isinstance(outcome, Answer) and _bits(outcome) == _bits(first)


def _bits(answer: Answer) -> list[bytes]:
    return [pack(array) for array in answer.arrays]
