"""Which layer of a backend is at fault: the frontend, the optimiser or one kernel."""

import bisect
import functools
from dataclasses import dataclass, replace

from xpmatrix.engine.runner import Reply, Runner
from xpmatrix.engine.tally import Counterexample
from xpmatrix.model import Answer, Blame, Death, Kind, Layer, Refusal, Verdict, dtype_info
from xpmatrix.model.dissection import Dissection, Rewrite, SmallModel, Suspect, Symptom
from xpmatrix.model.outcome import HARNESS, TRACING_ARRAY
from xpmatrix.model.traits import Opinion
from xpmatrix.ops.checks import is_own
from xpmatrix.oracle import Fault
from xpmatrix.oracle.expectation import faults_in
from xpmatrix.worker.service import Dissect, FindRewrite

_PATIENCE_AFTER_A_HANG = 0.25
"""Time limits for each part of a call that hung as a whole."""
_LIKE_ERROR = 0.1
_FAR_OVER_BUDGET = 1000
_WORDS = {
    Symptom.CRASH: "crashes the process",
    Symptom.HANG: "does not return",
    Symptom.REFUSAL: "refuses valid inputs",
    Symptom.SHAPE: "gives a wrong shape, or writes past its output",
    Symptom.DTYPE: "gives a result of another type than the model declares",
    Symptom.UNWRITTEN: "leaves part of its output unwritten, so the result is garbage",
    Symptom.VALUE: "gives wrong values, also when it runs alone",
    Symptom.NAN: "mishandles nan",
    Symptom.INFINITY: "mishandles infinity",
    Symptom.CLAMP: "gives the largest finite number for infinity",
    Symptom.ZERO_SIGN: "gives a zero the wrong sign",
}
_DEADLY = (Symptom.CRASH, Symptom.HANG)


@dataclass(frozen=True)
class Evidence:
    blame: Blame
    warnings: tuple[str, ...] = ()
    model: SmallModel | None = None
    """The smallest that shows the fault, where a runtime is to blame."""
    graph_right: bool = False
    """With exact kernels the model would be right, so the frontend only magnifies their errors."""


def investigate(runner: Runner, example: Counterexample) -> Evidence:
    return _Experiment(runner, example).run()


