"""Faults that no single answer shows: a death that takes several calls, and state that leaks.

Each case is judged on what a sound process answers. These faults get checks of their own, since
it is chance which case meets them.
"""

import contextlib
import itertools
from collections.abc import Callable, Hashable, Iterator

import numpy as np
from msgspec import structs

from xpmatrix.engine.canaries import SHOWN_BY, Canaries
from xpmatrix.engine.findings import sequence_finding
from xpmatrix.engine.sequences import SPARE_REPEATS, find_sequence
from xpmatrix.model import Answer, Death, Outcome, Refusal, Topic, Verdict, combine
from xpmatrix.model.bugs import name_bugs, slug
from xpmatrix.model.outcome import UNKNOWN
from xpmatrix.model.results import DESCRIPTORS, SEQUENCE, STATE, Cell, Finding, NoteData
from xpmatrix.model.text import show
from xpmatrix.model.wanted import Wanted
from xpmatrix.worker.client import Worker
from xpmatrix.worker.process import LaunchError
from xpmatrix.worker.service import Execute
from xpmatrix.worker.trail import Trail
from xpmatrix.worker.wire import pack

_OPENINGS = 48
"""A cache or a pool has stopped growing after so many repeats of one call."""
_QUIET_CALLS = 8


class Watch:
    def __init__(self, worker: Worker, party: str) -> None:
        self._worker = worker
        self._party = UNKNOWN if worker.traits.runtime else party
        self._canaries: Canaries | None = None
        self._confirmed: set[Hashable] = set()

    def run(self, judge: Callable[[], Cell]) -> Cell:
        """The cell that `judge` gives in a sound process, with what else its calls did."""
        worker = self._worker
        if self._canaries is None:
            self._canaries = Canaries(worker)
        worker.trail = trail = Trail()
        cell = judge()
        notes: list[tuple[str, NoteData]] = []
        if trail.inherited and (spurious := self._spurious(trail)):
            notes += self._inherited_state(*spurious)
            worker.restart()
            cell = judge()
        worker.trail = Trail()
        findings = [*self._changed_answers(trail), *self._leaks(trail)]
        for death, calls in sorted(trail.deaths.items(), key=lambda pair: pair[0].reason):
            if not death.hang and (found := self._fatal_sequence(calls, trail.calls, cell)):
                findings.append(self._finding(SEQUENCE, "crash", str(death), found))
            else:
                data = NoteData(Topic.FLAKY, {"death": "hang" if death.hang else "crash"})
                notes.append((f"{death} on a call that a fresh process answered", data))
        if findings or any(not death.hang for death in trail.deaths):
            worker.restart()
        return _amended(cell, findings, notes) if findings or notes else cell

    def _finding(
        self, check: str, symptom: str, message: str, calls: list[Execute], right: object = None
    ) -> Finding:
        wanted = Wanted()
        if isinstance(right, np.ndarray):
            wanted = Wanted(value=right, dtypes=(right.dtype.name,), shape=right.shape)
        return sequence_finding(check, self._party, symptom, message, calls, wanted)

    def _changed_answers(self, trail: Trail) -> Iterator[Finding]:
        assert self._canaries
        history = self._worker.history
        for outcome, found in self._canaries.check(trail.calls):
            if isinstance(outcome, Death) and found:
                symptom = "hang" if outcome.hang else "crash"
                yield self._finding(SEQUENCE, symptom, str(outcome), found)
            elif isinstance(outcome, Death):
                trail.deaths.setdefault(outcome, [*history])
            elif found:
                canary, right = found[-1], self._canaries.first[found[-1]].value
                now = f"gives {show(outcome.value)}" if isinstance(outcome, Answer) else "fails"
                asked = show(canary.program.as_call())
                message = f"it leaves state behind: {asked} {now}, not {show(right)},"
                yield self._leak(SHOWN_BY[canary], message, found, right)

    def _leak(
        self, symptom: str, message: str, calls: list[Execute], right: object = None
    ) -> Finding:
        return self._finding(STATE + slug(symptom), symptom, message, calls, right)

    def _leaks(self, trail: Trail) -> Iterator[Finding]:
        for part, request in sorted(trail.changed.items()):
            yield self._leak(part, f"it leaves the {part} changed", [request])
        if opener := next(filter(self._keeps_opening, reversed(trail.openers)), None):
            message = "it leaves more file descriptors open, however often it is called"
            yield self._leak(DESCRIPTORS, message, [opener])

    def _keeps_opening(self, request: Execute) -> bool:
        """Unlike a library that opens its files on first use."""
        worker, highest, grew = self._worker, 0, 0
        for count in range(_OPENINGS):
            if count - grew >= _QUIET_CALLS or isinstance(worker.ask(request), Death):
                return False
            if worker.leak and worker.leak.descriptors > highest:
                if highest and worker.leak.short_of_descriptors:
                    return True
                highest, grew = worker.leak.descriptors, count
        return _OPENINGS - grew <= _QUIET_CALLS

    def _fatal_sequence(self, calls: list[Execute], own: int, cell: Cell) -> list[Execute] | None:
        """The `own` last calls, or fewer, are of this `cell`."""
        op = _op_of(calls[-1])
        alike = [each for each in calls if _op_of(each) == op]
        plainest = min(alike[-own:], key=lambda each: len(pack(each)))
        repeats = 2 * len(alike) + SPARE_REPEATS
        candidates = [[plainest] * repeats, [calls[-1]] * SPARE_REPEATS]
        candidates += [calls[-own:]] * (own < len(calls)) + [calls]

        def shows(request: Execute, outcome: Outcome) -> bool:
            return isinstance(outcome, Death) and not outcome.hang and _op_of(request) == op

        if not _damages_memory(cell):
            return find_sequence(self._worker, candidates, shows)
        # When a stray write strikes is chance. Only an everyday call can show another fault.
        plain = [each for each in alike[-own:] if all(x.size for x in each.program.inputs)][:1]
        found = find_sequence(self._worker, [plain * repeats], shows)
        return found if found and len(found) > 1 else None

    def _spurious(self, trail: Trail) -> tuple[Execute, Callable[[Outcome], bool]] | None:
        """A call that had a fault in the cell's process, and has none in a fresh one."""
        doubted = {sort: pair for sort, pair in trail.faults.items() if sort not in self._confirmed}
        if not doubted or not self._worker.restarts_cheaply:
            return None
        with contextlib.suppress(LaunchError), self._worker.spare() as ask:
            for sort, (request, is_faulty) in doubted.items():
                if not is_faulty(outcome := ask(request)):
                    return request, is_faulty
                # Most cells of some backends are refused, by the same few lines.
                self._confirmed.update([sort] if isinstance(outcome, Refusal) else [])
        return None

    def _inherited_state(
        self, victim: Execute, is_faulty: Callable[[Outcome], bool]
    ) -> Iterator[tuple[str, NoteData]]:
        def shows(request: Execute, outcome: Outcome) -> bool:
            return request == victim and is_faulty(outcome)

        earlier = itertools.takewhile(lambda each: each != victim, self._worker.history)
        if found := find_sequence(self._worker, [[*earlier, victim]], shows):
            ops = ", ".join(dict.fromkeys(map(_op_of, found[:-1])))
            if ops and ops != _op_of(victim):
                text = f"it fails after a call of {ops}, so it was judged in a fresh process"
                yield text, NoteData(Topic.STATE, {"after": ops})


def _op_of(request: Execute) -> str:
    return request.program.nodes[-1].op


def _damages_memory(cell: Cell) -> bool:
    """Whether its cases give ground to think so."""
    dies = cell.verdict in (Verdict.CRASH, Verdict.HANG)
    return dies or bool(cell.cases and cell.cases.erratic)


def _amended(cell: Cell, findings: list[Finding], notes: list[tuple[str, NoteData]]) -> Cell:
    new = {finding.key: finding for finding in reversed(findings)}.values()
    every = sorted([*cell.findings, *new], key=lambda finding: -finding.verdict.severity)
    checks: dict[str, Verdict] = cell.checks | {
        finding.check: finding.verdict for finding in reversed(every) if finding in new
    }
    notes = [*cell.noted(), *notes]
    cell = structs.replace(
        cell,
        verdict=combine(checks.values()),
        checks=dict(sorted(checks.items())),
        findings=every,
        notes=[text for text, _ in notes],
        note_data=[data for _, data in notes],
    )
    name_bugs(cell)
    return cell
