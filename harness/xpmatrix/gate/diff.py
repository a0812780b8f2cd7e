"""What changed between two results, cell by cell."""

import collections
import itertools
from collections.abc import Iterator

from xpmatrix.gate.cases import is_alike
from xpmatrix.gate.setup import option_changes, version_changes
from xpmatrix.model import Verdict
from xpmatrix.model.results import Cell, Finding, Results

_MOST_ONE_SIDED = 5


def diff(old: Results, new: Results) -> Iterator[str]:
    for key in ("profile", "seed"):
        if getattr(old.run, key) != getattr(new.run, key):
            yield f"{key} is {getattr(new.run, key)}, was {getattr(old.run, key)}"
    yield from version_changes(old.run.versions, new)
    yield from option_changes(old.run, new)
    before = {cell.address.casefold(): cell for cell in old.cells}
    after = {cell.address.casefold(): cell for cell in new.cells}
    shared = sorted(before.keys() & after.keys())
    changes = [[*_cell_diff(before[address], after[address])] for address in shared]
    yield from itertools.chain(*changes)
    for side, own, other in (("old", before, after), ("new", after, before)):
        yield from _one_sided(side, [own[address] for address in sorted(own.keys() - other.keys())])
    alone = len(before) + len(after) - 2 * len(shared)
    yield f"{sum(map(bool, changes)) + alone} of {len(shared) + alone} cells changed"


def _one_sided(side: str, cells: list[Cell]) -> Iterator[str]:
    """Many are summed up, since another selection is no change."""
    if len(cells) <= _MOST_ONE_SIDED:
        yield from (f"{cell.address}: {cell.verdict}, only in the {side} results" for cell in cells)
        return
    totals = collections.Counter(cell.verdict for cell in cells)
    counts = ", ".join(f"{totals[verdict]} {verdict}" for verdict in Verdict if totals[verdict])
    suites, backends = (sorted({getattr(c, part) for c in cells}) for part in ("suite", "backend"))
    yield f"{len(cells)} cells only in the {side} results: {counts}"
    yield f"  of {', '.join(suites)}, on {', '.join(backends)}"


def _cell_diff(old: Cell, new: Cell) -> Iterator[str]:
    was = {finding.key: finding for finding in old.findings}
    now = {finding.key: finding for finding in new.findings}
    lines = [_line("-", finding) for key, finding in was.items() if key not in now]
    for key, finding in now.items():
        if key not in was:
            lines.append(_line("+", finding))
        elif not is_alike(was[key].error, finding.error):
            lines.append(f"  ~ {finding.check}: error {was[key].error:.3g} -> {finding.error:.3g}")
    if lines or old.verdict is not new.verdict:
        yield f"{new.address}: {old.verdict} -> {new.verdict}"
        yield from lines


def _line(mark: str, finding: Finding) -> str:
    return f"  {mark} {finding.check} {finding.verdict} ({finding.kind}): {finding.message}"
