"""Results files side by side: one column for each backend and release."""

import collections
import functools
import hashlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from msgspec import structs

from xpmatrix.model import Verdict
from xpmatrix.model.bugs import name_bugs
from xpmatrix.model.results import Cell, Finding, Results, Run
from xpmatrix.model.scope import ALL, EVERYDAY, EVERYTHING, ONLY_EVERYDAY, Scope, is_edge
from xpmatrix.report.dtype_names import dtype_order, fold_dtypes
from xpmatrix.selection import SUITES, UPSTREAM

_SUITE_ORDER = (*SUITES, UPSTREAM)
_MOST_WIDE_COLUMNS = 4

Row: TypeAlias = dict[str, Cell]
"""The cells of one op in one column, by dtype."""


def is_supported(row: Row) -> bool:
    return any(cell.verdict is not Verdict.UNSUPPORTED for cell in row.values())


def lacks_dtype(finding: Finding) -> bool:
    return finding.reason is not None and finding.reason.lacks_dtype


def _lacks_its_dtype(cell: Cell) -> bool:
    return cell.verdict is Verdict.UNSUPPORTED and any(map(lacks_dtype, cell.findings))


def worst_finding(cell: Cell) -> Finding | None:
    return max(cell.findings, key=lambda finding: finding.verdict.severity, default=None)


@dataclass(eq=False)
class Column:
    backend: str
    label: str = ""
    runs: list[Run] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=dict)
    base: str = ""
    """The backend that it was made from, or else its own name."""
    options: dict[str, str] = field(default_factory=dict)
    rows: dict[tuple[str, str], Row] = field(default_factory=dict)
    """By suite and op."""
    parts: list[tuple[Run, list[Cell]]] = field(default_factory=list)
    """Each run with the cells that it gave."""
    _sources: dict[str, Run] = field(default_factory=dict)
    _ordered: list[Cell] = field(default_factory=list)

    def row(self, suite: str, op: str) -> Row:
        return self.rows.get((suite, op), {})

    def cells(self) -> list[Cell]:
        if not self._ordered:
            rows = (self.rows[key] for key in sorted(self.rows, key=_row_order))
            self._ordered = [row[dtype] for row in rows for dtype in sorted(row, key=dtype_order)]
        return self._ordered

    def every_cell(self) -> Iterator[Cell]:
        """A cell that several runs hold comes once for each."""
        return (cell for _, cells in self.parts for cell in cells)

    @property
    def runtimes(self) -> set[str]:
        """The names of those beneath it."""
        return {r.runtimes[self.backend].name for r in self.runs if self.backend in r.runtimes}

    def is_available(self) -> bool:
        return any(cell.verdict is not Verdict.UNAVAILABLE for cell in self.cells())

    def run_of(self, cell: Cell) -> Run:
        return self._sources[cell.address]

    def address(self, cell: Cell) -> str:
        """A cell's address, made distinct from that of the same cell in another release."""
        return cell.address.removesuffix(self.backend) + self.label

    def supported_rows(self, suite: str) -> list[Row]:
        return [row for (own, _), row in self.rows.items() if own == suite and is_supported(row)]

    def lacking(self, suite: str) -> set[str]:
        """The dtypes that cannot get in, or that none of several ops of a suite takes."""
        working = self.supported_rows(suite)
        tried = collections.Counter(dtype for row in working for dtype in row)
        taken = {d for r in working for d, c in r.items() if c.verdict is not Verdict.UNSUPPORTED}
        barred = {d for row in working for d, cell in row.items() if _lacks_its_dtype(cell)}
        untaken = {dtype for dtype, count in tried.items() if count > 1} - taken
        return untaken | barred if len(working) > 1 else untaken

    def is_release_of(self, run: Run) -> bool:
        versions = run.versions.get(self.backend, {})
        same = all(self.versions.get(name, own) == own for name, own in versions.items())
        same &= self.options == run.options.get(self.backend, {})
        return same and self.base == run.bases.get(self.backend, self.backend)

    def holds_any(self, cells: list[Cell]) -> bool:
        return any(cell.dtype in self.row(cell.suite, cell.op) for cell in cells)

    def add(self, run: Run, cells: list[Cell]) -> None:
        self._ordered = []
        self.runs.append(run)
        self.parts.append((run, cells))
        self.base = run.bases.get(self.backend, self.backend)
        self.options = run.options.get(self.backend, {})
        self.versions |= run.versions.get(self.backend, {})
        for cell in cells:
            self.rows.setdefault((cell.suite, cell.op), {})[cell.dtype] = cell
            self._sources[cell.address] = run


