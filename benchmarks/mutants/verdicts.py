"""Running real cells on a changed backend, in this process."""

import dataclasses
import functools
from collections.abc import Iterator

from benchmarks.mutants.quiet import without_native_output
from xpmatrix.backends.base import Backend
from xpmatrix.engine.catalog import load_suite
from xpmatrix.engine.cell import Address, run_cell
from xpmatrix.engine.plan import Plan
from xpmatrix.engine.transport import Transport
from xpmatrix.model.results import Cell, Finding
from xpmatrix.model.verdict import Verdict
from xpmatrix.ops.record import Op
from xpmatrix.worker.client import InProcess, Worker


class Judge:
    def __init__(self, backend: Backend, profile: str, seed: int) -> None:
        self._worker = Worker(InProcess(backend))
        # NumPy declares an earlier version, which would excuse every fault in a later feature.
        self._plan = Plan(profile=profile, seed=seed, api_version="2025.12")
        self._transport = Transport(self._worker)

    def cell(self, suite: str, op: str, dtype: str, *, shrinks: bool = True) -> Cell:
        address = Address(suite, _record(suite, op, shrinks), dtype, "numpy")
        with without_native_output():
            cell = run_cell(address, self._worker, self._transport, self._plan)
        if cell.verdict is Verdict.ERROR:
            raise RuntimeError(f"{cell.address}: {cell.findings[0].message}")
        return cell


@functools.cache
def _record(suite: str, op: str, shrinks: bool) -> Op:
    record = next(record for record in load_suite(suite).ops if record.name == op)
    return record if shrinks else dataclasses.replace(record, shrinks=False)


def dtypes_of(suite: str, op: str) -> tuple[str, ...]:
    return _record(suite, op, True).dtypes


def new_red(changed: Cell, unchanged: Cell) -> Iterator[Finding]:
    """NumPy has faults of its own, which count neither as a catch nor as a false alarm."""
    known = {finding.key for finding in unchanged.findings}
    return (f for f in changed.findings if f.verdict.red and f.key not in known)
