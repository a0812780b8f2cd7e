"""Findings grouped by likely cause, so that one bug reads as one item.

Faults of one op and its operators that show alike are one bundle. Bundles of different ops join
only on evidence that they have in common: the builtin that was blamed, the precision of a
narrower type, or one kind of input that alone brings them out. Refusals join by their reason.
"""

import functools
import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from xpmatrix.model.results import Cell, Finding
from xpmatrix.model.verdict import Kind, Verdict
from xpmatrix.report.operators import function_of
from xpmatrix.report.survey import Column, Survey

_STRUCTURAL = ("empty", "zero-dim", "high-rank")
_SYMPTOMS = {
    Kind.VALUE: "values",
    Kind.SIGN: "sign of zero",
    Kind.SHAPE: "shape",
    Kind.DTYPE: "result dtype",
    Kind.UNIT: "unit",
    Kind.REFUSAL: "",
}
_BUILTIN = re.compile(r"\b(?!ONNX\b)[A-Z][A-Z0-9_]{2,}\b")
_PARTICULARS = re.compile(
    r"\b(?:bool|double|(?:u?int|b?float|complex)\d*)\b|\b0x[0-9a-f]+|[(\[][-\d, ]*[)\]]"
    r"|(?<![\d.])(?!20\d\d\.12)\d[\d.]*",
    re.IGNORECASE,
)
# An error of one float32 ULP is 2**29 of float64's; cancellation spreads that some way.
_SINGLE_PRECISION = (2.0**26, 2.0**40)


class Member(NamedTuple):
    cell: Cell
    finding: Finding


@dataclass(eq=False)
class Group:
    column: Column
    members: list[Member] = field(default_factory=list)
    hint: str = ""
    """What its ops have in common, where that is not in the findings themselves."""

    @functools.cached_property
    def verdict(self) -> Verdict:
        return max((m.finding.verdict for m in self.members), key=lambda v: v.severity)

    @functools.cached_property
    def witness(self) -> Member:
        """The plainest of its worst findings."""

        def plainness(member: Member) -> tuple[bool, bool, bool, bool, int]:
            cell, finding = member
            return (
                finding.verdict is not self.verdict,
                not finding.example.text,
                function_of(cell.op) != cell.op,
                finding.check != "ordinary",
                len(finding.example.text),
            )

        return min(self.members, key=plainness)

    @property
    def symptom(self) -> str:
        """Such as ``wrong result dtype``, or ``crash``."""
        if self.verdict not in (Verdict.WRONG, Verdict.INEXACT):
            return self.verdict.value
        return f"{self.verdict} {_SYMPTOMS[self.witness.finding.kind]}".strip()

    @property
    def ops(self) -> list[str]:
        """Functions come before operators; a suite is named where the name alone would mislead."""
        cells = sorted((m.cell for m in self.members), key=lambda c: function_of(c.op) != c.op)
        return list(dict.fromkeys(map(op_name, cells)))

    @property
    def dtypes(self) -> set[str]:
        return {member.cell.dtype for member in self.members} - {"none"}

    @property
    def checks(self) -> list[str]:
        return sorted({member.finding.check for member in self.members})


def op_name(cell: Cell) -> str:
    return cell.op if cell.suite in ("math", "linalg", "fft") else f"{cell.suite}/{cell.op}"


def group_findings(survey: Survey) -> list[Group]:
    """Worst first. Every finding is in exactly one group."""
    groups = [group for column in survey.columns for group in _groups_of(column)]
    return sorted(groups, key=_urgency)


def _urgency(group: Group) -> tuple[int, bool, int]:
    everyday = any(m.finding.check == "ordinary" for m in group.members)
    return -group.verdict.severity, not everyday, -len({m.cell.op for m in group.members})


def _groups_of(column: Column) -> Iterator[Group]:
    groups: dict[Hashable, Group] = {}
    bundles: dict[Hashable, list[Member]] = {}
    for cell in column.cells():
        for finding in cell.findings:
            member = Member(cell, finding)
            if finding.verdict.red:
                key = (cell.suite == "units", cell.suite == "upstream", function_of(cell.op))
                bundles.setdefault((key, _showing(finding), finding.cause), []).append(member)
            else:
                groups.setdefault(_reason(member), Group(column)).members.append(member)
    for position, bundle in enumerate(part for b in bundles.values() for part in _split(b)):
        evidence, hint = _evidence(bundle)
        groups.setdefault(evidence or position, Group(column, hint=hint)).members += bundle
    return iter(groups.values())


def _showing(finding: Finding) -> str:
    died = finding.verdict in (Verdict.CRASH, Verdict.HANG)
    return finding.verdict if died else finding.kind


def _reason(member: Member) -> Hashable:
    """A refusal's message without the op, dtypes and numbers that it happens to name."""
    cell, finding = member
    text = finding.message
    if finding.verdict is Verdict.ERROR:
        text = text.strip().rpartition("\n")[2]
    names = {cell.op, cell.op.rpartition(".")[2], function_of(cell.op)}
    words = ["#" if word in names else word for word in re.split(r"(\w+)", text)]
    charged = finding.verdict if finding.verdict is not Verdict.UNSUPPORTED else ""
    return charged, _PARTICULARS.sub("#", "".join(words))


def _split(bundle: list[Member]) -> list[list[Member]]:
    """An op that is right on ordinary input may have one bug for shapes and one for values."""
    if any(member.finding.check == "ordinary" for member in bundle):
        return [bundle]
    parts: dict[str, list[Member]] = {}
    for member in bundle:
        check = member.finding.check
        parts.setdefault(check if check in _STRUCTURAL else "", []).append(member)
    return list(parts.values())


def _evidence(bundle: list[Member]) -> tuple[Hashable, str]:
    """What a bundle would share with another op's that has the same cause, and words for it."""
    cell, finding = bundle[0]
    alike = (cell.suite == "units", _showing(finding), finding.cause)
    checks = {member.finding.check for member in bundle}
    if any(map(_single_precision, bundle)):
        return (alike, "precision"), "only as precise as float32"
    only = finding.check if len(checks) == 1 and finding.check in _STRUCTURAL else ""
    if only or _BUILTIN.search(finding.cause):
        return (alike, only), ""
    return None, ""


def _single_precision(member: Member) -> bool:
    cell, finding = member
    low, high = _SINGLE_PRECISION
    in_ulp = finding.measure.casefold() == "ulp" and low <= (finding.error or 0) <= high
    return in_ulp and finding.check == "ordinary" and cell.dtype in ("float64", "complex128")