class Survey:
    """The order of cells within a file changes nothing here, and so nothing in any report."""

    def __init__(
        self, results: Sequence[Results], scope: Scope = EVERYTHING, *, pooled: bool = False
    ) -> None:
        """The `results` are narrowed to the `scope` already."""
        self._results, self.scope, self.pooled = results, scope, pooled
        self._led: dict[int, Cell] = {}
        self.runs = [one.run for one in results]
        self.columns = _columns(results, pooled)
        self.ops: dict[str, list[str]] = {}
        """By suite."""
        for suite, op in sorted({key for c in self.columns for key in c.rows}, key=_row_order):
            self.ops.setdefault(suite, []).append(op)
        cells = [cell for one in results for cell in one.cells]
        for cell in cells:
            # A caller of `render` may have made its cells by hand.
            name_bugs(cell)
        self.extensions = {cell.dtype for cell in cells if cell.extension}

    @functools.cached_property
    def cells(self) -> list[Cell]:
        """Of all columns."""
        return [cell for column in self.columns for cell in column.cells()]

    def dtype_list(self, dtypes: Iterable[str]) -> str:
        return ", ".join(fold_dtypes(dtypes, self.extensions))

    @functools.cached_property
    def verdicts(self) -> list[Verdict]:
        """Those that some cell has, on everyday input or on any."""
        cells = (cell for one in self._results for cell in one.cells)
        present = {each.verdict for cell in cells for each in (cell, self.lead(cell))}
        return [verdict for verdict in Verdict if verdict in present]

    @functools.cached_property
    def by_release(self) -> "Survey":
        """With one column for all runs of a release, even those that hold the same cells."""
        return self if self.pooled else Survey(self._results, self.scope, pooled=True)

    def without(self, ops: Collection[str]) -> "Survey":
        kept = [
            structs.replace(one, cells=[cell for cell in one.cells if cell.op not in ops])
            for one in self._results
        ]
        return Survey(kept, self.scope, pooled=self.pooled)

    @functools.cached_property
    def anchor(self) -> str:
        """Begins each anchor, so that several tables can stand in one page or project."""
        cells = [column.address(cell) for column in self.columns for cell in column.cells()]
        return "x" + hashlib.sha256(ascii([cells, self.scope]).encode()).hexdigest()[:3]

    def lead(self, cell: Cell) -> Cell:
        """As tables first tell of it: on everyday input, unless a scope was asked for."""
        if self.scope.name or not any(map(is_edge, cell.findings)):
            return cell
        if id(cell) not in self._led:
            led = ONLY_EVERYDAY.of_cell(cell)
            self._led[id(cell)] = cell if led.verdict is Verdict.UNAVAILABLE else led
        return self._led[id(cell)]

    def exceptions(self, cell: Cell) -> list[Finding]:
        """The findings that its `lead` leaves out, unless it tells of their bug as badly."""
        told = self.lead(cell).findings

        def is_told(finding: Finding) -> bool:
            least = finding.verdict.severity if finding.verdict.red else 0
            return any(f.bug == finding.bug and f.verdict.severity >= least for f in told)

        refused = self.lead(cell).verdict is Verdict.UNSUPPORTED
        return [f for f in cell.findings if not is_told(f) and (f.verdict.red or not refused)]

    def totals(self, column: Column) -> dict[str, collections.Counter[Verdict]]:
        """Its cells by verdict, on each kind of input that the scope tells apart."""
        cells = column.cells()
        kinds = {"everyday input": [*map(self.lead, cells)], "any input": cells}
        names = {"": kinds, ALL: ["any input"], EVERYDAY: ["everyday input"]}[self.scope.name]
        return {name: collections.Counter(cell.verdict for cell in kinds[name]) for name in names}

    @property
    def is_crowded(self) -> bool:
        """The longest word sets a column's width, so many fit a docs theme only with short ones."""
        return len(self.columns) > _MOST_WIDE_COLUMNS

    def short_label(self, column: Column) -> str:
        """Such as ``dask`` for ``array_api_compat.dask.array``, unless two would read alike."""
        return self._short_labels.get(column, column.label)

    @functools.cached_property
    def _short_labels(self) -> dict[Column, str]:
        def short(column: Column) -> str:
            name = column.backend.removeprefix("array_api_compat.")
            name = name.partition(".")[0] if self.is_crowded else name
            return name + column.label.removeprefix(column.backend)

        counts = collections.Counter(map(short, self.columns))
        return {column: short(column) for column in self.columns if counts[short(column)] == 1}

    def columns_of(self, suite: str) -> list[Column]:
        return [c for c in self.columns if any(c.row(suite, op) for op in self.ops[suite])]


