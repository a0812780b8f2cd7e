"""What share of the standard is right, by version and by section, and what is missing."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

from xpmatrix.model import Topic, Verdict
from xpmatrix.model.results import Cell, NoteData
from xpmatrix.report.document import Block, Code, Heading, Items, Line, Paragraph, Table, code_list
from xpmatrix.report.dtype_names import fold_dtypes
from xpmatrix.report.survey import Column, Survey
from xpmatrix.selection import UPSTREAM

_Passes: TypeAlias = Callable[[list[Cell], str], Iterable[bool]]


def coverage(survey: Survey) -> Iterator[Block]:
    judged = {column: cells for column in survey.columns if (cells := _of_the_standard(column))}
    if not judged:
        return
    every = [cell for cells in judged.values() for cell in cells]
    labels: list[Line] = [[Code(column.label)] for column in judged]

    leads = {column: [*map(survey.lead, cells)] for column, cells in judged.items()}

    def shares(column: Column, passes: _Passes, part: str) -> Line:
        led, whole = (_share(passes(own[column], part)) for own in (leads, judged))
        return [led if led == whole else f"{led}; on any input {whole}"]

    yield Heading("Coverage of the standard")
    differ = any(leads[column] != cells for column, cells in judged.items())
    yield Paragraph(
        [
            "The share of cells that pass, among those in these results that the standard asks "
            "for. A version includes the earlier ones. Extensions do not count, nor do cells "
            "that are unavailable or an error.",
            " Where edge input lowers a share, that on everyday input comes first." * differ,
        ]
    )
    by_version: list[list[Line]] = [
        [[version], *(shares(column, _held, version) for column in judged)]
        for version in sorted({cell.since for cell in every})
    ]
    yield Table([["version"], *labels], by_version)
    by_section: list[list[Line]] = [
        [[section], *(shares(column, _passed, section) for column in judged)]
        for section in sorted(set(map(_section, every)))
    ]
    yield Table([["section"], *labels], by_section)
    if missing := [line for column, cells in judged.items() for line in _missing(column, cells)]:
        yield Heading("What is missing")
        yield Items(missing)


def _of_the_standard(column: Column) -> list[Cell]:
    asked = (c for c in column.cells() if c.since and not c.extension and c.suite != UPSTREAM)
    judged = [cell for cell in asked if cell.verdict.judged]
    refused = [cell for cell in judged if cell.verdict is Verdict.UNSUPPORTED]
    # What may be omitted is no gap either in a dtype that the backend lacks altogether.
    omitted = {(cell.suite, cell.op) for cell in refused if _notes(cell, Topic.OMITTED)}
    return [
        cell
        for cell in judged
        if cell.verdict is not Verdict.UNSUPPORTED or (cell.suite, cell.op) not in omitted
    ]


def _notes(cell: Cell, topic: Topic) -> list[NoteData]:
    return [note for note in cell.note_data if note.topic is topic]


def _held(cells: list[Cell], version: str) -> Iterator[bool]:
    """For each cell that a version has, whether it holds by that version's rules."""
    for cell in (cell for cell in cells if cell.since <= version):
        if not (missed := cell.note_data and _notes(cell, Topic.VERSION)):
            yield cell.verdict is Verdict.PASS
        elif missed[0].values.get("since", "") <= version:
            yield False
        elif cell.verdict is not Verdict.UNSUPPORTED:
            yield True


def _passed(cells: list[Cell], section: str) -> Iterator[bool]:
    return (cell.verdict is Verdict.PASS for cell in cells if _section(cell) == section)


def _section(cell: Cell) -> str:
    return cell.section or cell.suite


def _share(held: Iterable[bool]) -> str:
    passes = list(held)
    if not passes:
        return "not run"
    # Rounded down, so that 100% means all.
    return f"{100 * sum(passes) // len(passes)}% ({sum(passes)} of {len(passes)})"


def _missing(column: Column, cells: list[Cell]) -> Iterator[Line]:
    answered = [cell for cell in cells if cell.verdict is not Verdict.UNSUPPORTED]
    ops = {(cell.suite, cell.op) for cell in answered}
    tried = {cell.dtype for cell in cells if (cell.suite, cell.op) in ops}
    if dtypes := tried - {cell.dtype for cell in answered}:
        yield [Code(column.label), f": no op here takes {', '.join(fold_dtypes(dtypes))}."]
    absent: dict[str, list[str]] = {}
    for cell in cells:
        if (cell.suite, cell.op) not in ops:
            absent.setdefault(_section(cell), []).append(cell.op)
    for section in sorted(absent):
        yield [Code(column.label), f", {section}: ", *code_list(absent[section]), "."]
