"""Whether the release that wrote a baseline of schema 1 could have seen a fault."""

from xpmatrix.gate.cases import GROWTH_LIMIT
from xpmatrix.model import Kind, Origin, Verdict
from xpmatrix.model.baseline import Entry
from xpmatrix.model.cases import Failure, family
from xpmatrix.model.results import Cell, Finding, Key


def is_beyond_release(
    cell: Cell, finding: Finding, before: Verdict, known: dict[Key, Entry], forms: dict[str, str]
) -> bool:
    """`forms` are those of the op's fixed cases in that release, by dtypes."""
    if not cell.cases or not forms or finding.origin is Origin.REPLAYED:
        return False
    # Where a backend has no namespace, it is the harness that has found a route for the op.
    if (cell.route and before is Verdict.UNSUPPORTED) or _is_known_bug(cell, finding, known):
        return True
    alike = [
        failure
        for failure in cell.cases.failures
        if (family(failure.verdict), failure.kind) == (family(finding.verdict), finding.kind)
    ]
    # Shrinking may have moved the finding out of the check of its cases.
    shown = [failure for failure in alike if failure.check == finding.check]
    shown = shown or [failure for failure in alike if not _is_known(failure, known)]
    if entry := known.get(finding.key):
        shown = [each for each in shown if (each.error or 0) >= GROWTH_LIMIT * (entry.error or 0)]
    had = [listed for dtypes, listed in forms.items() if {"*", cell.dtype} & set(dtypes.split())]
    return bool(alike) and {"", *" ".join(had).split()}.isdisjoint(each.form for each in shown)


def _is_known_bug(cell: Cell, finding: Finding, known: dict[Key, Entry]) -> bool:
    """Other values may show one as only inexact, or as inexact in one more check."""
    if finding.verdict is not Verdict.INEXACT or finding.key in known:
        return False
    ordinary = "ordinary", Verdict.INEXACT, Kind.VALUE
    same_bug = any(other.key == ordinary and other.bug == finding.bug for other in cell.findings)
    return (finding.check, Verdict.WRONG, Kind.VALUE) in known or (same_bug and ordinary in known)


def _is_known(failure: Failure, known: dict[Key, Entry]) -> bool:
    return failure.key in known or (failure.check, Verdict.UNSUPPORTED, failure.kind) in known
