"""Which forms of a quantized product run on each backend, and how far their answers can differ."""

import math
from collections.abc import Iterator

from xpmatrix.model.results import QUANTIZED_PRODUCTS, Cell
from xpmatrix.model.scope import WHOLE
from xpmatrix.report.document import Block, Code, Heading, Line, Paragraph, Table
from xpmatrix.report.survey import Column, Survey

_FORMS = ("ordinary", "per-channel", "mixed-signs", "mixed-signs-per-channel")
_EXPLAINED = (
    "Under the op that takes real input, the dtype is that of the weights; under the others, that"
    " of the input. The last column is for the backends that pass: each is within its budget of"
    " the exact result, so their codes differ by no more than this."
)


def products(survey: Survey) -> Iterator[Block]:
    found: dict[tuple[str, str], dict[Column, Cell]] = {}
    for column in survey.columns:
        for cell in (cell for cell in column.cells() if cell.section == QUANTIZED_PRODUCTS):
            found.setdefault((cell.op, cell.dtype), {})[column] = cell
    columns = list(dict.fromkeys(column for cells in found.values() for column in cells))
    rows: list[list[Line]] = []
    for (op, dtype), cells in found.items():
        for check in _FORMS:
            if any(check in cell.checks for cell in cells.values()):
                verdicts = [_verdict(cells.get(column), check) for column in columns]
                passing = {
                    c: cells[c] for c, v in zip(columns, verdicts, strict=True) if v == "pass"
                }
                texts = (dtype, _weights(dtype, check), *verdicts, _apart(passing))
                rows.append([[Code(op)], *([text] for text in texts)])
    if rows:
        yield Heading("Forms of a quantized product")
        yield Paragraph([_EXPLAINED])
        labels = map(_label, columns)
        yield Table([["op"], ["dtype"], ["weights"], *labels, ["codes apart"]], rows)


def _verdict(cell: Cell | None, check: str) -> str:
    if cell is None:
        return ""
    return cell.verdict.value if cell.verdict in WHOLE else str(cell.checks.get(check, "not run"))


def _weights(dtype: str, check: str) -> str:
    other = dtype.removeprefix("u") if dtype.startswith("u") else f"u{dtype}"
    scales = "a scale for each channel" if check.endswith("per-channel") else "one scale"
    return f"{other if check.startswith('mixed') else dtype}, {scales}"


def _label(column: Column) -> Line:
    others = sorted(column.runtimes - {column.backend})
    return [Code(column.label), *(f" on {name}" for name in others)]


def _apart(passing: dict[Column, Cell]) -> str:
    """It names the backends, lest it be read of one that is wrong."""
    if len(passing) < 2:
        return ""
    if not (measured := next(iter(passing.values())).accuracy):
        return "it gives no codes"
    among = ", ".join(column.label for column in passing)
    return f"{math.floor(2 * (measured.budget or 0))} at most, among {among}"
