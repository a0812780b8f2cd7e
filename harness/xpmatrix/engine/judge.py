"""From one outcome to faults: the rules that hold for every op."""

import fnmatch
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import COMPLEX
from xpmatrix.model import Answer, Array, Death, Kind, Named, Refusal, Topic, Traits, Verdict, walk
from xpmatrix.model.program import Input
from xpmatrix.model.results import Budget
from xpmatrix.model.text import show
from xpmatrix.ops import Case, Op
from xpmatrix.oracle import Advice, Fault, Note, Remark, Unspecified, wrong
from xpmatrix.oracle.expectation import Raises, Waived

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
        first = next((remark for remark in remarks if isinstance(remark, Fault)), None)
        if first is None or not self.op.since:
            return remarks
        is_complex = [name in COMPLEX for name in case.dtypes]
        needed = max(self.op.since, expectation.since, COMPLEX_SINCE if any(is_complex) else "")
        if needed <= self.traits.api_version:
            return [
                replace(each, since=max(each.since, needed)) if isinstance(each, Fault) else each
                for each in remarks
            ]
        message = f"needs {needed}; {first.message}"
        gap = Fault(Verdict.PARTIAL, Kind.REFUSAL, message, first.wanted, right=first.right)
        gap = replace(gap, needs=needed, since=needed)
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
            if position or not self.op.mutates:
                message = f"input {position} was changed to {show(after)}"
                yield wrong(
                    message, of=Input(position), value=case.arrays[position], zero_sign=True
                )
        for (dtype, shape), array in zip(answer.declared, _arrays(answer.value), strict=False):
            if dtype and dtype != array.dtype.name:
                message = f"declares dtype {dtype} but computes {array.dtype.name}"
                yield wrong(message, Kind.DTYPE)
            if len(shape) != array.ndim or any(
                side not in (None, real) for side, real in zip(shape, array.shape, strict=True)
            ):
                message = f"declares shape {shape} but computes {array.shape}"
                yield wrong(message, Kind.SHAPE)
            elif None in shape and not variant:
                yield Note("a dimension of the result is unknown until it is computed", Topic.SHAPE)

    def _within_budget(self, remark: Remark) -> bool:
        if self.budget is None or not isinstance(remark, Fault) or remark.error is None:
            return False
        return remark.verdict is Verdict.INEXACT and remark.error <= self.budget.limit


def _arrays(value: Any) -> Iterator[Array]:
    for node in walk(value):
        if isinstance(node, Named):
            yield from _arrays(node.values)
        elif isinstance(node, np.ndarray):
            yield node
