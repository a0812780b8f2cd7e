"""Making a baseline from results."""

from msgspec import structs

from xpmatrix.gate.compare import is_alike
from xpmatrix.model import Verdict
from xpmatrix.model.baseline import BASELINE_SCHEMA, Baseline, Entry
from xpmatrix.model.results import Cell, Finding, Results

_MESSAGE_LENGTH = 100


def updated(old: Baseline | None, results: Results) -> Baseline:
    """Cells that were not run keep their entries, and entries that still apply their reasons."""
    old = old or Baseline(BASELINE_SCHEMA, results.run.profile, {}, {}, [])
    judged = [cell for cell in results.cells if cell.verdict is not Verdict.UNAVAILABLE]
    rerun = {cell.address.casefold() for cell in judged}
    known = {(entry.cell.casefold(), entry.key): entry for entry in old.entries}
    cells = {a: verdict for a, verdict in old.cells.items() if a.casefold() not in rerun}
    entries = [entry for entry in old.entries if entry.cell.casefold() not in rerun]
    for cell in judged:
        cells[cell.address] = cell.verdict
        for finding in cell.findings:
            earlier = known.get((cell.address.casefold(), finding.key))
            if earlier or cell.verdict is not Verdict.UNSUPPORTED:
                entries.append(_entry(cell, finding, earlier))
    versions = dict(old.versions)
    for backend, own in results.run.versions.items():
        versions[backend] = {**versions.get(backend, {}), **own}
    options = {name: own for name, own in old.options.items() if name not in results.run.versions}
    options |= results.run.options
    return Baseline(BASELINE_SCHEMA, results.run.profile, versions, cells, entries, options)


def _entry(cell: Cell, finding: Finding, earlier: Entry | None) -> Entry:
    # A wholly refused check is refused under any seed, so it needs no counterexample.
    replayed = finding.verdict is not Verdict.UNSUPPORTED
    entry = Entry(
        cell.address,
        *finding.key,
        reason=earlier.reason if earlier else "",
        message=" ".join(finding.message.split())[:_MESSAGE_LENGTH],
        error=finding.error,
        variant=finding.example.variant if replayed else "",
        call=finding.example.call if replayed else None,
    )
    if earlier and earlier.call == entry.call and is_alike(earlier.error, entry.error):
        # Small drifts would make every update a diff, and let an error creep past the limit.
        return structs.replace(entry, error=earlier.error or entry.error)
    return entry
