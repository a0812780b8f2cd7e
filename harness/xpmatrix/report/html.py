"""The HTML report: one file that works offline."""

import json
import math
from collections.abc import Callable, Hashable, Sequence
from importlib import resources
from typing import Any, TypeAlias

from xpmatrix.model import Verdict
from xpmatrix.model.results import Cell, Finding
from xpmatrix.report.accuracy import accuracy_tables, has_accuracy
from xpmatrix.report.advisories import advisories
from xpmatrix.report.bugs import summary
from xpmatrix.report.cause_text import evidence, headline
from xpmatrix.report.causes import Group, group_findings
from xpmatrix.report.coverage import coverage
from xpmatrix.report.disagreement import disagreement
from xpmatrix.report.dtype_names import dtype_order
from xpmatrix.report.figures import exceeds, is_allowed, number
from xpmatrix.report.html_fragment import write_fragment, write_line
from xpmatrix.report.kernels import has_kernels, kernels
from xpmatrix.report.lawful import lawful
from xpmatrix.report.provenance import changed_budgets, provenance, versions_of, warnings
from xpmatrix.report.survey import Column, Survey
from xpmatrix.report.wording import (
    MARKS,
    MEANINGS,
    TITLE,
    baseline_reasons,
    cause_of,
    one_line,
    origin_of,
    visible,
)

ScriptOf: TypeAlias = Callable[[Cell, Finding], str | None]


def write_html(survey: Survey, script_of: ScriptOf | None) -> str:
    import jinja2

    def asset(name: str) -> str:
        return (resources.files("xpmatrix.report") / "templates" / name).read_text("utf-8")

    groups = group_findings(survey)
    environment = jinja2.Environment(
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["text"] = one_line
    data = json.dumps(_Packer(survey, groups, script_of).pack(), separators=(",", ":"))
    return environment.from_string(asset("report.html")).render(
        title=TITLE,
        style=asset("report.css"),
        script="".join(map(asset, ("dom.js", "plot.js", "detail.js", "matrix.js"))),
        # Nothing in the data may close its element, or open a comment there.
        data=data.replace("<", "\\u003c"),
        verdicts=survey.verdicts,
        marks=MARKS,
        meanings=MEANINGS,
        totals=[(c.label, versions_of(c), c.totals()) for c in survey.columns],
        warnings=[write_line(line) for line in (*warnings(survey), *changed_budgets(survey))],
        summary=write_fragment(summary(survey, groups), 2) if groups else "",
        causes=[
            (g.verdict, write_line(headline(g, survey)), write_line(evidence(g))) for g in groups
        ],
        coverage=write_fragment([*coverage(survey), *disagreement(survey), *lawful(survey)], 2),
        advisories=write_fragment(advisories(survey), 2),
        kernels=write_fragment(kernels(survey), 2) if has_kernels(survey) else "",
        accuracy=write_fragment(accuracy_tables(survey), 2) if has_accuracy(survey) else "",
        provenance=write_fragment(provenance(survey), 2),
    )


def _short(value: float) -> str:
    text = f"{value:.4g}"
    # The largest double rounds up to inf.
    return (text if math.isfinite(float(text)) else repr(value)).replace("e+", "e")


class _Packer:
    """The cells as nested lists, in the order in which dom.js unpacks them.

    Whatever repeats is stored once in `pool` and named by its position: texts, the lines of
    scripts, scripts as lists of those, and whole findings.
    """

    def __init__(self, survey: Survey, groups: Sequence[Group], script_of: ScriptOf | None) -> None:
        self.survey, self.script_of = survey, script_of
        self.pool: dict[Hashable, int] = {}
        self.causes = {
            (member.column, id(member.finding)): (cause, group.id)
            for cause, group in enumerate(groups, start=1)
            for member in group.members
        }

    def pack(self) -> dict[str, Any]:
        survey = self.survey
        rows = [
            [self._text(suite), self._text(op), [self._row(c, suite, op) for c in survey.columns]]
            for suite, ops in survey.ops.items()
            for op in ops
        ]
        dtypes = {cell.dtype for column in survey.columns for cell in column.cells()}
        return {
            "columns": [visible(column.label) for column in survey.columns],
            "dtypes": [visible(dtype) for dtype in sorted(dtypes, key=dtype_order)],
            "extensions": sorted(map(visible, survey.extensions)),
            "verdicts": {v: [MARKS[v], MEANINGS[v], v.red] for v in Verdict},
            "rows": rows,
            "pool": list(self.pool),
        }

    def _share(self, value: Hashable) -> int:
        return self.pool.setdefault(value, len(self.pool))

    def _text(self, text: str) -> int:
        return self._share(visible(text))

    def _row(self, column: Column, suite: str, op: str) -> list[list[Any]]:
        row = column.row(suite, op)
        return [self._cell(column, row[dtype]) for dtype in sorted(row, key=dtype_order)]

    def _cell(self, column: Column, cell: Cell) -> list[Any]:
        checks = tuple((visible(name), verdict) for name, verdict in sorted(cell.checks.items()))
        advised = (
            (one.topic, one.message, one.example.text, one.example.returned)
            for one in cell.advisories
        )
        return [
            *map(self._text, (cell.dtype, cell.verdict, cell.route)),
            *(cell.calls, cell.values, self._share(checks)),
            self._share(tuple(map(visible, cell.notes))),
            self._share(tuple(tuple(map(visible, texts)) for texts in advised)),
            [self._finding(column, cell, finding) for finding in cell.findings],
            *self._accuracy(cell),
        ]

    def _accuracy(self, cell: Cell) -> list[int]:
        if not (found := cell.accuracy):
            return []
        # As one text, which is shorter than JSON's numbers. The plot needs no more digits.
        points = " ".join(
            f"{_short(x)} {_short(y)}"
            for x, y in found.points
            if math.isfinite(x) and 0 <= y < math.inf
        )
        worst = number(found.worst, found.budget)
        texts = (worst, found.measure, found.at, found.not_finite_at, points)
        budget = found.budget if math.isfinite(found.budget or 0) else None
        marks = (found.exhaustive, exceeds(found), is_allowed(cell))
        return [self._share((tuple(map(self._text, texts)), budget, *marks))]

    def _finding(self, column: Column, cell: Cell, finding: Finding) -> int:
        example = finding.example
        cause, bug = self.causes[column, id(finding)]
        texts = (
            *(finding.check, finding.verdict, finding.kind, finding.message, cause_of(finding)),
            *(example.text, example.variant, example.returned, example.right, finding.measure),
            *(origin_of(finding), bug, "\n".join(finding.warnings), finding.traceback),
            "".join(baseline_reasons([finding])),
        )
        script = (self.script_of(cell, finding) if self.script_of else None) or ""
        points = tuple((float(f"{x:.6g}"), float(f"{y:.3g}")) for x, y in finding.points)
        return self._share(
            (
                tuple(map(self._text, texts)),
                *(finding.error, finding.budget, cause),
                self._share(tuple(p for p in points if abs(p[0]) + abs(p[1]) < float("inf"))),
                self._share(tuple(map(self._share, script.split("\n") if script else ()))),
            )
        )
