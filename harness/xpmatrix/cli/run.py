"""xpmatrix run"""

import argparse
from typing import Any

from xpmatrix.cli.ending import present
from xpmatrix.cli.gate import compare, enforce, enforce_without_baseline
from xpmatrix.cli.out import add_out, out_directory
from xpmatrix.cli.output import complain
from xpmatrix.cli.selection import add_selection, add_skip
from xpmatrix.cli.status import UNSOUND, is_sound
from xpmatrix.errors import UsageError
from xpmatrix.model.baseline import Baseline
from xpmatrix.model.results import Results
from xpmatrix.session.options import build_plan, load_baseline, with_defaults
from xpmatrix.session.runner import run_plan

_FEW_CELLS = 40
"""Up to so many, a run that passes its gate still shows the known findings."""


def configure(parser: argparse.ArgumentParser) -> None:
    add_selection(parser)
    add_skip(parser)
    add = parser.add_argument
    add("--profile", metavar="NAME", help="quick, default, thorough or exhaustive")
    add("--seed", type=int, metavar="N", help="seed of the random cases (default: 0)")
    add("--cases", type=int, metavar="N", help="random cases per cell, in place of the profile's")
    option = "for each selected backend that knows the key; repeatable"
    add("--option", action="append", default=[], metavar="KEY=VALUE", help=option)
    add("--api-version", metavar="YYYY.MM", help="judge by this version, not the declared one")
    add("--python", metavar="PATH", help="judge the libraries of this interpreter")
    add("--in-process", action="store_true", default=None, help="use no worker, for a debugger")
    add("--timeout", type=float, metavar="SECONDS", help="time after which a call is a hang")
    add("--jobs", type=int, metavar="N", help="processes (default: by cores and cells)")
    add("--tx", action="append", default=[], metavar="SPEC", help="a remote worker of pytest-xdist")
    add("--shard", metavar="I/N", help="run the I-th of N parts, counted from 1")
    add(
        "--resume",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="go on with the same run if it was cut short in the output directory",
    )
    add("--baseline", metavar="FILE", help="gate against this baseline; '' for none")
    add("--strict", action="store_true", help="fail also where the baseline is out of date")
    add_out(parser)


def results_of(
    options: dict[str, Any], args: argparse.Namespace
) -> tuple[Results, Baseline | None]:
    plan = build_plan(options)
    baseline = load_baseline(options, plan)
    if options.get("jobs", 1) < 1:
        raise UsageError(f"--jobs takes 1 or more, not {options['jobs']}")
    out, jobs = out_directory(options), options.get("jobs")
    return run_plan(plan, out, baseline, jobs=jobs, remotes=args.tx, resume=args.resume), baseline


def execute(args: argparse.Namespace) -> int:
    options = with_defaults(vars(args))
    results, baseline = results_of(options, args)
    comparison = compare(baseline, results) if baseline and is_sound(results) else None
    # What is new must not drown in what the baseline knows.
    terse = comparison and (comparison.fails(strict=args.strict) or comparison.gated > _FEW_CELLS)
    present(results, out_directory(options), findings=not terse)
    if not is_sound(results):
        if not results.run.complete:
            complain("the same command goes on where this one stopped")
        return UNSOUND
    if baseline and comparison:
        return enforce(comparison, baseline, results, strict=args.strict)
    return enforce_without_baseline(results, strict=args.strict)
