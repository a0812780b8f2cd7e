"""Running one cell."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from msgspec import structs

from xpmatrix.dtypes._standard import ALL, COMPLEX, HALF, NONE
from xpmatrix.engine import exhaustive
from xpmatrix.engine.accuracy import ErrorTracker
from xpmatrix.engine.advisories import advisories_of
from xpmatrix.engine.case_log import CaseRecorder, beyond, whole_if_empty
from xpmatrix.engine.cases import replayed_cases
from xpmatrix.engine.crashed_checks import CrashedChecks
from xpmatrix.engine.erratic import Repeater
from xpmatrix.engine.everyday import is_everyday
from xpmatrix.engine.findings import findings_of, unsupported
from xpmatrix.engine.judge import COMPLEX_SINCE, Judge, budget_for
from xpmatrix.engine.omissions import Omissions
from xpmatrix.engine.partners import Partners, dtypes_met
from xpmatrix.engine.plan import EXHAUSTIVE, Plan, Stretch
from xpmatrix.engine.profile import Profile
from xpmatrix.engine.runner import Reply, Runner
from xpmatrix.engine.tally import Counterexample, Tally
from xpmatrix.engine.transport import Obstacle, Transport
from xpmatrix.model import (
    Answer,
    Call,
    Death,
    Kind,
    Layer,
    Origin,
    Refusal,
    Topic,
    Verdict,
    combine,
)
from xpmatrix.model.bugs import name_bugs
from xpmatrix.model.cases import with_variant
from xpmatrix.model.outcome import THE_BACKEND
from xpmatrix.model.program import Program
from xpmatrix.model.results import Cell, Culprit, Example, Finding, NoteData, Reason
from xpmatrix.ops import Case, Op, memory
from xpmatrix.ops.checks import UNSPECIFIED
from xpmatrix.oracle import Fault, Note, Remark
from xpmatrix.oracle.expectation import Waived, faults_in
from xpmatrix.worker.client import Worker

_EXTENSIONS = ("linalg", "fft")
_HANGS_PER_CELL = 2


@dataclass(frozen=True)
class Address:
    suite: str
    op: Op
    dtype: str
    backend: str
    base: str = ""
    """The library behind a named backend, which is the party to its faults."""

    def __str__(self) -> str:
        return f"{self.suite}/{self.op.name}/{self.dtype}/{self.backend}"

    def cell(self, checks: dict[str, Verdict], findings: list[Finding]) -> Cell:
        op = self.op
        for finding in findings:
            if finding.blame and finding.blame.party == THE_BACKEND:
                finding.blame = structs.replace(finding.blame, party=self.base or self.backend)
        cell = Cell(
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
        name_bugs(cell)
        return cell

    def unjudged(self, verdict: Verdict, message: str, reason: Reason | None = None) -> Cell:
        """A cell with one reason in place of any check's result."""
        finding = Finding("ordinary", verdict, Kind.REFUSAL, message, Example(), reason=reason)
        if verdict is Verdict.UNSUPPORTED:
            finding.blame = Culprit(THE_BACKEND, Layer.UNKNOWN)
        return self.cell({finding.check: verdict}, [finding])


def runner_for(address: Address, worker: Worker, plan: Plan, kind: type[Runner] = Runner) -> Runner:
    traits = replace(worker.traits, api_version=plan.api_version or worker.traits.api_version)
    budget = budget_for(plan.budgets, address.op.name, address.dtype, address.backend)
    known = plan.known.get(str(address).casefold(), [])
    return kind(worker, Judge(address.op, traits, budget), address.dtype, known)


