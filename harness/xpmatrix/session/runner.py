"""One run, from a plan to its results."""

import contextlib
import signal
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

from msgspec import structs

import xpmatrix
from xpmatrix.engine.cell import Address
from xpmatrix.engine.plan import Plan
from xpmatrix.engine.pool import Pool
from xpmatrix.engine.suites import catalogue_of
from xpmatrix.gate.reasons import add_reasons
from xpmatrix.model import Traits
from xpmatrix.model.baseline import Baseline
from xpmatrix.model.results import SCHEMA, Results, Run, RuntimeInfo
from xpmatrix.selection import USER
from xpmatrix.session.cells import open_stretches, select_backends, select_cells
from xpmatrix.session.driver import Collect, drive
from xpmatrix.session.journal import JOURNAL_NAME, Journal, fingerprint
from xpmatrix.session.parallel import check_remotes, xdist_options
from xpmatrix.session.preflight import preflight
from xpmatrix.session.progress import progress
from xpmatrix.session.provenance import provenance
from xpmatrix.store.results import RESULTS_NAME, write_results

_CELLS_PER_STRETCH = 10
"""A stretch is as much work as so many cells."""


def run_plan(
    plan: Plan,
    out: Path,
    baseline: Baseline | None,
    *,
    jobs: int | None,
    remotes: list[str],
    resume: bool,
) -> Results:
    """Run, and write the results to `out`: incomplete ones, if the run was interrupted."""
    check_remotes(remotes)
    plan = structs.replace(plan, journal=str((out / JOURNAL_NAME).absolute()))
    cells = select_cells(plan)
    with contextlib.ExitStack() as stack:
        pool = stack.enter_context(contextlib.closing(Pool(plan)))
        stack.enter_context(terminate_as_interrupt())
        traits = preflight(plan, pool, _suites_of(cells))
        for line in provenance(plan, traits):
            print(line, file=sys.stderr)
        journal = Journal(out / JOURNAL_NAME, fingerprint(plan, traits), resume=resume)
        # Nothing tells whether a function, or anything that it calls, was edited in between.
        journal.cells = {key: cell for key, cell in journal.cells.items() if cell.suite != USER}
        # A run that is killed leaves these results, which are marked incomplete.
        write_results(out / RESULTS_NAME, _results(plan, traits, journal, complete=False))
        if done := len(journal.cells):
            print(f"resuming after {done} cells; --no-resume starts anew", file=sys.stderr)
        if done < len(cells):
            _Remainder(plan, pool, journal, jobs, remotes, gated=baseline is not None).run(cells)
    complete = all(str(cell) in journal.cells for cell in cells)
    results = _results(plan, traits, journal, complete=complete)
    if baseline:
        add_reasons(results, baseline)
    write_results(out / RESULTS_NAME, results)
    if complete:
        (out / JOURNAL_NAME).unlink(missing_ok=True)
    return results


@dataclass(frozen=True)
class _Remainder:
    """Adds what the journal lacks, until all is there or the user interrupts."""

    plan: Plan
    pool: Pool
    journal: Journal
    jobs: int | None
    remotes: list[str]
    gated: bool

    def run(self, cells: list[Address]) -> None:
        with contextlib.suppress(KeyboardInterrupt):
            if self._scan(cells):
                self._judge(cells)

    def _scan(self, cells: list[Address]) -> bool:
        """Whether no stretch is left."""
        plan = structs.replace(self.plan, scanned=self.journal.scanned, scanning=True)
        total, left = (len(open_stretches(each, cells)) for each in (self.plan, plan))
        if left < total:
            print(f"resuming after {total - left} stretches of 2**24 inputs", file=sys.stderr)
        if left:
            with progress(total, total - left, "stretches") as advance:

                def collect(stretches: Any) -> None:
                    self.journal.append(*stretches)
                    op = stretches[0].stretch_of.split("/")[1]
                    advance(op, f"now of {op}")

                self._drive(plan, cells, left * _CELLS_PER_STRETCH, collect)
        return not open_stretches(plan, cells)

    def _judge(self, cells: list[Address]) -> None:
        done = self.journal.cells
        plan = structs.replace(self.plan, finished=set(done), scanned=self.journal.scanned)
        red = sum(cell.verdict.red for cell in done.values())
        known = ", known ones included" if self.gated else ""
        with progress(len(cells), len(done), "cells") as advance:

            def collect(cell: Any) -> None:
                nonlocal red
                self.journal.append(cell)
                red += cell.verdict.red
                advance(f"{cell.suite}/{cell.op}", f"{red} red{known}")

            work = sum(cell.op.work for cell in cells if str(cell) not in done)
            self._drive(plan, cells, work, collect)

    def _drive(self, plan: Plan, cells: list[Address], work: int, collect: Collect) -> None:
        self.pool.plan = plan
        if xdist := xdist_options(plan, self.jobs, self.remotes, work):
            # Each process of xdist starts workers of its own.
            self.pool.close()
        for problem in drive(self.pool, _suites_of(cells), xdist, collect):
            print(f"xpmatrix: {problem}", file=sys.stderr)


def _suites_of(cells: list[Address]) -> list[str]:
    return list(dict.fromkeys(cell.suite for cell in cells))


def _results(plan: Plan, traits: dict[str, Traits], journal: Journal, *, complete: bool) -> Results:
    chosen = structs.asdict(plan.selection)
    backends = select_backends(plan.selection.backend, plan.named)
    run = Run(
        seed=plan.seed,
        profile=plan.profile,
        complete=complete,
        versions={backend: own.versions for backend, own in traits.items()},
        xpmatrix=xpmatrix.__version__,
        api_versions={name: plan.api_version or own.api_version for name, own in traits.items()},
        selection={part: list(patterns) for part, patterns in chosen.items() if patterns},
        shards=[plan.shard[0]] if plan.shard else [],
        shard_count=plan.shard[1] if plan.shard else 0,
        cases=plan.cases,
        budgets=plan.budgets,
        hypothesis=metadata.version("hypothesis"),
        runtimes={
            backend: RuntimeInfo(own.runtime, list(own.kernels))
            for backend, own in traits.items()
            if own.runtime
        },
        options={backend: own.options for backend, own in traits.items() if own.options},
        bases={name: plan.base_of(name) for name in backends if name in plan.named},
        skipped_dtypes=list(plan.skipped_dtypes),
        only_failed=plan.only is not None,
        catalogue=catalogue_of({cell.suite for cell in journal.cells.values()}),
    )
    return Results(SCHEMA, run, sorted(journal.cells.values(), key=lambda cell: cell.order))


@contextlib.contextmanager
def terminate_as_interrupt() -> Iterator[None]:
    """A CI runner cancels with SIGTERM, which should keep finished cells as Ctrl-C does."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
