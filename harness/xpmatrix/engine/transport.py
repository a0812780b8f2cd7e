"""Whether a dtype gets into a backend and out again, so that a broken way in is one finding."""

import functools
import itertools
from dataclasses import dataclass

import numpy as np
from msgspec import structs

from xpmatrix.dtypes._standard import ALL, HALF, promote
from xpmatrix.engine.findings import sequence_finding
from xpmatrix.inputs import Fill, extreme_values, special_values
from xpmatrix.model import TOGETHER, Answer, Array, Death, HarnessError, Refusal, call
from xpmatrix.model.dtype import storage_name
from xpmatrix.model.outcome import THE_BACKEND
from xpmatrix.model.program import Program
from xpmatrix.model.results import Finding, Reason
from xpmatrix.model.wanted import Wanted
from xpmatrix.ops import Case
from xpmatrix.ops.checks import shape_class, value_class
from xpmatrix.oracle import Exactly, Fault
from xpmatrix.worker.client import Worker
from xpmatrix.worker.service import Execute

_PROBED = ALL + HALF


@dataclass(frozen=True)
class Obstacle:
    """Why an op cannot be asked."""

    message: str
    reason: Reason
    fatal: Finding | None = None
    """Where the dtype ends or stalls the process."""


@dataclass(frozen=True)
class _RoundTrips:
    problem: Obstacle | None = None
    """Why not even ordinary values get through."""
    garbled: frozenset[str] = frozenset()
    """Features of inputs that come back changed."""


class Transport:
    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._round_trips = functools.cache(self._probe)

    def problem(self, dtype: str) -> Obstacle | None:
        """Why the backend cannot hold this dtype, if it cannot."""
        return self._round_trips(dtype).problem if dtype in _PROBED else None

    def obstacle(self, case: Case) -> Obstacle | None:
        """Why a case's result would say nothing about its op, if so."""
        held = sorted({storage_name(array.dtype) for array in case.arrays}.intersection(_PROBED))
        # Operands may promote to a third dtype, as int16 and uint32 do.
        promoted = itertools.starmap(promote, itertools.combinations(held, 2))
        for dtype in (name for name in (*case.dtypes, *filter(None, promoted)) if name in _PROBED):
            trips = self._round_trips(dtype)
            if trips.problem:
                return trips.problem
            if trips.garbled and (
                lost := trips.garbled & {shape_class(case.arrays), value_class(case.arrays)}
            ):
                message = f"{min(lost)} {dtype} inputs do not come back unchanged, and are left out"
                return Obstacle(message, Reason(lacks_dtype=True))
        return None

    def _probe(self, dtype: str) -> _RoundTrips:
        worker = self._worker
        used, trips = worker.trail.inherited, self._try(dtype)
        if trips == _RoundTrips() or not (used and worker.restarts_cheaply):
            return trips
        # All later cells rest on this, so it must not follow from what earlier ones left behind.
        worker.restart()
        return self._try(dtype)

    def _try(self, dtype: str) -> _RoundTrips:
        fill = Fill(dtype, 0, 0)
        outcome, fault = self._round_trip(ordinary := fill.ordinary((2, 3)))
        if isinstance(outcome, Death):
            return _RoundTrips(_deadly(ordinary, outcome))
        if isinstance(outcome, HarnessError):
            raise RuntimeError(outcome.traceback)
        if not isinstance(outcome, Answer) or fault:
            why = fault or str(outcome)
            raised = why if isinstance(outcome, Refusal) else ""
            message = f"the backend {'has no' if raised else 'cannot hold'} {dtype}: {why}"
            return _RoundTrips(Obstacle(message, Reason(raised, lacks_dtype=True)))
        samples = {
            "special": special_values(dtype),
            "extreme": extreme_values(dtype),
            "empty": np.zeros((2, 0), dtype),
            "zero-dim": fill.ordinary(()),
            "high-rank": fill.ordinary((2, 1, 2, 1, 2)),
        }
        return _RoundTrips(None, frozenset(k for k, v in samples.items() if self._round_trip(v)[1]))

    def _round_trip(self, array: Array) -> tuple[object, str]:
        outcome = self._worker.run(_there_and_back(array))
        if not isinstance(outcome, Answer):
            return outcome, ""
        remarks = Exactly(array).judge(outcome.value[0], self._worker.traits)
        return outcome, next((each.message for each in remarks if isinstance(each, Fault)), "")


def _there_and_back(array: Array) -> Program:
    return Program.of(call(TOGETHER, array))


def _deadly(array: Array, death: Death) -> Obstacle:
    message = f"{death} on a plain {array.dtype} array, before any op was called"
    symptom, calls = "hang" if death.hang else "crash", [Execute(_there_and_back(array))]
    finding = sequence_finding("ordinary", THE_BACKEND, symptom, message, calls, Wanted())
    # One bug for all the cells of the dtype.
    finding.blame = finding.blame and structs.replace(finding.blame, step="asarray")
    return Obstacle(message, Reason(lacks_dtype=True), finding)
