"""What a run prints when it ends: the matrix, totals, and the worst findings."""

import collections
import os
import sys
import textwrap
from collections.abc import Iterator

from xpmatrix.model import Verdict
from xpmatrix.model.results import Results
from xpmatrix.report.advisories import advisory_lines
from xpmatrix.report.cause_text import errors_of, reach_of, scope_of, shared_cause, symptom_of
from xpmatrix.report.causes import Group, Member, group_findings, qualified_op
from xpmatrix.report.document import text_of
from xpmatrix.report.grid import WIDTH, Grid, Paint, wrap
from xpmatrix.report.provenance import changed_budgets, settings_of, versions_of, warnings
from xpmatrix.report.survey import Survey
from xpmatrix.report.wording import MARKS, counted, gist, listed, origin_of, visible

_SMALL_RUN = 60
"""Up to this many findings, each is shown."""
_MOST_GROUPS = 16
"""Shared among the backends, so that the crashes of one do not hide the faults of another."""
_MOST_OPS = 6
_MOST_ADVISORIES = 4
_COLOURS = {
    **{verdict: "1;31" for verdict in Verdict if verdict.red},
    Verdict.PASS: "32",
    Verdict.PARTIAL: "33",
    Verdict.ERROR: "1;35",
}


def print_summary(results: Results, *, findings: bool = True) -> None:
    plain = (
        not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    )

    def paint(text: str, verdict: Verdict) -> str:
        return text if plain else f"\x1b[{_COLOURS.get(verdict, '2')}m{text}\x1b[0m"

    survey = Survey([results])
    lines = [*_summary(survey, paint), *(_findings(survey, paint) if findings else ())]
    print("\n".join(lines).rstrip())


def _summary(survey: Survey, paint: Paint) -> Iterator[str]:
    grids = [Grid(survey, suite, paint) for suite in survey.ops]
    for grid in grids:
        yield from grid.lines()
    legend = [f"{MARKS[v]}={v}" for v in survey.verdicts] * any(grid.marked for grid in grids)
    legend += ["*=extension dtype"] * bool(survey.extensions)
    legend += ["(+n)=with n operators that fare alike"] * any(grid.shared for grid in grids)
    if legend:
        yield from [*wrap(", ".join(legend)), ""]
    for column in survey.columns:
        totals = column.totals()
        counts = ", ".join(f"{totals[verdict]} {verdict}" for verdict in Verdict if totals[verdict])
        yield from wrap(f"{column.label}: {counts}")
        yield from wrap(versions_of(column), "  ")
    yield from wrap(settings_of(survey.runs[0]))
    for line in (*changed_budgets(survey), *warnings(survey)):
        yield from wrap(text_of(line))
    yield ""


def _findings(survey: Survey, paint: Paint) -> Iterator[str]:
    groups = group_findings(survey)
    small = sum(len(group.members) for group in groups) <= _SMALL_RUN
    absent = [group for group in groups if group.verdict is Verdict.UNAVAILABLE]
    judged = [group for group in groups if group.verdict is not Verdict.UNAVAILABLE]
    shown = judged if small else _worst_of_each(judged)
    for number, group in enumerate(shown, start=1):
        title = f"{symptom_of(group)} on {', '.join(group.labels)}: {listed(group.ops, _MOST_OPS)}"
        for line in wrap(title + scope_of(group, survey), f"{number}. ", "   "):
            yield paint(line, group.verdict)
        yield from _details(group, every=small)
        yield ""
    if hidden := [group for group in judged if group not in shown]:
        red = sum(group.verdict.red for group in hidden)
        rest = f"{counted(len(hidden), 'more cause')}, {red or 'none'} of them red"
        yield from wrap(f"... and {rest}; `xpmatrix report` lists them all.")
    for group in absent:
        column, _, finding = group.representative
        yield from wrap(f"{column.label} is unavailable: {finding.message}")
    yield from _advisories(survey)
    if parties := collections.Counter(group.party for group in groups if group.verdict.red):
        shares = ", ".join(f"{party} {count}" for party, count in parties.most_common())
        total = counted(parties.total(), "bug")
        yield from wrap(f"{total} ({shares})")
        yield "`xpmatrix report RESULTS --view bugs` lists them by party."


def _advisories(survey: Survey) -> Iterator[str]:
    lines = advisory_lines(survey)
    for line in lines[:_MOST_ADVISORIES]:
        yield from wrap(f"advisory: {text_of(line)}")
    if rest := lines[_MOST_ADVISORIES:]:
        yield f"... and {len(rest)} more; `xpmatrix report` lists all advisories."


def _worst_of_each(groups: list[Group]) -> list[Group]:
    turns: dict[Group, int] = {}
    taken: collections.Counter[str] = collections.Counter()
    for group in groups:
        label = group.representative.column.label
        turns[group] = taken[label]
        taken[label] += 1
    chosen = set(sorted(groups, key=turns.__getitem__)[:_MOST_GROUPS])
    return [group for group in groups if group in chosen]


def _details(group: Group, *, every: bool) -> Iterator[str]:
    yield from _finding(group.representative)
    yield from _field("size", text_of(errors_of(group)))
    yield from _field("cause", shared_cause(group))
    if group.verdict.red:
        yield from _field("bug", group.id + (reach_of(group) and f",{reach_of(group)}"))
    for reason in group.baseline_reasons:
        # A link that is broken over two lines cannot be followed.
        yield from _field("reason", reason, whole_words=True)
    for column, cell, finding in group.members if every else ():
        if finding is not group.representative.finding:
            example = finding.example
            call = " ".join(filter(None, (example.text, example.variant)))
            seen = f"{call}: " if call and finding.verdict is not Verdict.UNSUPPORTED else ""
            message = gist(finding)
            repeated = message == group.representative.finding.message.strip()
            if repeated and not seen and finding.verdict is not Verdict.ERROR:
                message = "the same"
            backend = f"/{column.label}" * (len(group.labels) > 1)
            where = f"{qualified_op(cell)}/{cell.dtype}{backend} {finding.check} {finding.verdict}"
            yield from _field("also", f"{where}: {seen}{message}")


def _finding(member: Member) -> Iterator[str]:
    _, cell, finding = member
    example = finding.example
    yield from _field("cell", f"{cell.address}, check {finding.check}")
    if finding.verdict is Verdict.ERROR:
        for line in visible(finding.message).splitlines():
            yield from textwrap.wrap(line, WIDTH, initial_indent="   ", subsequent_indent="     ")
        return
    yield from (visible(f"   {'line':<9}{line}: {line.code}") for line in finding.source)
    yield from _field("at", finding.inputs)
    yield from _field("input", example.text + (f" ({example.variant})" if example.variant else ""))
    yield from _field("origin", origin_of(finding))
    if finding.verdict.red:
        yield from _field("returned", example.returned)
        yield from _field("right", example.right)
    if not finding.verdict.red or finding.message != example.returned:
        yield from _field("why", finding.message)
    yield from _field("warning", next(iter(finding.warnings), ""))


def _field(name: str, text: str, *, whole_words: bool = False) -> list[str]:
    return wrap(text, f"   {name:<9}", " " * 12, whole_words=whole_words)
