"""Running each node of a graph alone, on the inputs that it got, and judging it by its record."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from xpmatrix.backends.base import Backend
from xpmatrix.engine.runner import Reply, Runner
from xpmatrix.engine.transport import Transport
from xpmatrix.model import TOGETHER, Answer, Array, Call, Constant, Kind, Named, Refusal, Verdict
from xpmatrix.model.calls import arrays_in, calls_in, map_arguments
from xpmatrix.model.errors import Refused
from xpmatrix.model.outcome import unnamed
from xpmatrix.model.program import Program
from xpmatrix.ops import Case, Op
from xpmatrix.ops.graph import Graphs, is_pick, operands_of
from xpmatrix.oracle import Fault, Remark, Unspecified
from xpmatrix.oracle.enclosure import Enclosure
from xpmatrix.oracle.expectation import Waived, faults_in

_NO_RECORD = Unspecified("it has no such call")


@dataclass(frozen=True, eq=False)
class FailedNode:
    """A node that fails alone."""

    node: Call
    number: int
    runner: Runner
    """Of the node's own record and dtype."""
    case: Case
    outcome: Reply
    faults: list[Fault]

    @property
    def lacking(self) -> bool:
        return self.faults[0].kind is Kind.REFUSAL


@dataclass
class Steps:
    call: Call
    values: dict[Call, Any] = field(default_factory=dict)
    """What each node gave, with right elements in place of any that were not."""
    failed_nodes: list[FailedNode] = field(default_factory=list)
    unspecified: list[tuple[Call, str]] = field(default_factory=list)
    """The nodes that could not be judged, each with the reason."""

    @property
    def outputs(self) -> Any:
        return self.values.get(self.call)

    def healed(self) -> Call | None:
        """The graph with an input in place of each failed node. What led up to one is an output."""
        cut = {failed.node for failed in self.failed_nodes}
        new: dict[Call, Any] = {}
        orphans = []
        for node in calls_in(self.call):
            if node not in self.values:
                return None
            operands = operands_of(node)
            of_a_cut = any(x in cut and isinstance(self.values[x], tuple) for x in operands)
            if node in cut or of_a_cut:
                orphans += [new[x] for x in operands if not isinstance(self.values[x], tuple)]
                new[node] = self.values[node]
            else:
                new[node] = map_arguments(node, lambda x: new[x] if isinstance(x, Call) else x)
        last = new[self.call]
        outputs = last.args if self.call.op == TOGETHER else [last]
        kept = dict.fromkeys(each for each in (*outputs, *orphans) if isinstance(each, Call))
        return Call(TOGETHER, tuple(kept)) if kept else None


class Stepper:
    def __init__(
        self, graphs: Graphs, transport: Transport, runner_for: Callable[[Op, str], Runner]
    ) -> None:
        self._graphs, self._transport = graphs, transport
        self._runner_for = functools.cache(runner_for)
        self._runners: set[Runner] = set()

    @property
    def calls(self) -> int:
        return sum(runner.calls for runner in self._runners)

    def run(self, call: Call, variant: str = "") -> Steps:
        steps = Steps(call)
        steps.failed_nodes = list(self.failed_nodes(steps, variant))
        return steps

    def failed_nodes(
        self, steps: Steps, variant: str = "", last: int | None = None
    ) -> Iterator[FailedNode]:
        """As they come, up to the node of the number `last`. Fills in the rest of `steps`."""

        def value(leaf: Any) -> Any:
            if isinstance(leaf, Constant):
                return leaf.values
            return steps.values[leaf] if isinstance(leaf, Call) else leaf

        for number, node in enumerate(calls_in(steps.call)[: None if last is None else last + 1]):
            alone = map_arguments(node, value)
            if node.op == TOGETHER or is_pick(alone):
                picked = alone.args if node.op == TOGETHER else alone.args[0][alone.args[1]]
                steps.values[node] = picked
                continue
            runner, case = self._prepared(alone)
            outcome, faults = self._judged(runner, case, variant)
            got = _plain(outcome.value) if isinstance(outcome, Answer) else None
            open_ = None
            if isinstance(case.expectation, Unspecified):
                steps.unspecified.append((node, case.expectation.why))
                if not faults and (rest := _without(alone, case.expectation.elements)):
                    # One integer that overflows must not excuse the others.
                    alone, open_ = rest, case.expectation.elements
                    runner, case = self._prepared(alone)
                    outcome, faults = self._judged(runner, case, variant)
            if faults:
                yield FailedNode(node, number, runner, case, outcome, faults)
            if (result := self._mended(alone, got, faults) if faults else got) is None:
                return
            steps.values[node] = result if open_ is None else np.where(open_, got, result)

    def _prepared(self, alone: Call) -> tuple[Runner, Case]:
        record = self._graphs.record_of(alone) or _unrecorded(alone.op)
        if not (case := record.valid_case(Case(alone))):
            case = (record := _unrecorded(alone.op)).prepare(alone)
        held = [array.dtype.name for array in arrays_in(alone)]
        # A condition or an index does not decide the dtype of a cell.
        dtypes = sorted(held or case.dtypes, key=lambda name: name == "bool")
        runner = self._runner_for(record, next(iter(dtypes), "none"))
        self._runners.add(runner)
        return runner, case

    def _judged(self, runner: Runner, case: Case, variant: str) -> tuple[Reply, list[Fault]]:
        outcome: Reply
        remarks: list[Remark]
        if obstacle := self._transport.obstacle(case):
            outcome, remarks = Refusal("TypeError", obstacle.message, "input"), []
        else:
            outcome, remarks = runner.run(case, variant)
        if isinstance(outcome, Refusal):
            # A graph needs an answer even where the standard asks for none.
            return outcome, [Fault(Verdict.PARTIAL, Kind.REFUSAL, str(outcome))]
        waived = [replace(w.fault, kind=Kind.REFUSAL) for w in remarks if isinstance(w, Waived)]
        return outcome, faults_in(remarks) or waived

    def _mended(self, alone: Call, got: Any, faults: list[Fault]) -> Any:
        """A lawful result, so that one fault leads to no others. It decides no verdict."""
        right = None
        with contextlib.suppress(ValueError, Refused), np.errstate(all="ignore"):
            known = self._graphs.enclose(alone)
            if isinstance(known, Enclosure):
                right = known.value
            else:
                right = _plain(Backend(np).execute(Program.of(alone)).value)
        marks = [fault.elements for fault in faults if fault.elements is not None]
        if not isinstance(right, np.ndarray) or len(marks) < len(faults):
            return right
        if any(each.shape != right.shape for each in marks) or got.dtype != right.dtype:
            return right
        return np.where(np.any(marks, axis=0), right, got)


def _without(alone: Call, marks: Array | None) -> Call | None:
    """An elementwise call with its first unmarked operands in place of the marked ones."""
    if marks is None or marks.all():
        return None

    def replaced(leaf: Any) -> Any:
        if not isinstance(leaf, np.ndarray):
            return leaf
        spread = np.broadcast_to(leaf, marks.shape)
        return np.where(marks, spread.flat[np.argmin(marks)], spread)

    return map_arguments(alone, replaced)


@functools.cache
def _unrecorded(name: str) -> Op:
    return Op(name, (), lambda call: _NO_RECORD, since="", shrinks=False)


def _plain(value: Any) -> Any:
    return tuple(unnamed(value)) if _several(value) else value


def _several(value: Any) -> bool:
    return isinstance(value, Named | list | tuple)