def _row_order(key: tuple[str, str]) -> tuple[int, str, bool, str]:
    suite, op = key
    rank = _SUITE_ORDER.index(suite) if suite in _SUITE_ORDER else len(_SUITE_ORDER)
    return rank, suite, op.startswith("_"), op


def _columns(results: Sequence[Results], pooled: bool) -> list[Column]:
    by_backend: dict[str, list[Column]] = {}
    for one in results:
        cells_of: dict[str, list[Cell]] = {}
        for cell in one.cells:
            cells_of.setdefault(cell.backend, []).append(cell)
        bases = {name: one.run.bases.get(name, name) for name in cells_of}
        for backend in sorted(
            bases, key=lambda n: (bases[n] != "numpy", bases[n], n != bases[n], n)
        ):
            cells, releases = cells_of[backend], by_backend.setdefault(backend, [])
            same = (c for c in releases if c.is_release_of(one.run))
            column = next((c for c in same if pooled or not c.holds_any(cells)), None)
            if column is None:
                releases.append(column := Column(backend))
            column.add(one.run, cells)
    for releases in by_backend.values():
        _tell_apart(releases)
    return [column for releases in by_backend.values() for column in releases]


def _tell_apart(releases: list[Column]) -> None:
    """Label the columns of one backend by what differs between them.

    That is its own version, its runtime's and its options; other versions only where needed.
    """
    backend = releases[0].backend
    # A library that only some runs record, as a suite's own, is no difference.
    names = {name for column in releases for name in column.versions}
    differing = sorted(n for n in names if len({c.versions.get(n) for c in releases} - {None}) > 1)
    base = releases[0].base.replace("_", "-")
    own = [name for name in differing if base.startswith(name.replace("_", "-"))][:1]
    runtimes = {name for column in releases for name in column.runtimes}
    shown = [name for name in differing if name in runtimes and name not in own]
    keys = {key for c in releases for key in c.options}
    keys = {key for key in keys if len({c.options.get(key) for c in releases}) > 1}

    def label(column: Column, shown: list[str]) -> str:
        head = " ".join([backend, *(column.versions[n] for n in own if n in column.versions)])
        rest = [f"{name} {column.versions[name]}" for name in shown if name in column.versions]
        rest += [f"{key}={column.options[key]}" for key in sorted(keys & column.options.keys())]
        return f"{head} with {' and '.join(rest)}" if rest else head

    for name in differing:
        before, after = ({label(c, each) for c in releases} for each in (shown, [*shown, name]))
        if name not in own and len(after) > len(before):
            shown.append(name)
    labels = [label(column, shown) for column in releases]
    for position, (column, text) in enumerate(zip(releases, labels, strict=True), start=1):
        column.label = text if labels.count(text) == 1 else f"{text} (run {position})"
