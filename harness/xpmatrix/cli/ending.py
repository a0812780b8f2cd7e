"""How `run` and `upstream` end: the files in the output directory, and the summary."""

from pathlib import Path

from xpmatrix.cli.out import MATRIX_NAME
from xpmatrix.cli.output import say
from xpmatrix.cli.status import warn_if_unsound
from xpmatrix.model.results import Results
from xpmatrix.report import render
from xpmatrix.report.terminal import print_summary
from xpmatrix.store.files import write_atomically
from xpmatrix.store.results import RESULTS_NAME


def present(results: Results, out: Path, *, findings: bool = True) -> None:
    """Write the matrix beside the results that are in `out`, and print the summary."""
    matrix = out / MATRIX_NAME
    write_atomically(matrix, render([results], "markdown").encode())
    print_summary(results, findings=findings)
    say([f"wrote {out / RESULTS_NAME} and {matrix}"])
    warn_if_unsound(results)
