"""One run, from a plan to its results."""

import contextlib
import signal
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from msgspec import structs

import xpmatrix
from xpmatrix.engine.catalog import catalogue_of
from xpmatrix.engine.plan import Plan
from xpmatrix.engine.pool import Pool
from xpmatrix.gate.reasons import add_reasons
from xpmatrix.model import Traits
from xpmatrix.model.baseline import Baseline
from xpmatrix.model.results import SCHEMA, Cell, Results, Run, RuntimeInfo
from xpmatrix.session.cells import select_backends, select_cells
from xpmatrix.session.driver import drive
from xpmatrix.session.journal import JOURNAL_NAME, Journal, fingerprint
from xpmatrix.session.preflight import preflight
from xpmatrix.session.progress import progress
from xpmatrix.session.provenance import provenance
from xpmatrix.session.spread import check_remotes, xdist_options
from xpmatrix.store.results import RESULTS_NAME, write_results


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
    addresses = [str(address) for address in select_cells(plan)]
    suites = list(dict.fromkeys(address.partition("/")[0] for address in addresses))
    with contextlib.ExitStack() as stack:
        pool = stack.enter_context(contextlib.closing(Pool(plan)))
        stack.enter_context(terminate_as_interrupt())
        traits = preflight(plan, pool, suites)
        for line in provenance(plan, traits):
            print(line, file=sys.stderr)
        journal = Journal(out / JOURNAL_NAME, fingerprint(plan, traits), resume=resume)
        # Were this run killed, this file would say so.
        write_results(out / RESULTS_NAME, _results(plan, traits, journal, complete=False))
        if done := len(journal.cells):
            print(f"resuming after {done} cells; --no-resume starts anew", file=sys.stderr)
        if done < len(addresses):
            spread = xdist_options(plan, jobs, remotes, len(addresses) - done)
            _run_rest(plan, pool, suites, spread, journal, len(addresses))
    complete = all(address in journal.cells for address in addresses)
    results = _results(plan, traits, journal, complete=complete)
    if baseline:
        add_reasons(results, baseline)
    write_results(out / RESULTS_NAME, results)
    if complete:
        (out / JOURNAL_NAME).unlink(missing_ok=True)
    return results


def _run_rest(
    plan: Plan, pool: Pool, suites: list[str], spread: list[str], journal: Journal, total: int
) -> None:
    """Add the cells that the journal lacks, until all are there or the user interrupts."""
    if spread:
        # Each process of xdist starts workers of its own.
        pool.close()
    rest = structs.replace(plan, finished=set(journal.cells))
    with contextlib.suppress(KeyboardInterrupt), progress(total, journal.cells.values()) as advance:

        def collect(cell: Cell) -> None:
            journal.append(cell)
            advance(cell)

        for problem in drive(rest, pool, suites, spread, collect):
            print(f"xpmatrix: {problem}", file=sys.stderr)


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
