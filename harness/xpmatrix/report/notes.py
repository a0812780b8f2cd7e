"""The notes of the support tables: what fails, the call, and whose fault it is."""

import re
from collections.abc import Hashable, Iterable, Iterator
from typing import Any

from xpmatrix.model import Verdict
from xpmatrix.model.operators import function_of
from xpmatrix.model.outcome import HARNESS, UNKNOWN
from xpmatrix.model.results import Cell, Finding
from xpmatrix.model.scope import is_edge
from xpmatrix.report.cause_text import (
    call_of,
    errors_of,
    inputs_in,
    quote,
    shared_cause,
    symptom_of,
    with_reasons,
)
from xpmatrix.report.causes import Group, Member, group_findings
from xpmatrix.report.checks import inputs_of
from xpmatrix.report.document import (
    Block,
    Code,
    Heading,
    Items,
    Line,
    Paragraph,
    Strong,
    cited,
    code_list,
    joined,
    text_of,
)
from xpmatrix.report.figures import MEASURES, ULP
from xpmatrix.report.harm import Harm, harm_of
from xpmatrix.report.spellings import function_among, names_of
from xpmatrix.report.survey import Column, Survey, lacks_dtype
from xpmatrix.report.wording import gist, sentence
from xpmatrix.selection import UNITS

_ORDER: Line = (
    "Bugs come first, the worst at the top, and then calls that are refused. A note that names "
    "several functions shows the call of one. ",
    Code("float32([1.0])"),
    " stands for an array of that dtype on the backend.",
)
_MOST_NAMES = 16


class Notes:
    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        ops = {suite: set(own) for suite, own in survey.ops.items()}
        self.notes = _notes(group_findings(survey), ops)
        self.numbers = {
            (member.column, id(member.finding)): number
            for number, note in enumerate(self.notes, start=1)
            for member in note.members
        }
        self._lacking = {(c, suite): c.lacking(suite) for c in survey.columns for suite in ops}

    def cite(self, column: Column, findings: Iterable[Finding]) -> Line:
        return cited(self.survey.anchor, (self.numbers[column, id(each)] for each in findings))

    def blocks(self) -> Iterator[Block]:
        if not self.notes:
            return
        used = {member.finding.measure for note in self.notes for member in note.members}
        measures = (words for measure, words in MEASURES.items() if measure in used)
        yield Heading("Notes")
        yield Paragraph([*_ORDER, *(f" {words}" for words in measures)])
        told: set[str] = set()
        lines = [self._refusal(n, told) if n.is_refusal else self._fault(n) for n in self.notes]
        yield Items(lines, self.survey.anchor)

    def _fault(self, note: Group) -> Line:
        finding, reasons = note.representative.finding, note.baseline_reasons
        where = self._backends(note) if note.verdict is Verdict.UNAVAILABLE else self._where(note)
        word = "on" if note.verdict is Verdict.UNAVAILABLE else "in"
        line = [Strong(symptom_of(note).capitalize()), f" {word} ", *where, inputs_in(note), ": "]
        line += [*call_of(finding), ": " * bool(finding.example.text), *_ended(gist(finding))]
        in_ulp = any(each.error and each.measure == ULP for _, _, each in note.members)
        if in_ulp and (finding.error or not reasons):
            line += [" ", *errors_of(note), "."]
        if not reasons and finding.explained:
            line += [f" Cause: {sentence(shared_cause(note))}"]
        if note.id:
            owner = "" if note.party == UNKNOWN else f" of {self._party(note)}"
            line += [f" Bug{owner}: ", Code(note.id), "."]
        return with_reasons(line, reasons)

    def _refusal(self, note: Group, told: set[str]) -> Line:
        """Where a call and its error speak for themselves, a reason is `told` only once."""
        _, cell, finding = note.representative
        error = _ended(gist(finding))
        why = self._why(note)
        if all(lacks_dtype(member.finding) for member in note.members):
            dtypes = self.survey.dtype_list(note.dtypes)
            lacks = f" lacks a dtype that the call needs{f', here on {dtypes}' * bool(dtypes)}: "
            return [*self._backends(note), lacks, *error, " " * bool(why), *why]
        if cell.verdict is Verdict.UNSUPPORTED:
            lead = "Not tested" if note.party == HARNESS else "Unsupported"
            differ = len({member.finding.message for member in note.members}) > 1
            own: Line = ["For ", Code(cell.op), ": "] if differ and len(note.ops) > 1 else []
            said = joined(filter(None, (why or self._whose(note), [*own, *error])), " ")
            return [Strong(lead), ": ", *self._where(note), ". ", *said]
        refused = "not tested" if note.party == HARNESS else "refused"
        works = all(_works(member.cell) for member in note.members)
        lead = f"Works, but some calls are {refused}" if works else f"Some calls are {refused}"
        call = [", such as ", *call_of(finding)] if finding.example.text else []
        line = [Strong(lead), " in ", *self._where(note), inputs_in(note), *call, ": ", *error]
        repeated = text_of(why) in told
        told.add(text_of(why))
        return joined(filter(None, (line, why if why and not repeated else self._whose(note))), " ")

    def _why(self, note: Group) -> Line:
        if reasons := note.baseline_reasons:
            return with_reasons([], reasons)
        if note.party != HARNESS and note.representative.finding.explained:
            return [f"Cause: {sentence(shared_cause(note))}"]
        return []

    def _whose(self, note: Group) -> Line:
        if note.party == HARNESS:
            return ["A limit of xpmatrix."]
        return [f"A gap in {self._party(note)}."] * (note.party != UNKNOWN)

    def _party(self, note: Group) -> str:
        column = note.representative.column
        return self.survey.short_label(column) if note.party == column.label else note.party

    def _backends(self, note: Group) -> Line:
        return code_list(self.survey.short_label(member.column) for member in note.members)

    def _where(self, note: Group) -> Line:
        """Each backend with its own functions, and the dtypes unless they are all."""
        own: dict[Column, list[Member]] = {}
        for member in note.members:
            own.setdefault(member.column, []).append(member)
        order = {op: rank for rank, op in enumerate(note.ops)}
        alike: dict[tuple[str, ...], list[str]] = {}
        for column, members in own.items():
            ops = sorted(set(map(note.name_of, (m.cell for m in members))), key=order.__getitem__)
            alike.setdefault(tuple(ops), []).append(self.survey.short_label(column))
        places = ([*_names(ops), " on ", *code_list(on)] for ops, on in alike.items())
        seen = {(column, cell.address) for column, cell, _ in note.members}
        everywhere = all(
            (column, other.address) in seen or dtype in self._lacking[column, cell.suite]
            for column, cell, _ in note.members
            for dtype, other in column.row(cell.suite, cell.op).items()
        )
        dtypes = "" if everywhere else self.survey.dtype_list(note.dtypes)
        suite = f", of the suite {note.suite}" * bool(note.suite and len(self.survey.ops) > 1)
        return [*joined(places, "; "), suite, dtypes and f", with {dtypes}"]


