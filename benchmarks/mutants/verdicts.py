"""Running real cells on a changed backend, in this process."""

import dataclasses
import functools
import itertools
from collections.abc import Iterator

from msgspec import structs

from benchmarks.mutants.first_fault import UntilAFault
from benchmarks.mutants.quiet import without_native_output
from xpmatrix.backends.base import Backend
from xpmatrix.engine.cell import Address, runner_for
from xpmatrix.engine.plan import Plan
from xpmatrix.engine.pool import run_cell
from xpmatrix.engine.profile import Profile
from xpmatrix.engine.suites import load_suite
from xpmatrix.engine.transport import Transport
from xpmatrix.model import Answer, Outcome
from xpmatrix.model.baseline import Entry
from xpmatrix.model.results import Cell, Finding
from xpmatrix.model.text import show
from xpmatrix.model.verdict import Verdict
from xpmatrix.ops import Case, Op
from xpmatrix.oracle import Fault
from xpmatrix.oracle.expectation import faults_in
from xpmatrix.worker.client import InProcess, Worker
from xpmatrix.worker.wire import pack


class Judge:
    def __init__(self, backend: Backend, profile: str, seed: int) -> None:
        self._worker = Worker(InProcess(backend))
        # NumPy declares an earlier version, which would excuse every fault in a later feature.
        self._plan = Plan(profile=profile, seed=seed, api_version="2025.12")
        self._transport = Transport(self._worker)

    def cell(
        self,
        suite: str,
        op: str,
        dtype: str,
        *,
        shrinks: bool = True,
        known: dict[str, list[Entry]] | None = None,
    ) -> Cell:
        plan = structs.replace(self._plan, known=known or {})
        address = Address(suite, record_of(suite, op, shrinks), dtype, "numpy")
        with without_native_output():
            cell = run_cell(address, self._worker, self._transport, plan)
        if cell.verdict is Verdict.ERROR:
            raise RuntimeError(f"{cell.address}: {cell.findings[0].message}")
        return cell

    def first_fault(
        self, control: "Judge", suite: str, op: str, dtype: str, *, refusals: bool = False
    ) -> str:
        """The check of the first case that is red here and not on the `control`, if any is."""
        address = Address(suite, record_of(suite, op, shrinks=False), dtype, "numpy")
        run = UntilAFault(address, (self._worker, control._worker), self._plan, refusals=refusals)
        with without_native_output():
            example = run.first()
        return example.check if example else ""

    def cases(self, suite: str, op: str, dtype: str, *, shrinks: bool = True) -> list[Case]:
        profile = Profile(record_of(suite, op, shrinks), dtype, self._plan, self._worker.traits)
        return [*profile.fixed(), *profile.random()]

    def faults(self, suite: str, op: str, dtype: str, case: Case) -> list[Fault]:
        """Of one answer, with none of what a cell does to confirm or explain them."""
        address = Address(suite, record_of(suite, op), dtype, "numpy")
        return faults_in(runner_for(address, self._worker, self._plan).run(case)[1])

    def difference(self, other: "Judge", suite: str, op: str, dtype: str) -> str:
        """The first of a cell's cases that the two backends answer differently, in any layout."""
        traits, cases = self._worker.traits, self.cases(suite, op, dtype, shrinks=False)
        with without_native_output():
            for variant, case in itertools.product([None, *traits.variants], cases):
                if variant and all(x.ndim < variant.min_rank for x in case.arrays):
                    continue
                layout = variant.name if variant else ""
                own, others = (each._worker.run(case.program, layout) for each in (self, other))
                if _returned(own) != _returned(others):
                    return f"{show(case.call)[:100]} {layout and f'({layout})'}".strip()
        return ""


def _returned(outcome: Outcome) -> object:
    return (
        pack((outcome.value, list(outcome.changed.items())))
        if isinstance(outcome, Answer)
        else None
    )


@functools.cache
def record_of(suite: str, op: str, shrinks: bool = True) -> Op:
    record = next(record for record in load_suite(suite).ops if record.name == op)
    return record if shrinks else dataclasses.replace(record, shrinks=False)


def dtypes_of(suite: str, op: str) -> tuple[str, ...]:
    return record_of(suite, op).dtypes


def new_red(changed: Cell, unchanged: Cell) -> Iterator[Finding]:
    """NumPy has faults of its own, which count neither as a catch nor as a false alarm."""
    known = {finding.key for finding in unchanged.findings}
    return (f for f in changed.findings if f.verdict.red and f.key not in known)
