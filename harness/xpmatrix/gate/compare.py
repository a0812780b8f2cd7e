"""What is worse, and what is better, than a baseline has it."""

import collections
from collections.abc import Iterator
from dataclasses import dataclass, field

from xpmatrix.model import Kind, Verdict, combine
from xpmatrix.model.baseline import Baseline, Entry
from xpmatrix.model.results import Cell, Finding, Key, Results, Run

GROWTH_LIMIT = 16


@dataclass(frozen=True)
class Change:
    address: str
    text: str
    example: str = ""


@dataclass
class Comparison:
    failures: list[Change] = field(default_factory=list)
    stale: list[Change] = field(default_factory=list)
    """What the baseline holds that no longer applies."""
    versions: list[str] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    skipped_dtypes: list[str] = field(default_factory=list)
    unavailable: collections.Counter[str] = field(default_factory=collections.Counter)
    """Cells of the baseline that could not run here, by backend."""
    gated: int = 0


class Gate:
    def __init__(self, baseline: Baseline) -> None:
        self._baseline = baseline
        self._cells = {address.casefold(): v for address, v in baseline.cells.items()}
        self._entries: dict[str, list[Entry]] = collections.defaultdict(list)
        for entry in baseline.entries:
            self._entries[entry.cell.casefold()].append(entry)

    def compare(self, results: Results) -> Comparison:
        """Only the cells that were run are gated."""
        baseline = self._baseline
        comparison = Comparison(
            versions=version_changes(baseline.versions, results),
            options=option_changes(baseline, results),
            skipped_dtypes=list(results.run.skipped_dtypes),
        )
        for cell in results.cells:
            comparison.failures += self.failures(cell)
            if cell.verdict is Verdict.UNAVAILABLE:
                comparison.unavailable[cell.backend] += cell.address.casefold() in self._cells
            elif cell.verdict is not Verdict.ERROR:
                comparison.stale += self._stale(cell)
                comparison.gated += 1
        return comparison

    def failures(self, cell: Cell) -> Iterator[Change]:
        before = self._cells.get(cell.address.casefold())
        reason = f": {cell.findings[0].message}" if cell.findings else ""
        if cell.verdict in (Verdict.UNSUPPORTED, Verdict.UNAVAILABLE):
            if cell.verdict is Verdict.UNSUPPORTED and before not in (None, cell.verdict):
                yield Change(
                    cell.address, f"lost support: was {before}, now {cell.verdict}{reason}"
                )
            return
        accounted = combine([Verdict.PASS, *(finding.verdict for finding in cell.findings)])
        allowed = Verdict.PARTIAL if before is Verdict.UNSUPPORTED else before or Verdict.PASS
        # Only a file that another tool wrote has a verdict without its finding.
        if cell.verdict.severity > max(accounted.severity, allowed.severity):
            yield Change(cell.address, f"is {cell.verdict}, was {before or 'not in the baseline'}")
        known = {entry.key: entry for entry in self._entries.get(cell.address.casefold(), ())}
        for finding in cell.findings:
            if entry := known.get(finding.key):
                if entry.error and finding.error and finding.error >= GROWTH_LIMIT * entry.error:
                    grown = f"from {entry.error:.3g} to {finding.error:.3g} {finding.measure}"
                    yield _change(cell, finding, f"its error grew {grown.rstrip()}")
            elif not _is_progress(finding, before, known):
                yield _change(cell, finding, finding.message, "new cell: " * (before is None))

    def _stale(self, cell: Cell) -> Iterator[Change]:
        before = self._cells.get(cell.address.casefold())
        if before is Verdict.UNSUPPORTED and cell.verdict is not before:
            yield Change(cell.address, f"was unsupported, now {cell.verdict}")
        found = {finding.key for finding in cell.findings}
        for entry in self._entries.get(cell.address.casefold(), ()):
            if entry.key not in found and cell.verdict is not Verdict.UNSUPPORTED:
                yield Change(
                    cell.address, f"{entry.check} is no longer {entry.verdict} ({entry.kind})"
                )


def is_alike(old: float | None, new: float | None) -> bool:
    """Whether two errors are within the growth limit of each other, or one is unknown."""
    return not old or not new or 1 / GROWTH_LIMIT < new / old < GROWTH_LIMIT


def _is_progress(finding: Finding, before: Verdict | None, known: dict[Key, Entry]) -> bool:
    """Refusing some inputs is a step up from refusing all."""
    if finding.kind is not Kind.REFUSAL or finding.verdict is Verdict.ERROR:
        return False
    return (
        before is Verdict.UNSUPPORTED or (finding.check, Verdict.UNSUPPORTED, Kind.REFUSAL) in known
    )


def _change(cell: Cell, finding: Finding, text: str, prefix: str = "") -> Change:
    head = f"{prefix}{finding.check} is {finding.verdict} ({finding.kind})"
    return Change(cell.address, f"{head}: {text}", finding.example.text)


def version_changes(before: dict[str, dict[str, str]], results: Results) -> list[str]:
    changes = []
    for backend, now in results.run.versions.items():
        then = {name.casefold(): version for name, version in before.get(backend, {}).items()}
        for name, version in now.items():
            if then.get(name.casefold(), version) != version:
                changes.append(f"{backend}: {name} is {version}, was {then[name.casefold()]}")
    return changes


def option_changes(before: Baseline | Run, results: Results) -> list[str]:
    changes = []
    for backend in sorted(before.versions.keys() & results.run.versions.keys()):
        was, now = before.options.get(backend, {}), results.run.options.get(backend, {})
        changes += [
            f"{backend}: {key} is {now.get(key, 'unset')}, was {was.get(key, 'unset')}"
            for key in sorted(was.keys() | now.keys())
            if was.get(key) != now.get(key)
        ]
    return changes
