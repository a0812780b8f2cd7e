"""Running a cell whose cases are graphs, each judged as a whole and node by node."""

from dataclasses import replace

from xpmatrix.engine.cell import Address, CellRun, runner_for
from xpmatrix.engine.graph_findings import NodeFaults, whole_findings
from xpmatrix.engine.plan import Plan
from xpmatrix.engine.runner import Reply, Runner
from xpmatrix.engine.steps import FailedNode, Stepper, Steps
from xpmatrix.engine.transport import Transport
from xpmatrix.model import Answer, Death, Topic, Variant, Verdict
from xpmatrix.model.results import Cell, Finding
from xpmatrix.ops import Case, Op
from xpmatrix.ops.graph import GraphOp
from xpmatrix.oracle import Fault, Note, Remark
from xpmatrix.oracle.enclosure import Enclosed
from xpmatrix.oracle.expectation import faults_in
from xpmatrix.worker.client import Worker


class GraphRunner(Runner):
    """Its faults are those of the whole that no node has alone."""

    stepper: Stepper
    steps: Steps | None = None
    """Of the last case, if its answer called for them."""
    explained: list[Fault]
    """The faults of the last case that its failed nodes account for."""

    def run(
        self, case: Case, variant: str = "", plain: Answer | None = None
    ) -> tuple[Reply, list[Remark]]:
        with self.slowed(len(case.program.nodes)):
            outcome, remarks = super().run(case, variant, plain)
        self.steps, self.explained = None, []
        if not (faults := faults_in(remarks)):
            return outcome, remarks
        self.steps = self.stepper.run(case.call, variant)
        if self.steps.failed_nodes:
            self.explained = faults
            return outcome, []
        if isinstance(outcome, Answer):
            assert isinstance(case.expectation, Enclosed)
            lawful = replace(case)
            lawful.expectation = case.expectation.beside(self.steps.outputs)
            remarks = self.judge.remarks(lawful, outcome, variant)
        return outcome, remarks


class GraphRun(CellRun):
    op: GraphOp
    runner: GraphRunner

    def __init__(self, address: Address, worker: Worker, transport: Transport, plan: Plan) -> None:
        def of_one_op(record: Op, dtype: str) -> Runner:
            return runner_for(replace(address, op=record, dtype=dtype), worker, plan)

        super().__init__(address, worker, transport, plan, GraphRunner)
        self.runner.stepper = Stepper(self.op.graphs, transport, of_one_op)
        self.node_faults = NodeFaults(address)
        self.lacking: set[str] = set()

    def run(self) -> Cell:
        cell = super().run()
        cell.calls += self.runner.stepper.calls
        return cell

    def _goes_on(self) -> bool:
        return True

    def _file(self, case: Case, outcome: Reply, remarks: list[Remark]) -> None:
        if self._settle(case, "", case.check, outcome, remarks) and isinstance(outcome, Answer):
            self._vary(case, outcome, [])

    def _vary(self, case: Case, plain: Answer, faults: list[Fault]) -> None:
        for variant in self._variants(case):
            if ran := self._run(case, variant.name, variant.check, plain):
                self._settle(case, variant.name, variant.check, *ran)

    def _variants(self, case: Case) -> list[Variant]:
        return self.profile.variants_of_a_graph(case)

    def _settle(
        self, case: Case, variant: str, check: str, outcome: Reply, remarks: list[Remark]
    ) -> bool:
        """File the last answer. Returns whether it held."""
        steps, explained = self.runner.steps, self.runner.explained
        if not steps or not explained:
            return self._add(case, variant, check, outcome, remarks) == []
        marginal = all(fault.error and fault.error <= 2 for fault in explained)
        for failed in self._behind(outcome, steps):
            self._charge(case, variant, failed, marginal=marginal)
        # The faults of single ops must not hide a bad rewrite of the rest.
        call = steps.healed()
        healed = call and self.op.valid_case(Case(call, cost=case.cost, origin=case.origin))
        if healed and not self._obstacle(healed):
            healed.id = case.id
            if (ran := self._run(healed, variant, check)) and not self.runner.explained:
                self._add(healed, variant, check, *ran)
        return False

    def _behind(self, outcome: Reply, steps: Steps) -> list[FailedNode]:
        """An op that is refused or dies only alone explains no wrong answer."""
        answered = isinstance(outcome, Answer)
        return [m for m in steps.failed_nodes if not answered or isinstance(m.outcome, Answer)]

    def _charge(self, case: Case, variant: str, failed: FailedNode, *, marginal: bool) -> None:
        if failed.lacking:
            self.lacking.add(failed.runner.op.name)
        else:
            self._log(case, variant, failed, marginal=marginal)

    def _log(self, case: Case, variant: str, failed: FailedNode, *, marginal: bool = False) -> None:
        self.node_faults.add(case, variant, failed)
        self.tally.hangs += isinstance(failed.outcome, Death) and failed.outcome.hang
        erratic = self.repeater.is_erratic(failed.case, variant, failed.outcome, failed.faults)
        faults = [
            replace(fault, part=f"node {failed.number}", marginal=marginal or fault.marginal)
            for fault in failed.faults
        ]
        self.recorder.add(case, variant, failed.runner.op.name, faults, erratic)

    def _findings(self) -> list[Finding]:
        return [
            *(finding for _, finding in whole_findings(self.runner, self.tally, self.address)),
            *self.node_faults.findings(),
        ]

    def _conclude(self) -> Cell:
        findings = sorted(self._findings(), key=lambda f: (-f.verdict.severity, f.key))
        if not findings and not self.tally.answered:
            lacks = f"the backend refuses {', '.join(sorted(self.lacking))}"
            if self.obstacle and not self.lacking:
                return self._unasked(self.obstacle)
            verdict = Verdict.UNSUPPORTED if self.lacking else Verdict.UNAVAILABLE
            return self.address.unjudged(verdict, lacks if self.lacking else "no case could run")
        checks = dict.fromkeys(self.tally.held, Verdict.PASS)
        checks |= {finding.check: finding.verdict for finding in reversed(findings)}
        cell = self.address.cell(dict(sorted(checks.items())), findings)
        return self._noted(cell, self._notes())

    def _notes(self) -> list[Note]:
        ops = ", ".join(sorted(self.lacking))
        text = f"the graphs avoid input that these ops refuse by themselves: {ops}"
        return super()._notes() + [Note(text, Topic.COVERAGE)] * bool(self.lacking)
