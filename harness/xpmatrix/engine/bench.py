"""Putting one trial to the backend, and counting the calls."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from xpmatrix.engine.assess import Assessor
from xpmatrix.engine.trials import Trial
from xpmatrix.model.call import Call
from xpmatrix.model.outcome import Answer, Death, HarnessError, Missing, Named, Refusal
from xpmatrix.model.program import Program
from xpmatrix.oracle.expectation import Fault, Remark
from xpmatrix.worker.client import Worker


class Unavailable(Exception):
    """A library that the cell needs is not installed."""


@dataclass(frozen=True, eq=False)
class Observation:
    trial: Trial
    variant: str
    outcome: Answer | Refusal | Death
    remarks: list[Remark]

    @property
    def faults(self) -> list[Fault]:
        return [remark for remark in self.remarks if isinstance(remark, Fault)]


class Bench:
    def __init__(self, worker: Worker, assessor: Assessor) -> None:
        self.worker = worker
        self.assessor = assessor
        self.calls = 0

    def run(self, call: Call, variant: str = "") -> Answer | Refusal | Death:
        self.calls += 1
        outcome = self.worker.run(Program.of(call), variant)
        if isinstance(outcome, Missing):
            raise Unavailable(outcome.message)
        if isinstance(outcome, HarnessError):
            raise RuntimeError(f"in the worker:\n{outcome.traceback}")
        return outcome

    def observe(self, trial: Trial, variant: str, right: Answer | None = None) -> Observation:
        """Run and judge. An answer that repeats the `right` one needs no second judgement."""
        outcome = self.run(trial.case.call, variant)
        if right and isinstance(outcome, Answer) and _identical(outcome.value, right.value):
            effects = self.assessor.side_effects(trial, outcome)
            if not any(isinstance(effect, Fault) for effect in effects):
                return Observation(trial, variant, outcome, [])
        return Observation(trial, variant, outcome, self.assessor.assess(trial, outcome))


def _identical(first: Any, second: Any) -> bool:
    if type(first) is not type(second):
        return False
    if isinstance(first, np.ndarray):
        same_form = (first.shape, first.dtype) == (second.shape, second.dtype)
        return same_form and first.tobytes() == second.tobytes()
    if isinstance(first, Named):
        return first.fields == second.fields and _identical(first.values, second.values)
    if isinstance(first, dict):
        return _identical(list(first.items()), list(second.items()))
    if isinstance(first, tuple | list):
        return len(first) == len(second) and all(map(_identical, first, second))
    return repr(first) == repr(second)
