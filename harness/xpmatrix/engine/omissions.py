"""Refusals that the standard allows, given what the backend declares and whether it is lazy."""

import functools

import numpy as np

from xpmatrix.engine.runner import Reply, Runner
from xpmatrix.model import Answer, Call, Refusal, Topic, arrays_in, call
from xpmatrix.model.program import Program
from xpmatrix.ops import Capability, Case, memory
from xpmatrix.ops.argument import bind
from xpmatrix.oracle import Exactly, Note, Remark
from xpmatrix.oracle.expectation import Waived, faults_in

_REQUIRED_DIMENSIONS = 4
"""Every library must take this many, whatever it declares."""
_LAZINESS = call("surface:lazy_errors", np.array(True), np.array(1, np.float32))


class Omissions:
    def __init__(self, runner: Runner) -> None:
        self._runner, self._op = runner, runner.op
        self._declared = runner.judge.traits.capabilities

    def waive(self, case: Case, outcome: Reply, remarks: list[Remark]) -> list[Remark]:
        """The `remarks`, but for a refusal of what the backend may omit."""
        faults = faults_in([each.fault if isinstance(each, Waived) else each for each in remarks])
        note = self._excuse(case, outcome) if faults and isinstance(outcome, Refusal) else None
        if faults and case.named_check in memory.CHECKS:
            note = note or next(filter(None, map(self._bad_view, memory.views_in(case.call))), None)
        return [Waived(faults[0], note)] if note else remarks

    def _bad_view(self, view: Call) -> Note | None:
        """That is the finding of the op that makes the view."""
        outcome, traits = self._runner.execute(Program.of(view)), self._runner.judge.traits
        if isinstance(outcome, Answer):
            right = Exactly(memory.viewed(view))
            if not faults_in(list(right.judge(outcome.value, traits))):
                return None
        text = f"cases about memory were left out: {view.op} fails by itself"
        return Note(text, Topic.COVERAGE)

    def _excuse(self, case: Case, refusal: Refusal) -> Note | None:
        paired = case.named_check in (memory.SHARED, memory.LATER_CALL, memory.REWRITTEN)
        needed = self._op.capability(case.call.args[0] if paired else case.call)
        if needed is Capability.PYTHON_SCALARS:
            if refusal.exception in self._lazy_errors:
                return _omitted(needed, "its arrays are lazy, and give no Python scalars")
        elif needed and self._declared.get(needed) is False:
            return _omitted(needed, f"the backend declares that it lacks {needed}")
        limit = self._declared.get(Capability.DIMENSIONS)
        limited = type(limit) is int and refusal.stage != "lookup"
        if limited and self._dimensions(case) > max(limit or 0, _REQUIRED_DIMENSIONS):
            text = f"the backend declares that it has at most {limit} dimensions"
            return _omitted(Capability.DIMENSIONS, text)
        return None

    def _dimensions(self, case: Case) -> int:
        """The most of any input or result, or of a shape among the arguments."""
        arguments = self._op.arguments_of(case.call)
        given = bind(arguments, case.call)
        seen = arrays_in([each.seen(given[each.name]) for each in arguments if each.name in given])
        return max([case.expectation.ndim, *(array.ndim for array in (*case.arrays, *seen))])

    @functools.cached_property
    def _lazy_errors(self) -> list[str]:
        """The standard has no way to declare laziness, so the backend is tried."""
        outcome = self._runner.execute(Program.of(_LAZINESS))
        return list(outcome.value) if isinstance(outcome, Answer) else []


def _omitted(capability: Capability, text: str) -> Note:
    return Note(text, Topic.OMITTED, {"feature": capability.value})
