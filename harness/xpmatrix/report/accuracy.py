"""The worst error by function, dtype and backend, and the input of each."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from xpmatrix.model import Verdict
from xpmatrix.model.operators import function_of
from xpmatrix.model.results import Cell
from xpmatrix.report.cause_text import quote
from xpmatrix.report.checks import EVERYDAY_INPUT, in_a_list
from xpmatrix.report.document import (
    Block,
    Code,
    Heading,
    Items,
    Line,
    Paragraph,
    Span,
    Strong,
    Table,
    code_list,
    joined,
)
from xpmatrix.report.dtype_names import dtype_order
from xpmatrix.report.figures import BOUNDS, ULP, Figure, Reading, edge_faults, number, value_faults
from xpmatrix.report.survey import Column, Survey
from xpmatrix.selection import STANDARD_SUITES

_NOTHING = (
    "These results record no accuracy. Only cells that round a floating result have it, and "
    "results of older releases of xpmatrix have none."
)
_NOT_FINITE = "nan/inf"
_ALL = "(all)"
_ALLOWED = "(allowed)"
_WITHIN = "within budget"
_MOST_INPUTS = 3
_SCOPE = (
    "Each figure is the worst error of a function's values, whether it passed or not. Operators "
    "count as their function. Faults of shape or dtype, the sign of a zero, crashes and flushed "
    "subnormals do not show here; the support tables have them."
)
_LEGEND: list[Line] = [
    [
        f"0.56 {_ALL}: exhaustive. Every input of the dtype was tried. Any figure without this "
        "mark comes from samples, and is a lower bound."
    ],
    [Strong("7.2"), ": over the budget."],
    [
        Strong(_NOT_FINITE),
        ": nan or inf came back for a finite result, or the reverse. A number beside it is the "
        "worst of the other errors.",
    ],
    [
        f"7.2 {_ALLOWED}: over the usual budget, but no fault. That input, the version of the "
        "standard that the backend declares, or the project has a wider one."
    ],
    [
        "0.5, except ... (wrong): only that edge input fails, and the figure is of the rest. The "
        f"words “{_WITHIN}” stand where the fault's error hides that figure. {EVERYDAY_INPUT}"
    ],
    ["A word is the verdict of a cell without a figure, and · means that none was run."],
]
_EXPLAINED = {
    ULP: "One ULP is the gap between neighbouring numbers of the dtype, at the exact result. "
    "A correctly rounded result is at most 0.5 ULP off. The error of a complex result is that of "
    "its worse part, mostly in ULP of the modulus.",
    BOUNDS: "Sums, products, linear algebra and transforms round many times, and their terms can "
    "cancel, so no fixed number of ULP is fair to them. Each input has its own error bound "
    "instead: the most that a sound method may lose on it. A figure here is the error divided by "
    "that bound. So 0.1 used a tenth of what is allowed, and the budget is 1. The bounds of two "
    "ops differ, so compare along a row only.",
}
_LONGEST_INPUT = 120


@dataclass
class _Sheet:
    """The figures of one measure on one dtype."""

    measure: str
    dtype: str
    rows: dict[str, dict[Column, Figure]] = field(default_factory=dict)
    """By function."""
    blanks: dict[tuple[str, Column], Verdict] = field(default_factory=dict)
    """The worst verdict of each function that was run and has no figure."""


def accuracy(survey: Survey) -> Iterator[Block]:
    yield from accuracy_tables(survey)
    for sheet in _sheets(survey.by_release):
        yield Heading(f"Inputs of the worst errors {_in(sheet)}")
        yield Items([_inputs(function, row) for function, row in sheet.rows.items()])


def has_accuracy(survey: Survey) -> bool:
    return any(cell.accuracy for cell in survey.cells)


def accuracy_tables(survey: Survey) -> Iterator[Block]:
    survey = survey.by_release
    sheets = _sheets(survey)
    yield Heading("Summary of accuracy")
    if not sheets:
        yield Paragraph([_NOTHING])
        return
    yield Paragraph([_SCOPE])
    counted = ["figures", "exhaustive", "over budget", f"with {_NOT_FINITE}", "with exceptions"]
    yield Table(
        [["backend"], *([name] for name in counted)],
        [[[Code(c.label)], *([str(n)] for n in _counts(sheets, c))] for c in survey.columns],
    )
    yield Items(_LEGEND)
    explained = dict(_EXPLAINED)
    for sheet in sheets:
        yield Heading(f"Worst error {_in(sheet)}")
        if words := explained.pop(sheet.measure, ""):
            yield Paragraph([words])
        yield from _table(sheet, survey)


def _in(sheet: _Sheet) -> str:
    measure = "shares of the bound" if sheet.measure == BOUNDS else sheet.measure
    return f"in {measure}: {sheet.dtype}"


def _function(cell: Cell) -> str:
    function = function_of(cell.op)
    return function if cell.suite in STANDARD_SUITES else f"{cell.suite}/{function}"


def _sheets(survey: Survey) -> list[_Sheet]:
    readings: dict[tuple[str, str, str], dict[Column, list[Reading]]] = {}
    verdicts: dict[tuple[str, str], dict[Column, list[Verdict]]] = {}
    for column in survey.columns:
        # A function comes before its operators, and so is named where they tie.
        for cell in sorted(column.every_cell(), key=lambda c: (function_of(c.op) != c.op, c.op)):
            key = cell.dtype, _function(cell)
            verdicts.setdefault(key, {}).setdefault(column, []).append(cell.verdict)
            if found := cell.accuracy:
                edge = edge_faults(cell, survey.lead(cell))
                own = readings.setdefault((found.measure, *key), {})
                own.setdefault(column, []).append(Reading(cell, found, edge))
    sheets: dict[tuple[str, str], _Sheet] = {}
    for measure, dtype, function in sorted(readings, key=_order):
        sheet = sheets.setdefault((measure, dtype), _Sheet(measure, dtype))
        row = readings[measure, dtype, function]
        sheet.rows[function] = {column: Figure(own) for column, own in row.items()}
        for column, seen in verdicts[dtype, function].items():
            if column not in row:
                sheet.blanks[function, column] = max(seen, key=lambda each: each.severity)
    return list(sheets.values())


def _order(key: tuple[str, str, str]) -> tuple[object, ...]:
    measure, dtype, function = key
    return measure != ULP, measure, dtype_order(dtype), "/" in function, "." in function, function


def _counts(sheets: list[_Sheet], column: Column) -> list[int]:
    own = [row[column] for sheet in sheets for row in sheet.rows.values() if column in row]
    marks = [(f.exhaustive, f.over, bool(f.not_finite), bool(f.exceptions)) for f in own]
    return [len(own), *(sum(each[i] for each in marks) for i in range(4))]


def _table(sheet: _Sheet, survey: Survey) -> Iterator[Block]:
    shown = [c for c in survey.columns if any(c in row for row in sheet.rows.values())]
    budgeted = sheet.measure != BOUNDS
    rows: list[list[Line]] = []
    for function, row in sheet.rows.items():
        budget = next(iter(row.values())).budget if budgeted else 1
        entries = [
            _entry(row[column], budget) if column in row else [_blank(sheet, function, column)]
            for column in shown
        ]
        rows.append([[Code(function)], *[[_budget(budget)]] * budgeted, *entries])
    head: list[Line] = [["function"], ["budget"]] if budgeted else [["op"]]
    yield Table([*head, *([Code(column.label)] for column in shown)], rows)
    without: dict[str, list[str]] = {}
    for column in survey.columns:
        if column not in shown:
            words = {_blank(sheet, function, column) for function in sheet.rows} - {"·"}
            without.setdefault(", ".join(sorted(words)) or "not run", []).append(column.label)
    if without:
        lists = ([*code_list(labels), f" ({words})"] for words, labels in without.items())
        yield Paragraph(["No figures for ", *joined(lists, "; "), "."])


def _budget(budget: float | None) -> str:
    return "none" if budget is None else f"{budget:g}"


def _blank(sheet: _Sheet, function: str, column: Column) -> str:
    verdict = sheet.blanks.get((function, column))
    return "·" if verdict is None else "not measured" if verdict is Verdict.PASS else verdict.value


def _entry(figure: Figure, budget_of_row: float | None) -> Line:
    parts: list[Line] = [[Strong(_NOT_FINITE)]] * bool(figure.not_finite)
    if figure.worst:
        text = number(figure.worst.accuracy.worst, figure.budget)
        parts.insert(0, [Strong(text) if figure.over else text])
    line = joined(parts or [[_WITHIN]], ", ")
    marks = [_ALLOWED] * figure.allowed + [_ALL] * figure.exhaustive
    marks += [f"(budget {_budget(figure.budget)})"] * (figure.budget != budget_of_row)
    return [*line, *(f" {mark}" for mark in marks), *_exception(figure)]


def _exception(figure: Figure) -> Line:
    """The size of a wrong answer tells nothing: it may be whatever lay in memory."""
    if not figure.exceptions:
        return []
    how, worst = "wrong", figure.worst_on_edge
    faults = {
        each.verdict for one in figure.readings if one.edge for each in value_faults(one.cell)
    }
    if worst and faults == {Verdict.INEXACT}:
        how = number(worst.accuracy.worst, worst.accuracy.budget)
    return [f", except {in_a_list(figure.exceptions, _MOST_INPUTS)} (", Strong(how), ")"]


def _inputs(function: str, row: dict[Column, Figure]) -> Line:
    """Backends whose worst input is the same share it."""
    labels: dict[tuple[Span, ...], list[str]] = {}
    for column, figure in row.items():
        places = [_place(figure.worst, figure.worst.accuracy.at)] if figure.worst else []
        if edge := figure.worst_on_edge:
            places.append(
                [f"on {in_a_list(edge.edge, _MOST_INPUTS)} ", *_place(edge, edge.accuracy.at)]
            )
        if odd := figure.not_finite or figure.not_finite_on_edge:
            places.append([f"{_NOT_FINITE} ", *_place(odd, odd.accuracy.not_finite_at)])
        labels.setdefault(tuple(joined(places, ", ")), []).append(column.label)
    each = ([*code_list(own), " ", *place] for place, own in labels.items())
    return [Strong(function), ": ", *joined(each, "; "), "."]


def _place(reading: Reading, at: str) -> Line:
    op = reading.cell.op
    # A call names its op itself.
    through: Line = [" in ", Code(op)] if function_of(op) != op and op not in at else []
    return ["at ", quote(at, _LONGEST_INPUT), *through] if at.strip() else ["at an unknown input"]
