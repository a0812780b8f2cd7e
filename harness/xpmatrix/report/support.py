"""The support tables: function by backend with dtypes folded, and a note for each gap."""

import collections
import functools
import itertools
from collections.abc import Iterable, Iterator

from xpmatrix.model import Verdict
from xpmatrix.model.results import Cell
from xpmatrix.model.scope import ALL
from xpmatrix.report.causes import is_untested
from xpmatrix.report.checks import EVERYDAY_INPUT
from xpmatrix.report.document import (
    Block,
    Code,
    Heading,
    Items,
    Line,
    Link,
    Paragraph,
    Strong,
    Table,
    text_of,
)
from xpmatrix.report.dtype_names import KINDS_EXPLAINED, fold_dtypes
from xpmatrix.report.entries import NOT_TESTED, PARTLY_TESTED, Entry, word_of
from xpmatrix.report.notes import Notes
from xpmatrix.report.sections import ABOUT, sections_of, suite_title
from xpmatrix.report.spellings import CHECKS, names_of
from xpmatrix.report.survey import Column, Survey
from xpmatrix.report.wording import MEANINGS
from xpmatrix.selection import UNITS, USER

_SUMMARY = (
    "How many functions of each section pass{on}, with every dtype that they take on that backend. "
    "Each counts once. Faulty ones are wrong or inexact, hang or crash, if only as a method, an "
    "operator or an alias.{untested} The others refuse some calls, or all."
)
_UNTESTED = " Untested ones are those that xpmatrix can try only in part, or not at all."


def support(survey: Survey) -> Iterator[Block]:
    notes = Notes(survey)
    suites = [_Suite(survey, suite, notes) for suite in survey.ops]
    legend: list[Block] = [Heading("Legend"), Items(list(_legend(survey)))]
    if len(suites) == 1 and len(suites[0].sections) > 1:
        # The page is about that suite, so its sections are the page's own.
        yield from (Heading("Summary"), *suites[0].summary(), *legend, *suites[0].tables(depth=0))
    else:
        yield from legend
        for each in suites:
            yield from (Heading(suite_title(each.suite)), *each.summary(), *each.tables(depth=1))
    yield from notes.blocks()


