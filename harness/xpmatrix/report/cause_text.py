"""A group of findings, in words."""

from xpmatrix.model import Verdict
from xpmatrix.report.causes import Group
from xpmatrix.report.document import Code, Line, Span, Strong, code_list
from xpmatrix.report.dtype_names import fold_dtypes
from xpmatrix.report.survey import Survey
from xpmatrix.report.wording import gist, listed, shorten

_MOST_NAMES = 8
_LONGEST_QUOTE = 240


def headline(group: Group, survey: Survey) -> Line:
    line: list[Span] = [Code(group.column.label), ", ", Strong(group.symptom)]
    if group.verdict is not Verdict.UNAVAILABLE:
        line += [" in ", *code_list(group.ops, _MOST_NAMES), scope_of(group, survey)]
    return [*line, f": {group.hint}." if group.hint else "."]


def evidence(group: Group) -> Line:
    cell, finding = group.representative
    example = finding.example
    line: list[Span] = []
    if example.text and group.verdict is not Verdict.UNSUPPORTED:
        variant = f" ({example.variant})" if example.variant else ""
        line += [_quote(example.text), f"{variant}: "]
    elif len({m.finding.message for m in group.members}) > 1:
        line += ["For ", Code(cell.op), ": " if cell.dtype == "none" else f" on {cell.dtype}: "]
    line += [_quote(gist(finding)), "."]
    if worst := worst_error(group):
        line += [f" Inexact results are off by {worst}."]
    if cause := group.cause:
        line += [f" Cause: {cause}", "" if cause.endswith(".") else "."]
    return line


def scope_of(group: Group, survey: Survey) -> str:
    """The dtypes and checks that show a group's findings."""
    dtypes = ", ".join(fold_dtypes(group.dtypes, survey.extensions))
    whole = all(m.cell.verdict is Verdict.UNSUPPORTED for m in group.members)
    checks = "" if whole else f" ({listed(group.checks, _MOST_NAMES)})"
    suite = f" of the suite {group.suite}" if group.suite else ""
    return f"{suite}{f' on {dtypes}' if dtypes else ''}{checks}"


def worst_error(group: Group) -> str:
    measured = [member.finding for member in group.members if member.finding.error]
    if not measured:
        return ""
    worst = max(measured, key=lambda finding: (finding.error or 0) / (finding.budget or 1))
    budget = "" if worst.budget is None else f" (budget {worst.budget:.3g})"
    return f"up to {worst.error:.3g} {worst.measure}".strip() + budget


def _quote(text: str) -> Code:
    return Code(shorten(text, _LONGEST_QUOTE))
