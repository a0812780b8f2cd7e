"""The support tables: function by backend with dtypes folded, and a note for each gap."""

import collections
import itertools
from collections.abc import Iterable, Iterator

from xpmatrix.model import Verdict
from xpmatrix.model.results import Finding
from xpmatrix.model.scope import ALL
from xpmatrix.report.cause_text import evidence, headline
from xpmatrix.report.causes import group_findings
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
    cited,
    code_list,
    joined,
    text_of,
)
from xpmatrix.report.dtype_names import KINDS_EXPLAINED, fold_dtypes
from xpmatrix.report.entries import Cite, Entry, is_crowded, word_of
from xpmatrix.report.figures import MEASURES
from xpmatrix.report.sections import sections_of, suite_title
from xpmatrix.report.spellings import labels_of
from xpmatrix.report.survey import Column, Survey, is_judged
from xpmatrix.report.wording import MEANINGS

_SUMMARY = (
    "How many functions of each section pass on every dtype that they take, and how many are "
    "faulty: wrong, inexact, a hang or a crash"
)
_NOTES = "One note for each cause, the worst first."


def support(survey: Survey) -> Iterator[Block]:
    groups = group_findings(survey)
    numbers = {
        (member.column, id(member.finding)): number
        for number, group in enumerate(groups, start=1)
        for member in group.members
    }
    yield Heading("Legend")
    yield Items(list(_legend(survey)))
    for suite in survey.ops:
        yield from _Suite(survey, suite, numbers).blocks()
    if groups:
        notes = [[*headline(group, survey), " ", *evidence(group)] for group in groups]
        used = {member.finding.measure for group in groups for member in group.members}
        measures = (words for measure, words in MEASURES.items() if measure in used)
        yield Heading("Notes")
        yield Paragraph([" ".join([_NOTES, *measures])])
        yield Items(notes, survey.anchor)


