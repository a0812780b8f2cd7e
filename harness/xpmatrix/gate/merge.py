"""Joining the results of shards, or of runs on different selections."""

from collections.abc import Callable
from typing import Any

from msgspec import structs

from xpmatrix.errors import UsageError
from xpmatrix.model import Verdict
from xpmatrix.model.catalogue import joined
from xpmatrix.model.results import SCHEMA, Cell, Results, Run

_MUST_AGREE = ("seed", "profile", "cases", "budgets", "xpmatrix")
_SET_UP: dict[str, Callable[[Run, str], Any]] = {
    "the base of": lambda run, backend: run.bases.get(backend, backend),
    "the set of options of": lambda run, backend: run.options.get(backend, {}),
    "the list of dtypes skipped on": lambda run, backend: sorted(run.skipped_dtypes),
}
"""On these, the runs of one backend must agree."""


def merge(parts: dict[str, Results]) -> tuple[Results, list[str]]:
    """The results of all `parts`, which are keyed by file name, and what they still lack."""
    runs = {name: part.run for name, part in parts.items()}
    for key in _MUST_AGREE:
        _agreed(key, {name: getattr(run, key) for name, run in runs.items()})
    shards, count, missing = _shards(parts)
    gaps = [f"{name} is incomplete" for name, part in parts.items() if _cut_short(part.run)]
    versions = {
        backend: _joined(
            f"under {backend}, the version of",
            {name: run.versions.get(backend, {}) for name, run in runs.items()},
        )
        for backend in dict.fromkeys(backend for run in runs.values() for backend in run.versions)
    }
    for backend in versions:
        sharing = {name: run for name, run in runs.items() if backend in run.versions}
        for what, of in _SET_UP.items():
            _agreed(f"{what} {backend}", {name: of(run, backend) for name, run in sharing.items()})
    standards = {name: run.api_versions for name, run in runs.items()}
    # Results of schema 1, and those of array-api-tests, record none.
    searched = {name: run.hypothesis for name, run in runs.items() if run.hypothesis}
    run = structs.replace(
        next(iter(runs.values())),
        complete=not gaps and not missing,
        versions=versions,
        api_versions=_joined("the version of the standard for", standards),
        selection=_selection([run.selection for run in runs.values()]),
        hypothesis=_agreed("the version of Hypothesis", searched) if searched else "",
        runtimes={name: own for run in runs.values() for name, own in run.runtimes.items()},
        options={name: own for run in runs.values() for name, own in run.options.items()},
        bases={name: base for run in runs.values() for name, base in run.bases.items()},
        skipped_dtypes=sorted({name for run in runs.values() for name in run.skipped_dtypes}),
        catalogue=joined(*(run.catalogue for run in runs.values())),
        merged=True,
        shards=shards if not gaps else [],
        shard_count=count if not gaps else 0,
    )
    return Results(SCHEMA, run, _cells(parts)), gaps + missing


def _cut_short(run: Run) -> bool:
    return not run.complete and not (run.merged and run.shards)


def _agreed(what: str, by_file: dict[str, Any]) -> Any:
    (source, first), *others = by_file.items()
    for name, other in others:
        if other != first:
            sides = f"{first!r:.80} in {source} but {other!r:.80} in {name}"
            raise UsageError(f"cannot merge: {what} is {sides}")
    return first


def _joined(what: str, by_file: dict[str, dict[str, str]]) -> dict[str, str]:
    return {
        key: _agreed(
            f"{what} {key}", {name: own[key] for name, own in by_file.items() if key in own}
        )
        for own in by_file.values()
        for key in own
    }


def _shards(parts: dict[str, Results]) -> tuple[list[int], int, list[str]]:
    """Shards belong together where they split the same selection."""
    held: dict[str, set[int]] = {}
    counts: dict[str, tuple[str, int]] = {}
    for name, part in parts.items():
        if part.run.shard_count:
            split = repr(sorted(part.run.selection.items()))
            own = (name, part.run.shard_count)
            _agreed("the number of shards", dict([counts.setdefault(split, own), own]))
            held.setdefault(split, set()).update(part.run.shards)
    open_splits = [split for split in held if len(held[split]) < counts[split][1]]
    missing = [
        f"shard {index}/{counts[split][1]} is missing"
        for split in open_splits
        for index in range(1, min(counts[split][1], 1000) + 1)
        if index not in held[split]
    ]
    if len(open_splits) == 1 == len(held):
        return sorted(held[open_splits[0]]), counts[open_splits[0]][1], missing
    return [], 0, missing


def _selection(selections: list[dict[str, list[str]]]) -> dict[str, list[str]]:
    narrowed = [part for part in selections[0] if all(part in each for each in selections)]
    return {
        part: list(dict.fromkeys(name for each in selections for name in each[part]))
        for part in narrowed
    }


def _cells(parts: dict[str, Results]) -> list[Cell]:
    cells: dict[str, tuple[str, Cell]] = {}
    for name, part in parts.items():
        for cell in part.cells:
            source, earlier = cells.setdefault(cell.address, (name, cell))
            if earlier.verdict is Verdict.UNAVAILABLE:
                cells[cell.address] = name, cell
            elif cell.verdict is not Verdict.UNAVAILABLE:
                _agreed(cell.address, {source: str(earlier.verdict), name: str(cell.verdict)})
                _agreed(f"what {cell.address} found", {source: _keys(earlier), name: _keys(cell)})
    return sorted((cell for _, cell in cells.values()), key=lambda cell: cell.order)


def _keys(cell: Cell) -> list[str]:
    return sorted("/".join(finding.key) for finding in cell.findings)
