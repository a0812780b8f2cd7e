"""xpmatrix gate"""

import argparse
from collections.abc import Iterator
from pathlib import Path

from xpmatrix.cli.output import complain, say
from xpmatrix.cli.status import DONE, FAILED, UNSOUND, is_sound, warn_if_unsound
from xpmatrix.errors import UsageError
from xpmatrix.gate.compare import Change, Comparison, Gate
from xpmatrix.gate.update import updated
from xpmatrix.model.baseline import Baseline
from xpmatrix.model.results import Results
from xpmatrix.store.baseline import baseline_path, read_baseline, require_profile, write_baseline
from xpmatrix.store.results import read_results
from xpmatrix.store.settings import read_settings

_LISTED = 50


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("results", type=Path, metavar="RESULTS")
    add("--baseline", metavar="FILE", help="required unless [tool.xpmatrix] names one")
    add("--update", action="store_true", help="write the baseline, creating it if need be")
    add("--strict", action="store_true", help="fail also on entries that no longer apply")


def execute(args: argparse.Namespace) -> int:
    named = args.baseline or read_settings(Path.cwd()).get("baseline")
    if not named:
        raise UsageError("gate needs --baseline FILE")
    results = read_results(args.results)
    path = baseline_path(named, results.run.profile)
    baseline = None if args.update and not path.exists() else read_baseline(path)
    if baseline:
        require_profile(path, baseline, results.run.profile)
    if not is_sound(results):
        warn_if_unsound(results)
        complain(f"{path} is unchanged" if args.update else "the gate accepts no such results")
        return UNSOUND
    if baseline and not args.update:
        return enforce(baseline, results, strict=args.strict)
    new = updated(baseline, results)
    if not new.cells:
        raise UsageError(f"{args.results} holds no judged cell to make a baseline of")
    write_baseline(path, new)
    say([f"wrote {path}: {len(new.cells)} cells, {len(new.entries)} known findings"])
    return DONE


def enforce(baseline: Baseline, results: Results, *, strict: bool) -> int:
    comparison = Gate(baseline).compare(results)
    if not comparison.gated and not comparison.failures and not results.run.shard_count:
        raise UsageError("nothing to gate: the results hold no judged cell")
    failed = bool(comparison.failures or (strict and comparison.stale))
    say(_summary(comparison, failed))
    return FAILED if failed else DONE


def _summary(comparison: Comparison, failed: bool) -> Iterator[str]:
    yield from (f"version differs from the baseline's: {line}" for line in comparison.versions)
    yield from (f"option differs from the baseline's: {line}" for line in comparison.options)
    if skipped := ", ".join(comparison.skipped_dtypes):
        yield f"not gated, since this run skipped them: all calls with {skipped}"
    for backend, count in (+comparison.unavailable).items():
        yield f"gate skipped {count} cells of {backend}: a library is not installed"
    yield from _listed("stale", comparison.stale)
    yield from _listed("FAIL", comparison.failures)
    yield (
        f"gate {'failed' if failed else 'passed'}: {comparison.gated} cells, "
        f"{len(comparison.failures)} new findings, {len(comparison.stale)} stale entries"
    )
    if comparison.failures or comparison.stale:
        yield "to accept these results: xpmatrix gate RESULTS --baseline FILE --update"


def _listed(label: str, changes: list[Change]) -> Iterator[str]:
    for change in changes[:_LISTED]:
        yield f"{label} {change.address}: {change.text[:300]}"
        if change.example:
            yield f"    {change.example[:300]}"
    if len(changes) > _LISTED:
        yield f"{label}: and {len(changes) - _LISTED} more"
