"""Carrying the reasons that people wrote from a baseline to the bugs of a run."""

import collections
from collections.abc import Iterable

from xpmatrix.model.baseline import MIGRATED, Baseline, Entry
from xpmatrix.model.results import Cell, Results


def add_reasons(results: Results, baseline: Baseline) -> None:
    """Give each finding on the baseline's backends the reason of its bug, if it has one."""
    backends = {name.casefold() for name in baseline.backends}
    cells = [cell for cell in results.cells if cell.backend.casefold() in backends]
    reasons = reasons_of(cells, baseline)
    for finding in (finding for cell in cells for finding in cell.findings):
        finding.baseline_reason = reasons.get(finding.bug) or finding.baseline_reason


def reasons_of(
    cells: Iterable[Cell], baseline: Baseline, *, renamed: bool = False
) -> dict[str, str]:
    """By bug. A finding also gets the reason of the entry in its place, if that has no true id.

    None has one if the bugs may have been `renamed`.
    """
    entries: dict[str, list[Entry]] = collections.defaultdict(list)
    for entry in baseline.entries:
        if entry.bug in baseline.bugs and (renamed or entry.bug.startswith(MIGRATED)):
            entries[entry.cell.casefold()].append(entry)
    said: dict[str, list[str]] = collections.defaultdict(list)
    for cell in cells:
        found = {finding.key for finding in cell.findings}
        for finding in cell.findings:
            own = baseline.bugs.get(finding.bug)
            said[finding.bug] += [own.reason] if own else []
            for entry in entries.get(cell.address.casefold(), ()):
                # A later release may file the fault under another check.
                moved = entry.key not in found and entry.key[1:] == finding.key[1:]
                if (entry.key == finding.key or moved) and not (own and renamed and own.reason):
                    said[finding.bug].append(baseline.bugs[entry.bug].reason)
    return {bug: _joined(reasons) for bug, reasons in said.items()}


def _joined(reasons: list[str]) -> str:
    whole = ""
    for reason in reasons:
        if f"; {reason}; " not in f"; {whole}; " and reason:
            whole = f"{whole}; {reason}" if whole else reason
    return whole
