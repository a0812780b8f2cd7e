"""A group of findings, in words."""

import re

from xpmatrix.model import Verdict
from xpmatrix.model.outcome import UNKNOWN
from xpmatrix.model.precision import is_single_precision
from xpmatrix.model.results import Cell, Finding
from xpmatrix.model.verdict import in_words
from xpmatrix.report.causes import Group
from xpmatrix.report.checks import ASPECTS, SIGN, as_shown, in_a_list, inputs_of, phrase_of
from xpmatrix.report.document import Code, Line, Span, Strong, code_list, joined
from xpmatrix.report.figures import exceeds, size_of, value_faults
from xpmatrix.report.harm import harm_of
from xpmatrix.report.rules import breaks_a_rule, symptom_of_rule
from xpmatrix.report.survey import Survey, lacks_dtype
from xpmatrix.report.wording import cause_of, gist, sentence, shorten

_MOST_NAMES = 8
_MOST_CHECKS = 4
_LONGEST_QUOTE = 240
_LINK_OR_MARKUP = re.compile(r"://|[#<&`|\\]")
_REACH = {True: " on everyday input", False: " on edge input only", None: ""}


def symptom_of(group: Group) -> str:
    """Such as ``wrong result dtype``, or ``crash``."""
    if group.is_refusal:
        whole = {member.cell.verdict is Verdict.UNSUPPORTED for member in group.members}
        return " or ".join("unsupported" if each else "partial" for each in sorted(whole))
    finding = group.representative.finding
    if finding.verdict in (Verdict.WRONG, Verdict.INEXACT) and breaks_a_rule(finding):
        return symptom_of_rule(finding)
    return in_words(finding.verdict, finding.kind)


def reach_of(group: Group) -> str:
    """The input that brings out its symptom."""
    shown = group.representative.finding.everyday
    # A zero's sign on everyday input ranks below a crash on edge input, so both can be so.
    return " on edge input" if group.everyday and shown is False else _REACH[group.everyday]


def shared_cause(group: Group) -> str:
    """The layer at fault, with every kernel that was blamed."""
    shown = group.representative.finding
    others = [k for k in group.kernels if not shown.blame or k != shown.blame.kernel]
    if not others or not group.verdict.red:
        return cause_of(shown)
    return f"{cause_of(shown).rstrip('.')}; likewise {', '.join(others)}"


def headline(group: Group, survey: Survey) -> Line:
    """It leads with the party at fault, or else with the backends."""
    columns = code_list(survey.short_label(member.column) for member in group.members)
    other = group.party not in (UNKNOWN, *(member.column.backend for member in group.members))
    lead = [Code(group.party), " (seen on ", *columns, ")"] if other else columns
    line: list[Span] = [*lead, ", ", Strong(symptom_of(group))]
    if all(lacks_dtype(member.finding) for member in group.members):
        dtypes = survey.dtype_list(group.dtypes)
        line += [f" wherever a call needs a dtype that it lacks, here on {dtypes}" * bool(dtypes)]
    elif group.verdict is not Verdict.UNAVAILABLE:
        line += [" in ", *code_list(group.ops, _MOST_NAMES), places_of(group, survey)]
    return [*line, "."]


def evidence(group: Group) -> Line:
    _, cell, finding = group.representative
    example = finding.example
    line: list[Span] = []
    if example.text and group.verdict is not Verdict.UNSUPPORTED:
        line += [*call_of(finding), ": "]
    elif len({m.finding.message for m in group.members}) > 1:
        line += ["For ", Code(cell.op), ": " if cell.dtype == "none" else f" on {cell.dtype}: "]
    line += [quote(gist(finding)), "."]
    if errors := errors_of(group):
        line += [" ", *errors, "."]
    if cause := shared_cause(group):
        line += [f" Cause: {sentence(cause)}"]
    return line


def name_of(group: Group) -> Line:
    return [" Bug " if group.verdict.red else " Gap ", Code(group.id), "."] if group.id else []


def reason_quotes(reasons: list[str]) -> Line:
    """As code where it holds a link or markup, which is then the same in a page's source."""
    return joined(([Code(r) if _LINK_OR_MARKUP.search(r) else r] for r in reasons), "; ")