class _Suite:
    def __init__(self, survey: Survey, suite: str, notes: dict[tuple[Column, int], int]) -> None:
        """`notes` has the number of each finding's note."""
        self.survey, self.suite, self.columns = survey, suite, survey.columns_of(suite)
        self.lacking = {column: column.lacking(suite) for column in self.columns}
        self.notes = notes

    def blocks(self) -> Iterator[Block]:
        yield Heading(suite_title(self.suite))
        if said_once := [self._lacks(column) for column in self.columns if self.lacking[column]]:
            yield Items(said_once)
        sections = sections_of(self.survey, self.suite)
        anchor = f"{self.survey.anchor}-s{list(self.survey.ops).index(self.suite)}"
        anchors = {title: f"{anchor}-{number}" for number, title in enumerate(sections)}
        if len(sections) > 1:
            on = "." if self.survey.scope.name == ALL else ", on everyday input."
            yield Paragraph([_SUMMARY + on])
            rows: list[list[Line]] = [
                [[Link(title, anchors[title])], *(self._standings(c, own) for c in self.columns)]
                for title, own in sections.items()
            ]
            yield Table([["section"], *([self._name(column)] for column in self.columns)], rows)
        for title, functions in sections.items():
            if len(sections) > 1:
                yield Heading(title, anchors[title], depth=1)
            yield from self._table(functions)

    def _standings(self, column: Column, functions: list[list[str]]) -> Line:
        rows = (column.row(self.suite, spellings[0]).values() for spellings in functions)
        leads = [{self.survey.lead(c).verdict for c in row if is_judged(c)} for row in rows if row]
        passing = sum(each - {Verdict.UNSUPPORTED} == {Verdict.PASS} for each in leads)
        faulty = sum(any(verdict.red for verdict in each) for each in leads)
        faults: Line = [", ", Strong(f"{faulty} faulty")] if faulty else []
        return [f"{passing}/{len(leads)}", *faults] if leads else ["no cells"]

    def _table(self, functions: list[list[str]]) -> Iterator[Block]:
        """Narrow, for a docs theme: dtypes are named once, and an empty column is left out."""
        rows = [self._row(alike) for spellings in functions for alike in self._folded(spellings)]
        ((usual, _),) = collections.Counter(text_of(row[1]) for row in rows).most_common(1)
        if usual != "none":
            others = any(text_of(row[1]) != usual for row in rows)
            yield Paragraph([f"Checked on {usual}{', unless a row names its dtypes' * others}."])
        for row in rows:
            own = text_of(row.pop(1))
            row[0] = [*row[0], f" on {own}" * (own not in (usual, "none"))]
        ops = [op for spellings in functions for op in spellings]
        ran = [True, *(any(column.row(self.suite, op) for op in ops) for column in self.columns)]
        header: list[Line] = [["function"], *map(self._heading, self.columns)]
        if is_crowded(self.survey):
            if named := [line for line in itertools.compress(header, ran) if len(line) > 1]:
                yield Paragraph(["Limited in dtypes: ", *joined(named, "; "), "."])
            header = [line[:1] for line in header]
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
                self._cite(column) if noted else lambda findings: [],
            )
            for column in self.columns
        )
        return [code_list(labels_of(ops)), [self._fold(dtypes)], *(e.line() for e in entries)]

    def _cite(self, column: Column) -> Cite:
        def cite(findings: Iterable[Finding]) -> Line:
            return cited(self.survey.anchor, (self.notes[column, id(each)] for each in findings))

        return cite

    def _name(self, column: Column) -> Code:
        """Without the layer that it is reached through, unless that tells it from another."""
        short = column.label.removeprefix("array_api_compat.")
        return Code(column.label if any(each.label == short for each in self.columns) else short)

    def _heading(self, column: Column) -> Line:
        """It names the dtypes that the entries below keep silent about."""
        if not (lacking := self.lacking[column]):
            return [self._name(column)]
        taken = {dtype for row in column.supported_rows(self.suite) for dtype in row} - lacking
        ways = {"no": lacking, "only": taken - {"none"}}
        texts = (f"{word} {', '.join(fold_dtypes(own))}" for word, own in ways.items() if own)
        return [self._name(column), f" ({min(texts, key=len)})"]

    def _lacks(self, column: Column) -> Line:
        rows, dtypes = column.supported_rows(self.suite), self.lacking[column]
        cells = [row[dtype] for row in rows for dtype in dtypes & row.keys()]
        findings = (f for c in cells if c.verdict is Verdict.UNSUPPORTED for f in c.findings)
        marks = self._cite(column)(findings)
        return [self._name(column), f" takes no {self._fold(dtypes)}", *marks, "."]

    def _fold(self, dtypes: set[str]) -> str:
        return ", ".join(fold_dtypes(dtypes, self.survey.extensions))


def _legend(survey: Survey) -> Iterator[Line]:
    cells = [cell for column in survey.columns for cell in column.cells()]
    for verdict in survey.verdicts:
        word = word_of(verdict, survey)
        meant = f"{verdict}, that is, " * (word != verdict and verdict is not Verdict.PASS)
        yield [Strong(word), f": {meant}{MEANINGS[verdict]}."]
    kinds = "; ".join(f"{kind}: {members}" for kind, members in KINDS_EXPLAINED.items())
    beyond = "; (ext): beyond the standard" * bool(survey.extensions)
    yield [
        "A verdict holds for each dtype that the backend takes, unless it names some "
        f"({kinds}{beyond})."
    ]
    if not survey.scope.name:
        yield [
            Strong("except"),
            ", ",
            Strong("also fails on"),
            f": edge input that fails. The verdict is for everyday input. {EVERYDAY_INPUT}",
        ]
    yield [Strong("(only ...)"), ": just this fails, and plain calls are otherwise right."]
    if any(cell.route == "composed" for cell in cells):
        yield [
            Strong("composed"),
            ": xpmatrix builds the op from several builtins of the runtime; the others are one.",
        ]
