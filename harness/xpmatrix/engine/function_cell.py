"""Running the cell of a user's function: every node alone, the whole, and the function itself."""

import functools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

import numpy as np
from msgspec import structs

from xpmatrix.backends.layouts import NAMED_DIMS, naming
from xpmatrix.engine.as_written import AS_WRITTEN, as_written, call_itself
from xpmatrix.engine.cell import Address
from xpmatrix.engine.graph_cell import GraphRun
from xpmatrix.engine.graph_findings import NodeFault, whole_findings
from xpmatrix.engine.plan import Plan
from xpmatrix.engine.runner import Reply
from xpmatrix.engine.steps import FailedNode, Steps
from xpmatrix.engine.transport import Obstacle, Transport
from xpmatrix.model import (
    Answer,
    Array,
    Kind,
    Layer,
    Refusal,
    Topic,
    Variant,
    Verdict,
    combine,
    dtype_info,
)
from xpmatrix.model.operators import function_of
from xpmatrix.model.outcome import UNKNOWN
from xpmatrix.model.results import Accuracy, Advisory, Cell, Culprit, Example, Finding
from xpmatrix.model.source import Line
from xpmatrix.ops import Case
from xpmatrix.ops.graph import Deviation, FunctionOp, Traced
from xpmatrix.oracle import Fault, Note, Remark
from xpmatrix.oracle.enclosure import Enclosed, same_elements
from xpmatrix.oracle.expectation import faults_in
from xpmatrix.worker.client import Worker

Told = TypeVar("Told", Finding, Advisory)
_NARROWING_RUNS = 3000
"""Of nodes, for each finding."""
_MOSTLY = 0.5


