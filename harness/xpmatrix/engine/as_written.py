"""Calling a user's function itself on the backend's arrays, beside its traced graph.

That shows what a trace cannot: brainunit's or array-api-compat's own way to the backend, a NumPy
array or a method that the backend does not take, or a side that a model leaves unknown.
"""

import sys
from dataclasses import replace
from typing import Any

import numpy as np

from xpmatrix.dialects.units.names import UNITS_LIBRARIES
from xpmatrix.dialects.user import digest
from xpmatrix.engine.runner import Reply, Runner, Unavailable
from xpmatrix.model import Answer, Death, Kind, Layer, Refusal, Topic, Verdict
from xpmatrix.model.calls import calls_in
from xpmatrix.model.outcome import HARNESS, THE_BACKEND, UNKNOWN
from xpmatrix.model.program import Program
from xpmatrix.model.results import MAX_TEXT, Culprit, Example, Finding, Reason
from xpmatrix.model.source import Line, line_at
from xpmatrix.ops.graph import Traced
from xpmatrix.oracle import Note
from xpmatrix.oracle.enclosure import Enclosed
from xpmatrix.oracle.expectation import faults_in

AS_WRITTEN = "as-written"
_BEYOND_THE_OPS = (
    "the backend runs each op that the function needs, so this line may ask for more than the"
    " standard, such as a method of NumPy's or an operand that lacks xp.asarray"
)
_UNKNOWN_SIDE = (
    "the standard lets a model give None as the length of a named side; do without that length,"
    " as xp.mean or a -1 in xp.reshape does, or give the side a number"
)
_OTHER_WAY = "each recorded op is right, so the function takes another way on the backend's arrays"


def call_itself(runner: Runner, case: Traced, variant: str, **keywords: Any) -> Reply | Note:
    """A note where it could not be tried."""
    if case.as_written is None:
        return _untried("another process cannot import it by name")
    try:
        with runner.slowed(len(case.program.nodes)):
            return runner.execute(Program.of(replace(case.as_written, kwargs=keywords)), variant)
    except Unavailable as absent:
        return _untried(str(absent))


def as_written(runner: Runner, case: Traced, variant: str, lawful: Any) -> Finding | Note | None:
    """None where it holds. The results of its recorded ops on the backend are `lawful`."""
    outcome = call_itself(runner, case, variant)
    if isinstance(outcome, Note):
        return outcome
    finding: Finding | Note | None
    if isinstance(outcome, Refusal):
        finding = _refused(runner, case, variant, outcome)
    elif isinstance(outcome, Death):
        verdict = Verdict.HANG if outcome.hang else Verdict.CRASH
        finding = _finding(case, verdict, Kind.VALUE, outcome.reason, THE_BACKEND)
    else:
        finding = _judged(runner, case, outcome, lawful)
    if isinstance(finding, Finding):
        return _another_function(runner, case, variant) or finding
    return finding


def _judged(runner: Runner, case: Traced, outcome: Answer, lawful: Any) -> Finding | None:
    assert isinstance(case.expectation, Enclosed)
    got = outcome.value
    # A NumPy scalar or array among its constants may widen a result, which does no harm.
    with np.errstate(all="ignore"):
        if lawful is not None and len(got) == len(lawful):
            got = tuple(map(_cast, got, lawful))
        faults = faults_in([*case.expectation.beside(lawful).judge(got, runner.judge.traits)])
    for fault in faults:
        finding = _finding(case, fault.verdict, fault.kind, fault.message, UNKNOWN)
        finding.inputs, finding.cause = case.inputs_at(fault.index), _OTHER_WAY
        finding.source = _result_lines(case)
        return finding
    return None


def _cast(result: Any, like: Any) -> Any:
    numeric = isinstance(result, np.ndarray | np.generic | int | float | complex)
    return np.asarray(result).astype(like.dtype) if numeric else result


def _result_lines(case: Traced) -> list[Line]:
    """Where the function makes its results, which is all that is known of the place."""
    return sorted({line for x in case.call.args if (line := getattr(x, "line", None))})


def _another_function(runner: Runner, case: Traced, variant: str) -> Note | None:
    """The worker imports the function anew, and may get other constants with it."""
    assert case.as_written
    address, units, _, *inputs = case.as_written.args
    packed = [(x.dtype.name, x.shape, x.tobytes().hex()) for x in inputs]
    outcome = call_itself(runner, case, variant, same_as=(packed, digest(address, units, packed)))
    return outcome if isinstance(outcome, Note) else None


def _untried(why: str) -> Note:
    return Note(f"only its traced graph was run, not the function itself: {why}", Topic.COVERAGE)


def _refused(runner: Runner, case: Traced, variant: str, refusal: Refusal) -> Finding | Note:
    by_units = bool(refusal.frames) and refusal.frames[-1].package in UNITS_LIBRARIES
    if refusal.ours or (runner.worker.parties.frontend == HARNESS and not by_units):
        return _untried(f"the harness's own way to the backend raises {refusal}")
    message = f"{refusal}, where the named sides are unknown" if variant else str(refusal)
    verdict = Verdict.PARTIAL if variant else Verdict.UNSUPPORTED
    finding = _finding(case, verdict, Kind.REFUSAL, message, "brainunit" if by_units else UNKNOWN)
    finding.cause = "" if by_units else _UNKNOWN_SIDE if variant else _BEYOND_THE_OPS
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
    return Finding(
        AS_WRITTEN, verdict, kind, message[:MAX_TEXT], example, blame=blame, everyday=True
    )
