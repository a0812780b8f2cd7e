"""What do other seeds find? Runs each cell under ten seeds, and gates all against the first.

A cell's runs follow each other in one worker, so they share the references of the
fixed cases. No counterexample is replayed, so each seed has to find every fault by itself.
"""

import argparse
import collections
import functools
import itertools
import multiprocessing
import os
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor

import msgspec

from xpmatrix.backends.forking import collect_seldom
from xpmatrix.cli.selection import add_selection
from xpmatrix.engine.cell import Address
from xpmatrix.engine.plan import Plan
from xpmatrix.engine.pool import Pool
from xpmatrix.errors import UsageError
from xpmatrix.gate.compare import Comparison, Gate
from xpmatrix.gate.update import updated
from xpmatrix.model.results import SCHEMA, Cell, Results, Run
from xpmatrix.session.cells import select_cells
from xpmatrix.session.options import build_plan, with_defaults

_PROGRESS_EVERY = 500


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_selection(parser)
    parser.add_argument("--profile")
    parser.add_argument("--shard")
    parser.add_argument("--seed", type=int, help="the first seed")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    args = parser.parse_args()
    plan = build_plan(with_defaults(vars(args)))
    seeds = range(plan.seed, plan.seed + args.seeds)
    counts: collections.Counter[str] = collections.Counter()
    for runs in _runs_by_cell(plan, seeds, args.jobs):
        gate = Gate(updated(None, _alone(runs[0], plan)), {})
        gated = [gate.compare([cell]) for cell in runs]
        _print_changes(seeds, gated)
        counts["ran"] += 1
        counts["were not judged"] += any(not cell.verdict.judged for cell in runs)
        counts["kept their verdict"] += len({cell.verdict for cell in runs}) == 1
        counts["kept every finding"] += not any(one.failures or one.stale for one in gated)
        counts["had a finding that the first seed lacks"] += any(one.failures for one in gated)
        if counts["ran"] % _PROGRESS_EVERY == 0:
            print(f"{counts['ran']} cells done, up to {runs[0].address}", flush=True)
    if not counts:
        raise UsageError("the shard holds no cell")
    print(f"seeds {seeds[0]} to {seeds[-1]}, profile {plan.profile}")
    for what, count in counts.items():
        print(f"{count} cells {what}")
    raise SystemExit(1 if counts["were not judged"] else 0)


def _runs_by_cell(plan: Plan, seeds: range, jobs: int) -> Iterator[list[Cell]]:
    encoded = msgspec.json.encode(plan)
    task = functools.partial(_run_group, encoded, seeds)
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as processes:
        for group in processes.map(task, range(len(_groups(plan)))):
            yield from map(list, zip(*group, strict=True))


def _groups(plan: Plan) -> list[list[Address]]:
    """The cells of one op and dtype, which share their cases."""
    grouped = itertools.groupby(select_cells(plan), key=lambda address: (address.op, address.dtype))
    return [list(addresses) for _, addresses in grouped]


@functools.cache
def _own_pool(encoded: bytes) -> tuple[Plan, Pool, list[list[Address]]]:
    plan = msgspec.json.decode(encoded, type=Plan)
    groups = _groups(plan)
    collect_seldom()
    return plan, Pool(plan), groups


def _run_group(encoded: bytes, seeds: range, index: int) -> list[list[Cell]]:
    plan, pool, groups = _own_pool(encoded)
    by_seed = []
    for seed in seeds:
        plan.seed = seed
        by_seed.append([pool.run(address) for address in groups[index]])
    return by_seed


def _alone(cell: Cell, plan: Plan) -> Results:
    return Results(SCHEMA, Run(plan.seed, plan.profile, complete=True, versions={}), [cell])


def _print_changes(seeds: range, gated: list[Comparison]) -> None:
    for seed, comparison in zip(seeds, gated, strict=True):
        for label, changes in (("FAIL", comparison.failures), ("stale", comparison.stale)):
            for change in changes:
                text = f"{change.text[:150]!r} {change.example[:300]}"
                print(f"seed {seed}: {label} {change.cell.address}: {text}", flush=True)


if __name__ == "__main__":
    main()