class _Experiment:
    def __init__(self, runner: Runner, example: Counterexample) -> None:
        self._runner, self._example = runner, example
        self._program, self._variant = example.case.program, example.variant
        self._fault, self._parties = example.fault, runner.worker.parties
        self._died = isinstance(example.outcome, Death)

    def run(self) -> Evidence:
        if modelled := self._second_opinion(Opinion.MODEL):
            if not self._shows(modelled):
                party = self._parties.frontend
                cause = f"{party} on constants: the same call does not fail so as a model"
                return Evidence(Blame(cause, party, Layer.FRONTEND, symptom=self._symptom()))
            self._example = replace(self._example, outcome=modelled)
        compiler = self._parties.compiler
        if compiler and self._shows(self._second_opinion(Opinion.UNOPTIMISED)) is False:
            cause = f"{compiler}'s compiler: the same call is right without it"
            return Evidence(Blame(cause, compiler, Layer.OPTIMISER, symptom=self._symptom()))
        outcome = self._example.outcome
        before_any_model = isinstance(outcome, Refusal) and not outcome.kernels
        if before_any_model or (self._died and not self._parties.runtime):
            return Evidence(self._on_frontend(built=False))
        plain = self._dissect()
        if plain.steps is None:
            evidence = Evidence(self._on_frontend(built=False))
        elif self._shows(self._second_opinion(Opinion.UNOPTIMISED)) is False:
            evidence = self._on_optimised(plain)
        else:
            evidence = self._on_kernel(plain) or self._on_the_rest(plain)
        return replace(evidence, warnings=plain.warnings)

    def _second_opinion(self, opinion: Opinion) -> Reply | None:
        hangs = self._fault.verdict is Verdict.HANG
        if opinion not in self._runner.worker.traits.second_opinions:
            return None
        if hangs and opinion is Opinion.REFERENCE:
            return None
        return self._runner.execute(self._program, self._variant, opinion)

    def _faults(self, outcome: Reply) -> list[Fault]:
        return faults_in(self._runner.judge.remarks(self._example.case, outcome, self._variant))

    def _shows(self, outcome: Reply | None) -> bool | None:
        """Whether another way to run the call has this fault too; None if it does not tell."""
        if outcome is None or (not isinstance(outcome, Answer) and not self._is_like(outcome)):
            return None
        return self._is_among(self._faults(outcome))

    def _is_among(self, faults: list[Fault]) -> bool:
        fault = self._fault
        return any(
            other.kind is fault.kind
            and other.verdict.severity >= fault.verdict.severity
            and (other.error or fault.error or 0) >= _LIKE_ERROR * (fault.error or 0)
            for other in faults
        )

    def _outlasts(self, right_kernels: Reply | None) -> bool | None:
        """As `_shows`. A kernel that only adds to an error far over budget is not its cause."""
        if not isinstance(right_kernels, Answer):
            return self._shows(right_kernels)
        faults = self._faults(right_kernels)
        errors = (each.error / (each.budget or 1) for each in faults if each.error)
        slight = self._fault.verdict is Verdict.INEXACT
        return (slight and max(errors, default=0) > _FAR_OVER_BUDGET) or self._is_among(faults)

    def _is_like(self, outcome: Reply) -> bool:
        return type(outcome) is type(self._example.outcome)

    def _dissect(self, *, optimised: bool = False) -> Dissection:
        """A node that ends the process is found by bisection, and becomes the last suspect."""
        patience = _PATIENCE_AFTER_A_HANG if self._fault.verdict is Verdict.HANG else 1

        @functools.cache
        def until(stop: int | None) -> Dissection | Death:
            request = Dissect(self._program, self._variant, optimised, stop)
            reply: Dissection | Death = self._runner.worker.experiment(request, patience)
            return reply

        if not self._died and isinstance(whole := until(None), Dissection):
            return whole
        if isinstance(built := until(0), Death):
            return Dissection()
        counts = range(1, (built.steps or 0) + 1)
        safe = bisect.bisect_left(counts, True, key=lambda stop: isinstance(until(stop), Death))
        found = until(safe)
        assert isinstance(found, Dissection)
        if found.upcoming and isinstance(death := until(safe + 1), Death):
            deadly = replace(found.upcoming, symptom=Symptom.HANG if death.hang else Symptom.CRASH)
            return replace(found, suspects=(*found.suspects, deadly))
        return found

    def _on_kernel(self, dissection: Dissection) -> Evidence | None:
        """A node that fails alone is charged if the fault goes with it, and stays with it alone."""
        suspects, outcome = list(dissection.suspects), self._example.outcome
        if self._died:
            # A write past an output can end the process in a later node.
            fitting = [each for each in suspects if each.symptom in _DEADLY]
            fitting += [each for each in suspects if each.symptom is Symptom.SHAPE]
        elif isinstance(outcome, Refusal):
            fitting = [each for each in suspects if each.symptom is Symptom.REFUSAL]
            fitting += [each for each in suspects if each.answer is None]
        elif self._outlasts(dissection.mended):
            return None
        else:
            suspects = [each for each in suspects if each.symptom is not Symptom.REFUSAL]
            fitting = [each for each in suspects if self._shows(each.answer) is not False]
            # Stray memory may happen to hold the right answer.
            fitting += [each for each in suspects if each.symptom is Symptom.UNWRITTEN]
        return self._charged(fitting[0]) if fitting else None

    def _charged(self, suspect: Suspect) -> Evidence:
        party, symptom = self._parties.runtime, suspect.symptom
        cause = f"{party}'s {suspect.kernel} {_WORDS[symptom]}"
        blame = Blame(cause, party, Layer.KERNEL, suspect.kernel, "", symptom, suspect.dtype)
        if suspect.shapes:
            # What a stray read or write does is chance, so the shapes name the bug.
            named = f"{suspect.shapes}-{symptom}" if symptom is Symptom.REFUSAL else suspect.shapes
            blame = replace(blame, symptom=named, family=suspect.family)
        elif symptom is Symptom.CLAMP:
            blame = replace(blame, family=suspect.family)
        return Evidence(blame, model=suspect.model)

    def _on_optimised(self, plain: Dissection) -> Evidence:
        """The optimiser may do no more than lead a value to a kernel that is wrong on it."""
        optimised = self._dissect(optimised=True)
        if evidence := self._on_kernel(optimised):
            return evidence
        party = self._parties.runtime
        request = FindRewrite(self._program, self._variant, self._died)
        found = self._runner.worker.experiment(request)
        cause = f"{party}'s optimiser breaks the model, which is right with optimisation off"
        if not isinstance(found, Rewrite):
            return Evidence(Blame(cause, party, Layer.OPTIMISER, symptom=self._symptom()))
        kernel = found.kernels[0] if len(found.kernels) == 1 else ""
        family = "-".join(("optimiser", *([found.by] if found.by else found.kernels[:4])))
        cause += f", or with just the pass {found.by} off" * bool(found.by)
        blame = Blame(cause, party, Layer.OPTIMISER, kernel, symptom=self._symptom(), family=family)
        return Evidence(blame, model=found.model)

    def _on_the_rest(self, dissection: Dissection) -> Evidence:
        """No node is to blame by itself."""
        runtime, mended = self._parties.runtime, dissection.mended
        if self._died or (mended and not self._outlasts(mended)):
            cause = f"{runtime} fails on the whole model, though each of its operators works alone"
            return Evidence(Blame(cause, runtime, symptom=self._symptom()))
        if mended is None and isinstance(self._example.outcome, Answer):
            return Evidence(Blame(f"the model or {runtime}: its nodes cannot be run one by one"))
        if detour := self._on_detour(dissection):
            return Evidence(detour)
        exact = mended and self._outlasts(self._second_opinion(Opinion.REFERENCE)) is False
        if exact and (sole := dissection.sole):
            # The op's budget is tighter than that of its one kernel.
            fault, errors = self._fault, sole.model.tolerance or ()
            share = fault.budget / fault.error if fault.budget and fault.error else 0.5
            model = replace(sole.model, tolerance=[error * share for error in errors])
            return self._charged(replace(sole, model=model, shapes=""))
        return Evidence(self._on_frontend(built=True), graph_right=bool(exact))

    def _on_detour(self, dissection: Dissection) -> Blame | None:
        """A cast is the cause if all is right without it; where that is moot, a warning tells."""
        party = self._parties.frontend
        if party == HARNESS or self._runner.op.own_route or self._symptom() != "value":
            return None
        for detour in dissection.detours:
            if not self._faults(detour.answer) if detour.answer else dissection.warnings:
                cause = (
                    f"{party} casts {detour.source} to a type too small for it, here {detour.via}"
                )
                # Floats go one way down, while an integer type may be sent several ways round.
                family = detour.via if dtype_info(detour.source).floating else detour.source
                return Blame(cause, party, Layer.FRONTEND, "Cast", symptom="detour", family=family)
        return None

    def _on_frontend(self, *, built: bool) -> Blame:
        party, runtime = self._parties.frontend, self._parties.runtime
        refused = self._fault.kind is Kind.REFUSAL
        if self._runner.op.own_route and (built or party != HARNESS):
            return self._on_own_route(built=built)
        if party == HARNESS and refused and not built:
            cause = f"xpmatrix knows no way to write this call as a model for {runtime}"
            return Blame(cause, runtime)
        if party == HARNESS:
            part = "how xpmatrix composes this op from builtins" if built else TRACING_ARRAY
            cause = f"a limit of {part}, not of {runtime}"
            return Blame(cause, HARNESS, Layer.FRONTEND, symptom="" if built else "tracing")
        cause = ""
        if built:
            cause = (
                f"{party} builds a faulty model; "
                "the runtime computes each of its operators correctly"
            )
        elif runtime:
            cause = f"{party}'s own Python code, before the runtime gets a model"
        # A check that only this op has is of a rule of its own, which other code keeps.
        case = self._example.case
        own = case.check if is_own(case.rank) and self._fault.verdict.red and not self._died else ""
        symptom = own or self._symptom()
        return Blame(cause, party, Layer.FRONTEND, symptom=symptom, party_only=bool(cause))

    def _on_own_route(self, *, built: bool) -> Blame:
        """The route is the format's own spelling, so it is the limit only if it is shown to be."""
        runtime, symptom = self._parties.runtime, self._symptom()
        if not runtime and self._fault.verdict.red:
            return Blame("the harness's own formula", HARNESS, Layer.KERNEL, symptom=symptom)
        if built and not self._shows(self._second_opinion(Opinion.REFERENCE)):
            cause = f"{runtime} fails on this model, and the format's reference does not"
            return Blame(cause, runtime, symptom=symptom)
        cause = "a limit of how xpmatrix writes this call, not of the backend"
        return Blame(cause, HARNESS, Layer.FRONTEND)

    def _symptom(self) -> str:
        """Of the call as a whole. One formula often gets both a value and a zero's sign wrong."""
        fault = self._fault
        if self._died:
            return fault.verdict.value
        if fault.wanted.raises:
            return "no-error"
        return "value" if fault.kind is Kind.SIGN else fault.kind.value
