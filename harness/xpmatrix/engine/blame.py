"""The cause of a fault, from the backend's second executors and from the op's own record."""

from xpmatrix.engine.bench import Bench
from xpmatrix.engine.tally import Witness
from xpmatrix.model.call import Call
from xpmatrix.model.outcome import Answer, Blame, Refusal
from xpmatrix.model.program import Program
from xpmatrix.model.verdict import Verdict
from xpmatrix.oracle.expectation import Expectation, Fault


def blame_for(bench: Bench, witness: Witness) -> Blame | None:
    seen = witness.seen
    if isinstance(seen.outcome, Refusal) and seen.outcome.ours:
        return Blame("the harness's adapter is the limit, not the backend or brainunit")
    backend_says = _ask_backend(bench, witness) if witness.fault.verdict.red else None
    explain = bench.assessor.op.explain
    if not explain or (backend_says and backend_says.ours):
        return backend_says

    def attempt(call: Call, expectation: Expectation) -> bool:
        outcome = bench.run(call, seen.variant)
        if not isinstance(outcome, Answer):
            return False
        remarks = expectation.judge(outcome.value, bench.assessor.traits)
        return not any(isinstance(remark, Fault) for remark in remarks)

    cause = explain(seen.trial.case.call, attempt)
    return Blame(cause) if cause else backend_says


def _ask_backend(bench: Bench, witness: Witness) -> Blame | None:
    seen = witness.seen
    opinions = bench.worker.traits.second_opinions
    if not opinions or witness.fault.verdict is Verdict.HANG:
        return None
    right_on: dict[str, bool | None] = {}
    for opinion in opinions:
        other = bench.observe(seen.trial, "+".join(filter(None, (seen.variant, opinion))))
        alike = any(fault.kind is witness.fault.kind for fault in other.faults)
        right_on[opinion] = not alike if isinstance(other.outcome, Answer) else None
    return bench.worker.blame(Program.of(seen.trial.case.call), seen.variant, right_on)
