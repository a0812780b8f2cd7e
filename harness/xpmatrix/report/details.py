"""A bug or a cell in full, for a terminal."""

import textwrap
from collections.abc import Iterable, Iterator

from xpmatrix.model import Layer, Verdict
from xpmatrix.model.results import Cell, Finding
from xpmatrix.report.avoid import inputs_to_avoid
from xpmatrix.report.cause_text import errors_of, places_of, reach_of, shared_cause, symptom_of
from xpmatrix.report.causes import Group, qualified_op
from xpmatrix.report.checks import explained
from xpmatrix.report.document import text_of
from xpmatrix.report.figures import MEASURES, worst_error
from xpmatrix.report.harm import harm_of
from xpmatrix.report.lines import WIDTH, Paint, field, wrap
from xpmatrix.report.rules import advice_of, answers_of
from xpmatrix.report.survey import Survey
from xpmatrix.report.wording import (
    MEANINGS,
    ROUTES,
    baseline_reasons,
    cause_of,
    gist,
    listed,
    origin_of,
    visible,
)

_MOST_OPS = 6


def group_lines(group: Group, survey: Survey, paint: Paint, number: str = "") -> Iterator[str]:
    title = f"{symptom_of(group)} on {', '.join(group.labels)}: {listed(group.ops, _MOST_OPS)}"
    for line in wrap(title + places_of(group, survey), number, "   "):
        yield paint(line, group.verdict)
    _, cell, finding = group.representative
    yield from field("cell", f"{cell.address}, check {explained(finding.check)}")
    yield from _evidence(finding)
    yield from field("size", text_of(errors_of(group)))
    yield from field("cause", shared_cause(group))
    if group.verdict.red:
        yield from field("bug", group.id + (reach_of(group) and f",{reach_of(group)}"))
    for reason in group.baseline_reasons:
        yield from field("reason", reason)


def other_findings(group: Group) -> Iterator[str]:
    """Beside the one that `group_lines` shows."""
    for column, cell, finding in group.members:
        if finding is not group.representative.finding:
            example = finding.example
            call = " ".join(filter(None, (example.text, example.variant)))
            seen = f"{call}: " if call and finding.verdict is not Verdict.UNSUPPORTED else ""
            message = gist(finding)
            repeated = message == gist(group.representative.finding)
            if repeated and not seen and finding.verdict is not Verdict.ERROR:
                message = "the same"
            backend = f"/{column.label}" * (len(group.labels) > 1)
            where = f"{qualified_op(cell)}/{cell.dtype}{backend} {finding.check} {finding.verdict}"
            yield from field("also", f"{where}: {seen}{message}")


def bug_lines(group: Group, survey: Survey, paint: Paint) -> Iterator[str]:
    """With its party, and every cell that shows it."""
    yield from group_lines(group, survey, paint)
    blame = group.representative.finding.blame
    where = [f"its {blame.layer}"] if blame and blame.layer is not Layer.UNKNOWN else []
    yield from field("party", ", ".join([group.party, *where, *group.kernels]))
    dtypes: dict[tuple[str, str], set[str]] = {}
    for column, cell, _ in group.members:
        dtypes.setdefault((column.label, qualified_op(cell)), set()).add(cell.dtype)
    ops: dict[tuple[str, str], list[str]] = {}
    for (label, op), own in dtypes.items():
        ops.setdefault((label, survey.dtype_list(own)), []).append(op)
    for (label, folded), names in ops.items():
        yield from field("seen in", f"{label}, on {folded}: {', '.join(names)}")
    yield from measure_lines(member.finding.measure for member in group.members)


def cell_lines(cell: Cell, led: Cell, paint: Paint) -> Iterator[str]:
    """`led` is the same cell on everyday input."""
    lead = led.verdict
    both = f" on everyday input, {cell.verdict} on edge input" * (lead is not cell.verdict)
    yield from (paint(line, lead) for line in wrap(f"{cell.address}: {lead}{both}"))
    yield from field("means", f"{cell.verdict}: " * bool(both) + MEANINGS[cell.verdict])
    yield from field("route", ROUTES.get(cell.route, cell.route))
    yield from field("kernels", ", ".join(cell.kernels))
    if found := cell.accuracy:
        tried = "every input of the dtype" if found.exhaustive else "samples"
        if size := worst_error(cell, led):
            yield from field("error", f"{size}, at {found.at}; the worst of {tried}")
        yield from field(
            "nan/inf", f"at {found.not_finite_at}" * bool(found.not_finite_at and cell.findings)
        )
    for inputs, _ in inputs_to_avoid(cell):
        yield from field("avoid", inputs)
    held = (check for check, verdict in sorted(cell.checks.items()) if verdict is Verdict.PASS)
    yield from field("held", ", ".join(map(explained, held)))
    yield from field("judged", f"{cell.values} values in {cell.calls} calls")
    for note in cell.notes:
        yield from field("note", note)
    for finding in sorted(cell.findings, key=harm_of):
        yield ""
        title = f"{finding.verdict}, in the check {explained(finding.check)}"
        yield from (paint(line, finding.verdict) for line in wrap(title))
        yield from _evidence(finding)
        yield from field("cause", cause_of(finding))
        yield from field("bug" if finding.verdict.red else "gap", finding.bug)
        yield from field("reason", "".join(baseline_reasons([finding])))
    for advisory in cell.advisories:
        yield from ["", *wrap(f"advisory, not a fault: {advisory.topic}")]
        yield from field("input", advisory.example.text)
        yield from field("returned", advisory.example.returned)
        yield from field("why", advice_of(advisory))
    yield from measure_lines([found.measure if found else "", *(f.measure for f in cell.findings)])


def measure_lines(measures: Iterable[str]) -> Iterator[str]:
    for measure in sorted(MEASURES.keys() & set(measures)):
        yield from wrap(MEASURES[measure])


def _evidence(finding: Finding) -> Iterator[str]:
    example = finding.example
    if finding.verdict is Verdict.ERROR:
        for line in visible(finding.message).splitlines():
            yield from textwrap.wrap(line, WIDTH, initial_indent="   ", subsequent_indent="     ")
        return
    yield from (visible(f"   {'line':<9}{line}: {line.code}") for line in finding.source)
    yield from field("at", finding.inputs)
    yield from field("input", example.text + (f" ({example.variant})" if example.variant else ""))
    yield from field("origin", origin_of(finding))
    returned, right = answers_of(finding)
    if finding.verdict.red:
        yield from field("returned", returned)
        yield from field("right", right)
    if not finding.verdict.red or finding.message != returned:
        yield from field("why", gist(finding))
    yield from field("warning", next(iter(finding.warnings), ""))
