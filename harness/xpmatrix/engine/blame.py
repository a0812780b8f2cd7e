"""The cause of a fault, from the backend's second opinions and from the op's own record."""

from dataclasses import dataclass

from xpmatrix.engine.runner import Reply, Runner, faults_in
from xpmatrix.engine.tally import Counterexample
from xpmatrix.model import Answer, Blame, Call, Layer, Refusal, Verdict
from xpmatrix.model.outcome import HARNESS, THE_BACKEND
from xpmatrix.model.program import Program
from xpmatrix.model.traits import RightOn
from xpmatrix.ops import Plainer
from xpmatrix.oracle import Expectation


def blame_for(runner: Runner, example: Counterexample) -> Blame | None:
    if isinstance(example.outcome, Refusal) and example.outcome.ours:
        cause = "the harness's adapter is the limit, not the backend or brainunit"
        return Blame(cause, HARNESS, Layer.ADAPTER)
    backend_says = _ask_backend(runner, example) if example.fault.verdict.red else None
    explain = runner.op.explain
    if not explain or (backend_says and backend_says.ours):
        return backend_says

    said = explain(example.case.call, _Attempt(runner, example.variant))
    if isinstance(said, Plainer):
        return backend_says or Blame(
            "it fails on a plainer call too", THE_BACKEND, step=said.call.op
        )
    return said or backend_says


@dataclass(frozen=True)
class _Attempt:
    runner: Runner
    variant: str

    def outcome(self, call: Call, /) -> Reply:
        return self.runner.execute(Program.of(call), self.variant)

    def __call__(self, call: Call, expectation: Expectation, /) -> bool:
        outcome = self.outcome(call)
        if not isinstance(outcome, Answer):
            return False
        return not faults_in([*expectation.judge(outcome.value, self.runner.judge.traits)])


def _ask_backend(runner: Runner, example: Counterexample) -> Blame | None:
    opinions = runner.worker.traits.second_opinions
    if not opinions or example.fault.verdict is Verdict.HANG:
        return None
    right_on: RightOn = {}
    for opinion in opinions:
        other = runner.execute(example.case.program, example.variant, opinion)
        remarks = runner.judge.remarks(example.case, other, example.variant)
        alike = any(fault.kind is example.fault.kind for fault in faults_in(remarks))
        right_on[opinion] = not alike if isinstance(other, Answer) else None
    return runner.worker.blame(example.case.program, example.variant, right_on)
