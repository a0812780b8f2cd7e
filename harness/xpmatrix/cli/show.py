"""xpmatrix show"""

import argparse
import shlex
from collections.abc import Iterator
from pathlib import Path

from msgspec import structs

from xpmatrix.cli.selection import add_scope, add_selection, add_verdict
from xpmatrix.cli.status import DONE, warn_if_unsound
from xpmatrix.errors import UsageError
from xpmatrix.model import Verdict
from xpmatrix.model.results import Cell, Results
from xpmatrix.report.causes import Group, grouped, members_of
from xpmatrix.report.details import bug_lines, cell_lines
from xpmatrix.report.document import text_of
from xpmatrix.report.lines import terminal_paint, wrap
from xpmatrix.report.narrow import look_up, narrow, scope_of, verdicts_named
from xpmatrix.report.provenance import stand_in, warnings
from xpmatrix.report.survey import Survey
from xpmatrix.report.terminal import absent_lines, count_of_bugs, listed_bugs
from xpmatrix.report.wording import counted, one_line
from xpmatrix.selection import UNITS
from xpmatrix.store.results import read_results


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", type=Path, metavar="RESULTS")
    name = "a cell such as math/cos/float64/ndonnx, or the id of a bug; with none, all bugs"
    parser.add_argument("name", nargs="?", metavar="ADDRESS|BUG", help=name)
    add_selection(parser)
    add_verdict(parser)
    add_scope(parser)


def execute(args: argparse.Namespace) -> int:
    whole = read_results(args.results)
    scope = scope_of(args.scope, args.ignore_check, [whole])
    (results,) = narrow([whole], vars(args), scope)
    survey = Survey([results], scope)
    caveats = [*warnings(survey), *(stand_in(survey) if _is_of_units(args.name, whole) else ())]
    lines = [line for each in caveats for line in wrap(text_of(each))]
    shown = _one(args, whole, results, survey) if args.name else _all(args, survey)
    print("\n".join([*shown, *lines]))
    warn_if_unsound(whole)
    return DONE


def _is_of_units(name: str | None, whole: Results) -> bool:
    found = look_up(whole.cells, name) if name else []
    cells = [found] if isinstance(found, Cell) else [cell for cell, _ in found]
    return any(cell.suite == UNITS for cell in cells or whole.cells)


def _groups(survey: Survey, verdicts: set[Verdict], bug: str = "") -> list[Group]:
    members = (member for column in survey.columns for member in members_of(column))
    return grouped(
        m for m in members if m.finding.verdict in verdicts and bug in ("", m.finding.bug)
    )


def _all(args: argparse.Namespace, survey: Survey) -> Iterator[str]:
    groups = _groups(survey, verdicts_named(args.verdict or ["red", "error"]))
    if not groups:
        yield f"No finding is {', '.join(args.verdict)}." if args.verdict else "No bug."
        yield from absent_lines(_groups(survey, {Verdict.UNAVAILABLE}))
        return
    gaps = sum(group.is_gap for group in groups)
    counts = filter(None, (count_of_bugs(groups), counted(gaps, "gap") * bool(gaps)))
    yield from wrap(f"{'; '.join(counts) or 'Not judged'}; the worst first:")
    yield from listed_bugs(groups, survey, terminal_paint())
    yield one_line(f"For one in full: xpmatrix show {shlex.quote(str(args.results))} BUG")


def _one(
    args: argparse.Namespace, whole: Results, results: Results, survey: Survey
) -> Iterator[str]:
    found, verdicts = look_up(whole.cells, args.name), verdicts_named(args.verdict)
    script = f"xpmatrix repro {shlex.quote(str(args.results))}"
    if isinstance(found, Cell):
        for cell in (cell for cell in results.cells if cell.address == found.address):
            findings = [finding for finding in cell.findings if finding.verdict in verdicts]
            shown = structs.replace(cell, findings=findings) if args.verdict else cell
            yield from cell_lines(shown, survey.lead(cell), terminal_paint())
            if any(finding.example.call for finding in findings):
                yield one_line(f"For a script: {script} {shlex.quote(cell.address)}")
            return
    elif groups := _groups(survey, verdicts, bug := found[0][1].bug):
        for group in groups:
            yield from bug_lines(group, survey, terminal_paint())
        bare = " --bare" * groups[0].verdict.red
        yield one_line(f"For a script: {script} {shlex.quote(bug)}{bare}")
        return
    raise UsageError(f"{args.name} is in these results, but the other options leave it out")
