"""What share of the standard is right, by version and by section, and what is missing."""

from collections.abc import Iterable, Iterator

from xpmatrix.model import Verdict
from xpmatrix.model.results import Cell
from xpmatrix.report.document import Block, Code, Heading, Items, Line, Paragraph, Table, code_list
from xpmatrix.report.dtype_names import fold_dtypes
from xpmatrix.report.survey import Column, Survey, is_judged
from xpmatrix.selection import UPSTREAM


def coverage(survey: Survey) -> Iterator[Block]:
    judged = {column: cells for column in survey.columns if (cells := _of_the_standard(column))}
    if not judged:
        return
    every = [cell for cells in judged.values() for cell in cells]
    labels: list[Line] = [[Code(column.label)] for column in judged]
    yield Heading("Coverage of the standard")
    yield Paragraph(
        [
            "The share of cells that pass, among those in these results that the standard asks "
            "for. A version includes the earlier ones. Extensions do not count, nor do cells "
            "that are unavailable or an error."
        ]
    )
    by_version: list[list[Line]] = [
        [[version], *(_share(c for c in own if c.since <= version) for own in judged.values())]
        for version in sorted({cell.since for cell in every})
    ]
    yield Table([["version"], *labels], by_version)
    by_section: list[list[Line]] = [
        [[section], *(_share(c for c in own if _section(c) == section) for own in judged.values())]
        for section in sorted(set(map(_section, every)))
    ]
    yield Table([["section"], *labels], by_section)
    if missing := [line for column, cells in judged.items() for line in _missing(column, cells)]:
        yield Heading("What is missing")
        yield Items(missing)


def _of_the_standard(column: Column) -> list[Cell]:
    asked = (c for c in column.cells() if c.since and not c.extension and c.suite != UPSTREAM)
    return [cell for cell in asked if is_judged(cell)]


def _section(cell: Cell) -> str:
    return cell.section or cell.suite


def _share(cells: Iterable[Cell]) -> Line:
    passes = [cell.verdict is Verdict.PASS for cell in cells]
    if not passes:
        return ["not run"]
    # Rounded down, so that 100% means all.
    return [f"{100 * sum(passes) // len(passes)}% ({sum(passes)} of {len(passes)})"]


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
