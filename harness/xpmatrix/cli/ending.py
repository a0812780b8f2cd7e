"""How `run` and `upstream` end: the files in the output directory, and the summary."""

import argparse
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from xpmatrix.cli.output import say
from xpmatrix.cli.status import warn_if_unsound
from xpmatrix.model.results import Results
from xpmatrix.report import render
from xpmatrix.report.terminal import print_summary
from xpmatrix.store.files import write_atomically
from xpmatrix.store.results import RESULTS_NAME

_DEFAULT_OUT = "xpmatrix-results"


def add_out(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", metavar="DIR", help=f"output directory (default: {_DEFAULT_OUT})")


def out_directory(options: Mapping[str, Any]) -> Path:
    return Path(options.get("out", _DEFAULT_OUT))


def present(results: Results, out: Path) -> None:
    """Write the matrix beside the results that are in `out`, and print the summary."""
    matrix = out / "matrix.md"
    write_atomically(matrix, render([results], "markdown").encode())
    print_summary(results)
    say([f"wrote {out / RESULTS_NAME} and {matrix}"])
    warn_if_unsound(results)
