"""xpmatrix run"""

import argparse
import sys
from pathlib import Path

from xpmatrix.cli.selection import add_selection
from xpmatrix.errors import UsageError
from xpmatrix.model.verdict import Verdict
from xpmatrix.report.terminal import print_summary
from xpmatrix.session.options import build_plan
from xpmatrix.session.runner import run_plan
from xpmatrix.store.results import write_results


def configure(parser: argparse.ArgumentParser) -> None:
    add_selection(parser)
    add = parser.add_argument
    add("--profile", metavar="NAME", help="quick, default or thorough")
    add("--seed", type=int, metavar="N", help="seed of the random cases (default: 0)")
    add("--cases", type=int, metavar="N", help="random cases per cell, in place of the profile's")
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
    add("--out", metavar="DIR", help="output directory (default: xpmatrix-results)")


def execute(args: argparse.Namespace) -> int:
    plan = build_plan(vars(args))
    if args.jobs is not None and args.jobs < 1:
        raise UsageError(f"--jobs takes 1 or more, not {args.jobs}")
    out = Path(args.out or "xpmatrix-results")
    results = run_plan(plan, out, jobs=args.jobs, remotes=args.tx, resume=args.resume)
    write_results(out / "results.json", results)
    print_summary(results)
    if not results.run.complete:
        print("xpmatrix: the run was cut short; the same command resumes it", file=sys.stderr)
        return 3
    return 3 if any(cell.verdict is Verdict.ERROR for cell in results.cells) else 0
