"""One run, from a plan to its results."""

import contextlib
import os
import re
import signal
import sys
from collections.abc import Iterator
from pathlib import Path

from msgspec import structs

import xpmatrix
from xpmatrix.engine.plan import Plan
from xpmatrix.engine.pool import Pool
from xpmatrix.errors import UsageError
from xpmatrix.model.results import SCHEMA, Cell, Results, Run
from xpmatrix.model.traits import Traits
from xpmatrix.session.cells import select_cells
from xpmatrix.session.driver import drive
from xpmatrix.session.journal import Journal, fingerprint
from xpmatrix.session.preflight import preflight
from xpmatrix.session.progress import progress
from xpmatrix.store.results import RESULTS_NAME, write_results

JOURNAL = "journal.jsonl"
_CELLS_PER_JOB = 150
_MOST_JOBS = 8


def run_plan(
    plan: Plan, out: Path, *, jobs: int | None, remotes: list[str], resume: bool
) -> Results:
    """Run, and write the results to `out`: incomplete ones, if the run was interrupted."""
    _check_remotes(remotes)
    addresses = [str(address) for address in select_cells(plan)]
    suites = list(dict.fromkeys(address.partition("/")[0] for address in addresses))
    with contextlib.closing(Pool(plan)) as pool, terminate_as_interrupt():
        traits = preflight(plan, pool, suites)
        try:
            out.mkdir(parents=True, exist_ok=True)
            journal = Journal(out / JOURNAL, fingerprint(plan, traits), resume=resume)
        except OSError as error:
            raise UsageError(f"cannot write to {out}: {error.strerror}") from error
        # Were this run killed, an earlier run's file would otherwise pass for its results.
        begun = Results(SCHEMA, _describe(plan, traits, complete=False), journal.earlier)
        write_results(out / RESULTS_NAME, begun)
        cells = {cell.address: cell for cell in journal.earlier}
        if cells:
            print(
                f"resuming after {len(cells)} cells; --no-resume starts anew",
                file=sys.stderr,
            )
        spread = _spread(plan, jobs, remotes, len(addresses) - len(cells))
        if spread:
            pool.close()
        with (
            contextlib.suppress(KeyboardInterrupt),
            progress(len(addresses), len(cells)) as advance,
        ):

            def collect(cell: Cell) -> None:
                cells[cell.address] = cell
                journal.append(cell)
                advance(cell)

            if len(cells) < len(addresses):
                rest = structs.replace(plan, finished=set(cells))
                for problem in drive(rest, pool, suites, spread, collect):
                    print(f"xpmatrix: {problem}", file=sys.stderr)
    finished = all(address in cells for address in addresses)
    ordered = sorted(cells.values(), key=lambda cell: cell.order)
    results = Results(SCHEMA, _describe(plan, traits, finished), ordered)
    with contextlib.closing(journal):
        write_results(out / RESULTS_NAME, results)
    if finished:
        (out / JOURNAL).unlink(missing_ok=True)
    return results


def _check_remotes(remotes: list[str]) -> None:
    for remote in remotes:
        if not re.match(r"(\d+\*)?(popen|ssh=|socket=|vagrant_ssh=)", remote):
            raise UsageError(f"--tx takes popen, ssh=HOST or socket=HOST:PORT, not {remote!r}")


def _spread(plan: Plan, jobs: int | None, remotes: list[str], cells: int) -> list[str]:
    """xdist's options, or none for a run in this process."""
    # Small chunks even out slow cells, and still keep the backends of one op together.
    chunks = ["--dist=load", "--maxschedchunk=48"]
    if remotes:
        return [*chunks, *(f"--tx={remote}" for remote in remotes)]
    if jobs is None:
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
        jobs = 1 if plan.in_process else min(cores, cells // _CELLS_PER_JOB, _MOST_JOBS)
    return [*chunks, f"-n{jobs}"] if jobs > 1 else []


def _describe(plan: Plan, traits: dict[str, Traits], complete: bool) -> Run:
    chosen = structs.asdict(plan.selection)
    return Run(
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
    )


@contextlib.contextmanager
def terminate_as_interrupt() -> Iterator[None]:
    """A CI runner cancels with SIGTERM, which should keep finished cells as Ctrl-C does."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
