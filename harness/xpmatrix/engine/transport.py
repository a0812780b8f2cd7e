"""Whether a dtype gets into a backend and out again, so that a broken way in is one finding."""

import functools
import itertools
from dataclasses import dataclass

import numpy as np

from xpmatrix.dtypes._standard import ALL, promote
from xpmatrix.inputs.fill import Fill, extreme_values, special_values
from xpmatrix.model.call import TOGETHER, Array, call
from xpmatrix.model.dtype import storage_name
from xpmatrix.model.outcome import Answer, Death, HarnessError, Refusal
from xpmatrix.model.program import Program
from xpmatrix.ops.case import Case
from xpmatrix.ops.checks import shape_class, value_class
from xpmatrix.oracle.arrays import Exactly
from xpmatrix.oracle.expectation import Fault, Parts
from xpmatrix.worker.client import Worker


@dataclass(frozen=True)
class _RoundTrips:
    problem: str = ""
    """Why not even ordinary values get through."""
    garbled: frozenset[str] = frozenset()
    """Features of inputs that come back changed."""


class Transport:
    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._round_trips = functools.cache(self._probe)

    def problem(self, dtype: str) -> str:
        """Why the backend cannot hold this dtype, or ""."""
        return self._round_trips(dtype).problem if dtype in ALL else ""

    def obstacle(self, case: Case) -> str:
        """Why a case's result would say nothing about its op, or ""."""
        held = sorted({storage_name(array.dtype) for array in case.arrays}.intersection(ALL))
        # Operands may promote to a third dtype, as int16 and uint32 do.
        promoted = itertools.starmap(promote, itertools.combinations(held, 2))
        for dtype in (name for name in (*case.dtypes, *filter(None, promoted)) if name in ALL):
            trips = self._round_trips(dtype)
            if trips.problem:
                return trips.problem
            if trips.garbled and (
                lost := trips.garbled & {shape_class(case.arrays), value_class(case.arrays)}
            ):
                return f"{min(lost)} {dtype} inputs do not come back unchanged, and are left out"
        return ""

    def _probe(self, dtype: str) -> _RoundTrips:
        fill = Fill(dtype, 0, 0)
        outcome, fault = self._round_trip(fill.ordinary((2, 3)))
        if isinstance(outcome, HarnessError):
            raise RuntimeError(outcome.traceback)
        if not isinstance(outcome, Answer) or fault:
            reason = outcome.reason if isinstance(outcome, Death) else fault or str(outcome)
            lacks = "has no" if isinstance(outcome, Refusal) else "cannot hold"
            return _RoundTrips(f"the backend {lacks} {dtype}: {reason}")
        samples = {
            "special": special_values(dtype),
            "extreme": extreme_values(dtype),
            "empty": np.zeros((2, 0), dtype),
            "zero-dim": fill.ordinary(()),
            "high-rank": fill.ordinary((2, 1, 2, 1, 2)),
        }
        return _RoundTrips("", frozenset(k for k, v in samples.items() if self._round_trip(v)[1]))

    def _round_trip(self, array: Array) -> tuple[object, str]:
        outcome = self._worker.run(Program.of(call(TOGETHER, array)))
        if not isinstance(outcome, Answer):
            return outcome, ""
        remarks = Parts([Exactly(array)]).judge(outcome.value, self._worker.traits)
        faults = [remark.message for remark in remarks if isinstance(remark, Fault)]
        return outcome, faults[0].removeprefix("result 0: ") if faults else ""
