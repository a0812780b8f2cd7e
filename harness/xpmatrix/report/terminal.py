"""What a run prints when it ends, the whole matrix, and the list of bugs."""

import collections
from collections.abc import Iterator

from xpmatrix.model import Verdict
from xpmatrix.model.scope import is_edge
from xpmatrix.report.advisories import advisory_lines
from xpmatrix.report.cause_text import shared_cause
from xpmatrix.report.causes import Group, group_findings
from xpmatrix.report.checks import inputs_of
from xpmatrix.report.details import group_lines, measure_lines, other_findings
from xpmatrix.report.document import text_of
from xpmatrix.report.grid import grid_lines
from xpmatrix.report.lines import WIDTH, Paint, unpainted, wrap
from xpmatrix.report.provenance import changed_budgets, settings_of, stand_in, versions_of, warnings
from xpmatrix.report.survey import Column, Survey
from xpmatrix.report.wording import counted, gist, in_turns, listed, one_line, shorten
from xpmatrix.selection import STANDARD_SUITES

MOST_LINES = 80
_MOST_GRID_LINES = 30
_MOST_CELLS_IN_A_GRID = 600
_MOST_BUGS = 12
"""Shared among the backends, so that the crashes of one do not hide the faults of another."""
_MOST_ADVISORIES = 4
_EDGE = "Edge input is empty, of five or more dimensions, non-finite, extreme or invalid."


def matrix_lines(survey: Survey) -> list[str]:
    return [*grid_lines(survey, unpainted), *_totals(survey)]


def summary_lines(survey: Survey, paint: Paint, room: int, *, in_full: bool = True) -> list[str]:
    """The most that fits in `room` lines: of a narrow run, its cells and findings `in_full`."""
    few = sum(len(column.cells()) for column in survey.columns) <= _MOST_CELLS_IN_A_GRID
    grid = list(grid_lines(survey, paint)) if few else []
    grid = grid if len(grid) <= max(_MOST_GRID_LINES, room - _MOST_GRID_LINES) else []
    groups = group_findings(survey)
    totals = [*_totals(survey), *absent_lines(groups)]
    groups = [group for group in groups if group.verdict is not Verdict.UNAVAILABLE]
    for every in (True, False) if grid and in_full else ():
        lines = [*grid, *totals, *_in_full(groups, survey, paint, every=every)]
        if len(lines) <= room:
            return lines
    for head in ([*grid, *totals], totals):
        for most in range(_MOST_BUGS, -1, -1):
            if len(lines := [*head, *_worst(groups, survey, paint, most)]) <= room:
                return lines
    return [*totals[: max(room - 1, 0)], "..."]


def _totals(survey: Survey) -> Iterator[str]:
    for column in filter(Column.is_available, survey.columns):
        yield from wrap(f"{column.label}: {versions_of(column)}".rstrip(": "))
        for inputs, totals in survey.totals(column).items():
            counts = ", ".join(f"{totals[each]} {each}" for each in Verdict if totals[each])
            yield from wrap(counts, f"  {inputs + ':':<16}", " " * 18)
        if lacking := set.union(*map(column.lacking, STANDARD_SUITES)):
            lacking &= column.lacking("math") or lacking
            folded = survey.dtype_list(lacking)
            yield from wrap(folded, f"  {'takes no:':<16}", " " * 18)
    for settings in dict.fromkeys(map(settings_of, survey.runs)):
        yield from wrap(f"Counts are of cells, one op on one dtype; {settings}")
    if any(survey.exceptions(cell) for cell in survey.cells):
        yield _EDGE
    for line in (*changed_budgets(survey), *warnings(survey), *stand_in(survey)):
        yield from wrap(text_of(line))


def absent_lines(groups: list[Group]) -> Iterator[str]:
    for group in (group for group in groups if group.verdict is Verdict.UNAVAILABLE):
        column, _, finding = group.representative
        part = f" in {counted(group.cell_count, 'cell')}" * column.is_available()
        yield from wrap(f"{column.label} is unavailable{part}: {finding.message}")


def _in_full(groups: list[Group], survey: Survey, paint: Paint, *, every: bool) -> Iterator[str]:
    for number, group in enumerate(groups, start=1):
        yield from ["", *group_lines(group, survey, paint, f"{number}. ")]
        yield from other_findings(group) if every else ()
    yield from [""] * bool(groups)
    yield from measure_lines(m.finding.measure for group in groups for m in group.members)
    advisories = advisory_lines(survey)
    for line in advisories[:_MOST_ADVISORIES]:
        yield from wrap(f"advisory: {text_of(line)}")
    if rest := advisories[_MOST_ADVISORIES:]:
        yield f"... and {len(rest)} more; matrix.md lists all advisories."
    yield from wrap(count_of_bugs(groups))


def _worst(groups: list[Group], survey: Survey, paint: Paint, most: int) -> Iterator[str]:
    faults = [group for group in groups if group.verdict.red or group.verdict is Verdict.ERROR]
    shown = in_turns(faults, lambda group: group.representative.column.label, most)
    rest = f"; the worst {len(shown)}" * (0 < len(shown) < len(faults))
    yield ""
    found = count_of_bugs(groups) or ("Not judged" if faults else "No bug")
    yield from wrap(found + rest + (":" if shown else "."))
    yield from (bug_line(group, survey, paint) for group in shown)
    gaps = sum(group.is_gap for group in groups)
    others = [f"{counted(gaps, 'gap')} (refused calls)"] * bool(gaps)
    if advisories := len(advisory_lines(survey)):
        others.append(f"{advisories} {'advisory' if advisories == 1 else 'advisories'}")
    yield from wrap(f"Not red, and in matrix.md: {' and '.join(others)}.") if others else ()


def count_of_bugs(groups: list[Group]) -> str:
    bugs = [group for group in groups if group.verdict.red]
    parties = collections.Counter(group.party for group in bugs)
    shares = ", ".join(f"{party} {count}" for party, count in parties.most_common())
    everyday = sum(any(not is_edge(m.finding) for m in group.members) for group in bugs)
    return f"{counted(len(bugs), 'bug')} ({shares}), {everyday} on everyday input" * bool(bugs)


def bug_line(group: Group, survey: Survey, paint: Paint) -> str:
    """Its verdict and id, and as much as fits of where it shows."""
    finding = group.representative.finding
    name = one_line(group.id or shorten(gist(finding), WIDTH - 10))
    dtypes = survey.dtype_list(group.dtypes)
    edge = is_edge(finding)
    inputs = " and ".join(sorted({inputs_of(member.finding) for member in group.members}))
    tails = [f", only {inputs}", ", edge input"] if edge else [f" on {dtypes}", ""]
    places = (f": {listed(group.ops, most)}{tail}" for tail in tails for most in (4, 3, 2, 1))
    places = (one_line(each).removesuffix(" on ") for each in (*places, ", edge input" * edge))
    place = next((each for each in places if 10 + len(name) + len(each) <= WIDTH), "")
    return f"  {paint(group.verdict, group.verdict)}{' ' * (8 - len(group.verdict))}{name}{place}"


def listed_bugs(groups: list[Group], survey: Survey, paint: Paint) -> Iterator[str]:
    """Each with its cause."""
    for group in groups:
        yield bug_line(group, survey, paint)
        said = group.baseline_reasons or [shared_cause(group) or gist(group.representative.finding)]
        yield from wrap(said[0], " " * 10, " " * 10)
