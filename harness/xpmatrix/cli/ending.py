"""How a run ends: the files in the output directory, and the summary."""

import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path

from xpmatrix.cli.console import say
from xpmatrix.cli.output_directory import MATRIX_NAME
from xpmatrix.cli.status import warn_if_unsound
from xpmatrix.model.results import Results
from xpmatrix.model.scope import EVERYTHING, Scope
from xpmatrix.report import render
from xpmatrix.report.lines import terminal_paint
from xpmatrix.report.survey import Survey
from xpmatrix.report.terminal import MOST_LINES, summary_lines
from xpmatrix.store.files import write_atomically
from xpmatrix.store.results import RESULTS_NAME

_WARNING_LINES = 3
"""Kept free for standard error."""


def present(
    results: Results,
    out: Path,
    scope: Scope = EVERYTHING,
    summary: Iterable[str] | None = None,
    *,
    gate: Sequence[str] = (),
    headline: str = "",
) -> None:
    """Write the matrix beside the results in `out`, and print this summary or the usual one.

    Under a gate's `headline` each bug gets one line, lest what is new drown in what is known.
    """
    matrix, shown = out / MATRIX_NAME, scope.of(results)
    write_atomically(matrix, render([shown], "markdown", scope=scope).encode())
    last = [*gate, f"wrote {out / RESULTS_NAME} and {matrix}"]
    if summary is None:
        last = ["", *last, *_next_steps(shown, out)]
        first = [headline, ""] if headline else []
        room = MOST_LINES - _WARNING_LINES - len(first) - len(last)
        lines = summary_lines(Survey([shown], scope), terminal_paint(), room, in_full=not headline)
        print("\n".join([*first, *lines]).rstrip())
    say([*(summary or ()), *last])
    warn_if_unsound(results)


def _next_steps(results: Results, out: Path) -> list[str]:
    folder = shlex.quote(str(out))
    steps = {f"xpmatrix report {folder} --format text": "the whole matrix"}
    steps[f"xpmatrix report {folder} --output report.html"] = "a page to explore"
    if any(cell.verdict.red for cell in results.cells):
        steps = {f"xpmatrix show {folder} [BUG]": "every bug, or one in full", **steps}
        steps[f"xpmatrix repro {folder} BUG --bare"] = "a script for its party"
        steps[f"xpmatrix run --failed --out {folder}"] = "after a fix"
    width = max(map(len, steps))
    return ["Next:", *(f"  {command:<{width}}  # {what}" for command, what in steps.items())]
