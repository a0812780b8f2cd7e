"""Cells as pytest items."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import msgspec
import pytest

from xpmatrix.backends.forking import collect_seldom
from xpmatrix.backends.stray_memory import reuse_freed_memory
from xpmatrix.engine.cell import Address
from xpmatrix.engine.plan import Plan
from xpmatrix.engine.pool import Pool
from xpmatrix.engine.stall import Stalled
from xpmatrix.engine.suites import catalogue_of
from xpmatrix.errors import UsageError
from xpmatrix.gate.changes import Change
from xpmatrix.gate.compare import Gate
from xpmatrix.model import Verdict
from xpmatrix.model.results import Cell
from xpmatrix.selection import SUITES
from xpmatrix.session.case_text import case_text
from xpmatrix.session.cells import open_stretches, select_cells
from xpmatrix.session.options import build_plan, load_baseline, with_defaults
from xpmatrix.session.preflight import preflight
from xpmatrix.session.pytest_config import REMOTE_PLAN, STALLED, own_options
from xpmatrix.store.strict_json import to_json

CELL_PROPERTY = "xpmatrix_cell"
STRETCHES_PROPERTY = "xpmatrix_stretches"
STALL_PROPERTY = "xpmatrix_stall"
POOL = pytest.StashKey[Pool]()
"""The plan of ``xpmatrix run``, with the workers that it has started already."""


class Items:
    """The cells of one pytest process, and the workers that run them."""

    def __init__(self, config: pytest.Config) -> None:
        pool = _pool_of_command_line(config)
        self.report_only = pool is not None
        """Under ``xpmatrix run``, items report their cells and never fail."""
        self.gate: Gate | None = None
        try:
            if pool is None:
                pool, self.gate = _from_options(config)
            self.pool, plan = pool, pool.plan
            config.add_cleanup(pool.close)
            self._addresses = select_cells(plan, pool)
            if self.report_only:
                collect_seldom()
                reuse_freed_memory()
            elif plan.selection.backend or plan.options or plan.named:
                preflight(plan, pool, ["math"])
        except UsageError as error:
            pytest.exit(f"xpmatrix: {error}", returncode=2)

    def of_suite(self, suite: str) -> list["Item"] | list["StretchItem"]:
        plan = self.pool.plan
        chosen = [address for address in self._addresses if address.suite == suite]
        if plan.scanning:
            return [StretchItem(self, *each) for each in open_stretches(plan, chosen)]
        return [Item(self, address) for address in chosen if str(address) not in plan.finished]


@dataclass(frozen=True)
class Item:
    items: Items
    address: Address

    def __str__(self) -> str:
        return str(self.address)

    def check(self, request: pytest.FixtureRequest) -> None:
        try:
            cell, gate = self.items.pool.run(self.address), self.items.gate
        except Stalled as stalled:
            request.session.shouldstop = f"{STALLED}{stalled}"
            request.node.user_properties.append((STALL_PROPERTY, str(stalled)))
            raise pytest.fail.Exception(str(stalled), pytrace=False) from None
        if self.items.report_only:
            request.node.user_properties.append((CELL_PROPERTY, to_json(cell).decode()))
        elif gate and (new := gate.compare([cell]).failures):
            lines = [line for change in new for line in _change_lines(change, self.items.pool.plan)]
            pytest.fail("\n".join([*lines, _describe(cell)]), pytrace=False)
        elif gate and cell.verdict.red:
            pytest.xfail(f"{cell.verdict}, as the baseline expects")
        elif cell.verdict.red or cell.verdict is Verdict.ERROR:
            pytest.fail(_describe(cell), pytrace=False)
        elif cell.verdict in (Verdict.UNSUPPORTED, Verdict.UNAVAILABLE):
            pytest.skip(f"{cell.verdict}: {cell.findings[0].message}")


@dataclass(frozen=True)
class StretchItem:
    items: Items
    addresses: list[Address]
    number: int

    def __str__(self) -> str:
        return f"{self.addresses[0].op.name}, stretch {self.number}"

    def check(self, request: pytest.FixtureRequest) -> None:
        stretches = self.items.pool.scan(self.addresses, self.number)
        request.node.user_properties.append((STRETCHES_PROPERTY, to_json(stretches).decode()))


def suite_test(suite: str) -> Callable[..., None]:
    """The test of a suite's pytest module, which runs once for each cell."""

    @pytest.mark.xpm_suite(suite)
    def test_cell(cell: Item | StretchItem, request: pytest.FixtureRequest) -> None:
        cell.check(request)

    return test_cell


def _pool_of_command_line(config: pytest.Config) -> Pool | None:
    """That of ``xpmatrix run`` itself, or a new one for its plan in a process of xdist."""
    if text := getattr(config, "workerinput", {}).get(REMOTE_PLAN):
        return Pool(msgspec.convert(json.loads(text), Plan, str_keys=True))
    return config.stash.get(POOL, None)


def _from_options(config: pytest.Config) -> tuple[Pool, Gate | None]:
    options = with_defaults(own_options(config))
    plan = build_plan(options)
    baseline = load_baseline(options, plan)
    return Pool(plan), Gate(baseline, catalogue_of(SUITES)) if baseline else None


def _change_lines(change: Change, plan: Plan) -> Iterator[str]:
    yield change.text
    if change.case:
        yield f"    {case_text(change, plan.profile, plan.seed, plan.cases)}"


def _describe(cell: Cell) -> str:
    lines = [f"{cell.address} is {cell.verdict}"]
    for finding in cell.findings:
        lines.append(f"{finding.check}: {finding.verdict}: {finding.message}")
        if finding.example.text:
            origin = f" (origin: {finding.origin})" if finding.origin else ""
            lines.append(f"    {finding.example.text}{origin}")
    return "\n".join(lines)
