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
from xpmatrix.oracle import Fault, Note, Remark, Unspecified, wrong
from xpmatrix.oracle.expectation import Raises

COMPLEX_SINCE = "2022.12"


def _refused(message: str, needs: str) -> Fault:
    message = f"needs {needs}; {message}" if needs else message
    return Fault(Verdict.PARTIAL, Kind.REFUSAL, message, needs=needs)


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
            return []
        later = self._later_version(case)
        if isinstance(outcome, Refusal):
            if expectation.refusable:
                return []
            if isinstance(expectation, Raises) and outcome.stage not in ("lookup", "input"):
                return []
            return [_refused(str(outcome), later)]
        with np.errstate(all="ignore"):
            remarks = [*expectation.judge(outcome.value, self.traits)]
        remarks = [remark for remark in remarks if not self._within_budget(remark)]
        remarks += self.side_effects(case, outcome, variant)
        faults = [remark for remark in remarks if isinstance(remark, Fault)]
        if later and faults:
            first = faults[0]
            return [replace(_refused(first.message, later), wanted=first.wanted, right=first.right)]
        return remarks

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

    def _later_version(self, case: Case) -> str:
        """The version that a call needs, if the backend declares an earlier one."""
        if not self.op.since:
            return ""
        complex_since = COMPLEX_SINCE if any(name in COMPLEX for name in case.dtypes) else ""
        needed = max(self.op.since, case.expectation.since, complex_since)
        return needed if needed > self.traits.api_version else ""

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
