"""The HTML report: one file that works offline."""

import functools
import json
import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from importlib import resources
from typing import Any, TypeAlias

from xpmatrix.model import Verdict
from xpmatrix.model.results import Cell, Finding
from xpmatrix.model.scope import EDGE_CHECKS, WHOLE, ends_early, is_edge
from xpmatrix.report.accuracy import accuracy_tables, has_accuracy
from xpmatrix.report.advisories import advisories
from xpmatrix.report.avoid import inputs_to_avoid, plotted
from xpmatrix.report.bugs import summary
from xpmatrix.report.cause_text import evidence, headline, name_of, with_reasons
from xpmatrix.report.causes import Group, group_findings
from xpmatrix.report.checks import EVERYDAY_INPUT, explained, inputs_of
from xpmatrix.report.coverage import coverage
from xpmatrix.report.disagreement import disagreement
from xpmatrix.report.document import Block, Paragraph
from xpmatrix.report.dtype_names import dtype_order
from xpmatrix.report.figures import MEASURES, edge_faults, exceeds, is_allowed, size_of, worst_error
from xpmatrix.report.harm import harm_of
from xpmatrix.report.html_fragment import write_fragment, write_line
from xpmatrix.report.kernels import has_kernels, kernels
from xpmatrix.report.lawful import ties, worth_knowing
from xpmatrix.report.products import products
from xpmatrix.report.provenance import changed_budgets, provenance, stand_in, versions_of, warnings
from xpmatrix.report.rules import advice_of, answers_of
from xpmatrix.report.survey import Column, Survey
from xpmatrix.report.wording import (
    MARKS,
    MEANINGS,
    ROUTES,
    TITLE,
    baseline_reasons,
    cause_of,
    one_line,
    origin_of,
    visible,
)

ScriptOf: TypeAlias = Callable[[Cell, Finding], str | None]
_Texts: TypeAlias = "str | tuple[_Texts, ...]"
_SCRIPTS = ("dom.js", "plot.js", "filters.js", "detail.js", "matrix.js", "place.js")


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
        script="".join(map(asset, _SCRIPTS)),
        # Nothing in the data may close its element, or open a comment there.
        data=data.replace("<", "\\u003c"),
        verdicts=survey.verdicts,
        marks=MARKS,
        meanings=MEANINGS,
        routes=ROUTES,
        measures=MEASURES.values(),
        everyday=EVERYDAY_INPUT,
        totals=[(c.label, versions_of(c), survey.totals(c)) for c in survey.columns],
        warnings=[write_line(line) for line in (*warnings(survey), *changed_budgets(survey))],
        summary=write_fragment(summary(survey, groups), 2) if groups else "",
        causes=[_cause(group, survey) for group in groups],
        sections=_sections(survey),
    )


def _cause(group: Group, survey: Survey) -> tuple[Verdict, str, str]:
    said = with_reasons([*evidence(group), *name_of(group)], group.baseline_reasons)
    return group.verdict, write_line(headline(group, survey)), write_line(said)


def _sections(survey: Survey) -> dict[str, tuple[str, str]]:
    """By anchor, the label and the content of each that has any."""
    blocks: dict[str, tuple[str, Iterable[Block]]] = {
        "kernels": ("Kernels", kernels(survey) if has_kernels(survey) else ()),
        "accuracy": ("Accuracy", accuracy_tables(survey) if has_accuracy(survey) else ()),
        "ties": ("Rounding of ties", [*ties(survey), *products(survey)]),
        "advisories": ("Advisories", [*advisories(survey), *worth_knowing(survey)]),
        "coverage": ("Coverage", [*coverage(survey), *disagreement(survey)]),
        "run": ("Versions and seed", [*provenance(survey), *map(Paragraph, stand_in(survey))]),
    }
    written = {name: (label, write_fragment(own, 2)) for name, (label, own) in blocks.items()}
    return {name: section for name, section in written.items() if section[1]}


def _short(value: float) -> str:
    # The largest double would round up to inf.
    return f"{value:.4g}" if abs(value) < 1e308 else repr(value)


def _visible(texts: _Texts) -> _Texts:
    return visible(texts) if isinstance(texts, str) else tuple(map(_visible, texts))


