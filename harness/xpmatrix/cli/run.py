"""xpmatrix run"""

import argparse
from typing import Any

from xpmatrix.cli.console import complain, say
from xpmatrix.cli.ending import present
from xpmatrix.cli.failed import rerun_options
from xpmatrix.cli.gate import Decision, enforce
from xpmatrix.cli.output_directory import add_out, out_directory
from xpmatrix.cli.selection import add_scope, add_selection, add_skip
from xpmatrix.cli.status import DONE, UNSOUND, is_sound
from xpmatrix.errors import UsageError
from xpmatrix.model.baseline import Baseline
from xpmatrix.model.results import Results
from xpmatrix.model.scope import Scope
from xpmatrix.report.narrow import scope_of
from xpmatrix.session.options import build_plan, load_baseline, with_defaults
from xpmatrix.session.runner import run_plan

_GATE_LINES = 45
"""Of the lines that a run ends with."""


def configure(parser: argparse.ArgumentParser) -> None:
    add_selection(parser)
    add_skip(parser)
    add = parser.add_argument
    add("--failed", action="store_true", help="only what was red or partial in the last run here")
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
    add_scope(parser)
    add_out(parser)


def options_of(args: argparse.Namespace) -> tuple[dict[str, Any] | None, Scope]:
    """None where nothing is left to run."""
    options, scope = with_defaults(vars(args)), scope_of(args.scope, args.ignore_check, None)
    if not args.failed:
        return options, scope
    out = out_directory(options)
    if (rerun := rerun_options(vars(args), out, scope)) is None:
        say([f"no cell in {out} is red or partial, so nothing was run"])
    return rerun, scope


def results_of(
    options: dict[str, Any], args: argparse.Namespace
) -> tuple[Results, Baseline | None]:
    plan = build_plan(options)
    baseline = load_baseline(options, plan)
    if options.get("jobs", 1) < 1:
        raise UsageError(f"--jobs takes 1 or more, not {options['jobs']}")
    out, jobs = out_directory(options), options.get("jobs")
    results = run_plan(plan, out, baseline, jobs=jobs, remotes=args.tx, resume=args.resume)
    try:
        scope_of(args.scope, args.ignore_check, [results])
    except UsageError as error:
        # Only the results tell which checks there are, and they are too dear to fail for this.
        complain(f"--ignore-check: {error}")
    return results, baseline


def execute(args: argparse.Namespace) -> int:
    options, scope = options_of(args)
    if options is None:
        return DONE
    results, baseline = results_of(options, args)
    gate, out = Decision(UNSOUND, []), out_directory(options)
    try:
        if is_sound(results):
            files = out, options.get("baseline") or ""
            gate = enforce(
                baseline, results, scope, strict=args.strict, files=files, room=_GATE_LINES
            )
    finally:
        present(results, out, scope, gate=gate.lines, headline=gate.headline)
    if not results.run.complete:
        complain("the same command goes on where this one stopped")
    return gate.status