def _notes(groups: list[Group], ops: dict[str, set[str]]) -> list[Group]:
    """One for each function on each backend, and those that would read alike together."""
    alike: dict[Hashable, list[Member]] = {}
    for group in groups:
        entries: dict[Hashable, list[Member]] = {}
        for member in group.members:
            column, cell, _ = member
            function = function_among(cell.op, ops[cell.suite])
            absent = group.is_refusal and cell.verdict is Verdict.UNSUPPORTED
            entries.setdefault((column, cell.suite, function, absent), []).append(member)
        for part in sorted(map(Group, entries.values()), key=_harm):
            cause = part.party if group.is_refusal else group
            alike.setdefault((cause, _answer(part.representative)), []).extend(part.members)
    return list(map(Group, alike.values()))


def _names(ops: tuple[str, ...]) -> Line:
    """Its reader comes from the table, which names them all."""
    return names_of([*ops]) if len(ops) <= _MOST_NAMES else [f"{len(ops)} functions"]


def _ended(text: str) -> Line:
    return [quote(text), "." * (not text.endswith("."))]


def _works(cell: Cell) -> bool:
    """It has no fault, and takes the plainest calls."""
    return not cell.verdict.red and cell.checks.get("ordinary", Verdict.PASS) is Verdict.PASS


def _harm(part: Group) -> Harm:
    return harm_of(part.representative.finding)


def _answer(member: Member) -> Hashable:
    """What a note would say of it, but for the function's name and the values in the call."""
    column, cell, finding = member
    example = finding.example
    if finding.verdict is Verdict.UNAVAILABLE or lacks_dtype(finding):
        return column
    form = frozenset(_keywords(example.call)) if example.call else example.text
    if not finding.verdict.refused:
        return gist(finding), form, example.variant, inputs_of(finding)
    own = {cell.op.rpartition(".")[2], *re.split("[._]", cell.op), function_of(cell.op), cell.dtype}
    error = tuple(word for word in re.findall(r"\w+", gist(finding)) if word not in own)
    if cell.verdict is not Verdict.UNSUPPORTED:
        return finding.bug, error, form, example.variant, is_edge(finding), _works(cell)
    # Of brainunit the cause says why a function is missing; elsewhere the error does.
    by_cause = cell.suite == UNITS and finding.explained
    return column if by_cause else error, finding.cause, finding.baseline_reason


def _keywords(encoded: Any) -> Iterator[str]:
    if isinstance(encoded, dict):
        yield from encoded.get("kwargs", ())
        encoded = list(encoded.values())
    for part in encoded if isinstance(encoded, list) else ():
        yield from _keywords(part)
