"""The bare script of each red bug: it must fail as its finding did, on its party's libraries."""

import collections
import re
from collections.abc import Iterator

from msgspec import structs

from benchmarks.endings import Ending, ending_of
from xpmatrix.model import Kind
from xpmatrix.model.outcome import HARNESS, UNKNOWN
from xpmatrix.model.results import Cell, Finding, Results
from xpmatrix.repro.bare import bare_script, libraries_of, plainest_first
from xpmatrix.repro.frame import dies
from xpmatrix.script import NoScript

_ANY_PARTY = {"numpy", "ml_dtypes", "threadpoolctl"}
_NDONNX = {"ndonnx", "spox", "onnx", "onnxruntime"}
_NEEDS = {
    "onnxruntime": {"onnx"},
    "ndonnx": _NDONNX,
    "brainunit": {"saiunit", *_NDONNX},
}
"""What a party's script may import beside the party and what any script may."""


def together(runs: list[Results]) -> Results:
    """brainunit's bug on one backend may have its plainest script on another."""
    by_backend = {
        field: {k: v for each in runs for k, v in getattr(each.run, field).items()}
        for field in ("versions", "runtimes", "options", "bases")
    }
    cells = [cell for each in runs for cell in each.cells]
    return Results(runs[0].schema, structs.replace(runs[0].run, **by_backend), cells)


def checked_bugs(results: Results) -> Iterator[tuple[str, str]]:
    """For each red bug, what to count it as, and what is wrong with its script if anything is."""
    bugs = collections.defaultdict(list)
    for cell in results.cells:
        for finding in cell.findings:
            if finding.verdict.red:
                bugs[finding.bug].append((cell, finding))
    for bug, found in bugs.items():
        blame = found[0][1].blame
        party = blame.party if blame else UNKNOWN
        try:
            finding, script = _first_script(results, plainest_first(found))
        except NoScript as reason:
            # onert has no arrays but the harness's own for brainunit to compute on.
            needs_tracer = party == "brainunit" and {c.backend for c, _ in found} == {"onert"}
            excused = party in (UNKNOWN, HARNESS) or needs_tracer
            yield f"{party}: bugs without bare script", "" if excused else f"{bug}: {reason}"
            continue
        problem = _problem(script, finding, party)
        yield f"{party}: bare scripts", problem and f"{bug}: {problem}"


def _first_script(results: Results, found: list[tuple[Cell, Finding]]) -> tuple[Finding, str]:
    reasons = []
    for cell, finding in found:
        try:
            return finding, bare_script(results, cell, finding)
        except NoScript as reason:
            reasons.append(reason)
    raise reasons[0]


def _problem(script: str, finding: Finding, party: str) -> str:
    allowed = {party.partition(".")[0], *_ANY_PARTY, *_NEEDS.get(party, ())}
    if foreign := sorted(libraries_of(script).keys() - allowed):
        return f"it imports {', '.join(foreign)}"
    ending = ending_of(script)
    if not re.search(r"^numpy \d", ending.printed, re.MULTILINE):
        return f"it prints no versions: {ending}"
    return "" if _fails_as(finding, ending) and not ending.broken else str(ending)


def _fails_as(finding: Finding, ending: Ending) -> bool:
    if dies(finding):
        # Whether stray memory crashes or hangs is chance. Status 1 is an exception in the script.
        died = not ending.message.endswith("status 1")
        # Alone, the kernel may only give the wrong output that a later one died of.
        wrong = finding.bare_model and "\nright " in ending.printed
        return ending.exception == "SystemExit" and bool(died or wrong)
    if ending.exception == "SystemExit":
        return ending.message.startswith(("no error was raised", "onert wrote past"))
    if finding.kind is Kind.REFUSAL:
        return bool(ending.exception)
    return ending.exception == "AssertionError" and "\nright " in ending.printed
