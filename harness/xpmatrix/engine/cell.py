"""Running one cell."""

import traceback
from collections.abc import Iterable
from dataclasses import dataclass, replace

from msgspec import structs

from xpmatrix.dtypes._standard import ALL, COMPLEX, NONE
from xpmatrix.engine.assess import COMPLEX_SINCE, Assessor, budget_for
from xpmatrix.engine.bench import Bench, Observation, Unavailable
from xpmatrix.engine.chance import Chance
from xpmatrix.engine.effort import Effort
from xpmatrix.engine.findings import findings_of, unsupported
from xpmatrix.engine.plan import Plan
from xpmatrix.engine.record import Op
from xpmatrix.engine.tally import Tally
from xpmatrix.engine.transport import Transport
from xpmatrix.engine.trials import UNSPECIFIED, Trial, fixed_trials, random_trials, replayed_trials
from xpmatrix.model.call import Call
from xpmatrix.model.outcome import Answer, Refusal
from xpmatrix.model.results import Cell, Example, Finding
from xpmatrix.model.verdict import Kind, Verdict, combine
from xpmatrix.worker.client import Worker

_EXTENSIONS = ("linalg", "fft")
_DEATHS_PER_CHECK = 3
_HANGS_PER_CELL = 2


@dataclass(frozen=True)
class Address:
    suite: str
    op: Op
    dtype: str
    backend: str

    def __str__(self) -> str:
        return f"{self.suite}/{self.op.name}/{self.dtype}/{self.backend}"

    def cell(self, checks: dict[str, Verdict], findings: list[Finding]) -> Cell:
        op = self.op
        return Cell(
            self.suite,
            op.name,
            self.dtype,
            self.backend,
            combine(checks.values()),
            calls=0,
            values=0,
            checks=checks,
            findings=findings,
            section=op.section,
            since=op.since and max(op.since, COMPLEX_SINCE if self.dtype in COMPLEX else ""),
            extension=self.dtype not in ALL + NONE,
        )

    def unjudged(self, verdict: Verdict, message: str) -> Cell:
        """A cell with one reason in place of any check's result."""
        finding = Finding("ordinary", verdict, Kind.REFUSAL, message, Example())
        return self.cell({finding.check: verdict}, [finding])


def run_cell(address: Address, worker: Worker, transport: Transport, plan: Plan) -> Cell:
    try:
        return _CellRun(address, worker, transport, plan).run()
    except Unavailable as absent:
        return address.unjudged(Verdict.UNAVAILABLE, str(absent))
    except Exception:
        return address.unjudged(Verdict.ERROR, traceback.format_exc()[-3000:])