def with_reasons(line: Line, reasons: list[str]) -> Line:
    """What the baselines say, if anything, and then `line`."""
    if not reasons:
        return line
    quotes = reason_quotes(reasons)
    ended = isinstance(quotes[-1], str) and quotes[-1].endswith((".", "!", "?"))
    return [*quotes, "." * (not ended), " " * bool(line), *line]


def call_of(finding: Finding) -> Line:
    example = finding.example
    variant = f" ({example.variant})" * (example.variant not in ("", finding.check))
    return [quote(example.text), variant] * bool(example.text)


def case_of(finding: Finding) -> Line:
    """The plainest call that shows it, and what was wrong there."""
    example = finding.bare_call or finding.example
    call: Line = [quote(example.text), example.variant and f" ({example.variant})"]
    # The message is of the finding's own example, and not of a plainer call.
    if example is finding.bare_call and example.returned:
        right: Line = ["; right is ", quote(example.right)] if example.right else []
        return [*call, " gives ", quote(example.returned), *right]
    return [*call, ": ", quote(gist(finding))] if example.text else [quote(gist(finding))]


def places_of(group: Group, survey: Survey) -> str:
    """The dtypes and checks that show a group's findings."""
    dtypes = survey.dtype_list(group.dtypes)
    suite = f" of the suite {group.suite}" if group.suite and len(survey.ops) > 1 else ""
    return f"{suite}{f' on {dtypes}' if dtypes else ''}{inputs_in(group)}"


def inputs_in(group: Group) -> str:
    """In brackets, those that show its findings."""
    if all(member.cell.verdict is Verdict.UNSUPPORTED for member in group.members):
        return ""
    findings = [member.finding for member in group.members if member.finding.verdict.judged]
    inputs = [as_shown(i, findings) for i in _inputs(group) if i not in map(phrase_of, ASPECTS)]
    return f" ({in_a_list(inputs, _MOST_CHECKS)})" * bool(inputs and findings)


def _inputs(group: Group) -> list[str]:
    """The everyday ones first."""
    # The checks of a graph are named after its ops, and so tell of no input.
    single = [member for member in group.members if member.cell.suite != "programs"]
    findings = sorted(
        (member.finding for member in single or group.members),
        key=lambda f: (harm_of(f), f.check != "ordinary", f.check),
    )
    return [each for each in map(inputs_of, findings) if each != SIGN] or [SIGN]


def errors_of(group: Group) -> Line:
    """How far off a bug with inexact results gets. It claims no more than was measured."""
    inexact = [member.finding for member in group.members if member.finding.error]
    if not inexact:
        return []
    single = any(is_single_precision(each.finding, each.cell.dtype) for each in group.members)
    hint = ", and results are only as precise as float32" * single
    worst = max(inexact, key=lambda finding: _share(finding.error or 0, finding.budget))
    error = worst.error or 0
    # The worst error of a cell is this bug's only if no other bug changes values there.
    gauged = [
        (member.cell, accuracy)
        for member in group.members
        if (accuracy := member.cell.accuracy) and exceeds(accuracy) and _owns(group, member.cell)
    ]
    if gauged:
        cell, top = max(gauged, key=lambda pair: _share(pair[1].worst, pair[1].budget))
        if _share(top.worst, top.budget) >= _share(error, worst.budget):
            size = size_of(top.worst, top.measure, top.budget)
            where = f" on {cell.dtype} at "
            return [f"Errors reach {size} in ", Code(cell.op), where, quote(top.at), hint]
    wrong = any(m.finding.verdict is Verdict.WRONG for m in group.members)
    size = size_of(error, worst.measure, worst.budget)
    return [f"Errors reach {size}{', not counting the wrong results' * wrong}{hint}"]


def _owns(group: Group, cell: Cell) -> bool:
    return {finding.bug for finding in value_faults(cell)} == {group.id}


def _share(error: float, budget: float | None) -> float:
    return error / (budget or 1)


def quote(text: str, most: int = _LONGEST_QUOTE) -> Code:
    return Code(shorten(text, most))