class CellRun:
    def __init__(
        self,
        address: Address,
        worker: Worker,
        transport: Transport,
        plan: Plan,
        kind: type[Runner] = Runner,
    ) -> None:
        self.address, self.op, self.plan = address, address.op, plan
        self.transport = transport
        self.runner = runner_for(address, worker, plan, kind)
        traits, self.budget = self.runner.judge.traits, self.runner.judge.budget
        self.omissions, self.partners = Omissions(self.runner), Partners(self.runner)
        self.skipped: set[str] = set()
        self.tally, self.errors = Tally(), ErrorTracker(address.dtype)
        self.recorder, self.repeater = CaseRecorder(address.dtype), Repeater(worker)
        self.profile = Profile(self.op, address.dtype, plan, traits)
        self.obstacle: Obstacle | None = None
        self.absent = False
        self.crashed = CrashedChecks(plan, str(address), worker.restarts_cheaply)

    def run(self) -> Cell:
        op, dtype = self.op, self.address.dtype
        self.runner.worker.begin_cell()
        # Only a dtype of the standard is one that a backend must take in.
        exempt = op.tests_transport and not (op.since and op.checks_memory and dtype in HALF)
        if not exempt and (problem := self.transport.problem(dtype)):
            return self._unasked(self._absence() or problem)
        self._try(self.profile.fixed())
        if self._goes_on():
            self._try(self.profile.random())
            with self.runner.patient():
                self._try(self.profile.large())
            if self.plan.profile == EXHAUSTIVE and exhaustive.is_scanned(op, dtype):
                self._try(exhaustive.cases_of(op, self._stretches()))
        self._replay()
        cell = self._conclude()
        cell.calls, cell.values = self.runner.calls, self.tally.values
        cell.advisories = advisories_of(self.tally)
        if cell.verdict not in (Verdict.UNSUPPORTED, Verdict.UNAVAILABLE):
            cell.cases, cell.accuracy = self.recorder.log(), self.errors.accuracy()
        blamed = {finding.blame.kernel for finding in cell.findings if finding.blame} - {""}
        cell.kernels = sorted(self.tally.kernels | blamed)
        for kernel, tensor_type in sorted(self.tally.kernels_right):
            cell.kernels_right.setdefault(kernel, []).append(tensor_type)
        return cell

    def _goes_on(self) -> bool:
        """Whether the fixed cases give ground to try others."""
        return bool(self.tally.answered)

    def _stretches(self) -> Iterator[Stretch]:
        """The command line scans ahead, for all backends at once. Plain pytest leaves it here."""
        address, whole = str(self.address), True
        for number in range(exhaustive.STRETCHES):
            stretch = self.plan.scanned.get(address, {}).get(number)
            stretch = stretch or exhaustive.scan(self.op, number, {address: self.runner})[0]
            whole &= stretch.whole
            yield stretch
        self.errors.exhaustive = whole

    def _unasked(self, obstacle: Obstacle) -> Cell:
        if fatal := obstacle.fatal:
            return self.address.cell({fatal.check: fatal.verdict}, [structs.replace(fatal)])
        return self.address.unjudged(Verdict.UNSUPPORTED, obstacle.message, obstacle.reason)

    def _absence(self) -> Obstacle | None:
        """Why a function of an extension cannot be looked up, which outranks a missing dtype."""
        if not self.op.since or self.op.name.partition(".")[0] not in _EXTENSIONS:
            return None
        outcome = self.runner.execute(Program.of(Call(self.op.name)))
        absent = isinstance(outcome, Refusal) and outcome.stage == "lookup"
        return Obstacle(str(outcome), Reason(str(outcome))) if absent else None

    def _replay(self) -> None:
        variants = {"", *(variant.name for variant in self.runner.worker.traits.variants)}
        for case, variant in replayed_cases(self.op, self.runner.known):
            spared = self._is_stuck() or self._may_hang(case)
            if variant in variants and not spared and not self._skips(case):
                outcome, remarks = self.runner.run(case, variant)
                remarks = self.omissions.waive(case, outcome, remarks)
                # A stored input that now passes says nothing new, and would inflate the counts.
                if faults_in(remarks) and not self._falls_to_a_partner(case, outcome, remarks):
                    self.tally.add(case, variant, case.check, outcome, remarks)

    def _is_stuck(self) -> bool:
        tally = self.tally
        if self.absent or not tally.answered:
            return self.absent or tally.hangs > 0
        return tally.hangs >= _HANGS_PER_CELL and tally.hangs > tally.edge_hangs

    def _may_hang(self, case: Case) -> bool:
        """Hangs on edge input end the edge cases alone, so that everyday input has its verdict."""
        return self.tally.hangs >= _HANGS_PER_CELL and not is_everyday(case)

    def _try(self, cases: Iterable[Case]) -> None:
        for case in cases:
            if self._is_stuck() or (not self.tally.answered and self.profile.gives_up(case)):
                self.recorder.cut_short |= case.origin is Origin.FIXED
                return
            self.recorder.offer(case)
            # A probe of memory has an answer even where the op has none.
            if self._skips(case) or (case.named_check in memory.CHECKS and not self.tally.answered):
                self.recorder.leave_out(case, "", case.check)
            elif self._may_hang(case):
                self.recorder.leave_out(case, "", case.check, "the cell has hung on edge input")
            elif obstacle := self._obstacle(case):
                self.obstacle = self.obstacle or obstacle
                self.recorder.leave_out(case, "", case.check, obstacle.message)
            elif ran := self._run(case, "", case.check):
                self._file(case, *ran)

    def _obstacle(self, case: Case) -> Obstacle | None:
        return None if self.op.tests_transport else self.transport.obstacle(case)

    def _file(self, case: Case, outcome: Reply, remarks: list[Remark]) -> None:
        remarks = self.omissions.waive(case, outcome, remarks)
        if why := self._falls_to_a_partner(case, outcome, remarks):
            self.recorder.leave_out(case, "", case.check, why)
            return
        faults = self._add(case, "", case.check, outcome, remarks)
        failed = any(isinstance(remark, Fault | Waived) for remark in remarks)
        if isinstance(outcome, Refusal) and failed and not self.tally.answered:
            self.absent = outcome.stage == "lookup" and not case.named_check
        elif isinstance(outcome, Answer) and faults is not None and case.check != UNSPECIFIED:
            self._vary(case, outcome, faults)

    def _add(
        self,
        case: Case,
        variant: str,
        check: str,
        outcome: Reply,
        remarks: list[Remark],
        known: list[Fault] | None = None,
    ) -> list[Fault] | None:
        """Its faults, if they are steady and count. A variant's case has the `known` ones."""
        waived = next((remark for remark in remarks if isinstance(remark, Waived)), None)
        faults = own = faults_in(remarks)
        if isinstance(outcome, Answer):
            faults = own + self.runner.judge.behind(case, outcome, own)
        faults = whole_if_empty(case, faults)
        if known:
            faults = beyond(faults, known)
            # The reducer would take a fault of a like sort for the one that the case has anyway.
            sorts = {(fault.verdict, fault.kind) for fault in known}
            remarks = [f for f in beyond(own, known) if (f.verdict, f.kind) not in sorts]
        if remarks or not known:
            self.tally.add(case, variant, check, outcome, remarks)
        if waived:
            excuse = waived.remark
            why = excuse.text if isinstance(excuse, Note) else excuse.message
            self.recorder.leave_out(case, variant, check, why)
            return None
        if isinstance(outcome, Answer) and (own or not variant):
            self.errors.add_answer(case, outcome)
        erratic = self.repeater.is_erratic(case, variant, outcome, faults)
        self.recorder.add(case, variant, check, faults, erratic)
        return None if erratic or any(f.kind is Kind.REFUSAL for f in faults) else faults

    def _run(
        self, case: Case, variant: str, check: str, plain: Answer | None = None
    ) -> tuple[Reply, list[Remark]] | None:
        """None where the check has crashed, and this case is not worth its cost."""
        if not self.crashed.ends(check):
            share = self.crashed.time_share(with_variant(case.id, variant), check)
            with self.runner.hurried(share):
                outcome, remarks = self.runner.run(case, variant, plain)
            self.crashed.add(check, outcome)
            if share == 1 or not (isinstance(outcome, Death) and outcome.hang):
                return outcome, remarks
        self.recorder.leave_out(case, variant, check)
        return None

    def _skips(self, case: Case) -> bool:
        skipped = self.plan.skipped_dtypes
        met = dtypes_met(case).intersection(skipped) if skipped else set()
        self.skipped |= met
        return bool(met)

    def _falls_to_a_partner(self, case: Case, outcome: Reply, remarks: list[Remark]) -> str:
        """If a refusal is the finding of another dtype's cell, the note that this one makes."""
        if not isinstance(outcome, Refusal) or outcome.stage == "lookup" or not faults_in(remarks):
            return ""
        if not (partner := self.partners.lacking(case)):
            return ""
        text = f"cases with {partner} were left out: the op refuses that dtype by itself too"
        self.tally.notes.add(Note(text, Topic.COVERAGE, {"partner": partner}))
        return text

    def _vary(self, case: Case, plain: Answer, faults: list[Fault]) -> None:
        """Repeat a case in the backend's other ways to run it. A fault must not hide theirs."""
        for variant in self.profile.variants(case, held=not faults):
            if not (ran := self._run(case, variant.name, variant.check, plain)):
                continue
            outcome, remarks = ran
            if isinstance(outcome, Refusal) and outcome.stage == "input":
                # A library need not take in every memory layout that NumPy can make.
                why = f"the backend does not take {variant.name} inputs"
                self.recorder.leave_out(case, variant.name, variant.check, why)
            else:
                self._add(case, variant.name, variant.check, outcome, remarks, faults)

    def _conclude(self) -> Cell:
        tally = self.tally
        examples = tally.counterexamples()
        if not tally.answered and all(each.fault.kind is Kind.REFUSAL for each in examples):
            if examples:
                return self._refused(examples, [])
            if tally.waived:
                omitted = [note for note in self._notes() if note.topic is Topic.OMITTED]
                return self._refused(tally.waived.values(), omitted)
            if self.obstacle:
                return self._unasked(self.obstacle)
            if self.skipped:
                message = f"its cases need a skipped dtype: {', '.join(sorted(self.skipped))}"
                return self.address.unjudged(Verdict.UNAVAILABLE, message)
            if not tally.held - {UNSPECIFIED}:
                raise RuntimeError("the record has no case that can fail")
        findings = findings_of(self.runner, tally)
        checks = dict.fromkeys([*tally.held, *tally.waived], Verdict.PASS)
        # Findings come worst first.
        checks |= {finding.check: finding.verdict for finding in reversed(findings)}
        route = "composed" if "composed" in tally.routes else max(tally.routes, default="")
        cell = self.address.cell(dict(sorted(checks.items())), findings)
        return self._noted(structs.replace(cell, route=route), self._notes())

    def _refused(self, examples: Iterable[Counterexample], notes: list[Note]) -> Cell:
        """The cell of an op that answered nothing."""
        first = min(examples, key=lambda each: (each.check != "ordinary", each.preference))
        finding = unsupported(self.runner, first)
        if first.case.size > 64:
            finding = structs.replace(finding, example=Example())
        return self._noted(self.address.cell({finding.check: finding.verdict}, [finding]), notes)

    def _noted(self, cell: Cell, notes: list[Note]) -> Cell:
        since = min(self.tally.missed_versions, default="")
        if cell.since and since > cell.since:
            text = f"it misses only what the standard asks from {since} on"
            notes = [*notes, Note(text, Topic.VERSION, {"since": since})]
        data = [NoteData(note.topic, dict(note.values)) for note in notes]
        return structs.replace(cell, notes=[note.text for note in notes], note_data=data)

    def _notes(self) -> list[Note]:
        notes = sorted(self.tally.notes, key=lambda note: note.text)
        if self.obstacle:
            notes.append(Note(f"some cases were left out: {self.obstacle.message}", Topic.COVERAGE))
        if self.budget:
            text = f"budget changed to {self.budget.limit:g}: {self.budget.reason}"
            notes.append(Note(text, Topic.BUDGET))
        return notes
