"""Findings grouped by their root cause, so that one bug reads as one item."""

import functools
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from xpmatrix.model import Topic, Verdict
from xpmatrix.model.operators import function_of
from xpmatrix.model.outcome import HARNESS, UNKNOWN
from xpmatrix.model.results import Cell, Finding
from xpmatrix.report.harm import Harm, harm_of
from xpmatrix.report.survey import Column, Survey, lacks_dtype
from xpmatrix.report.wording import baseline_reasons, gist
from xpmatrix.selection import STANDARD_SUITES


class Member(NamedTuple):
    column: Column
    cell: Cell
    finding: Finding


@dataclass(eq=False)
class Group:
    """A bug if it is red, a gap if it is of refusals, or else what kept cells from a verdict."""

    members: list[Member]

    @functools.cached_property
    def representative(self) -> Member:
        """The plainest of its most harmful findings."""
        return min(self.most_harmful, key=_complexity)

    @functools.cached_property
    def most_harmful(self) -> list[Member]:
        harms = [harm_of(member.finding) for member in self.members]
        worst = min(harms)
        return [member for member, harm in zip(self.members, harms, strict=True) if harm == worst]

    @property
    def verdict(self) -> Verdict:
        return self.representative.finding.verdict

    @property
    def is_refusal(self) -> bool:
        return self.verdict.refused

    @property
    def is_gap(self) -> bool:
        return self.is_refusal and not all(is_omitted(member.cell) for member in self.members)

    @property
    def id(self) -> str:
        """Empty where the backend was never judged."""
        return self.representative.finding.bug if self.verdict.judged else ""

    @property
    def party(self) -> str:
        _, cell, finding = self.representative
        # It takes no experiment to tell who lacks a dtype.
        return cell.backend if lacks_dtype(finding) and not finding.blame else party_of(finding)

    @property
    def everyday(self) -> bool | None:
        """Whether everyday input shows it. Absent where the results do not say."""
        seen = {member.finding.everyday for member in self.members}
        return True if True in seen else None if None in seen else False

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(member.column.label for member in self.members))

    @property
    def baseline_reasons(self) -> list[str]:
        return baseline_reasons(member.finding for member in self.members)

    @property
    def kernels(self) -> list[str]:
        return sorted({m.finding.blame.kernel for m in self.members if m.finding.blame} - {""})

    @functools.cached_property
    def suite(self) -> str:
        """The one suite of all its ops, where their names alone would mislead."""
        first, *others = {member.cell.suite for member in self.members}
        return "" if others or first in STANDARD_SUITES else first

    @property
    def ops(self) -> list[str]:
        """That of its example, then the standard's functions, then the rest."""
        others = sorted((m.cell for m in self.members), key=_indirection)
        cells = [self.representative.cell, *others]
        return list(dict.fromkeys(map(self.name_of, cells)))

    def name_of(self, cell: Cell) -> str:
        return cell.op if self.suite else qualified_op(cell)

    @property
    def dtypes(self) -> set[str]:
        return {member.cell.dtype for member in self.members} - {"none"}

    @property
    def cell_count(self) -> int:
        return len({(member.column, id(member.cell)) for member in self.members})


def qualified_op(cell: Cell) -> str:
    """Outside the standard, where names repeat, an op comes with its suite."""
    return cell.op if cell.suite in STANDARD_SUITES else f"{cell.suite}/{cell.op}"


def is_omitted(cell: Cell) -> bool:
    """What a backend may leave out, and says that it does, is no gap."""
    topics = (note.topic for note in cell.note_data)
    return cell.verdict is Verdict.UNSUPPORTED and Topic.OMITTED in topics


def is_untested(findings: Collection[Finding]) -> bool:
    """They are refusals that only the harness's own route causes."""
    return bool(findings) and all(party_of(f) == HARNESS and not f.verdict.red for f in findings)


def party_of(finding: Finding) -> str:
    return finding.blame.party if finding.blame else UNKNOWN


def members_of(column: Column) -> Iterable[Member]:
    for cell in column.cells():
        yield from (Member(column, cell, finding) for finding in cell.findings)


def group_findings(survey: Survey) -> list[Group]:
    """Worst first. Every finding is in exactly one group."""
    return grouped(member for column in survey.columns for member in members_of(column))


def grouped(members: Iterable[Member]) -> list[Group]:
    by_cause: dict[Hashable, list[Member]] = {}
    for member in members:
        by_cause.setdefault(_cause(member), []).append(member)
    return sorted(map(Group, by_cause.values()), key=_rank)


def _rank(group: Group) -> tuple[Harm, int, int]:
    """Of equal harm, first that which does it in more cells: milder findings only break ties."""
    worst = group.most_harmful
    return harm_of(worst[0].finding), -Group(worst).cell_count, -group.cell_count


def _cause(member: Member) -> Hashable:
    column, cell, finding = member
    if not finding.verdict.judged:
        return column, finding.verdict, gist(finding)
    # Two backends that fail alike, with nobody to blame, need not share a cause.
    backend = cell.backend if party_of(finding) == UNKNOWN else ""
    return finding.bug, finding.verdict.red, backend


def _indirection(cell: Cell) -> tuple[bool, bool, bool]:
    return (
        cell.suite not in STANDARD_SUITES,
        cell.route == "composed",
        function_of(cell.op) != cell.op,
    )


def _complexity(member: Member) -> tuple[int, ...]:
    _, cell, finding = member
    return (
        not finding.example.text,
        finding.bare_model is None,
        *_indirection(cell),
        finding.check != "ordinary",
        len(finding.example.text),
    )
