"""Each runtime's kernels by tensor type: right, wrong, refused or never exercised."""

import collections
import enum
from collections.abc import Iterator
from dataclasses import dataclass, field

from xpmatrix.model import Kind, Layer
from xpmatrix.model.results import Finding, RuntimeInfo
from xpmatrix.report.cause_text import case_of, quote, reach_of, symptom_of, with_reasons
from xpmatrix.report.causes import Group, Member, grouped, members_of
from xpmatrix.report.document import (
    Block,
    Code,
    Heading,
    Items,
    Line,
    Paragraph,
    Strong,
    Table,
    cited,
    code_list,
    joined,
)
from xpmatrix.report.dtype_names import dtype_order
from xpmatrix.report.survey import Column, Survey
from xpmatrix.report.wording import baseline_reasons, gist

_NO_RUNTIME = (
    "These results record no kernels. Only a backend that runs models, such as ndonnx or onert, "
    "has them, and results of schema 1 have none."
)
_LEGEND = {
    "✓": "part of a right answer, and at fault in none",
    "wrong": "at fault in a wrong or inexact answer, a crash or a hang, on everyday input",
    "wrong (edge)": "the same, but only on edge input: empty, of high rank, non-finite, "
    "extreme or invalid",
    "wrong (±0)": "at fault only in the sign of a zero",
    "refused": "the runtime declined, and was never seen right on this type",
    "some refused": "it declined some inputs, and answered others",
    "·": "never exercised on this type, or only in answers that failed for another reason",
}
_NO_TYPE = "type unknown"


class _State(enum.Enum):
    """What a kernel did, the worst first."""

    WRONG = "wrong"
    EDGE = "wrong (edge)"
    SIGN = "wrong (±0)"
    RIGHT = "right"
    REFUSED = "refused"
    UNDECIDED = "undecided"
    IDLE = "never exercised"


_RANK = list(_State).index
_WITHOUT_A_ROW = {
    _State.UNDECIDED: "Undecided, since each model that held them failed for another reason: ",
    _State.IDLE: "Never exercised: ",
}


def _state_of(finding: Finding) -> _State:
    if not finding.verdict.red:
        return _State.REFUSED
    if finding.kind is Kind.SIGN:
        return _State.SIGN
    return _State.EDGE if finding.everyday is False else _State.WRONG


@dataclass
class _Record:
    """What one kernel did on one tensor type."""

    right: bool = False
    members: list[Member] = field(default_factory=list)
    """The findings that blame it."""

    @property
    def state(self) -> _State:
        states = [_state_of(member.finding) for member in self.members]
        return min([*states, *[_State.RIGHT] * self.right], key=_RANK)