class FunctionRun(GraphRun):
    op: FunctionOp

    def __init__(self, address: Address, worker: Worker, transport: Transport, plan: Plan) -> None:
        assert isinstance(address.op, FunctionOp)
        op = address.op.with_defaults(worker.traits.default_dtypes)
        super().__init__(replace(address, op=op), worker, transport, plan)
        self._review = op.review(plan.depth)
        self._deviations: list[Deviation] = []
        self._advisories: dict[tuple[str, Line | None], Advisory] = {}
        self._direct: dict[tuple[str, str], Finding | Note | None] = {}
        """What the function as written did, by check and variant."""
        self._runs = False
        self._shares: list[float] = []
        self._bypassed: set[str] = set()
        """Ops that the backend refuses, and that the function itself does without."""
        self._bypassing: Answer | None = None

    def run(self) -> Cell:
        cell = super().run()
        own = [*self._review.advisories, *self._advisories.values()]
        cell.advisories = [*cell.advisories, *map(_located, own)]
        if self._deviations:
            worst = max(self._deviations, key=lambda each: each.ulps)
            cell.accuracy = Accuracy(float(f"{worst.ulps:.4g}"), "ULP", worst.ulps_at)
        return cell

    def _replay(self) -> None:
        """A stored call may be one that the function no longer makes."""

    def _obstacle(self, case: Case) -> Obstacle | None:
        """A dtype that the backend lacks is told at the lines that need it."""
        return None if isinstance(case, Traced) else super()._obstacle(case)

    def _variants(self, case: Case) -> list[Variant]:
        """Once with the named sides left open, as in a model that is shipped."""
        assert isinstance(case, Traced)
        named = [each for each in self.runner.worker.traits.variants if each.name == NAMED_DIMS]
        tried = any(variant for _, variant in self._direct) or max((*case.named_lengths, 1)) == 1
        return [replace(each, name=naming(case.named_lengths)) for each in named if not tried]

    def _run(
        self, case: Case, variant: str, check: str, plain: Answer | None = None
    ) -> tuple[Reply, list[Remark]] | None:
        """Where the graph is refused, the function itself may run, as through array-api-compat."""
        ran, runner = super()._run(case, variant, check, plain), self.runner
        if not (ran and isinstance(ran[0], Refusal) and runner.steps and isinstance(case, Traced)):
            return ran
        answer = call_itself(runner, case, variant)
        if isinstance(answer, Note):
            self._direct.setdefault((case.check, variant), answer)
        if not isinstance(answer, Answer):
            return ran
        failed_nodes, runner.explained, self._bypassing = runner.steps.failed_nodes, [], answer
        self._bypassed |= {function_of(each.node.op) for each in failed_nodes if each.lacking}
        runner.steps.failed_nodes = [each for each in failed_nodes if not each.lacking]
        return answer, []

    def _settle(
        self, case: Case, variant: str, check: str, outcome: Reply, remarks: list[Remark]
    ) -> bool:
        assert isinstance(case, Traced)
        self._direct.setdefault(("", variant), None)
        if isinstance(outcome, Answer):
            assert isinstance(case.expectation, Enclosed)
            self._runs = True
            self._shares.append(case.expectation.share_judged)
            self._deviations += filter(None, [case.deviation(outcome.value)])
        steps = self.runner.steps
        if not steps and not variant:
            steps = self.runner.stepper.run(case.call)
        for node, why in steps.unspecified if steps else ():
            message = f"the standard leaves {function_of(node.op)} open here: {why}"
            self._advise("unspecified", node.line, message)
        if steps and isinstance(outcome, Answer) and not self.runner.explained:
            self._weigh(case, outcome, steps)
        held = super()._settle(case, variant, check, outcome, remarks)
        if held and not self._direct.get((case.check, variant)) and isinstance(outcome, Answer):
            lawful = outcome.value
            if steps and outcome is self._bypassing and not steps.failed_nodes:
                lawful = steps.outputs
            self._direct[case.check, variant] = as_written(self.runner, case, variant, lawful)
        return held

    def _weigh(self, case: Traced, outcome: Answer, steps: Steps) -> None:
        """The whole is within its enclosure. A fault inside counts if it changes any output."""
        for failed in (each for each in steps.failed_nodes if isinstance(each.outcome, Answer)):
            fault, op = failed.faults[0], function_of(failed.runner.op.name)
            # A zero of the other sign changes a result by far, or else rounding did.
            roughly = all(each.kind is Kind.SIGN for each in failed.faults)
            pairs = zip(outcome.value, steps.outputs or (), strict=False)
            if steps.outputs and all(_alike(*pair, roughly=roughly) for pair in pairs):
                message = f"{op} gives {fault.message}, which changes no result"
                self._advise(
                    "harmless-fault", failed.node.line, message, case.inputs_at(fault.index)
                )
            elif not failed.lacking:
                self._log(case, "", failed)

    def _advise(self, topic: str, line: Line | None, message: str, inputs: str = "") -> None:
        advisory = Advisory(topic, message, Example(text=inputs), [line] if line else [])
        self._advisories.setdefault((topic, line), advisory)

    def _behind(self, outcome: Reply, steps: Steps) -> list[FailedNode]:
        return super()._behind(outcome, steps) or steps.failed_nodes

    def _charge(self, case: Case, variant: str, failed: FailedNode, *, marginal: bool) -> None:
        self._log(case, variant, failed)

    def _findings(self) -> list[Finding]:
        findings = []
        for first, finding in whole_findings(self.runner, self.tally, self.address):
            whole = functools.partial(self._of_the_whole, first.variant)
            findings.append(
                structs.replace(finding, inputs=_smallest(first.case, first.fault, whole))
            )
        for known, finding in self.node_faults.explained():
            fault, again = known.example.fault, functools.partial(self._of_the_node, known)
            always = fault.kind is Kind.REFUSAL and not self._runs
            inputs = "" if always else _smallest(known.whole, fault, again)
            findings.append(structs.replace(finding, inputs=inputs))
            if _is_no_standard_call(known.failed):
                cause = "the standard has no such call, so any backend may refuse it"
                findings[-1].explain(cause, Culprit(UNKNOWN, Layer.UNKNOWN))
        direct = {each.key: each for each in self._direct.values() if isinstance(each, Finding)}
        own = [*direct.values(), *map(structs.replace, self._review.findings)]
        return [*map(_located, findings + own)]

    def _of_the_whole(self, variant: str, case: Traced) -> list[Fault]:
        # A variant names the lengths that the first case had.
        valid = not variant and self.op.valid_case(case)
        return faults_in(self.runner.run(valid)[1]) if valid else []

    def _of_the_node(self, known: NodeFault, case: Traced) -> Iterator[Fault]:
        first, stepper = known.failed, self.runner.stepper
        for failed in stepper.failed_nodes(Steps(case.call), known.example.variant, first.number):
            if (failed.node.line, failed.node.op) == (first.node.line, first.node.op):
                yield from failed.faults

    def _conclude(self) -> Cell:
        cell = super()._conclude()
        written = [each for (check, _), each in self._direct.items() if check]
        if None in written and AS_WRITTEN not in cell.checks:
            cell.checks = dict(sorted({**cell.checks, AS_WRITTEN: Verdict.PASS}.items()))
        refused = self._direct.get(("ordinary", ""))
        if not self._runs or (isinstance(refused, Finding) and refused.kind is Kind.REFUSAL):
            # That the rest of the function holds is no use to whoever would ship it.
            cell.checks = {name: v for name, v in cell.checks.items() if v is not Verdict.PASS}
        cell.verdict = combine(cell.checks.values())
        return cell

    def _notes(self) -> list[Note]:
        notes = [*super()._notes(), *self._review.notes]
        notes += dict.fromkeys(each for each in self._direct.values() if isinstance(each, Note))
        if self._bypassed:
            text = f"the backend refuses {', '.join(sorted(self._bypassed))} as recorded"
            way = "the function takes another way, as through array-api-compat"
            notes.append(Note(f"{text}; {way}, and was judged as a whole", Topic.COVERAGE))
        if self._shares and (share := float(np.mean(self._shares))) < _MOSTLY:
            text = f"{1 - share:.0%} of its results have no useful error bound"
            notes.append(Note(f"{text}, so there only its single ops are judged", Topic.COVERAGE))
        if self._deviations:
            worst = max(self._deviations, key=lambda each: each.absolute)
            data = {"absolute": f"{worst.absolute:.3g}", "at": worst.absolute_at}
            text = f"the largest finite absolute error is {data['absolute']}, at {data['at']}"
            notes.append(Note(text, Topic.ERROR, data))
        return notes


