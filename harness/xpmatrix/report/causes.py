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
from xpmatrix.selection import STANDARD_SUITES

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
_SEQUENCE = re.compile(r"[-(\[ ]{0,8}#(?:[-+#,()\[\]\s]|e(?=[-+]#))*")
# An error of one float32 ULP is 2**29 of float64's. Near a root or a pole it grows without
# limit, so the median error tells, not the worst.
_SINGLE_PRECISION = (2.0**25, 2.0**35)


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
        if {m.finding.verdict for m in self.members} == {Verdict.PARTIAL, Verdict.UNSUPPORTED}:
            return "partial or unsupported"
        if self.verdict not in (Verdict.WRONG, Verdict.INEXACT):
            return self.verdict.value
        return f"{self.verdict} {_SYMPTOMS[self.witness.finding.kind]}".strip()

    @property
    def cause(self) -> str:
        """The layer at fault, with every builtin that was blamed."""
        causes = [member.finding.cause for member in (self.witness, *self.members)]
        builtins = [found[0] for cause in causes if (found := _BUILTIN.search(cause))]
        if len(set(builtins)) < 2 or not self.verdict.red:
            return causes[0]
        return f"{causes[0].rstrip('.')}; likewise {', '.join(sorted({*builtins} - {builtins[0]}))}"

    @functools.cached_property
    def suite(self) -> str:
        """The one suite of all its ops, where their names alone would mislead."""
        first, *others = {member.cell.suite for member in self.members}
        return "" if others or first in STANDARD_SUITES else first

    @property
    def ops(self) -> list[str]:
        """Functions come before operators."""
        cells = sorted((m.cell for m in self.members), key=lambda c: function_of(c.op) != c.op)
        return list(dict.fromkeys(cell.op if self.suite else qualified_op(cell) for cell in cells))

    @property
    def dtypes(self) -> set[str]:
        return {member.cell.dtype for member in self.members} - {"none"}

    @property
    def checks(self) -> list[str]:
        return sorted({member.finding.check for member in self.members})


def qualified_op(cell: Cell) -> str:
    """Outside the standard, where names repeat, an op comes with its suite."""
    return cell.op if cell.suite in STANDARD_SUITES else f"{cell.suite}/{cell.op}"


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
                bundles.setdefault((function_of(cell.op), _alike(member)), []).append(member)
            else:
                groups.setdefault(_reason(member), Group(column)).members.append(member)
    everyday = {_alike(m) for b in bundles.values() for m in b if m.finding.check == "ordinary"}
    for position, bundle in enumerate(part for b in bundles.values() for part in _split(b)):
        evidence, hint = _evidence(bundle, everyday)
        groups.setdefault(evidence or position, Group(column, hint=hint)).members += bundle
    return iter(groups.values())


def _alike(member: Member) -> tuple[str, str, str]:
    """Faults that differ in where they were found, how they show or whom they blame never join."""
    cell, finding = member
    died = finding.verdict in (Verdict.CRASH, Verdict.HANG)
    suite = "" if cell.suite in STANDARD_SUITES else cell.suite
    return suite, finding.verdict if died else finding.kind, finding.cause


def _reason(member: Member) -> Hashable:
    """A refusal's cause and message, without the op, dtypes and numbers that it happens to name."""
    cell, finding = member
    text = f"{finding.cause}\n{finding.message}"
    if finding.verdict is Verdict.ERROR:
        text = text.strip().rpartition("\n")[2]
    names = {cell.dtype, cell.op, cell.op.rpartition(".")[2], function_of(cell.op)}
    words = ["#" if word in names else word for word in re.split(r"(\w+)", text)]
    refused = finding.verdict in (Verdict.PARTIAL, Verdict.UNSUPPORTED)
    return refused or finding.verdict, _SEQUENCE.sub("#", _PARTICULARS.sub("#", "".join(words)))


def _split(bundle: list[Member]) -> list[list[Member]]:
    """An op that is right on ordinary input may have one bug for shapes and one for values."""
    if any(member.finding.check == "ordinary" for member in bundle):
        return [bundle]
    parts: dict[str, list[Member]] = {}
    for member in bundle:
        check = member.finding.check
        parts.setdefault(check if check in _STRUCTURAL else "", []).append(member)
    return list(parts.values())


def _evidence(bundle: list[Member], everyday: set[tuple[str, str, str]]) -> tuple[Hashable, str]:
    """What a bundle would share with another op's that has the same cause, and words for it."""
    alike = suite, showing, cause = _alike(bundle[0])
    checks = {member.finding.check for member in bundle}
    if any(map(_single_precision, bundle)):
        return (alike, "precision"), "only as precise as float32"
    structural = checks <= set(_STRUCTURAL)
    if _BUILTIN.search(cause) and (alike in everyday or not structural):
        return alike, ""
    # Builtins share their handling of shapes, so there it does not matter which one was blamed.
    return (suite, showing, _BUILTIN.sub("#", cause), *checks) if structural else None, ""


def _single_precision(member: Member) -> bool:
    cell, finding = member
    low, high = _SINGLE_PRECISION
    if finding.measure != "ULP" or cell.dtype not in ("float64", "complex128"):
        return False
    errors = sorted(error for _, error in finding.points)
    return finding.check == "ordinary" and bool(errors) and low <= errors[len(errors) // 2] <= high
