"""What changed between two results, cell by cell."""

from collections.abc import Iterator

from xpmatrix.gate.cases import is_alike
from xpmatrix.gate.setup import option_changes, version_changes
from xpmatrix.model.results import Cell, Finding, Results


def diff(old: Results, new: Results) -> Iterator[str]:
    for key in ("profile", "seed"):
        if getattr(old.run, key) != getattr(new.run, key):
            yield f"{key} is {getattr(new.run, key)}, was {getattr(old.run, key)}"
    yield from version_changes(old.run.versions, new)
    yield from option_changes(old.run, new)
    before = {cell.address.casefold(): cell for cell in old.cells}
    after = {cell.address.casefold(): cell for cell in new.cells}
    addresses = sorted(before.keys() | after.keys())
    changed = 0
    for address in addresses:
        if address in before and address in after:
            lines = list(_cell_diff(before[address], after[address]))
        else:
            side, cell = ("old", before[address]) if address in before else ("new", after[address])
            lines = [f"{cell.address}: {cell.verdict}, only in the {side} results"]
        changed += bool(lines)
        yield from lines
    yield f"{changed} of {len(addresses)} cells changed"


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