class _Suite:
    def __init__(self, survey: Survey, suite: str, notes: Notes) -> None:
        self.survey, self.suite, self.columns = survey, suite, survey.columns_of(suite)
        self.lacking = {column: column.lacking(suite) for column in self.columns}
        self.notes, self.sections = notes, sections_of(survey, suite)
        anchor = f"{survey.anchor}-s{list(survey.ops).index(suite)}"
        self.anchors = {title: f"{anchor}-{number}" for number, title in enumerate(self.sections)}

    def summary(self) -> Iterator[Block]:
        if len(self.sections) > 1:
            on = "" if self.survey.scope.name == ALL else " on everyday input"
            untested = _UNTESTED * _has_untested(self.survey)
            yield Paragraph([_SUMMARY.format(on=on, untested=untested)])
            rows: list[list[Line]] = [
                [
                    [Link(title, self.anchors[title])],
                    *(self._standings(column, functions) for column in self.columns),
                ]
                for title, functions in self.sections.items()
            ]
            yield Table([["section"], *([self._name(column)] for column in self.columns)], rows)
        if said_once := [self._lacks(column) for column in self.columns if self.lacking[column]]:
            yield Items(said_once)

    def tables(self, depth: int) -> Iterator[Block]:
        for title, functions in self.sections.items():
            if len(self.sections) > 1:
                yield Heading(title, self.anchors[title], depth)
            yield from self._table(title, functions)

    def _standings(self, column: Column, functions: list[list[str]]) -> Line:
        asked = [spellings for spellings in functions if column.row(self.suite, spellings[0])]
        sound = [spellings for spellings in asked if not self._is_faulty(column, spellings)]
        rows = [column.row(self.suite, spellings[0]).values() for spellings in sound]
        failing = (row for row in rows if not self._passes(row))
        taken = ([c for c in row if c.dtype not in self.lacking[column]] for row in failing)
        found = ([f for c in row for f in self.survey.lead(c).findings] for row in taken)
        untested = sum(map(is_untested, found))
        passing, faulty = sum(map(self._passes, rows)), len(asked) - len(sound)
        faults: Line = [", ", Strong(f"{faulty} faulty")] if faulty else []
        rest = f", {untested} untested" * bool(untested)
        return [f"{passing}/{len(asked)}", *faults, rest] if asked else ["not run"]

    def _is_faulty(self, column: Column, spellings: list[str]) -> bool:
        cells = (cell for op in spellings for cell in column.row(self.suite, op).values())
        return any(self.survey.lead(cell).verdict.red for cell in cells)

    def _passes(self, row: Iterable[Cell]) -> bool:
        verdicts = {self.survey.lead(cell).verdict for cell in row if cell.verdict.judged}
        return verdicts - {Verdict.UNSUPPORTED} == {Verdict.PASS}

    def _table(self, title: str, functions: list[list[str]]) -> Iterator[Block]:
        """Narrow, for a docs theme: dtypes are named once, and an empty column is left out."""
        rows = [self._row(alike) for spellings in functions for alike in self._folded(spellings)]
        ((usual, _),) = collections.Counter(text_of(row[1]) for row in rows).most_common(1)
        others = any(text_of(row[1]) != usual for row in rows)
        checked = f"Checked on {usual}{', unless a row names its dtypes' * others}."
        if words := f"{ABOUT.get(title, '')} {checked * (usual != 'none')}".strip():
            yield Paragraph([words])
        for row in rows:
            own = text_of(row.pop(1))
            row[0] = [*row[0], f" on {own}" * (own not in (usual, "none"))]
        ops = [op for spellings in functions for op in spellings]
        ran = [True, *(any(column.row(self.suite, op) for op in ops) for column in self.columns)]
        first = "check" if all(op in CHECKS for op in ops) else "function"
        header: list[Line] = [[first], *map(self._heading, self.columns)]
        header, *rows = ([*itertools.compress(row, ran)] for row in (header, *rows))
        yield Table(header, rows)

    def _folded(self, spellings: list[str]) -> Iterable[list[str]]:
        """Those that fare alike in every column share a row."""
        alike: dict[tuple[str, ...], list[str]] = {}
        for op in spellings:
            lines = self._row([op], noted=False)[1:] if len(spellings) > 1 else ()
            alike.setdefault(tuple(map(text_of, lines)), []).append(op)
        return alike.values()

    def _row(self, ops: list[str], *, noted: bool = True) -> list[Line]:
        dtypes = {dtype for column in self.columns for dtype in column.row(self.suite, ops[0])}
        entries = (
            Entry(
                self.survey,
                [column.row(self.suite, op) for op in ops],
                dtypes,
                self.lacking[column],
                functools.partial(self.notes.cite, column) if noted else lambda findings: [],
                # How xpmatrix reaches a backend is nothing to the users of another library.
                with_route=self.suite != UNITS,
            )
            for column in self.columns
        )
        return [
            names_of(ops),
            [self.survey.dtype_list(dtypes)],
            *(entry.line() for entry in entries),
        ]

    def _name(self, column: Column) -> Code:
        return Code(self.survey.short_label(column))

    def _heading(self, column: Column) -> Line:
        """It names the dtypes that the entries below keep silent about."""
        if not (lacking := self.lacking[column]) or self.survey.is_crowded:
            return [self._name(column)]
        taken = {dtype for row in column.supported_rows(self.suite) for dtype in row} - lacking
        ways = {"no": lacking, "only": taken - {"none"}}
        texts = (f"{word} {', '.join(fold_dtypes(own))}" for word, own in ways.items() if own)
        return [self._name(column), f" ({min(texts, key=len)})"]

    def _lacks(self, column: Column) -> Line:
        rows, dtypes = column.supported_rows(self.suite), self.lacking[column]
        cells = [row[dtype] for row in rows for dtype in dtypes & row.keys()]
        findings = (f for c in cells if c.verdict is Verdict.UNSUPPORTED for f in c.findings)
        marks = self.notes.cite(column, findings)
        return [self._name(column), f" takes no {self.survey.dtype_list(dtypes)}", *marks, "."]


def _has_untested(survey: Survey) -> bool:
    return any(is_untested([finding]) for cell in survey.cells for finding in cell.findings)


def _legend(survey: Survey) -> Iterator[Line]:
    cells = survey.cells
    for verdict in survey.verdicts:
        word = word_of(verdict, survey)
        meant = f"{verdict}, that is, " * (word != verdict and verdict is not Verdict.PASS)
        on = " on everyday input" * (verdict is Verdict.PASS and survey.scope.name != ALL)
        yield [Strong(word), f": {meant}{MEANINGS[verdict]}{on}."]
    if _has_untested(survey):
        yield [
            *(Strong(NOT_TESTED), ", ", Strong(PARTLY_TESTED)),
            ": xpmatrix cannot make these calls, or some of them, on that backend. The rest work.",
        ]
    words = set(fold_dtypes({cell.dtype for cell in cells}))
    words |= {"integers", "floats"} if "numeric" in words else set()
    kinds = [f"{kind}: {members}" for kind, members in KINDS_EXPLAINED.items() if kind in words]
    kinds += ["(ext): beyond the standard"] * bool(survey.extensions)
    explained = f" ({'; '.join(kinds)})" * bool(kinds)
    yield [
        f"A verdict holds for each dtype that the backend takes, unless it names some{explained}."
    ]
    if not survey.scope.name:
        yield [
            Strong("except"),
            ", ",
            Strong("also fails on"),
            f": edge input that fails. The verdict is for everyday input. {EVERYDAY_INPUT}",
        ]
    if survey.ops.keys() - {USER}:
        yield [Strong("(only ...)"), ": just this fails, and plain calls are otherwise right."]
    if USER in survey.ops:
        yield [Strong("(in ...)"), ": where your function fails; most often an op that it calls."]
    if any(cell.route == "composed" and cell.suite != UNITS for cell in cells):
        yield [
            Strong("composed"),
            ": the runtime has no one builtin for it, so xpmatrix builds it from several.",
        ]
