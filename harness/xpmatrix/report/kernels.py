"""Each runtime's kernels by tensor type: right, wrong, refused or never exercised."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from xpmatrix.model import Layer
from xpmatrix.model.results import RuntimeInfo
from xpmatrix.report.cause_text import quote, reach_of, symptom_of
from xpmatrix.report.causes import Group, Member, grouped, members_of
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
    code_list,
    joined,
)
from xpmatrix.report.dtype_names import dtype_order
from xpmatrix.report.survey import Column, Survey
from xpmatrix.report.wording import gist

_NO_RUNTIME = (
    "These results record no kernels. Only a backend that runs models, such as ndonnx or onert, "
    "has them."
)
_LEGEND = {
    "✓": "part of a right answer, and at fault in none",
    "wrong": "at fault in a wrong or inexact answer, a crash or a hang, on everyday input",
    "edge": "wrong in that sense, but only on edge input: empty, of high rank, non-finite, "
    "extreme or invalid",
    "refused": "the runtime declined, and was never seen right on this type",
    "some refused": "it declined some inputs, and answered others",
    "·": "never exercised on this type, or only in answers that failed for another reason",
}
_COUNTS = ("kernels", "right", "wrong", "wrong only on edge input", "only refused", "not exercised")


@dataclass
class _Record:
    """What one kernel did on one tensor type."""

    right: bool = False
    refused: bool = False
    everyday_bugs: set[int] = field(default_factory=set)
    edge_bugs: set[int] = field(default_factory=set)

    def entry(self) -> Line:
        parts: list[Line] = []
        if self.everyday_bugs:
            parts.append([Strong("wrong"), _numbers(self.everyday_bugs)])
        if only_edge := self.edge_bugs - self.everyday_bugs:
            parts.append(["edge", _numbers(only_edge)])
        if self.right and not parts:
            parts.append(["✓"])
        if self.refused:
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
                    self._record(kernel, dtype).right = True
        charged = [pair for member in members_of(column) for pair in self._charged(member)]
        self.bugs = grouped(member for member, _ in charged if member.finding.verdict.red)
        numbers = {id(m): n for n, bug in enumerate(self.bugs, start=1) for m in bug.members}
        for member, record in charged:
            if not member.finding.verdict.red:
                record.refused = True
            elif member.finding.everyday is False:
                record.edge_bugs.add(numbers[id(member)])
            else:
                record.everyday_bugs.add(numbers[id(member)])
        self.kernels = {*info.kernels, *self.ran, *self.records}

    def _record(self, kernel: str, dtype: str) -> _Record:
        return self.records.setdefault(kernel, {}).setdefault(dtype, _Record())

    def _charged(self, member: Member) -> Iterator[tuple[Member, _Record]]:
        """A frontend's fault may name a kernel too, which is then not to blame."""
        blame = member.finding.blame
        if blame and blame.kernel and (blame.party, blame.layer) == (self.name, Layer.KERNEL):
            yield member, self._record(blame.kernel, blame.dtype or "type unknown")

    def counts(self) -> list[int]:
        """As `_COUNTS` names them. A kernel counts once, by the worst that it did."""
        right = wrong = edge = refused = 0
        for by_type in self.records.values():
            records = by_type.values()
            if any(record.everyday_bugs for record in records):
                wrong += 1
            elif any(record.edge_bugs for record in records):
                edge += 1
            elif any(record.right for record in records):
                right += 1
            else:
                refused += 1
        total = len(self.kernels)
        return [total, right, wrong, edge, refused, total - len(self.records)]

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
        if undecided := sorted(self.ran - set(self.records)):
            words = "Only in models that failed for another reason: "
            yield Paragraph([words, *code_list(undecided), "."])
        if idle := sorted(self.kernels - self.ran - set(self.records)):
            yield Paragraph(["Never exercised: ", *code_list(idle), "."])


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
        [["runtime"], ["backend"], *([title] for title in _COUNTS)],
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


def _numbers(bugs: set[int]) -> str:
    return f" [{', '.join(map(str, sorted(bugs)))}]"


def _note(bug: Group) -> Line:
    finding = bug.representative.finding
    line: list[Span] = [Code(bug.id), f": {symptom_of(bug)}{reach_of(bug)}. "]
    if finding.example.text:
        line += [quote(finding.example.text), ": "]
    return [*line, quote(gist(finding)), "."]
