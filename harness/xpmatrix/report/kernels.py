"""Each runtime's kernels by tensor type: right, wrong, refused or never exercised."""

import collections
import enum
from collections.abc import Iterator
from dataclasses import dataclass, field

from xpmatrix.model import Kind, Layer
from xpmatrix.model.results import Finding, RuntimeInfo
from xpmatrix.report.cause_text import case_of, reach_of, symptom_of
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
    code_list,
    joined,
)
from xpmatrix.report.dtype_names import dtype_order
from xpmatrix.report.survey import Column, Survey

_NO_RUNTIME = (
    "These results record no kernels. Only a backend that runs models, such as ndonnx or onert, "
    "has them."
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

    states: set[_State] = field(default_factory=set)
    bugs: dict[int, _State] = field(default_factory=dict)
    """By the number of its note: the worst that a bug did here."""

    def entry(self) -> Line:
        parts: list[Line] = []
        for state in sorted(set(self.bugs.values()), key=_RANK):
            numbers = ", ".join(str(n) for n in sorted(self.bugs) if self.bugs[n] is state)
            word = Strong(state.value) if state is _State.WRONG else state.value
            parts.append([word, f" [{numbers}]"])
        if _State.RIGHT in self.states and not parts:
            parts.append(["✓"])
        if _State.REFUSED in self.states:
            parts.append(["some refused" if parts else "refused"])
        return joined(parts, ", ") or ["·"]


class _Runtime:
    """The runtime beneath one column."""

    def __init__(self, column: Column, info: RuntimeInfo) -> None:
        self.column, self.name = column, info.name
        self.records: dict[str, dict[str, _Record]] = {}
        """By kernel and tensor type."""
        self.ran = {kernel for cell in column.cells() for kernel in cell.kernels}
        for cell in column.cells():
            for kernel, dtypes in cell.kernels_right.items():
                for dtype in dtypes:
                    self._record(kernel, dtype).states.add(_State.RIGHT)
        charged = [pair for member in members_of(column) for pair in self._charged(member)]
        self.bugs = grouped(member for member, _ in charged if member.finding.verdict.red)
        numbers = {id(m): n for n, bug in enumerate(self.bugs, start=1) for m in bug.members}
        for member, record in charged:
            record.states.add(state := _state_of(member.finding))
            if number := numbers.get(id(member)):
                record.bugs[number] = min(state, record.bugs.get(number, state), key=_RANK)
        every = sorted({*info.kernels, *self.ran, *self.records})
        self.states = {kernel: self._state(kernel) for kernel in every}

    def _state(self, kernel: str) -> _State:
        seen = [state for one in self.records.get(kernel, {}).values() for state in one.states]
        return min(seen, key=_RANK, default=_State.UNDECIDED if kernel in self.ran else _State.IDLE)

    def _record(self, kernel: str, dtype: str) -> _Record:
        return self.records.setdefault(kernel, {}).setdefault(dtype, _Record())

    def _charged(self, member: Member) -> Iterator[tuple[Member, _Record]]:
        """A frontend's fault may name a kernel too, which is then not to blame."""
        blame = member.finding.blame
        if blame and blame.kernel and (blame.party, blame.layer) == (self.name, Layer.KERNEL):
            yield member, self._record(blame.kernel, blame.dtype or _NO_TYPE)

    def counts(self) -> list[int]:
        counts = collections.Counter(self.states.values())
        return [counts.total(), *(counts[state] for state in _State)]

    def blocks(self) -> Iterator[Block]:
        own = self.name == self.column.label
        yield Heading(f"Kernels of {self.name}{'' if own else f', through {self.column.label}'}")
        dtypes = sorted({dtype for row in self.records.values() for dtype in row}, key=dtype_order)
        rows: list[list[Line]] = [
            [[Code(kernel)], *(row.get(dtype, _Record()).entry() for dtype in dtypes)]
            for kernel, row in sorted(self.records.items())
        ]
        if rows:
            yield Table([["kernel"], *([dtype] for dtype in dtypes)], rows)
        if self.bugs:
            yield Items([_note(bug) for bug in self.bugs], numbered=True)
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
    return any(c.backend in run.runtimes for c in survey.columns for run in c.runs)


def _runtimes(survey: Survey) -> Iterator[_Runtime]:
    for column in survey.columns:
        infos = (run.runtimes.get(column.backend) for run in column.runs)
        if info := next(filter(None, infos), None):
            yield _Runtime(column, info)


def _note(bug: Group) -> Line:
    case = case_of(bug.representative.finding)
    return [Code(bug.id), f": {symptom_of(bug)}{reach_of(bug)}. ", *case, "."]
