"""The cause of a fault, from the backend's second opinions and from the op's own record."""

from xpmatrix.engine.runner import Runner, faults_in
from xpmatrix.engine.tally import Counterexample
from xpmatrix.model import Answer, Blame, Call, Layer, Refusal, Verdict
from xpmatrix.model.outcome import HARNESS
from xpmatrix.model.program import Program
from xpmatrix.model.traits import RightOn
from xpmatrix.oracle import Expectation, Fault


def blame_for(runner: Runner, example: Counterexample) -> Blame | None:
    if isinstance(example.outcome, Refusal) and example.outcome.ours:
        cause = "the harness's adapter is the limit, not the backend or brainunit"
        return Blame(cause, HARNESS, Layer.ADAPTER)
    backend_says = _ask_backend(runner, example) if example.fault.verdict.red else None
    explain = runner.op.explain
    if not explain or (backend_says and backend_says.ours):
        return backend_says

    def attempt(call: Call, expectation: Expectation) -> bool:
        outcome = runner.execute(Program.of(call), example.variant)
        if not isinstance(outcome, Answer):
            return False
        remarks = expectation.judge(outcome.value, runner.judge.traits)
        return not any(isinstance(remark, Fault) for remark in remarks)

    return explain(example.case.call, attempt) or backend_says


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
