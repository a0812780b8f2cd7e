"""The workers of one process, started when a cell first needs them."""

import contextlib
import functools
import traceback
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from xpmatrix.backends.built_in import BUILT_IN
from xpmatrix.backends.registry import target_of
from xpmatrix.engine.cell import Address, CellRun, runner_for
from xpmatrix.engine.exhaustive import scan
from xpmatrix.engine.function_cell import FunctionRun
from xpmatrix.engine.graph_cell import GraphRun
from xpmatrix.engine.launch_advice import launch_advice
from xpmatrix.engine.plan import Plan, Stretch
from xpmatrix.engine.runner import Unavailable
from xpmatrix.engine.stall import StallCheck
from xpmatrix.engine.suites import Suite, suite_in
from xpmatrix.engine.transport import Transport
from xpmatrix.engine.watch import Watch
from xpmatrix.inputs.fill import THOROUGH
from xpmatrix.model import Interface, Verdict
from xpmatrix.model.results import Cell
from xpmatrix.ops.graph import FunctionOp, GraphOp
from xpmatrix.worker.client import InProcess, Worker
from xpmatrix.worker.launch import Launch
from xpmatrix.worker.process import ChildProcess, LaunchError


def run_cell(address: Address, worker: Worker, transport: Transport, plan: Plan) -> Cell:
    run = {GraphOp: GraphRun, FunctionOp: FunctionRun}.get(type(address.op), CellRun)
    try:
        # Judging meets inf and nan on purpose, and a user's pytest may make warnings errors.
        with np.errstate(all="ignore"):
            return run(address, worker, transport, plan).run()
    except Unavailable as absent:
        return address.unjudged(Verdict.UNAVAILABLE, str(absent))
    except Exception:
        return address.unjudged(Verdict.ERROR, traceback.format_exc()[-3000:])


@dataclass(frozen=True)
class _Running:
    launch: Launch
    worker: Worker
    transport: Transport
    watch: Watch


class Pool:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        """A run replaces it between its phases; the workers stay."""
        self._running: dict[str, _Running] = {}
        self._failed: dict[str, LaunchError] = {}
        self._hanging: set[str] = set()
        self._stall_check = functools.cache(StallCheck)

    def worker(self, backend: str, suite: Suite) -> Worker:
        """Raises `LaunchError`. One worker a backend, which holds one suite's libraries."""
        if backend in self._failed:
            raise self._failed[backend]
        plan = self.plan
        folders, options = (str(Path.cwd()), plan.root), sorted(plan.offered_to(backend).items())
        base = plan.base_of(backend)
        caches = plan.depth < THOROUGH
        launch = Launch(base, suite.dialects, folders, tuple(options), plan.journal, caches)
        if backend in self._running and self._running[backend].launch != launch:
            self._running.pop(backend).worker.close()
        if backend not in self._running:
            try:
                child = None if plan.in_process else ChildProcess(launch, plan.python, plan.timeout)
                worker = Worker(child or InProcess(launch), suite.distributions)
            except LaunchError as error:
                self._failed[backend] = error
                raise
            self._running[backend] = _Running(
                launch, worker, Transport(worker), Watch(worker, base)
            )
        return self._running[backend].worker

    def interfaces(self, backend: str) -> Interface:
        """Only an adapter has to be loaded to tell. One that does not load offers none."""
        base = self.plan.base_of(backend)
        if base in BUILT_IN:
            return BUILT_IN[base].interfaces
        if backend in self._running:
            return self._running[backend].worker.traits.interfaces
        with contextlib.suppress(LaunchError):
            if ":" in target_of(base):
                return self.worker(backend, Suite(())).traits.interfaces
        return Interface.NONE

    def run(self, address: Address) -> Cell:
        """Raises `Stalled`."""
        base = self.plan.base_of(address.backend)
        address = replace(address, base=base)
        try:
            suite = suite_in(self.plan, address.suite)
            worker = self.worker(address.backend, suite)
            running = self._running[address.backend]
            cell = running.watch.run(
                lambda: run_cell(address, worker, running.transport, self.plan)
            )
            if Verdict.HANG in cell.checks.values():
                self._stall_check(address.backend).check(worker)
        except LaunchError as error:
            verdict = Verdict.UNAVAILABLE if error.missing else Verdict.ERROR
            return address.unjudged(verdict, str(launch_advice(base, error)))
        return cell

    def scan(self, addresses: list[Address], number: int) -> list[Stretch]:
        """One stretch of the cells of one op. What keeps a backend from it shows in its cell."""
        runners, first = {}, addresses[0]
        suite = suite_in(self.plan, first.suite)
        for address in (each for each in addresses if str(each) not in self._hanging):
            with contextlib.suppress(LaunchError):
                worker = self.worker(address.backend, suite)
                worker.begin_cell()
                runners[str(address)] = runner_for(address, worker, self.plan)
        scanned = {each.stretch_of: each for each in scan(first.op, number, runners)}
        self._hanging.update(address for address, runner in runners.items() if runner.hung)
        return [
            scanned.get(str(each), Stretch(str(each), number, whole=False)) for each in addresses
        ]

    def close(self) -> None:
        while self._running:
            self._running.popitem()[1].worker.close()
