"""xpmatrix upstream"""

import argparse
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import xpmatrix
from xpmatrix.cli.output import complain, say
from xpmatrix.cli.status import DONE, UNSOUND, is_sound
from xpmatrix.engine.catalog import select_backends
from xpmatrix.engine.plan import Plan
from xpmatrix.errors import UsageError
from xpmatrix.model.results import SCHEMA, Results, Run
from xpmatrix.report import render
from xpmatrix.report.terminal import print_summary
from xpmatrix.session.options import build_plan, with_defaults
from xpmatrix.session.runner import terminate_as_interrupt
from xpmatrix.store.files import write_atomically
from xpmatrix.store.results import RESULTS_NAME, write_results
from xpmatrix.upstream.cells import cells_of
from xpmatrix.upstream.checkout import LOG_NAME, CutShort, require_checkout, run_suite
from xpmatrix.upstream.lists import KINDS, Listing
from xpmatrix.upstream.outcomes import Report, read_report
from xpmatrix.upstream.target import inspect_backend


def configure(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True).add_argument
    source("--checkout", type=Path, metavar="PATH", help="run this checkout of array-api-tests")
    source("--report", type=Path, metavar="FILE", help="import this pytest-json-report file")
    add = parser.add_argument
    add("--backend", action="append", metavar="NAME", help="default: $ARRAY_API_TESTS_MODULE")
    add("--api-version", metavar="YYYY.MM", help="default: $ARRAY_API_TESTS_VERSION, else declared")
    add("--python", metavar="PATH", help="run it under this interpreter")
    add("--skips-file", type=Path, metavar="FILE", help="tests to skip, one a line")
    add("--xfails-file", type=Path, metavar="FILE", help="tests known to fail, one a line")
    add("--out", metavar="DIR", help="output directory (default: xpmatrix-results)")
    add("arguments", nargs="*", metavar="-- ARGUMENT", help="passed on to pytest")


def execute(args: argparse.Namespace) -> int:
    options = with_defaults(vars(args))
    plan = build_plan(options)
    out = Path(options.get("out", "xpmatrix-results"))
    lists = _lists(options)
    run = Run(0, "default", True, {}, xpmatrix.__version__, selection={"suite": ["upstream"]})
    if args.report:
        if args.arguments:
            raise UsageError("--report runs nothing, so it takes no arguments for pytest")
        report = read_report(args.report)
        if not report.tests:
            raise UsageError(f"{args.report} holds the outcome of no test")
        backend = _backend(plan, report)
    else:
        require_checkout(args.checkout)
        backend = _backend(plan, None)
        target = inspect_backend(backend, plan)
        run.versions[backend], run.api_versions[backend] = target.versions, target.api_version
        without = f", without {', '.join(target.lacking)}" if target.lacking else ""
        complain(f"running array-api-tests on {target.module}{without}; see {out / LOG_NAME}")
        try:
            with terminate_as_interrupt():
                report = run_suite(args.checkout, target, plan, lists, args.arguments, out)
        except CutShort as death:
            complain(str(death))
            return UNSOUND
    run.complete, run.selection["backend"] = report.complete, [backend]
    results = Results(SCHEMA, run, cells_of(report.tests, backend))
    write_results(out / RESULTS_NAME, results)
    write_atomically(out / "matrix.md", render([results], "markdown").encode())
    print_summary(results)
    if stale := [line for listed in lists for line in listed.stale(report.tests)]:
        say(["entries that no longer apply:", *(f"  {line}" for line in stale)])
    say([f"wrote {out / RESULTS_NAME} and {out / 'matrix.md'}"])
    return DONE if is_sound(results) else UNSOUND


def _lists(options: Mapping[str, Any]) -> list[Listing]:
    """Those named, else those that array-api-tests would find in its checkout."""
    lists = []
    for kind in KINDS:
        if named := options.get(f"{kind}_file"):
            lists.append(Listing.read(kind, named.expanduser()))
        elif "checkout" in options and (beside := options["checkout"] / f"{kind}.txt").is_file():
            lists.append(Listing.read(kind, beside))
    return lists


def _backend(plan: Plan, report: Report | None) -> str:
    recorded = report.environment.get("array_api_tests_module") if report else None
    patterns = plan.selection.backend or ((str(recorded),) if recorded else ())
    if not patterns:
        raise UsageError("name the backend with --backend, or in ARRAY_API_TESTS_MODULE")
    backend, *others = select_backends(patterns)
    if others:
        raise UsageError(f"array-api-tests takes one backend, not also {', '.join(others)}")
    return backend
