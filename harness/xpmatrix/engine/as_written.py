"""Calling a user's function itself on the backend's arrays, once its traced graph has held.

That shows what a trace cannot: brainunit's own way to the backend, a NumPy array or a method that
the backend does not take, or a side that a model leaves unknown.
"""

import sys

import numpy as np

from xpmatrix.engine.runner import Runner, Unavailable, faults_in
from xpmatrix.model import Answer, Death, Kind, Layer, Refusal, Topic, Verdict
from xpmatrix.model.calls import calls_in
from xpmatrix.model.outcome import HARNESS, THE_BACKEND, UNKNOWN
from xpmatrix.model.program import Program
from xpmatrix.model.results import Culprit, Example, Finding, Reason
from xpmatrix.model.source import Line, line_at
from xpmatrix.ops.graph import Traced
from xpmatrix.oracle import Note
from xpmatrix.oracle.enclosure import Enclosed

AS_WRITTEN = "as-written"
_UNITS_LIBRARIES = ("brainunit", "saiunit")


def as_written(runner: Runner, case: Traced, variant: str, traced: Answer) -> Finding | Note | None:
    """None where it holds, and a note where it could not be tried."""
    if case.as_written is None:
        return _untried("another process cannot import it by name")
    try:
        with runner.slowed(len(case.program.nodes)):
            outcome = runner.execute(Program.of(case.as_written), variant)
    except Unavailable as absent:
        return _untried(str(absent))
    if isinstance(outcome, Refusal):
        return _refused(runner, case, variant, outcome)
    if isinstance(outcome, Death):
        verdict = Verdict.HANG if outcome.hang else Verdict.CRASH
        return _finding(case, verdict, Kind.VALUE, outcome.reason, THE_BACKEND)
    assert isinstance(case.expectation, Enclosed)
    # A NumPy scalar or array among its constants may widen a result, which does no harm.
    with np.errstate(all="ignore"):
        pairs = zip(outcome.value, traced.value, strict=False)
        got = tuple(np.asarray(x).astype(like.dtype) for x, like in pairs)
        faults = faults_in([*case.expectation.beside(traced.value).judge(got, runner.judge.traits)])
    for fault in faults:
        finding = _finding(case, fault.verdict, fault.kind, fault.message, UNKNOWN)
        finding.inputs = case.inputs_at(fault.index)
        finding.cause = "it computes something else than on a trace, as after a write to a view"
        return finding
    return None


def _untried(why: str) -> Note:
    return Note(f"only its traced graph was run, not the function itself: {why}", Topic.COVERAGE)


def _refused(runner: Runner, case: Traced, variant: str, refusal: Refusal) -> Finding | Note:
    by_units = bool(refusal.frames) and refusal.frames[-1].package in _UNITS_LIBRARIES
    if refusal.ours or (runner.worker.parties.frontend == HARNESS and not by_units):
        return _untried(f"the harness's own way to the backend raises {refusal}")
    message = f"{refusal}, where the named sides are unknown" if variant else str(refusal)
    verdict, party = Verdict.PARTIAL if variant else Verdict.UNSUPPORTED, THE_BACKEND
    finding = _finding(case, verdict, Kind.REFUSAL, message, "brainunit" if by_units else party)
    finding.reason, finding.source = Reason(str(refusal)), _lines(case, refusal)
    finding.traceback = "\n".join(map(str, refusal.frames))
    return finding


def _lines(case: Traced, refusal: Refusal) -> list[Line]:
    """The innermost frame in a file that the trace knows as the user's."""
    own = {node.line.file for node in calls_in(case.call) if node.line}
    for frame in reversed(refusal.frames):
        file = getattr(sys.modules.get(frame.module), "__file__", None)
        if file and (line := line_at(file, frame.line)).file in own:
            return [line]
    return []


def _finding(case: Traced, verdict: Verdict, kind: Kind, message: str, party: str) -> Finding:
    blame = Culprit(party, Layer.UNKNOWN if party == UNKNOWN else Layer.FRONTEND)
    example = Example(text=case.inputs_at(None))
    return Finding(AS_WRITTEN, verdict, kind, message[:400], example, blame=blame, everyday=True)
