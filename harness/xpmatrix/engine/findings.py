"""From the witnesses of a cell to its findings: shrunk, explained and made storable."""

import re

from msgspec import structs

from xpmatrix.engine.bench import Bench
from xpmatrix.engine.blame import blame_for
from xpmatrix.engine.chance import is_outranked
from xpmatrix.engine.minimise import minimise
from xpmatrix.engine.tally import Tally, Witness
from xpmatrix.model import codec
from xpmatrix.model.call import Call
from xpmatrix.model.outcome import Answer, Death
from xpmatrix.model.results import Example, Finding, Key
from xpmatrix.model.text import show
from xpmatrix.model.verdict import Kind, Verdict
from xpmatrix.model.wanted import Wanted
from xpmatrix.oracle.expectation import Fault

OUR_LIMIT = "beyond the harness's own lowering"
_SMALL = 12


def findings_of(bench: Bench, tally: Tally) -> list[Finding]:
    found: list[Finding] = []
    # The faults of fixed cases, under the checks that they were seen in before shrinking.
    swept: set[Key] = set()
    refused = tally.refused
    for first in sorted(tally.witnesses.values(), key=lambda witness: witness.preference):
        drawn = first.seen.trial.drawn
        filed = {finding.key for finding in found}
        known = filed | swept if drawn else filed
        wholly_refused = first.fault.kind is Kind.REFUSAL and first.check in refused
        if (wholly_refused or drawn) and _repeats(first, known, drawn=drawn):
            continue
        small = wholly_refused and first.seen.trial.size <= _SMALL
        witness = first if small else minimise(bench, first, keep_check=wholly_refused)
        if _repeats(witness, known, drawn=drawn):
            finding = None
        elif witness.fault.kind is Kind.REFUSAL and witness.check in refused:
            finding = unsupported(bench, witness)
        else:
            finding = _explained(bench, witness, first.fault)
        if not drawn:
            judged = finding or first.fault
            swept.add((first.check, judged.verdict, judged.kind))
        if finding and drawn and is_outranked(finding, filed):
            tally.notes.add(f"a random case also fails: {finding.example.text}: {finding.message}")
        elif finding:
            found.append(finding)
    # Our own limit is filed as a refusal, which the check may have already.
    return sorted({f.key: f for f in reversed(found)}.values(), key=_worst_first)


def _repeats(witness: Witness, known: set[Key], *, drawn: bool) -> bool:
    """Whether the check has this fault already; for a `drawn` case, or a worse one of its kind."""
    fault = witness.fault
    alike = {v for check, v, kind in known if check == witness.check and kind is fault.kind}
    if drawn and fault.verdict is Verdict.INEXACT and Verdict.WRONG in alike:
        return True
    return bool(alike) if fault.kind is Kind.REFUSAL else fault.verdict in alike


def _worst_first(finding: Finding) -> tuple[int, bool, str, Kind]:
    return -finding.verdict.severity, finding.check != "ordinary", finding.check, finding.kind


def _explained(bench: Bench, witness: Witness, unshrunk: Fault) -> Finding:
    finding, blame = describe(witness, unshrunk), blame_for(bench, witness)
    if blame and blame.ours:
        message = f"{OUR_LIMIT}: {finding.message}"
        finding = Finding(finding.check, Verdict.PARTIAL, Kind.REFUSAL, message, finding.example)
    return structs.replace(finding, cause=blame.cause if blame else "")


def unsupported(bench: Bench, witness: Witness) -> Finding:
    """The finding of a check, or a cell, whose every case was refused."""
    blame = blame_for(bench, witness)
    cause = blame.cause if blame else ""
    return structs.replace(describe(witness), verdict=Verdict.UNSUPPORTED, cause=cause)


def describe(witness: Witness, unshrunk: Fault | None = None) -> Finding:
    """The `unshrunk` fault saw more inputs, so it has the worst error and the plot."""
    fault, seen = witness.fault, witness.seen
    broad = unshrunk or fault
    call, outcome = seen.trial.case.call, seen.outcome
    if isinstance(outcome, Answer):
        returned = show(outcome.value)
    else:
        returned = outcome.reason if isinstance(outcome, Death) else str(outcome)
    example = Example(
        call=codec.encode(call),
        variant=seen.variant,
        wanted=codec.encode(fault.wanted),
        text=show(call),
        returned=returned[:400],
        right=_right(fault.wanted, fault.message),
    )
    error = max(broad.error or 0, fault.error or 0) if fault.verdict is Verdict.INEXACT else 0
    return Finding(
        witness.check,
        fault.verdict,
        fault.kind,
        fault.message[:400],
        example,
        error=float(f"{min(error, 1e300):.4g}") if error else None,
        budget=fault.budget,
        measure=fault.measure,
        points=list(broad.points),
    )


def _right(wanted: Wanted, message: str) -> str:
    if wanted.raises:
        return "an error"
    if wanted.value is not None:
        if not isinstance(wanted.of, Call):
            return show(wanted.value)
        # The condition is on a part or a property of the result, which only the message names.
        named = re.search(r" in place of (.+?)(?:, \S+ (?:ULP|times) .*)?$", message)
        return named[1] if named else "a result without the fault described"
    if wanted.dtypes:
        return f"dtype {' or '.join(wanted.dtypes)}"
    if wanted.shape is not None:
        return f"an array of shape {wanted.shape}"
    if wanted.fields:
        return f"a named tuple of {', '.join(wanted.fields)}"
    return "an answer" if wanted.length is None else f"{wanted.length} results"