def _is_no_standard_call(failed: FailedNode) -> bool:
    """Whether the backend has the op, and refuses a call of it that no record admits."""
    refusal = failed.outcome
    return isinstance(refusal, Refusal) and refusal.stage == "call" and not failed.runner.op.dtypes


def _smallest(case: Case, fault: Fault, again: Callable[[Traced], Iterable[Fault]]) -> str:
    """The inputs, with each named side as short as still shows a fault of this sort."""
    assert isinstance(case, Traced)
    sort = fault.verdict, fault.kind
    tries = iter(range(max(_NARROWING_RUNS // len(case.program.nodes), 2)))
    while True:
        smaller = (each for each, _ in zip(case.narrowed(fault.index), tries, strict=False))
        failing = ((x, f) for x in smaller for f in again(x) if (f.verdict, f.kind) == sort)
        if not (found := next(failing, None)):
            return case.inputs_at(fault.index)
        case, fault = found


def _alike(got: Array, right: Array, *, roughly: bool) -> bool:
    """Up to a subnormal, which may lawfully be flushed; if `roughly`, to half of the digits."""
    if np.shape(got) != np.shape(right):
        return False
    same, info = same_elements(got, right), dtype_info(np.asarray(got))
    if not info.floating or same.all():
        return bool(same.all())
    scale = np.max(abs(right), where=np.isfinite(right), initial=0)
    slack = max(float(info.limits.tiny), roughly * float(info.limits.eps) ** 0.5 * float(scale))
    with np.errstate(all="ignore"):
        return bool(np.all(same | (abs(got - right) < slack)))


def _located(told: Told) -> Told:
    """Every format shows the message, so that names the lines too."""
    lines = ", ".join(map(str, told.source))
    return structs.replace(told, message=f"{lines}: {told.message}") if lines else told
