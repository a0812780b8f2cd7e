"""What is worse, and what is better, than a baseline has it."""

import collections
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from xpmatrix.gate import changes
from xpmatrix.gate.cases import GROWTH_LIMIT, CaseComparison, Regression, Worse
from xpmatrix.gate.changes import Change
from xpmatrix.gate.schema1 import is_beyond_release
from xpmatrix.model import Kind, Origin, Topic, Verdict, combine
from xpmatrix.model.baseline import Baseline, Entry
from xpmatrix.model.cases import Failure, family
from xpmatrix.model.catalogue import Catalogue, added, cells_of
from xpmatrix.model.results import Cell, Finding, Key, judges_all_calls
from xpmatrix.model.scope import EVERYTHING, Scope


@dataclass
class Comparison:
    failures: list[Change] = field(default_factory=list)
    new: list[Change] = field(default_factory=list)
    """Faults in cells, checks and cases that the baseline's release did not have."""
    added: collections.Counter[str] = field(default_factory=collections.Counter)
    """How many of each it did not have, whether or not they hold."""
    unrepeated: list[Change] = field(default_factory=list)
    """Deaths that no calls repeat, where the baseline gives no ground to expect one."""
    expected: list[Change] = field(default_factory=list)
    """The other such deaths."""
    stale: list[Change] = field(default_factory=list)
    """What the baseline holds that no longer applies."""
    unavailable: collections.Counter[str] = field(default_factory=collections.Counter)
    """Cells of the baseline that could not run here, by backend."""
    gated: int = 0
    without_cases: int = 0
    """Cells of which the run has the cases, but the baseline only the findings."""

    def fails(self, *, strict: bool) -> bool:
        return bool(self.failures or (strict and (self.new or self.unrepeated or self.stale)))


class Gate:
    def __init__(self, baseline: Baseline, catalogue: Catalogue, scope: Scope = EVERYTHING) -> None:
        """The `catalogue` is that of the release that makes the cells."""
        self._scope = scope
        self._cells = {address.casefold(): v for address, v in baseline.cells.items()}
        self._cases = {address.casefold(): log for address, log in baseline.cases.items()}
        self._entries: dict[str, list[Entry]] = collections.defaultdict(list)
        for entry in baseline.entries:
            self._entries[entry.cell.casefold()].append(entry)
        self._old_checks, self._old_forms = set(baseline.checks), baseline.forms
        self._built_in, self._added = cells_of(catalogue), added(baseline.catalogue, catalogue)

    def compare(self, cells: Iterable[Cell]) -> Comparison:
        """Only the cells that were run are gated."""
        comparison = Comparison()
        for cell in cells:
            if cell.verdict is Verdict.UNAVAILABLE:
                comparison.unavailable[cell.backend] += cell.address.casefold() in self._cells
            else:
                self._compare(cell, comparison)
                comparison.gated += cell.verdict is not Verdict.ERROR
        return comparison

    def _compare(self, cell: Cell, comparison: Comparison) -> None:
        address = cell.address.casefold()
        before, entries = self._cells.get(address), self._entries.get(address, [])
        log = self._cases.get(address)
        for death, expected in unrepeated_deaths(cell, entries, bool(log and log.erratic)):
            (comparison.expected if expected else comparison.unrepeated).append(death)
        if cell.verdict is Verdict.UNSUPPORTED:
            if before not in (None, cell.verdict):
                why = f": {cell.findings[0].message}" if cell.findings else ""
                text = f"lost support: was {before}, now {cell.verdict}{why}"
                comparison.failures.append(Change(cell, text))
            return
        comparison.failures += _unaccounted(cell, before)
        if log and cell.cases and all(entry.accepted for entry in entries):
            cases = CaseComparison(log, cell.cases, {entry.key for entry in entries})
            _compare_cases(cell, cases, entries, comparison, self._scope)
        else:
            self._compare_findings(cell, before, [e for e in entries if e.accepted], comparison)

    def _compare_findings(
        self, cell: Cell, before: Verdict | None, entries: list[Entry], comparison: Comparison
    ) -> None:
        """Where one side lacks the cases, a finding is known by its check, verdict and kind."""
        place = (cell.suite.casefold(), cell.op.casefold(), cell.dtype.casefold())
        is_added = before is None and place in self._added
        added_checks: set[str] = set()
        from_schema1 = cell.address.casefold() not in self._cases
        if cell.cases and before not in (None, Verdict.UNSUPPORTED):
            comparison.without_cases += from_schema1
            if from_schema1 and self._old_checks and place in self._built_in:
                added_checks = cell.checks.keys() - self._old_checks
        comparison.added.update(cell=is_added, check=len(added_checks))
        known = {entry.key: entry for entry in entries}
        forms = self._old_forms.get("/".join(place[:2]), {}) if from_schema1 else {}
        for finding, text in _unknown(cell, before, known):
            if not self._scope.has(cell, finding):
                continue
            is_new = is_added or finding.check in added_checks
            is_new |= bool(before and is_beyond_release(cell, finding, before, known, forms))
            change = changes.of_finding(cell, finding, text, "new cell: " * (not before))
            (comparison.new if is_new else comparison.failures).append(change)
        if cell.verdict is not Verdict.ERROR:
            if before is Verdict.UNSUPPORTED:
                comparison.stale.append(Change(cell, f"was unsupported, now {cell.verdict}"))
            found = {finding.key for finding in cell.findings}
            gone = (e for e in entries if e.key not in found and self._scope.has_check(e.check))
            comparison.stale += (changes.of_gone(cell, entry.key) for entry in gone)