class _CellRun:
    def __init__(self, address: Address, worker: Worker, transport: Transport, plan: Plan) -> None:
        self.address, self.op, self.plan = address, address.op, plan
        self.transport = transport
        traits = replace(worker.traits, api_version=plan.api_version or worker.traits.api_version)
        self.budget = budget_for(plan.budgets, self.op.name, address.dtype, address.backend)
        self.bench = Bench(worker, Assessor(self.op, traits, self.budget))
        self.tally = Tally()
        self.effort = Effort(self.op, address.dtype, plan.depth, traits)
        self.obstacle = ""
        self.absent = False

    def run(self) -> Cell:
        op, dtype, plan = self.op, self.address.dtype, self.plan
        self.bench.worker.begin_cell()
        if not op.tests_transport and (problem := self.transport.problem(dtype)):
            return self.address.unjudged(Verdict.UNSUPPORTED, self._absence() or problem)
        self._replay(replayed_trials(op, plan.known.get(str(self.address).casefold(), [])))
        self._try(self.effort.fixed(fixed_trials(op, dtype, plan)))
        if self.tally.answered:
            chance = Chance(self.tally, plan.depth)
            drawn = self.effort.random(random_trials(op, dtype, plan))
            self._try(filter(chance.admits, drawn), chance)
        return structs.replace(self._conclude(), calls=self.bench.calls, values=self.tally.values)

    def _absence(self) -> str:
        """Why a function of an extension cannot be looked up, which outranks a missing dtype."""
        if not self.op.since or self.op.name.partition(".")[0] not in _EXTENSIONS:
            return ""
        outcome = self.bench.run(Call(self.op.name))
        return str(outcome) if isinstance(outcome, Refusal) and outcome.stage == "lookup" else ""

    def _replay(self, trials: Iterable[Trial]) -> None:
        variants = {"", *(variant.name for variant in self.bench.worker.traits.variants)}
        for trial in trials:
            if trial.variant in variants:
                seen = self.bench.observe(trial, trial.variant)
                # A stored input that now passes says nothing new, and would inflate the counts.
                if seen.faults:
                    self.tally.add(trial.check, seen, replayed=True)

    def _try(self, trials: Iterable[Trial], chance: Chance | None = None) -> None:
        tally = self.tally
        for trial in trials:
            if self.absent or tally.hangs >= (_HANGS_PER_CELL if tally.answered else 1):
                return
            if tally.deaths[trial.check] >= _DEATHS_PER_CHECK:
                continue
            if not self.op.tests_transport and (obstacle := self.transport.obstacle(trial)):
                self.obstacle = self.obstacle or obstacle
                continue
            seen = self.bench.observe(trial, trial.variant)
            if chance and chance.is_stray_refusal(seen):
                tally.notes.add(f"a random case of the check {trial.check} was refused")
                continue
            tally.add(trial.check, seen)
            if isinstance(seen.outcome, Refusal) and seen.faults and not tally.answered:
                self.absent = seen.outcome.stage == "lookup" and not trial.case.check
            elif not seen.faults and trial.check != UNSPECIFIED:
                self._vary(seen)

    def _vary(self, plain: Observation) -> None:
        """Repeat a case that held in each of the backend's other ways to run it."""
        if not isinstance(plain.outcome, Answer):
            return
        for variant in self.effort.variants(plain.trial):
            if self.tally.deaths[variant.check] >= _DEATHS_PER_CHECK:
                continue
            seen = self.bench.observe(plain.trial, variant.name, plain.outcome)
            # A library need not take in every memory layout that NumPy can make.
            if not (isinstance(seen.outcome, Refusal) and seen.outcome.stage == "input"):
                self.tally.add(variant.check, seen)

    def _conclude(self) -> Cell:
        tally = self.tally
        witnesses = list(tally.witnesses.values())
        if not tally.answered and all(w.fault.kind is Kind.REFUSAL for w in witnesses):
            if witnesses:
                first = min(witnesses, key=lambda w: (w.check != "ordinary", w.preference))
                finding = unsupported(self.bench, first)
                if first.seen.trial.size > 64:
                    finding = structs.replace(finding, example=Example())
                return self.address.cell({finding.check: finding.verdict}, [finding])
            if self.obstacle:
                return self.address.unjudged(Verdict.UNSUPPORTED, self.obstacle)
            if not set(tally.held) - {UNSPECIFIED}:
                raise RuntimeError("the record has no case that can fail")
        findings = findings_of(self.bench, tally)
        checks = dict.fromkeys(tally.held, Verdict.PASS)
        # Findings come worst first.
        checks |= {finding.check: finding.verdict for finding in reversed(findings)}
        route = "composed" if "composed" in tally.routes else max(tally.routes, default="")
        cell = self.address.cell(dict(sorted(checks.items())), findings)
        return structs.replace(cell, notes=self._notes(), route=route)

    def _notes(self) -> list[str]:
        notes = sorted(self.tally.notes)
        for reason in sorted(self.bench.worker.unconfirmed):
            notes.append(f"{reason} on a call that a fresh process answered")
        if self.obstacle:
            notes.append(f"some cases were left out: {self.obstacle}")
        if self.budget:
            notes.append(f"budget changed to {self.budget.limit:g}: {self.budget.reason}")
        return notes
