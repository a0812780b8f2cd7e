"""Where array-api-tests and xpmatrix disagree about an op."""

from collections.abc import Iterator

from xpmatrix.model import Verdict
from xpmatrix.model.results import Cell
from xpmatrix.report.document import Block, Code, Heading, Line, Paragraph, Strong, Table
from xpmatrix.report.dtype_names import fold_dtypes
from xpmatrix.report.survey import Survey, worst_finding
from xpmatrix.report.wording import counted, shorten
from xpmatrix.selection import STANDARD_SUITES, UPSTREAM


def disagreement(survey: Survey) -> Iterator[Block]:
    compared = 0
    rows: list[list[Line]] = []
    for column in survey.columns:
        for op in survey.ops.get(UPSTREAM, ()):
            theirs = [c for c in column.row(UPSTREAM, op).values() if c.verdict.judged]
            ours = [cell for suite in STANDARD_SUITES for cell in column.row(suite, op).values()]
            ours = [cell for cell in ours if cell.verdict.judged]
            if not ours or not theirs:
                continue
            compared += 1
            their_worst, our_worst = _worst(theirs), _worst(ours)
            # A skipped test is no opinion; a failed one may mean a fault or a refusal.
            if their_worst is Verdict.UNSUPPORTED:
                continue
            if (their_worst is Verdict.PASS) != (our_worst is Verdict.PASS):
                rows.append([[Code(op)], [Code(column.label)], _says(theirs), _says(ours)])
    if compared:
        yield Heading("Disagreements with array-api-tests")
        summary = f"Both tools judged {counted(compared, 'op')}, and disagree about {len(rows)}."
        yield Paragraph([summary])
    if rows:
        yield Table([["op"], ["backend"], ["array-api-tests"], ["xpmatrix"]], rows)


def _worst(cells: list[Cell]) -> Verdict:
    """Of the dtypes that the op takes, since array-api-tests is told to leave out the others."""
    taken = (cell.verdict for cell in cells if cell.verdict is not Verdict.UNSUPPORTED)
    return max(taken, key=lambda verdict: verdict.severity, default=Verdict.UNSUPPORTED)


def _says(cells: list[Cell]) -> Line:
    verdict = _worst(cells)
    if verdict is Verdict.PASS:
        return ["pass"]
    failed = sorted((cell for cell in cells if cell.verdict is verdict), key=lambda c: c.dtype)
    dtypes = ", ".join(fold_dtypes({cell.dtype for cell in failed} - {"none"}))
    line: Line = [Strong(verdict), f" on {dtypes}" if dtypes else ""]
    if (finding := worst_finding(failed[0])) is None:
        return line
    return [*line, f" ({finding.check}): ", Code(shorten(finding.message, 160))]
