"""One row for each cell, for a spreadsheet or a script."""

import csv
import io

from xpmatrix.model import Verdict
from xpmatrix.model.results import Cell
from xpmatrix.report.provenance import versions_of
from xpmatrix.report.survey import Column, Survey, worst_finding
from xpmatrix.report.wording import baseline_reasons, one_line

_HEADER = (
    *("suite", "op", "dtype", "backend", "verdict", "failed_checks", "input", "message", "cause"),
    *("notes", "route", "extension", "section", "since", "calls", "values"),
    *("column", "versions", "profile", "seed", "complete", "baseline_reason"),
)


def write_csv(survey: Survey) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(_HEADER)
    for column in survey.columns:
        writer.writerows(map(_field, _row(cell, column)) for cell in column.cells())
    return text.getvalue()


def _row(cell: Cell, column: Column) -> list[str | int]:
    run = column.run_of(cell)
    failed = [f"{name}={v}" for name, v in sorted(cell.checks.items()) if v is not Verdict.PASS]
    worst = worst_finding(cell)
    return [
        *(cell.suite, cell.op, cell.dtype, cell.backend, cell.verdict, " ".join(failed)),
        *((worst.example.text, worst.message, worst.cause) if worst else ("", "", "")),
        *("; ".join(cell.notes), cell.route, cell.extension, cell.section, cell.since),
        *(cell.calls, cell.values),
        *(column.label, versions_of(column), run.profile, run.seed, run.complete),
        "; ".join(baseline_reasons([worst, *cell.findings] if worst else [])),
    ]


def _field(value: str | int) -> str:
    if isinstance(value, int):
        return str(value).lower()
    text = one_line(value).strip()
    # A spreadsheet takes these for the start of a formula, and an apostrophe for "this is text".
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text
