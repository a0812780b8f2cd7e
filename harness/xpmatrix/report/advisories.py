"""Lawful answers that the standard advises against, or that would hurt a user."""

from collections.abc import Iterator

from xpmatrix.model.results import Advisory, Cell
from xpmatrix.report.cause_text import quote
from xpmatrix.report.causes import qualified_op
from xpmatrix.report.document import Block, Code, Heading, Items, Line, Paragraph, Span, code_list
from xpmatrix.report.rules import advice_of
from xpmatrix.report.survey import Column, Survey
from xpmatrix.report.wording import sentence

_MOST_OPS = 6


def advisories(survey: Survey) -> Iterator[Block]:
    if lines := advisory_lines(survey):
        yield Heading("Advisories")
        yield Paragraph(
            ["These answers are lawful, but the standard advises otherwise, or they may hurt."]
        )
        yield Items(lines)


def advisory_lines(survey: Survey) -> list[Line]:
    """One for each backend and topic."""
    topics: dict[tuple[Column, str], list[tuple[Cell, Advisory]]] = {}
    for column in survey.columns:
        for cell in column.cells():
            for advisory in cell.advisories:
                topics.setdefault((column, advisory.topic), []).append((cell, advisory))
    return [_line(column, topic, seen, survey) for (column, topic), seen in topics.items()]


def _line(column: Column, topic: str, seen: list[tuple[Cell, Advisory]], survey: Survey) -> Line:
    ops = code_list((qualified_op(cell) for cell, _ in seen), _MOST_OPS)
    dtypes = survey.dtype_list({cell.dtype for cell, _ in seen} - {"none"})
    shown = min((one for _, one in seen), key=lambda a: (not a.example.text, len(a.example.text)))
    line: list[Span] = [Code(column.label), f", {topic}, in ", *ops, dtypes and f" on {dtypes}"]
    line += [f": {sentence(advice_of(shown))}"]
    if shown.example.text and shown.message.endswith(shown.example.returned):
        line += [" As in ", quote(shown.example.text), "."]
    elif shown.example.text:
        line += [" ", quote(shown.example.text), " gives ", quote(shown.example.returned), "."]
    return line
