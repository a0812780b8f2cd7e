"""From the counterexamples of a cell to its findings: shrunk, explained and made storable."""

import itertools

import numpy as np
from msgspec import structs

from xpmatrix.dialects.text import answer_of, code_of
from xpmatrix.engine.blame import blame_for
from xpmatrix.engine.common_cause import find_detour, join_the_ordinary
from xpmatrix.engine.everyday import is_everyday
from xpmatrix.engine.everyday_elements import everyday_elements
from xpmatrix.engine.runner import Runner
from xpmatrix.engine.shrink import shrink
from xpmatrix.engine.tally import Counterexample, Tally
from xpmatrix.model import Answer, Kind, Layer, Origin, Refusal, Verdict, codec
from xpmatrix.model.dissection import SmallModel
from xpmatrix.model.outcome import HARNESS
from xpmatrix.model.results import (
    MAX_TEXT,
    BareModel,
    Culprit,
    EarlierCall,
    Example,
    Finding,
    Key,
    Reason,
)
from xpmatrix.model.wanted import Wanted
from xpmatrix.oracle import Fault
from xpmatrix.oracle.expectation import MAX_ERROR
from xpmatrix.worker.service import Execute

_SMALL = 12
_LARGEST_BARE_MODEL = 2**20


def findings_of(runner: Runner, tally: Tally) -> list[Finding]:
    """One finding for each check, verdict and kind that some case shows, the worst first."""
    found: dict[Key, Finding] = {}
    refused, firsts = tally.refused, tally.counterexamples()
    others = tally.counterexamples(others=True)
    firsts += everyday_elements(runner, firsts + others)

    def is_filed(example: Counterexample) -> bool:
        # A refusal is filed as `partial` or as `unsupported`, by what else its check has seen.
        whole = (example.check, Verdict.UNSUPPORTED, example.fault.kind)
        filed = [found[key] for key in (example.key, whole) if key in found]
        # An edge example must not hide that everyday input fails in the same way.
        return bool(filed) and (any(f.everyday for f in filed) or not is_everyday(example.case))

    # Where the best case of a check shrinks out of it, another may show a fault of its own.
    for first in (*firsts, *others):
        wholly_refused = first.fault.kind is Kind.REFUSAL and first.check in refused
        replayed = first.case.origin is Origin.REPLAYED
        hasty = wholly_refused or replayed or first not in firsts
        if hasty and is_filed(first):
            continue
        example = first
        if not wholly_refused or first.case.size > _SMALL:
            example = shrink(runner, first, is_filed, hasty=hasty, keep_check=wholly_refused)
        if is_filed(example):
            continue
        # A stored example is shrunk only to see whether another finding explains it.
        example = first if replayed else example
        if example.fault.kind is Kind.REFUSAL and example.check in refused:
            finding = unsupported(runner, example)
        else:
            finding = explained(runner, example, first.fault)
        # Our own limit is filed as a refusal, which the check may have already.
        if finding.key not in found or (finding.everyday and not found[finding.key].everyday):
            found[finding.key] = finding
    findings = list(found.values())
    join_the_ordinary(findings)
    if findings and not runner.worker.parties.runtime:
        find_detour(findings, runner.dtype)
    return sorted(findings, key=lambda f: (-f.verdict.severity, f.check != "ordinary", f.key))


def explained(runner: Runner, example: Counterexample, unshrunk: Fault) -> Finding:
    finding = _blamed(runner, example, describe(example, unshrunk))
    # Where the harness computes the answer itself, it is what the cell judges.
    ours = finding.blame and finding.blame.party == HARNESS and finding.blame.layer != Layer.KERNEL
    if ours and finding.verdict.red:
        finding.message = f"as xpmatrix composes this op, it gives {finding.message}"
        finding.verdict, finding.kind, finding.reason = Verdict.PARTIAL, Kind.REFUSAL, Reason()
        finding.error, finding.budget, finding.measure, finding.points = None, None, "", []
    return finding


def unsupported(runner: Runner, example: Counterexample) -> Finding:
    """The finding of a check, or a cell, whose every case was refused."""
    return _blamed(runner, example, structs.replace(describe(example), verdict=Verdict.UNSUPPORTED))


def _blamed(runner: Runner, example: Counterexample, finding: Finding) -> Finding:
    evidence, plainer = blame_for(runner, example)
    return structs.replace(
        finding.blamed(evidence.blame),
        warnings=list(evidence.warnings),
        bare_model=evidence.model and _storable(evidence.model),
        bare_call=plainer and describe(plainer).example,
    )


def _storable(model: SmallModel) -> BareModel | None:
    if len(model.model) + sum(array.nbytes for array in model.inputs) > _LARGEST_BARE_MODEL:
        return None
    right, tolerance = (
        arrays and codec.encode([*map(np.asarray, arrays)])
        for arrays in (model.right, model.tolerance)
    )
    inputs = codec.encode(model.inputs)
    return BareModel(model.format, model.model, inputs, right, tolerance, model.any_zero)


def sequence_finding(
    check: str, party: str, symptom: str, message: str, calls: list[Execute], wanted: Wanted
) -> Finding:
    """Of calls that were no case. The last one shows the fault."""
    *earlier, last = calls
    after, texts = [], []
    for request, run in itertools.groupby(earlier):
        call, times = request.program.as_call(), len(list(run))
        after.append(EarlierCall(codec.encode(call), request.variant, times))
        texts.append(f"{times} times {code_of(call)}" if times > 1 else code_of(call))
    if earlier:
        ops = ", ".join(dict.fromkeys(each.program.nodes[-1].op for each in earlier))
        message += f" after {len(earlier)} earlier call{'s' * (len(earlier) > 1)} of {ops}"
    call = last.program.as_call()
    texts = [*texts[:2], "..."] if len(texts) > 3 else texts
    text = "; then ".join([*texts, code_of(call)])
    example = Example(codec.encode(call), last.variant, codec.encode(wanted), text, after=after)
    verdict = Verdict(symptom) if symptom in (Verdict.CRASH, Verdict.HANG) else Verdict.WRONG
    blame = Culprit(party, Layer.UNKNOWN, symptom=symptom)
    return Finding(
        check, verdict, Kind.VALUE, message[:MAX_TEXT], example, blame=blame, everyday=True
    )


def describe(example: Counterexample, unshrunk: Fault | None = None) -> Finding:
    """The `unshrunk` fault saw more inputs, so it has the worst error and the plot."""
    fault, call, outcome = example.fault, example.case.call, example.outcome
    broad = unshrunk or fault
    returned = answer_of(call, outcome.value) if isinstance(outcome, Answer) else str(outcome)
    stored = Example(
        call=codec.encode(call),
        variant=example.variant,
        wanted=codec.encode(fault.wanted),
        text=code_of(call),
        returned=returned[:MAX_TEXT],
        right=fault.right_answer(outcome.value if isinstance(outcome, Answer) else None),
    )
    error = max(broad.error or 0, fault.error or 0) if fault.verdict is Verdict.INEXACT else 0
    raised = stored.returned if isinstance(outcome, Refusal) else ""
    return Finding(
        *example.key,
        fault.message[:MAX_TEXT],
        stored,
        error=float(f"{min(error, MAX_ERROR):.4g}") if error else None,
        budget=fault.budget,
        measure=fault.measure,
        points=list(broad.points),
        origin=example.case.origin,
        traceback="\n".join(map(str, outcome.frames)) if isinstance(outcome, Refusal) else "",
        everyday=is_everyday(example.case),
        reason=Reason(raised, fault.needs) if fault.kind is Kind.REFUSAL else None,
    )
