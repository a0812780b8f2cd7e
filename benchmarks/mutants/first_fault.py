"""Running a real cell only as far as the first case that a mutant turns red."""

from xpmatrix.engine.cell import Address, CellRun
from xpmatrix.engine.plan import Plan
from xpmatrix.engine.runner import Reply, Runner
from xpmatrix.engine.tally import Counterexample
from xpmatrix.engine.transport import Transport
from xpmatrix.model import Kind
from xpmatrix.ops import Case
from xpmatrix.oracle import Remark
from xpmatrix.oracle.expectation import faults_in
from xpmatrix.worker.client import Worker


class _Found(Exception):
    pass


class UntilAFault(CellRun):
    """A fault counts if the `control`, which lacks the mutant, has none like it on that case."""

    def __init__(
        self, address: Address, workers: tuple[Worker, Worker], plan: Plan, *, refusals: bool
    ) -> None:
        worker, control = workers
        super().__init__(address, worker, Transport(control), plan)
        self._control = Runner(control, self.runner.judge, address.dtype, [])
        self._refusals = refusals

    def first(self) -> Counterexample | None:
        try:
            self.run()
        except _Found as found:
            example: Counterexample = found.args[0]
            return example
        return None

    def _file(self, case: Case, outcome: Reply, remarks: list[Remark]) -> None:
        super()._file(case, outcome, remarks)
        for example in (*self.tally.counterexamples(), *self.tally.counterexamples(others=True)):
            if example.case is case and self._counts(example):
                raise _Found(example)

    def _counts(self, example: Counterexample) -> bool:
        fault = example.fault
        if not (fault.verdict.red or (self._refusals and fault.kind is Kind.REFUSAL)):
            return False
        usual = faults_in(self._control.run(example.case, example.variant)[1])
        return all((each.verdict, each.kind) != (fault.verdict, fault.kind) for each in usual)
