"""From one outcome to faults: the rules that hold for every op."""

import fnmatch
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import ALL, COMPLEX, HALF
from xpmatrix.model import Answer, Death, Kind, Named, Refusal, Topic, Traits, Verdict
from xpmatrix.model.cases import CPU_PARTS
from xpmatrix.model.outcome import unnamed
from xpmatrix.model.program import Input
from xpmatrix.model.results import Budget
from xpmatrix.model.text import show
from xpmatrix.model.wanted import Output
from xpmatrix.ops import Case, Op
from xpmatrix.oracle import Advice, Fault, Note, Remark, Unspecified, wrong
from xpmatrix.oracle.expectation import Raises, Waived, faults_in, hidden_by

COMPLEX_SINCE = "2022.12"


def budget_for(budgets: list[Budget], op: str, dtype: str, backend: str) -> Budget | None:
    """The last of a project's budgets that covers this cell."""
    for budget in reversed(budgets):
        pairs = ((op, budget.op), (dtype, budget.dtype), (backend, budget.backend))
        if all(fnmatch.fnmatchcase(name.casefold(), glob.casefold()) for name, glob in pairs):
            return budget
    return None


@dataclass(frozen=True)
class Judge:
    op: Op
    traits: Traits
    budget: Budget | None = None

    def remarks(
        self, case: Case, outcome: Answer | Refusal | Death, variant: str = ""
    ) -> list[Remark]:
        if isinstance(outcome, Death):
            verdict = Verdict.HANG if outcome.hang else Verdict.CRASH
            return [Fault(verdict, Kind.VALUE, outcome.reason)]
        expectation = case.expectation
        if isinstance(expectation, Unspecified):
            if isinstance(outcome, Refusal):
                return []
            return [*expectation.judge(outcome.value, self.traits)]
        remarks = self._by_the_latest(case, outcome, variant)
        first = next(iter(faults_in(remarks)), None)
        if first is None or not self.op.since:
            return remarks
        is_complex = [name in COMPLEX for name in case.dtypes]
        needed = max(self.op.since, expectation.since, COMPLEX_SINCE if any(is_complex) else "")
        if needed <= self.traits.api_version:
            return [
                replace(each, since=max(each.since, needed)) if isinstance(each, Fault) else each
                for each in remarks
            ]
        message = f"a rule since version {needed} of the standard: {first.message}"
        gap = Fault(Verdict.PARTIAL, Kind.REFUSAL, message, first.wanted, right=first.right)
        part = first.part if first.part in CPU_PARTS else ""
        gap = replace(gap, needs=needed, since=needed, part=part)
        # An op that only a later version has is a gap. A later rule for an older op is none.
        op_since = max(self.op.since, COMPLEX_SINCE if set(is_complex) == {True} else "")
        is_later_op = op_since > self.traits.api_version
        return [gap if is_later_op else Waived(gap, Advice.ahead_of(needed, first))]

    def _by_the_latest(self, case: Case, outcome: Answer | Refusal, variant: str) -> list[Remark]:
        """Remarks as if the backend's version of the standard had the call."""
        expectation = case.expectation
        if isinstance(outcome, Refusal):
            due = isinstance(expectation, Raises) and outcome.stage not in ("lookup", "input")
            lawful = due or expectation.refusable
            return [] if lawful else [Fault(Verdict.PARTIAL, Kind.REFUSAL, str(outcome))]
        with np.errstate(all="ignore"):
            remarks = [*expectation.judge(outcome.value, self.traits)]
        remarks = [remark for remark in remarks if not self._within_budget(remark)]
        return [*remarks, *self.side_effects(case, outcome, variant)]

    def side_effects(self, case: Case, answer: Answer, variant: str) -> Iterator[Remark]:
        """What can be wrong beside the value: a changed input, or a false declaration."""
        for position, after in answer.changed.items():
            if (position or not self.op.mutates) and not case.expectation.changes_inputs:
                message = f"input {position} was changed to {show(after)}"
                before = case.arrays[position]
                fault = wrong(message, of=Input(position), value=before, zero_sign=True)
                yield replace(fault, part=f"input {position}")
        for (dtype, shape), array in zip(answer.declared, answer.arrays, strict=False):
            if dtype and dtype != array.dtype.name:
                message = f"declares dtype {dtype} but computes {array.dtype.name}"
                yield replace(wrong(message, Kind.DTYPE), part="declared")
            if len(shape) != array.ndim or any(
                side not in (None, real) for side, real in zip(shape, array.shape, strict=True)
            ):
                message = f"declares shape {shape} but computes {array.shape}"
                yield replace(wrong(message, Kind.SHAPE), part="declared")
            elif None in shape and not variant:
                yield Note("a dimension of the result is unknown until it is computed", Topic.SHAPE)

    def behind(self, case: Case, answer: Answer, faults: list[Fault]) -> list[Fault]:
        """What these faults hide, for the case log alone.

        That is what each has `behind` it, and what shows once the results have their right names
        and dtypes.
        """
        value, known = answer.value, self._with_hidden(faults)
        for mend in (_named, _cast):
            if (mended := mend(value, known)) is not value:
                value, seen = mended, {(each.verdict, each.kind, each.part) for each in known}
                found = self._with_hidden(self.remarks(case, Answer(value)))
                known += [f for f in found if (f.verdict, f.kind, f.part) not in seen]
        return known[len(faults) :]

    def _with_hidden(self, remarks: Iterable[Remark]) -> list[Fault]:
        faults = faults_in(remarks)
        with np.errstate(all="ignore"):
            return faults + [each for each in hidden_by(faults) if not self._within_budget(each)]

    def _within_budget(self, remark: Remark) -> bool:
        if self.budget is None or not isinstance(remark, Fault) or remark.error is None:
            return False
        return remark.verdict is Verdict.INEXACT and remark.error <= self.budget.limit


def _named(value: Any, faults: list[Fault]) -> Any:
    for wanted in (fault.wanted for fault in faults):
        if wanted.fields and isinstance(wanted.of, Output) and not wanted.of.path:
            return Named(wanted.fields, tuple(unnamed(value)))
    return value


def _cast(value: Any, faults: list[Fault]) -> Any:
    for wanted in (fault.wanted for fault in faults):
        if wanted.dtypes and isinstance(wanted.of, Output):
            value = _recast(value, wanted.of.path, wanted.dtypes[0])
    return value


def _recast(value: Any, path: tuple[int | str, ...], dtype: str) -> Any:
    if not path:
        if not isinstance(value, np.ndarray) or not {value.dtype.name, dtype} <= {*ALL, *HALF}:
            return value
        with np.errstate(all="ignore"):
            return (value if dtype in COMPLEX else value.real).astype(dtype)
    if isinstance(value, Named):
        return Named(value.fields, _recast(value.values, path, dtype))
    step, rest = path[0], path[1:]
    if isinstance(value, dict):
        return {**value, step: _recast(value[step], rest, dtype)}
    if not isinstance(value, tuple | list):
        return value
    return type(value)(_recast(x, rest, dtype) if i == step else x for i, x in enumerate(value))
