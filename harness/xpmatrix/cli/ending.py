"""How a run ends: the files in the output directory, and the summary."""

from collections.abc import Iterable
from pathlib import Path

from xpmatrix.cli.out import MATRIX_NAME
from xpmatrix.cli.output import say
from xpmatrix.cli.status import warn_if_unsound
from xpmatrix.model.results import Results
from xpmatrix.report import render
from xpmatrix.report.terminal import print_summary
from xpmatrix.store.files import write_atomically
from xpmatrix.store.results import RESULTS_NAME


def present(
    results: Results, out: Path, summary: Iterable[str] | None = None, *, findings: bool = True
) -> None:
    """Write the matrix beside the results in `out`, and print this summary or the usual one."""
    matrix = out / MATRIX_NAME
    write_atomically(matrix, render([results], "markdown").encode())
    if summary is None:
        print_summary(results, findings=findings)
    else:
        say(summary)
    say([f"wrote {out / RESULTS_NAME} and {matrix}"])
    warn_if_unsound(results)
