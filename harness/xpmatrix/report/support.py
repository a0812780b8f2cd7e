"""The support tables: op by backend with dtypes folded, and a note for each gap."""

from collections.abc import Iterator

from xpmatrix.model.verdict import Verdict
from xpmatrix.report.causes import Group, group_findings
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
    joined,
    names,
)
from xpmatrix.report.survey import Column, Row, Survey
from xpmatrix.report.wording import MEANINGS, fold_dtypes, shorten

_MOST_OPS = 8
_LONGEST_QUOTE = 240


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
        yield tables.of(suite)
    yield Heading("Legend")
    yield Items(list(_legend(survey)))
    if groups:
        yield Heading("Notes")
        yield Paragraph(["One note for each likely cause, the worst first."])
        yield Items([note(group, survey) for group in groups], numbered=True)


class _Tables:
    def __init__(self, survey: Survey, groups: list[Group]) -> None:
        self.survey = survey
        self.notes: dict[tuple[Column, str], set[int]] = {}
        for number, group in enumerate(groups, start=1):
            for cell, _ in group.members:
                self.notes.setdefault((group.column, cell.address), set()).add(number)

    def of(self, suite: str) -> Table:
        columns = self.survey.columns_of(suite)
        rows: list[list[Line]] = []
        for op in self.survey.ops[suite]:
            dtypes = {dtype for column in columns for dtype in column.row(suite, op)}
            entries = [self._entry(column, column.row(suite, op), dtypes) for column in columns]
            rows.append([[Code(op)], [", ".join(self._fold(dtypes))], *entries])
        return Table([["op"], ["dtypes"], *([Code(column.label)] for column in columns)], rows)

    def _fold(self, dtypes: set[str]) -> list[str]:
        return fold_dtypes(dtypes, self.survey.extensions)

    def _entry(self, column: Column, row: Row, every: set[str]) -> Line:
        if not row:
            return ["not run"]
        having = {v: {d for d, cell in row.items() if cell.verdict is v} for v in Verdict}
        passed = having.pop(Verdict.PASS)
        parts: list[Line] = [[f"✓ {self._share(passed, every)}"]] if passed else []
        for verdict in sorted(having, key=lambda verdict: -verdict.severity):
            if dtypes := having[verdict]:
                cells = [row[dtype] for dtype in dtypes]
                notes = {n for cell in cells for n in self.notes.get((column, cell.address), ())}
                # After "all but float64", naming float64 again would say nothing.
                implied = dtypes == every or (
                    dtypes == every - passed and self._share(passed, every).startswith("all but")
                )
                scope = "" if implied else f" {self._share(dtypes, every)}"
                marks = f" [{', '.join(map(str, sorted(notes)))}]" if notes else ""
                parts.append([Strong(verdict) if verdict.red else verdict.value, scope + marks])
        if routes := sorted({cell.route for cell in row.values()} - {""}, reverse=True):
            parts.append([" or ".join(routes)])
        return joined(parts, "; ")

    def _share(self, dtypes: set[str], every: set[str]) -> str:
        if dtypes == every:
            return "all"
        these, others = self._fold(dtypes), self._fold(every - dtypes)
        if (len(others), len(every - dtypes)) < (len(these), len(dtypes)) and len(others) <= 2:
            return f"all but {' and '.join(others)}"
        return ", ".join(these)


def _legend(survey: Survey) -> Iterator[Line]:
    for verdict in survey.verdicts:
        yield [Strong("✓ pass" if verdict is Verdict.PASS else verdict), f": {MEANINGS[verdict]}."]
    yield [
        Strong("all"),
        ": the dtypes in the second column. Floats are float32 and float64; integers are signed "
        "and unsigned, of 8 to 64 bits; numeric is integers, floats and complex.",
    ]
    if survey.extensions:
        yield [Strong("(ext)"), ": an extension, that is, a dtype beyond the standard."]
    if any(cell.route for column in survey.columns for cell in column.cells()):
        yield [Strong("native"), ": one builtin of the runtime computes it."]
        yield [Strong("composed"), ": the harness builds it from several builtins."]


def note(group: Group, survey: Survey) -> Line:
    cell, finding = group.witness
    example = finding.example
    line: list[Span] = [Code(group.column.label), ", ", Strong(group.symptom)]
    if group.verdict is not Verdict.UNAVAILABLE:
        line += [" in ", *names(group.ops, _MOST_OPS), scope_of(group, survey)]
    line += [". "]
    if group.hint:
        line += [f"Results are {group.hint}. "]
    message = finding.message.strip()
    if group.verdict is Verdict.ERROR:
        message = message.rpartition("\n")[2]
    if example.text and group.verdict is not Verdict.UNSUPPORTED:
        variant = f" ({example.variant})" if example.variant else ""
        line += [_quote(example.text), f"{variant}: "]
    elif len({m.finding.message for m in group.members}) > 1:
        line += ["For ", Code(cell.op), ": " if cell.dtype == "none" else f" on {cell.dtype}: "]
    line += [_quote(message), "."]
    if worst := worst_error(group):
        line += [f" Inexact by {worst}."]
    if finding.cause:
        line += [f" Cause: {finding.cause}", "" if finding.cause.endswith(".") else "."]
    return line


def scope_of(group: Group, survey: Survey) -> str:
    """The dtypes and checks that show a group's findings."""
    dtypes = ", ".join(fold_dtypes(group.dtypes, survey.extensions))
    whole = all(m.cell.verdict is Verdict.UNSUPPORTED for m in group.members)
    checks = "" if whole else f" ({', '.join(group.checks)})"
    return f"{f' on {dtypes}' if dtypes else ''}{checks}"


def worst_error(group: Group) -> str:
    measured = [member.finding for member in group.members if member.finding.error]
    if not measured:
        return ""
    worst = max(measured, key=lambda finding: (finding.error or 0) / (finding.budget or 1))
    budget = "" if worst.budget is None else f" (budget {worst.budget:.3g})"
    return f"up to {worst.error:.3g} {worst.measure}".strip() + budget


def _quote(text: str) -> Code:
    return Code(shorten(text, _LONGEST_QUOTE))
