"""Findings grouped by likely cause, so that one bug reads as one item.

Faults of one op and its operators that show alike are one bundle. Bundles of different ops join
only on evidence that they have in common: the kernel that was blamed, the precision of a
narrower type, or one kind of input that alone brings them out. Refusals join by their reason.
"""

import functools
import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from msgspec import structs

from xpmatrix.model import Kind, Verdict
from xpmatrix.model.operators import function_of
from xpmatrix.model.results import Cell, Culprit, Finding, Reason
from xpmatrix.report.survey import Column, Survey
from xpmatrix.report.wording import cause_of, gist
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
_PARTICULARS = re.compile(
    r"\b(?:bool|double|(?:u?int|b?float|complex)\d*)\b|\b0x[0-9a-f]+|[(\[][-\d, ]*[)\]]"
    r"|(?<![\d.])(?!20\d\d\.12)\d[\d.]*",
    re.IGNORECASE,
)
_SEQUENCE = re.compile(r"[-(\[ ]{0,8}#(?:[-+#,()\[\]\s]|e(?=[-+]#))*")
# An error of one float32 ULP is 2**29 of float64's. Near a root or a pole it grows without
# limit, so the median error tells, not the worst.
_SINGLE_PRECISION = (2.0**25, 2.0**35)


_Signature: TypeAlias = tuple[str, str, Culprit | None]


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
    def representative(self) -> Member:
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
        return f"{self.verdict} {_SYMPTOMS[self.representative.finding.kind]}".strip()

    @property
    def cause(self) -> str:
        """The layer at fault, with every kernel that was blamed."""
        shown = self.representative.finding
        others = {_kernel(member.finding) for member in self.members} - {"", _kernel(shown)}
        if not others or not self.verdict.red:
            return cause_of(shown)
        return f"{cause_of(shown).rstrip('.')}; likewise {', '.join(sorted(others))}"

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
    return sorted(groups, key=_worst_first)


def _worst_first(group: Group) -> tuple[int, bool, int]:
    everyday = any(m.finding.check == "ordinary" for m in group.members)
    return -group.verdict.severity, not everyday, -len({m.cell.op for m in group.members})


def _groups_of(column: Column) -> Iterator[Group]:
    groups: dict[Hashable, Group] = {}
    bundles: dict[Hashable, list[Member]] = {}
    for cell in column.cells():
        for finding in cell.findings:
            member = Member(cell, finding)
            if finding.verdict.red:
                bundles.setdefault((function_of(cell.op), _signature(member)), []).append(member)
            else:
                groups.setdefault(_reason(member), Group(column)).members.append(member)
    everyday = {_signature(m) for b in bundles.values() for m in b if m.finding.check == "ordinary"}
    for position, bundle in enumerate(part for b in bundles.values() for part in _split(b)):
        evidence, hint = _evidence(bundle, everyday)
        groups.setdefault(evidence or position, Group(column, hint=hint)).members += bundle
    return iter(groups.values())


def _kernel(finding: Finding) -> str:
    return finding.blame.kernel if finding.blame else ""


def _signature(member: Member) -> _Signature:
    """Faults that differ in where they were found, how they show or whom they blame never join."""
    cell, finding = member
    died = finding.verdict in (Verdict.CRASH, Verdict.HANG)
    suite = "" if cell.suite in STANDARD_SUITES else cell.suite
    return suite, finding.verdict if died else finding.kind, finding.blame


def _reason(member: Member) -> Hashable:
    """What findings without a judged answer share if they have one reason."""
    cell, finding = member
    if finding.verdict is Verdict.UNAVAILABLE:
        return finding.verdict, finding.message
    if finding.verdict is Verdict.ERROR:
        return finding.verdict, _generalised(gist(finding), cell)
    reason, blame = finding.reason or Reason(), finding.blame
    # Where the backend gave no reason of its own, nothing ties one op to another.
    op = "" if reason.raised or reason.lacks_dtype else function_of(cell.op)
    return (
        op,
        structs.replace(reason, raised=_generalised(reason.raised, cell)),
        blame and structs.replace(blame, step=_generalised(blame.step, cell)),
    )


def _generalised(text: str, cell: Cell) -> str:
    """An exception's text without the op, dtypes and numbers that it happens to name."""
    names = {cell.dtype, cell.op, cell.op.rpartition(".")[2], function_of(cell.op)}
    words = ["#" if word in names else word for word in re.split(r"(\w+)", text)]
    return _SEQUENCE.sub("#", _PARTICULARS.sub("#", "".join(words)))


def _split(bundle: list[Member]) -> list[list[Member]]:
    """An op that is right on ordinary input may have one bug for shapes and one for values."""
    if any(member.finding.check == "ordinary" for member in bundle):
        return [bundle]
    parts: dict[str, list[Member]] = {}
    for member in bundle:
        check = member.finding.check
        parts.setdefault(check if check in _STRUCTURAL else "", []).append(member)
    return list(parts.values())


def _evidence(bundle: list[Member], everyday: set[_Signature]) -> tuple[Hashable, str]:
    """What a bundle would share with another op's that has the same cause, and words for it."""
    signature = suite, showing, blame = _signature(bundle[0])
    checks = {member.finding.check for member in bundle}
    if any(map(_single_precision, bundle)):
        return (signature, "precision"), "only as precise as float32"
    structural = checks <= set(_STRUCTURAL)
    if blame and blame.kernel and (signature in everyday or not structural):
        return signature, ""
    # Kernels share their handling of shapes, so there it does not matter which one was blamed.
    any_kernel = blame and structs.replace(blame, kernel="")
    return (suite, showing, any_kernel, *sorted(checks)) if structural else None, ""


def _single_precision(member: Member) -> bool:
    cell, finding = member
    low, high = _SINGLE_PRECISION
    if finding.measure != "ULP" or cell.dtype not in ("float64", "complex128"):
        return False
    errors = sorted(error for _, error in finding.points)
    return finding.check == "ordinary" and bool(errors) and low <= errors[len(errors) // 2] <= high