class _Packer:
    """The cells as nested lists, in the order in which dom.js unpacks them.

    Whatever repeats is stored once in `pool` and named by its position: texts, the lines of
    scripts, scripts as lists of those, and whole findings.
    """

    def __init__(self, survey: Survey, groups: Sequence[Group], script_of: ScriptOf | None) -> None:
        self.survey, self.groups, self.script_of = survey, groups, script_of
        self.pool: dict[Hashable, int] = {}
        # Most are those of many other cells too.
        self._text = functools.cache(lambda texts: self._share(_visible(texts)))
        self.scripted: set[tuple[str, str]] = set()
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
        dtypes = {cell.dtype for cell in survey.cells}
        checks = {check for cell in survey.cells for check in cell.checks}
        return {
            "columns": [visible(column.label) for column in survey.columns],
            "backends": [visible(column.backend) for column in survey.columns],
            "dtypes": [visible(dtype) for dtype in sorted(dtypes, key=dtype_order)],
            "extensions": sorted(map(visible, survey.extensions)),
            "verdicts": {v: [MARKS[v], MEANINGS[v], v.red, v.severity] for v in Verdict},
            "scope": survey.scope.name,
            "whole": WHOLE,
            "edge": EDGE_CHECKS,
            "checks": [[visible(check), visible(explained(check))] for check in sorted(checks)],
            "routes": ROUTES,
            "measures": MEASURES,
            "bugs": [visible(group.id) for group in self.groups],
            "parties": [visible(group.party) * group.verdict.red for group in self.groups],
            "gaps": [int(group.is_gap) for group in self.groups],
            "rows": rows,
            "pool": list(self.pool),
        }

    def _share(self, value: Hashable) -> int:
        return self.pool.setdefault(value, len(self.pool))

    def _row(self, column: Column, suite: str, op: str) -> list[list[Any]]:
        row = column.row(suite, op)
        return [self._cell(column, row[dtype]) for dtype in sorted(row, key=dtype_order)]

    def _cell(self, column: Column, cell: Cell) -> list[Any]:
        advised = tuple(
            (one.topic, advice_of(one), one.example.text, one.example.returned)
            for one in cell.advisories
        )
        return [
            *map(self._text, (cell.dtype, cell.verdict, cell.route)),
            *(cell.calls, cell.values, self._text(tuple(sorted(cell.checks.items())))),
            self._text(tuple(cell.notes)),
            self._text(tuple(cell.kernels)),
            self._text(tuple(inputs_to_avoid(cell))),
            self._text(advised),
            [self._finding(column, cell, each) for each in sorted(cell.findings, key=harm_of)],
            *self._accuracy(cell),
        ]

    def _accuracy(self, cell: Cell) -> list[int]:
        if not (found := cell.accuracy):
            return []
        # As one text, which is shorter than JSON's numbers. The plot needs no more digits.
        points = " ".join(
            f"{_short(x)} {_short(y)}"
            for x, y in plotted(cell)
            if math.isfinite(x) and 0 <= y < math.inf
        ).replace("e+", "e")
        lead = self.survey.lead(cell)
        worst = worst_error(cell, lead)
        texts = (worst, found.measure, found.at, found.not_finite_at, points)
        budget = found.budget if math.isfinite(found.budget or 0) else None
        marks = (found.exhaustive, exceeds(found) and not edge_faults(cell, lead), is_allowed(cell))
        return [self._share((tuple(map(self._text, texts)), budget, *marks))]

    def _script(self, cell: Cell, finding: Finding) -> str:
        """They are slow to write, so a bug gets one in each cell, and a gap one on each backend."""
        key = finding.bug, cell.address if finding.verdict.red else cell.backend
        if not self.script_of or key in self.scripted:
            return ""
        if script := self.script_of(cell, finding):
            self.scripted.add(key)
        return script or ""

    def _finding(self, column: Column, cell: Cell, finding: Finding) -> int:
        example = finding.example
        cause, bug = self.causes[column, id(finding)]
        returned, right = answers_of(finding)
        texts = (
            *(finding.check, finding.verdict, finding.kind, finding.message, cause_of(finding)),
            *(example.text, example.variant, returned, right, finding.measure),
            *(origin_of(finding), bug, "\n".join(finding.warnings), finding.traceback),
            *("".join(baseline_reasons([finding])), inputs_of(finding)),
            size_of(finding.error, finding.measure, finding.budget) if finding.error else "",
        )
        script = self._script(cell, finding)
        points = tuple((float(f"{x:.6g}"), float(f"{y:.3g}")) for x, y in finding.points)
        return self._share(
            (
                tuple(map(self._text, texts)),
                *(is_edge(finding), ends_early(cell, finding.verdict), finding.budget, cause),
                self._share(tuple(p for p in points if abs(p[0]) + abs(p[1]) < float("inf"))),
                self._share(tuple(map(self._share, script.split("\n") if script else ()))),
            )
        )
