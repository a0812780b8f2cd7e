"""The cause of a fault, from experiments on the backend and from the op's own record."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from xpmatrix.engine.experiment import Evidence, investigate
from xpmatrix.engine.runner import Reply, Runner
from xpmatrix.engine.tally import Counterexample
from xpmatrix.model import Answer, Blame, Call, DType, Kind, Layer, Refusal, Verdict, map_leaves
from xpmatrix.model.cases import TIES
from xpmatrix.model.outcome import HARNESS
from xpmatrix.model.program import Program
from xpmatrix.ops import Case, Plainer
from xpmatrix.ops.checks import classify
from xpmatrix.ops.memory import views_in
from xpmatrix.oracle import Expectation
from xpmatrix.oracle.expectation import faults_in

_RUNTIME_LAYERS = (Layer.KERNEL, Layer.OPTIMISER)


def blame_for(runner: Runner, example: Counterexample) -> tuple[Evidence, Counterexample | None]:
    """With a plainer counterexample, if the evidence is of one."""
    if isinstance(example.outcome, Refusal) and example.outcome.ours:
        cause = (
            "a limit of the adapter by which xpmatrix joins brainunit to this backend, "
            "not of either"
        )
        return Evidence(Blame(cause, HARNESS, Layer.ADAPTER, family="adapter")), None
    evidence = investigate(runner, example)
    if lender := _lender_at_fault(runner, example):
        return replace(evidence, blame=lender), None
    blame, explain = evidence.blame, None if views_in(example.case.call) else runner.op.explain
    decided = blame.layer in _RUNTIME_LAYERS or (blame.ours and evidence.graph_right)
    if decided or not explain or example.fault.verdict is Verdict.HANG:
        return evidence, None
    said = explain(example.case.call, _Attempt(runner, example.variant))
    if isinstance(said, Blame):
        return Evidence(said, evidence.warnings), None
    if said and (plainer := _plainer(runner, example, said)):
        evidence = investigate(runner, plainer)
        step = said.step or said.call.op
        return replace(evidence, blame=replace(evidence.blame, step=step)), plainer
    return evidence, None


def _lender_at_fault(runner: Runner, example: Counterexample) -> Blame | None:
    """The library that lends the cell's dtype, if the same call has no such fault in float32."""
    dtype, fault = runner.dtype, example.fault
    if not (lender := runner.worker.traits.borrowed_dtypes.get(dtype)) or not runner.op.since:
        return None
    if fault.part == TIES:  # An unstable sort may keep the order of the twin by chance.
        return None

    def single(leaf: Any) -> Any:
        if isinstance(leaf, np.ndarray):
            return leaf.astype("float32") if leaf.dtype == dtype else leaf
        return DType("float32") if leaf == DType(dtype) else leaf

    twin = Case(map_leaves(example.case.call, single), example.case.named_check)
    if not (case := runner.op.valid_case(twin)):
        return None
    if any(other.kind is fault.kind for other in faults_in(runner.run(case, example.variant)[1])):
        return None
    cause = f"the {dtype} of {lender}, since the same call is right in float32"
    family = dtype if fault.kind is Kind.DTYPE else ""
    return Blame(cause, lender, Layer.FRONTEND, symptom=fault.kind.value, family=family)


def _plainer(runner: Runner, example: Counterexample, said: Plainer) -> Counterexample | None:
    case = Case(said.call)
    case.expectation = said.expectation
    case.rank, case.check = classify(said.call, said.expectation, (), said.own_check)
    outcome, remarks = runner.run(case, example.variant)
    # A refusal explains no wrong answer, nor the other way round.
    alike = [each for each in faults_in(remarks) if each.verdict.red == example.fault.verdict.red]
    faults = sorted(alike, key=lambda fault: fault.kind is not example.fault.kind)
    return replace(example, case=case, outcome=outcome, fault=faults[0]) if faults else None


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
