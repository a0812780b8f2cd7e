"""Joining the results of shards, or of runs on different selections."""

from typing import Any

from msgspec import structs

from xpmatrix.errors import UsageError
from xpmatrix.model.results import SCHEMA, Cell, Results, Run
from xpmatrix.model.verdict import Verdict

_MUST_AGREE = ("seed", "profile", "cases", "budgets", "xpmatrix")


def merge(parts: dict[str, Results]) -> tuple[Results, list[str]]:
    """The results of all `parts`, which are keyed by file name, and what they still lack."""
    first_name, first = next(iter(parts.items()))
    for name, part in parts.items():
        for key in _MUST_AGREE:
            _agree(key, (first_name, getattr(first.run, key)), (name, getattr(part.run, key)))
    shards, count, missing = _shards(parts)
    gaps = [f"{name} is incomplete" for name, part in parts.items() if _cut_short(part.run)]
    run = structs.replace(
        first.run,
        complete=not gaps and not missing,
        versions=_versions(parts),
        api_versions=_api_versions(parts),
        selection=_selection([part.run.selection for part in parts.values()]),
        hypothesis=_hypothesis(parts),
        merged=True,
        shards=shards if not gaps else [],
        shard_count=count if not gaps else 0,
    )
    return Results(SCHEMA, run, _cells(parts)), gaps + missing


def _cut_short(run: Run) -> bool:
    return not run.complete and not (run.merged and run.shards)


def _agree(what: str, one: tuple[str, Any], other: tuple[str, Any]) -> None:
    if one[1] != other[1]:
        raise UsageError(
            f"cannot merge: {what} is {one[1]!r:.80} in {one[0]} but {other[1]!r:.80} in {other[0]}"
        )


def _shards(parts: dict[str, Results]) -> tuple[list[int], int, list[str]]:
    """Shards belong together where they split the same selection."""
    held: dict[str, set[int]] = {}
    counts: dict[str, tuple[str, int]] = {}
    for name, part in parts.items():
        if part.run.shard_count:
            split = repr(sorted(part.run.selection.items()))
            own = (name, part.run.shard_count)
            _agree("the number of shards", counts.setdefault(split, own), own)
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


def _versions(parts: dict[str, Results]) -> dict[str, dict[str, str]]:
    sources: dict[tuple[str, str], tuple[str, str]] = {}
    versions: dict[str, dict[str, str]] = {}
    for name, part in parts.items():
        for backend, own in part.run.versions.items():
            for library, version in own.items():
                seen = sources.setdefault((backend, library), (name, version))
                _agree(f"the version of {library} under {backend}", seen, (name, version))
            versions[backend] = {**versions.get(backend, {}), **own}
    return versions


def _api_versions(parts: dict[str, Results]) -> dict[str, str]:
    sources: dict[str, tuple[str, str]] = {}
    for name, part in parts.items():
        for backend, version in part.run.api_versions.items():
            seen = sources.setdefault(backend, (name, version))
            _agree(f"the version of the standard for {backend}", seen, (name, version))
    return {backend: version for backend, (_, version) in sources.items()}


def _hypothesis(parts: dict[str, Results]) -> str:
    """Results of schema 1, and those of array-api-tests, record none."""
    known = [(name, part.run.hypothesis) for name, part in parts.items() if part.run.hypothesis]
    for other in known:
        _agree("the version of Hypothesis", known[0], other)
    return known[0][1] if known else ""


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
                _agree(cell.address, (source, str(earlier.verdict)), (name, str(cell.verdict)))
                _agree(f"what {cell.address} found", (source, _keys(earlier)), (name, _keys(cell)))
    return sorted((cell for _, cell in cells.values()), key=lambda cell: cell.order)


def _keys(cell: Cell) -> list[str]:
    return sorted("/".join(finding.key) for finding in cell.findings)
