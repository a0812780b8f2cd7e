"""What a gate prints: what is new first, and little where it passes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from xpmatrix.gate.changes import Change, of_finding
from xpmatrix.gate.compare import Comparison
from xpmatrix.gate.setup import option_changes, version_changes
from xpmatrix.model.baseline import Baseline
from xpmatrix.model.results import Cell, Finding, Results, judges_all_calls
from xpmatrix.model.scope import Scope
from xpmatrix.report.cause_text import call_of, inputs_in, shared_cause, symptom_of
from xpmatrix.report.causes import Group, Member
from xpmatrix.report.document import text_of
from xpmatrix.report.harm import harm_of
from xpmatrix.report.survey import Column
from xpmatrix.report.wording import baseline_reasons, counted, gist, in_turns, listed

InputOf = Callable[[Change], str]
_MOST_FAILING = 30
_SHARES = (_MOST_FAILING, 20, 12, 6, 2)
_MOST_OTHERWISE = 3
_MOST_STALE = 2
_MOST_NAMES = 4
_LONGEST = 300
_MEANINGS = {
    "new": "a fault in a check that xpmatrix has gained since the baseline",
    "unrepeated": "the process died once, and a fresh one answered the same call",
    "stale": "a known fault that is now gone or milder",
}


@dataclass(frozen=True)
class Summary:
    comparison: Comparison
    baseline: Baseline
    results: Results
    scope: Scope
    input_of: InputOf
    strict: bool
    update: str
    """The command that accepts these results."""

    def headline(self) -> str:
        """What a run opens with, so that a known fault does not read as a new one."""
        if not self.comparison.fails(strict=self.strict):
            others = self.comparison.new or self.comparison.unrepeated or self.scope.narrows
            return "The gate passes." if others else "The gate passes: any fault below is known."
        if not self.comparison.failures:
            return "The gate fails, but only under --strict."
        bugs, others = self._failures
        known = sum(bug in self.baseline.bugs for bug in bugs)
        counts = {
            counted(len(bugs) - known, "new bug"): len(bugs) - known,
            f"{counted(known, 'known bug')} in new places": known,
            f"{counted(len(others), 'change')} for the worse": len(others),
        }
        return f"The gate fails on {', '.join(filter(counts.get, counts))}; see FAIL below."

    @property
    def _failures(self) -> tuple[dict[str, list[tuple[Cell, Finding]]], list[Change]]:
        """Those that are whole findings, by bug, and the others."""
        bugs: dict[str, list[tuple[Cell, Finding]]] = {}
        others = []
        for change in self.comparison.failures:
            if change.bug and (finding := _finding_of(change)):
                bugs.setdefault(change.bug, []).append((change.cell, finding))
            else:
                others.append(change)
        return bugs, others

    def within(self, room: int) -> list[str]:
        """With fewer of each kind of change, the less `room` there is."""
        # An input takes one line whatever it says, and making its case again is slow.
        draft = replace(self, input_of=lambda change: change.case or change.example)
        fitting = (most for most in _SHARES if len(list(draft._lines(most))) <= room)
        return list(self._lines(next(fitting, _SHARES[-1])))

    def _lines(self, most: int) -> Iterator[str]:
        comparison = self.comparison
        bugs, others = self._failures
        worst = sorted(bugs, key=lambda bug: min(harm_of(finding) for _, finding in bugs[bug]))
        shown = worst[: max(most // 2, 1)]
        for bug in shown:
            yield from _bug_lines(bugs[bug], known=bug in self.baseline.bugs)
        if rest := worst[len(shown) :]:
            yield f"FAIL: and {counted(len(rest), 'more bug')}: {listed(rest, _MOST_NAMES)}"
        yield from change_lines("FAIL", others, self.input_of, most)
        lesser = {
            "new": comparison.new,
            "unrepeated": comparison.unrepeated,
            "stale": comparison.stale,
        }
        for label, changes in lesser.items():
            few = _MOST_STALE if label == "stale" and not self.strict else most
            yield from change_lines(label, changes, self.input_of if self.strict else None, few)
            if changes:
                yield f"{label}: that is, {_MEANINGS[label]}; only --strict fails on it"
        yield from change_lines("unrepeated, beside a known fault,", comparison.expected[:1], None)
        yield from _context(comparison, self.baseline, self.results)
        if self.scope.narrows:
            yield f"not gated: {self.scope.left_out()}"
        failed = comparison.fails(strict=self.strict)
        yield from () if failed else _known(self.results)
        yield (
            f"gate {'failed' if failed else 'passed'}: "
            f"{comparison.gated} cells, {len(comparison.failures)} new findings, "
            f"{len(comparison.stale)} stale entries"
        )
        if comparison.failures or comparison.new or comparison.stale:
            yield f"to accept these results: {self.update}"


def _finding_of(change: Change) -> Finding | None:
    return next((f for f in change.cell.findings if _is_told(change, f)), None)


def _is_told(change: Change, finding: Finding) -> bool:
    """A finding that has only grown, or is of no one call, is told in other words."""
    if judges_all_calls(finding.check):
        return False
    same = (finding.bug, finding.example.text) == (change.bug, change.example)
    return same and change.text.endswith(of_finding(change.cell, finding).text)


def _bug_lines(seen: list[tuple[Cell, Finding]], *, known: bool) -> Iterator[str]:
    group = Group([Member(Column(cell.backend), cell, finding) for cell, finding in seen])
    _, cell, finding = group.representative
    cells = list(dict.fromkeys([cell.address, *(each.address for each, _ in seen)]))
    yield (
        f"FAIL {cell.address}: {symptom_of(group)}{inputs_in(group)}, from the "
        f"{'known' if known else 'new'} bug {finding.bug} "
        f"({counted(len(seen), 'new finding')} in {counted(len(cells), 'cell')})"
    )
    fields = {
        "call": text_of(call_of(finding)),
        "result": gist(finding),
        "cause": "".join(group.baseline_reasons[:1]) or shared_cause(group),
        "checks": ", ".join(dict.fromkeys(f"{f.check} is {f.verdict}" for _, f in seen)),
        "also in": listed(cells[1:], _MOST_NAMES),
    }
    yield from (f"    {name:<8}{text[:_LONGEST]}" for name, text in fields.items() if text)


def change_lines(
    label: str, changes: list[Change], input_of: InputOf | None, most: int = _MOST_FAILING
) -> Iterator[str]:
    """Those that fail the gate come with their inputs."""
    most = most if input_of else min(most, _MOST_OTHERWISE)
    for change in in_turns(changes, lambda each: (each.cell.op, each.cell.backend), most):
        yield f"{label} {change.cell.address}: {change.text[:_LONGEST]}"
        if input_of and (text := input_of(change)):
            yield f"    {text[:_LONGEST]}" + f"  # bug {change.bug}" * bool(change.bug)
    if len(changes) > most:
        yield f"{label}: and {len(changes) - most} more" + "; --strict lists them" * (not input_of)


def _context(comparison: Comparison, baseline: Baseline, results: Results) -> Iterator[str]:
    if added := ", ".join(counted(count, what) for what, count in (+comparison.added).items()):
        yield f"new since the baseline's release, and gated only under --strict: {added}"
    if count := comparison.without_cases:
        yield (
            f"the baseline lacks the cases of {counted(count, 'cell')}, so a second fault in a "
            "failing check would pass; --update adds them"
        )
        if comparison.failures:
            yield "if only xpmatrix has changed since the baseline, these faults are old ones"
    for line in version_changes(baseline.versions, results):
        yield f"version differs from the baseline's: {line}"
    for line in option_changes(baseline, results):
        yield f"option differs from the baseline's: {line}"
    if skipped := ", ".join(results.run.skipped_dtypes):
        yield f"not gated, since this run skipped them: all calls with {skipped}"
    for backend, count in (+comparison.unavailable).items():
        yield f"gate skipped {count} cells of {backend}: a library is not installed"


def _known(results: Results) -> Iterator[str]:
    """The worst of the bugs that have a reason."""
    findings = [f for cell in results.cells for f in cell.findings if f.baseline_reason.strip()]
    bugs: dict[str, Finding] = {}
    for finding in sorted(findings, key=lambda each: -each.verdict.severity):
        bugs.setdefault(finding.bug, finding)
    for bug, finding in list(bugs.items())[:_MOST_OTHERWISE]:
        yield f"known {bug}: {baseline_reasons([finding])[0]}"
    if len(bugs) > _MOST_OTHERWISE:
        yield f"known: and {len(bugs) - _MOST_OTHERWISE} more with a reason in the baseline"


def of_update(path: Path, old: Baseline | None, new: Baseline) -> Iterator[str]:
    kept = "\n".join(bug.reason for bug in new.bugs.values())
    for name, bug in old.bugs.items() if old else ():
        if bug.reason not in kept:
            yield f"dropped {name}, whose reason was: {bug.reason}"
    unexplained = sum(not bug.reason.strip() for bug in new.bugs.values())
    yield (
        f"wrote {path}: {len(new.cells)} cells, {len(new.entries)} known findings of "
        f"{counted(len(new.bugs), 'bug')}{f', {unexplained} without a reason' * bool(unexplained)}"
    )
