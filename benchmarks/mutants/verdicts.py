"""Running real cells on a changed backend, in this process."""

from collections.abc import Iterator

from xpmatrix.backends.base import Backend
from xpmatrix.engine.catalog import load_suite
from xpmatrix.engine.cell import Address, run_cell
from xpmatrix.engine.plan import Plan
from xpmatrix.engine.transport import Transport
from xpmatrix.model.results import Cell, Finding
from xpmatrix.model.verdict import Verdict
from xpmatrix.worker.client import InProcess, Worker


class Judge:
    def __init__(self, backend: Backend, plan: Plan) -> None:
        self._worker, self._plan = Worker(InProcess(backend)), plan
        self._transport = Transport(self._worker)

    def cell(self, suite: str, op: str, dtype: str) -> Cell:
        record = next(record for record in load_suite(suite).ops if record.name == op)
        address = Address(suite, record, dtype, "numpy")
        cell = run_cell(address, self._worker, self._transport, self._plan)
        if cell.verdict is Verdict.ERROR:
            raise RuntimeError(f"{cell.address}: {cell.findings[0].message}")
        return cell


def dtypes_of(suite: str, op: str) -> tuple[str, ...]:
    return next(record.dtypes for record in load_suite(suite).ops if record.name == op)


def new_red(changed: Cell, unchanged: Cell) -> Iterator[Finding]:
    """NumPy has faults of its own, which count neither as a catch nor as a false alarm."""
    known = {finding.key for finding in unchanged.findings}
    return (f for f in changed.findings if f.verdict.red and f.key not in known)
