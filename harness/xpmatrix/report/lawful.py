"""What passes and is still worth knowing, above all where backends lawfully differ."""

from collections.abc import Iterator

from xpmatrix.model import Topic
from xpmatrix.model.results import Cell, NoteData
from xpmatrix.report.causes import qualified_op
from xpmatrix.report.document import Block, Code, Heading, Items, Line, Paragraph, Table, code_list
from xpmatrix.report.survey import Column, Survey

_TIE_RULES = {"half_even": "to even", "half_away": "away from zero"}
_MOST_OPS = 6


def ties(survey: Survey) -> Iterator[Block]:
    rules: dict[tuple[Column, str], list[Cell]] = {}
    for column, cell, _, note in _notes(survey):
        if note.topic is Topic.TIES:
            rules.setdefault((column, _tie_rule(note)), []).append(cell)
    if rules:
        yield Heading("Rounding of ties")
        yield Paragraph(
            ["Each rule is lawful, but a model moved between two rules changes its answers."]
        )
        yield _side_by_side(rules, survey)


def worth_knowing(survey: Survey) -> Iterator[Block]:
    others: dict[tuple[Column, str], list[Cell]] = {}
    for column, cell, text, note in _notes(survey):
        if note.topic is not Topic.TIES:
            others.setdefault((column, text), []).append(cell)
    lines: list[Line] = [
        [
            Code(column.label),
            f": {text} (",
            *code_list(map(qualified_op, cells), _MOST_OPS),
            ").",
        ]
        for (column, text), cells in others.items()
    ]
    if lines:
        yield Heading("Also worth knowing")
        yield Items(lines)


def _notes(survey: Survey) -> Iterator[tuple[Column, Cell, str, NoteData]]:
    cells = ((column, cell) for column in survey.columns for cell in column.cells())
    return ((column, cell, *noted) for column, cell in cells for noted in cell.noted())


def _tie_rule(note: NoteData) -> str:
    rule, tie, code = (note.values.get(key, "?") for key in ("rule", "input", "code"))
    return f"ties round {_TIE_RULES.get(rule, rule)}: {tie} at scale 1 gives {code}"


def _side_by_side(ties: dict[tuple[Column, str], list[Cell]], survey: Survey) -> Table:
    columns = list(dict.fromkeys(column for column, _ in ties))
    rules: dict[tuple[str, str], dict[Column, list[str]]] = {}
    for (column, text), cells in ties.items():
        for cell in cells:
            rules.setdefault((cell.op, cell.dtype), {}).setdefault(column, []).append(text)
    dtypes_of: dict[tuple[str, ...], list[str]] = {}
    for (op, dtype), rule in rules.items():
        texts = ("; ".join(rule.get(column, ())) for column in columns)
        dtypes_of.setdefault((op, *texts), []).append(dtype)
    rows: list[list[Line]] = [
        [[Code(op)], [survey.dtype_list(dtypes)], *([t] for t in texts)]
        for (op, *texts), dtypes in sorted(dtypes_of.items(), key=lambda item: item[0][0])
    ]
    return Table([["op"], ["dtypes"], *([Code(column.label)] for column in columns)], rows)