def _unknown(
    cell: Cell, before: Verdict | None, known: dict[Key, Entry]
) -> Iterator[tuple[Finding, str]]:
    """The findings that the entries lack, or have far less of, and for these by how much."""
    for finding in cell.findings:
        if entry := known.get(finding.key):
            if entry.error and finding.error and finding.error >= GROWTH_LIMIT * entry.error:
                grown = f"from {entry.error:.3g} to {finding.error:.3g} {finding.measure}"
                yield finding, f"the error grew {grown.rstrip()}"
        elif not _is_progress(finding, before, known):
            yield finding, ""


def _compare_cases(
    cell: Cell, cases: CaseComparison, entries: list[Entry], comparison: Comparison, scope: Scope
) -> None:
    every = list(cases.regressions())
    regressions = [each for each in every if scope.has_failure(cell, each.failure)]
    worse = [each for each in regressions if each.how is not Worse.ADDED]
    findings = [finding for finding in cell.findings if scope.has(cell, finding)]
    lost = (each for each in cases.lost() if scope.has_check(each.check))
    comparison.failures += (changes.of_lost(cell, each) for each in lost)
    comparison.failures += _regression_changes(cell, findings, worse, cases)
    on_added = (each for each in regressions if each.how is Worse.ADDED)
    comparison.new += changes.of_regressions(cell, on_added, cases.worst)
    comparison.added.update(case=cases.added())
    # A case that is left out may have shrunk to a finding that counts.
    unseen = {_fault_kind(each.failure) for each in every if each.how is not Worse.ADDED}
    unseen -= {_fault_kind(each.failure) for each in worse}
    for finding in findings:
        compared = finding.origin is Origin.FIXED or (
            finding.origin is Origin.RANDOM and cases.same_random
        )
        if (not compared or _fault_kind(finding) in unseen) and not cases.is_known(*finding.key):
            comparison.failures.append(changes.of_finding(cell, finding))
    mended = cases.mended(each for each in every if each.how is not Worse.ADDED)
    entries = [entry for entry in entries if scope.has_check(entry.check)]
    in_scope = [failure for failure in mended if scope.has_check(failure.check)]
    comparison.stale += _stale(cell, cases, entries, in_scope, bool(worse))


def _stale(
    cell: Cell, cases: CaseComparison, entries: list[Entry], mended: list[Failure], worse: bool
) -> Iterator[Change]:
    found = {_fault_kind(finding) for finding in cell.findings}
    gone = [e for e in entries if _fault_kind(e) not in found and not cases.is_erratic(e.check)]
    # A fault that has only given way to a worse one is not mended.
    gone = [entry for entry in gone if not worse or _fault_kind(entry) in map(_fault_kind, mended)]
    yield from (changes.of_gone(cell, entry.key) for entry in gone)
    reported = set(map(_fault_kind, gone))
    yield from changes.of_mended(cell, (f for f in mended if _fault_kind(f) not in reported))


def _fault_kind(fault: Finding | Entry | Failure) -> tuple[Verdict, Kind, str]:
    """Shrinking may move a finding to another check, but not to or from one without cases."""
    return family(fault.verdict), fault.kind, fault.check if judges_all_calls(fault.check) else ""


def _regression_changes(
    cell: Cell, findings: list[Finding], worse: list[Regression], cases: CaseComparison
) -> Iterator[Change]:
    """A finding that the baseline lacks has a shrunk example, so it is shown for its cases."""
    unknown = [each for each in worse if not cases.is_known(*each.failure.key)]
    kinds = {_fault_kind(each.failure) for each in unknown}
    reported = set()
    for finding in findings:
        if _fault_kind(finding) in kinds and not cases.is_known(*finding.key):
            reported.add(_fault_kind(finding))
            yield changes.of_finding(cell, finding)
    rest = (
        each
        for each in worse
        if cases.is_known(*each.failure.key) or _fault_kind(each.failure) not in reported
    )
    yield from changes.of_regressions(cell, rest, cases.worst)


def unrepeated_deaths(
    cell: Cell, entries: Iterable[Entry] = (), erratic: bool = False
) -> Iterator[tuple[Change, bool]]:
    """Each with whether it is expected: a known fault may be slow, or crash another call."""
    known = {entry.verdict for entry in entries}
    for text, data in cell.noted():
        if data.topic is Topic.FLAKY:
            slow = bool(known) and data.values.get("death") == Verdict.HANG
            yield Change(cell, text), slow or erratic or any(each.fatal for each in known)


def _unaccounted(cell: Cell, before: Verdict | None) -> Iterator[Change]:
    """Only a file that another tool wrote has a verdict without its finding."""
    accounted = combine([Verdict.PASS, *(finding.verdict for finding in cell.findings)])
    allowed = Verdict.PARTIAL if before is Verdict.UNSUPPORTED else before or Verdict.PASS
    if cell.verdict.severity > max(accounted.severity, allowed.severity):
        yield Change(cell, f"is {cell.verdict}, was {before or 'not in the baseline'}")


def _is_progress(finding: Finding, before: Verdict | None, known: dict[Key, Entry]) -> bool:
    """Refusing some inputs is a step up from refusing all."""
    if finding.kind is not Kind.REFUSAL or finding.verdict is Verdict.ERROR:
        return False
    return (
        before is Verdict.UNSUPPORTED or (finding.check, Verdict.UNSUPPORTED, Kind.REFUSAL) in known
    )