class _Runtime:
    """The runtime beneath one column."""

    def __init__(self, column: Column, info: RuntimeInfo, anchor: str) -> None:
        self.anchor = anchor
        self.column, self.name = column, info.name
        self.records: dict[str, dict[str, _Record]] = {}
        """By kernel and tensor type."""
        self.ran = {kernel for cell in column.cells() for kernel in cell.kernels}
        for cell in column.cells():
            for kernel, dtypes in cell.kernels_right.items():
                for dtype in dtypes:
                    self._record(kernel, dtype).right = True
        for member in members_of(column):
            # A frontend's fault may name a kernel too, which is then not to blame.
            blame = member.finding.blame
            if blame and blame.kernel and (blame.party, blame.layer) == (self.name, Layer.KERNEL):
                self._record(blame.kernel, blame.dtype or _NO_TYPE).members.append(member)
        charged = (m for row in self.records.values() for one in row.values() for m in one.members)
        self.bugs = grouped(member for member in charged if member.finding.verdict.red)
        self.refusals: dict[str, list[Finding]] = {}
        """Those in the table, by the runtime's words, in the order of their notes."""
        every = sorted({*info.kernels, *self.ran, *self.records})
        self.states = {kernel: self._state(kernel) for kernel in every}

    def _state(self, kernel: str) -> _State:
        seen = [record.state for record in self.records.get(kernel, {}).values()]
        return min(seen, key=_RANK, default=_State.UNDECIDED if kernel in self.ran else _State.IDLE)

    def _record(self, kernel: str, dtype: str) -> _Record:
        return self.records.setdefault(kernel, {}).setdefault(dtype, _Record())

    def _entry(self, record: _Record | None) -> Line:
        if record is None:
            return ["·"]
        if record.state is _State.REFUSED:
            return ["refused"]
        notes: dict[_State, set[int]] = collections.defaultdict(set)
        for group in grouped(record.members):
            state = min((_state_of(member.finding) for member in group.members), key=_RANK)
            notes[state].add(self._number(group))
        parts: list[Line] = [["✓"]] if record.state is _State.RIGHT else []
        for state in sorted(notes, key=_RANK):
            word = "some refused" if state is _State.REFUSED else state.value
            numbers = cited(self.anchor, notes[state])
            parts.append([Strong(word) if state is _State.WRONG else word, *numbers])
        return joined(parts, ", ")

    def _number(self, group: Group) -> int:
        """Of its note. The bugs come first, by harm, and then the refusals as they are met."""
        if group.verdict.red:
            return 1 + [bug.id for bug in self.bugs].index(group.id)
        words = gist(group.representative.finding)
        self.refusals.setdefault(words, []).extend(member.finding for member in group.members)
        return 1 + len(self.bugs) + list(self.refusals).index(words)

    def counts(self) -> list[int]:
        counts = collections.Counter(self.states.values())
        return [counts.total(), *(counts[state] for state in _State)]

    def blocks(self) -> Iterator[Block]:
        own = self.name == self.column.label
        yield Heading(f"Kernels of {self.name}{'' if own else f', through {self.column.label}'}")
        dtypes = sorted({dtype for row in self.records.values() for dtype in row}, key=dtype_order)
        rows: list[list[Line]] = [
            [[Code(kernel)], *(self._entry(row.get(dtype)) for dtype in dtypes)]
            for kernel, row in sorted(self.records.items())
        ]
        if rows:
            yield Table([["kernel"], *([dtype] for dtype in dtypes)], rows)
        refusals = [
            with_reasons(["Refused: ", quote(words), "."], baseline_reasons(findings))
            for words, findings in self.refusals.items()
        ]
        if notes := [*map(_note, self.bugs), *refusals]:
            yield Items(notes, self.anchor)
        for state, words in _WITHOUT_A_ROW.items():
            if names := [kernel for kernel, own in self.states.items() if own is state]:
                yield Paragraph([words, *code_list(names), "."])


def kernels(survey: Survey) -> Iterator[Block]:
    runtimes = list(_runtimes(survey))
    yield Heading("Summary of kernels")
    if not runtimes:
        yield Paragraph([_NO_RUNTIME])
        return
    yield Paragraph(
        [
            "A kernel is an operator or builtin of the runtime's model format. Each counts once "
            "here, by the worst that it did. A fault of a frontend or an optimiser counts "
            "against no kernel."
        ]
    )
    yield Table(
        [["runtime"], ["backend"], ["kernels"], *([state.value] for state in _State)],
        [
            [[Code(one.name)], [Code(one.column.label)], *([str(n)] for n in one.counts())]
            for one in runtimes
        ],
    )
    yield Items([[Strong(mark), f": {meaning}."] for mark, meaning in _LEGEND.items()])
    for runtime in runtimes:
        yield from runtime.blocks()


def has_kernels(survey: Survey) -> bool:
    return any(column.runtimes for column in survey.columns)


def _runtimes(survey: Survey) -> Iterator[_Runtime]:
    for number, column in enumerate(survey.columns):
        infos = (run.runtimes.get(column.backend) for run in column.runs)
        if info := next(filter(None, infos), None):
            yield _Runtime(column, info, f"{survey.anchor}-k{number}")


def _note(group: Group) -> Line:
    finding = group.representative.finding
    symptom = f": {symptom_of(group)}{reach_of(group)}. "
    return with_reasons([Code(group.id), symptom, *case_of(finding), "."], group.baseline_reasons)
