"""The support tables: op by backend with dtypes folded, and a note for each gap."""

from collections.abc import Iterator

from xpmatrix.model import Verdict
from xpmatrix.model.results import Cell
from xpmatrix.report import document
from xpmatrix.report.cause_text import evidence, headline
from xpmatrix.report.causes import Group, group_findings
from xpmatrix.report.document import Block, Code, Heading, Items, Line, Paragraph, Strong, Table
from xpmatrix.report.dtype_names import fold_dtypes
from xpmatrix.report.survey import Column, Row, Survey, is_supported
from xpmatrix.report.wording import MEANINGS

_MOST_CHECKS = 3


def totals(survey: Survey) -> Iterator[Block]:
    yield Heading("Totals")
    yield Paragraph(["Each count is of cells: one op on one dtype."])
    counts = {column.label: column.totals() for column in survey.columns}
    yield Table(
        [["backend"], *([verdict.value] for verdict in survey.verdicts)],
        [
            [[Code(label)], *([str(count[verdict])] for verdict in survey.verdicts)]
            for label, count in counts.items()
        ],
    )


def support(survey: Survey) -> Iterator[Block]:
    groups = group_findings(survey)
    tables = _Tables(survey, groups)
    for suite in survey.ops:
        yield Heading(f"Suite {suite}")
        yield from tables.of(suite)
    yield Heading("Legend")
    yield Items(list(_legend(survey)))
    if groups:
        yield Heading("Notes")
        yield Paragraph(["One note for each cause, the worst first."])
        notes = [[*headline(group, survey), " ", *evidence(group)] for group in groups]
        yield Items(notes, numbered=True)


class _Tables:
    def __init__(self, survey: Survey, groups: list[Group]) -> None:
        self.survey = survey
        self.notes: dict[tuple[Column, str], set[int]] = {}
        for number, group in enumerate(groups, start=1):
            for column, cell, _ in group.members:
                self.notes.setdefault((column, cell.address), set()).add(number)

    def of(self, suite: str) -> Iterator[Block]:
        columns = self.survey.columns_of(suite)
        lacking = {column: column.lacking(suite) for column in columns}
        if said_once := [self._lacks(c, suite, lacking[c]) for c in columns if lacking[c]]:
            yield Items(said_once)
        rows: list[list[Line]] = []
        for op in self.survey.ops[suite]:
            dtypes = {dtype for column in columns for dtype in column.row(suite, op)}
            entries = [self._entry(c, c.row(suite, op), dtypes, lacking[c]) for c in columns]
            rows.append([[Code(op)], [", ".join(self._fold(dtypes))], *entries])
        yield Table([["op"], ["dtypes"], *([Code(column.label)] for column in columns)], rows)

    def _lacks(self, column: Column, suite: str, dtypes: set[str]) -> Line:
        working = column.supported_rows(suite)
        marks = self._marks(column, [row[d] for row in working for d in dtypes & set(row)])
        return [Code(column.label), f": no op takes {', '.join(self._fold(dtypes))}{marks}."]

    def _marks(self, column: Column, cells: list[Cell]) -> str:
        notes = {n for cell in cells for n in self.notes.get((column, cell.address), ())}
        return f" [{', '.join(map(str, sorted(notes)))}]" if notes else ""

    def _fold(self, dtypes: set[str]) -> list[str]:
        return fold_dtypes(dtypes, self.survey.extensions)

    def _entry(self, column: Column, row: Row, every: set[str], lacking: set[str]) -> Line:
        if not row:
            return ["not run"]
        having = {v: {d for d, cell in row.items() if cell.verdict is v} for v in Verdict}
        passed = having.pop(Verdict.PASS)
        if is_supported(row):
            having[Verdict.UNSUPPORTED] -= lacking
        parts: list[Line] = [[f"✓ {self._share(passed, every)}"]] if passed else []
        for verdict in sorted(having, key=lambda verdict: -verdict.severity):
            if dtypes := having[verdict]:
                cells = [row[dtype] for dtype in dtypes]
                # After "all but float64", naming float64 again would say nothing.
                implied = dtypes == every or (
                    dtypes == every - passed and self._share(passed, every).startswith("all but")
                )
                scope = "" if implied else f" {self._share(dtypes, every)}"
                rest = scope + _only_in(cells) + self._marks(column, cells)
                parts.append([Strong(verdict) if verdict.red else verdict.value, rest])
        if routes := sorted({cell.route for cell in row.values()} - {""}, reverse=True):
            parts.append([" or ".join(routes)])
        return document.joined(parts, "; ")

    def _share(self, dtypes: set[str], every: set[str]) -> str:
        if dtypes == every:
            return "all"
        these, others = self._fold(dtypes), self._fold(every - dtypes)
        if (len(others), len(every - dtypes)) < (len(these), len(dtypes)) and len(others) <= 2:
            return f"all but {' and '.join(others)}"
        return ", ".join(these)


def _only_in(cells: list[Cell]) -> str:
    """The few checks that give cells their verdict, where ordinary input is not among them."""
    checks = {name for c in cells for name, own in c.checks.items() if own is not Verdict.PASS}
    sound = all(cell.checks.get("ordinary") is Verdict.PASS for cell in cells)
    few = sound and 0 < len(checks) <= _MOST_CHECKS
    return f" (only {', '.join(sorted(checks))})" if few else ""


def _legend(survey: Survey) -> Iterator[Line]:
    for verdict in survey.verdicts:
        yield [Strong("✓ pass" if verdict is Verdict.PASS else verdict), f": {MEANINGS[verdict]}."]
    yield [
        Strong("all"),
        ": the dtypes in the second column. Floats are float32 and float64; integers are signed "
        "and unsigned, of 8 to 64 bits; numeric is integers, floats and complex.",
    ]
    yield [Strong("(only ...)"), ": these checks fail; the others hold, ordinary input among them."]
    if survey.extensions:
        yield [Strong("(ext)"), ": an extension, that is, a dtype beyond the standard."]
    if any(cell.route for column in survey.columns for cell in column.cells()):
        yield [Strong("native"), ": one builtin of the runtime computes it."]
        yield [Strong("composed"), ": the harness builds it from several builtins."]
