"""Results files side by side: one column for each backend and release."""

import collections
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from xpmatrix.model import Verdict
from xpmatrix.model.results import Cell, Finding, Results, Run
from xpmatrix.report.dtype_names import dtype_order
from xpmatrix.selection import SUITES, UPSTREAM

_SUITE_ORDER = (*SUITES, UPSTREAM)

Row: TypeAlias = dict[str, Cell]
"""The cells of one op in one column, by dtype."""


def is_judged(cell: Cell) -> bool:
    """Whether its verdict says anything about the backend."""
    return cell.verdict not in (Verdict.UNAVAILABLE, Verdict.ERROR)


def is_supported(row: Row) -> bool:
    return any(cell.verdict is not Verdict.UNSUPPORTED for cell in row.values())


def worst_finding(cell: Cell) -> Finding | None:
    return max(cell.findings, key=lambda finding: finding.verdict.severity, default=None)


@dataclass(eq=False)
class Column:
    backend: str
    label: str = ""
    runs: list[Run] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=dict)
    rows: dict[tuple[str, str], Row] = field(default_factory=dict)
    """By suite and op."""
    _sources: dict[str, Run] = field(default_factory=dict)

    def row(self, suite: str, op: str) -> Row:
        return self.rows.get((suite, op), {})

    def cells(self) -> Iterator[Cell]:
        for suite, op in sorted(self.rows, key=_row_order):
            row = self.rows[suite, op]
            yield from (row[dtype] for dtype in sorted(row, key=dtype_order))

    def run_of(self, cell: Cell) -> Run:
        return self._sources[cell.address]

    def address(self, cell: Cell) -> str:
        """A cell's address, made distinct from that of the same cell in another release."""
        return cell.address.removesuffix(self.backend) + self.label

    def supported_rows(self, suite: str) -> list[Row]:
        return [row for (own, _), row in self.rows.items() if own == suite and is_supported(row)]

    def lacking(self, suite: str) -> set[str]:
        """The dtypes that several ops of a suite were tried on, and that none of them takes."""
        working = self.supported_rows(suite)
        tried = collections.Counter(dtype for row in working for dtype in row)
        taken = {d for r in working for d, c in r.items() if c.verdict is not Verdict.UNSUPPORTED}
        return {dtype for dtype, count in tried.items() if count > 1} - taken

    def totals(self) -> collections.Counter[Verdict]:
        return collections.Counter(cell.verdict for cell in self.cells())

    def continues_with(self, run: Run, cells: list[Cell]) -> bool:
        """Whether these are further cells of the same release, as from a run of another suite."""
        versions = run.versions.get(self.backend, {})
        same = all(self.versions.get(name, own) == own for name, own in versions.items())
        return same and not any(cell.dtype in self.row(cell.suite, cell.op) for cell in cells)

    def add(self, run: Run, cells: list[Cell]) -> None:
        self.runs.append(run)
        self.versions |= run.versions.get(self.backend, {})
        for cell in cells:
            self.rows.setdefault((cell.suite, cell.op), {})[cell.dtype] = cell
            self._sources[cell.address] = run


class Survey:
    """The order of cells within a file changes nothing here, and so nothing in any report."""

    def __init__(self, results: Sequence[Results]) -> None:
        self.runs = [one.run for one in results]
        self.columns = _columns(results)
        self.ops: dict[str, list[str]] = {}
        """By suite."""
        for suite, op in sorted({key for c in self.columns for key in c.rows}, key=_row_order):
            self.ops.setdefault(suite, []).append(op)
        cells = [cell for one in results for cell in one.cells]
        self.extensions = {cell.dtype for cell in cells if cell.extension}
        present = {cell.verdict for cell in cells}
        self.verdicts = [verdict for verdict in Verdict if verdict in present]

    def columns_of(self, suite: str) -> list[Column]:
        return [c for c in self.columns if any(c.row(suite, op) for op in self.ops[suite])]


def _row_order(key: tuple[str, str]) -> tuple[int, str, bool, str]:
    suite, op = key
    rank = _SUITE_ORDER.index(suite) if suite in _SUITE_ORDER else len(_SUITE_ORDER)
    return rank, suite, op.startswith("_"), op


def _columns(results: Sequence[Results]) -> list[Column]:
    by_backend: dict[str, list[Column]] = {}
    for one in results:
        cells_of: dict[str, list[Cell]] = {}
        for cell in one.cells:
            cells_of.setdefault(cell.backend, []).append(cell)
        for backend in sorted(cells_of, key=lambda name: (name != "numpy", name)):
            cells, releases = cells_of[backend], by_backend.setdefault(backend, [])
            column = next((c for c in releases if c.continues_with(one.run, cells)), None)
            if column is None:
                releases.append(column := Column(backend))
            column.add(one.run, cells)
    for releases in by_backend.values():
        _tell_apart(releases)
    return [column for releases in by_backend.values() for column in releases]


def _tell_apart(releases: list[Column]) -> None:
    """Label each column by the fewest versions that no other of its backend has."""
    backend = releases[0].backend
    names = {name for column in releases for name in column.versions}
    labels = [backend] * len(releases)
    own = backend.replace("_", "-")
    for name in sorted(names, key=lambda n: (not own.startswith(n.replace("_", "-")), n)):
        versions = [column.versions.get(name, "") for column in releases]
        if len(set(zip(labels, versions, strict=True))) > len(set(labels)):
            prefix = "" if own.startswith(name.replace("_", "-")) else f"with {name} "
            labels = [
                f"{label} {prefix}{version}" if version else label
                for label, version in zip(labels, versions, strict=True)
            ]
    for position, (column, label) in enumerate(zip(releases, labels, strict=True), start=1):
        column.label = label if labels.count(label) == 1 else f"{label} (run {position})"
