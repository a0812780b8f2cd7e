"""xpmatrix upstream"""

import argparse
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import xpmatrix
from xpmatrix.cli.console import complain, say
from xpmatrix.cli.ending import present
from xpmatrix.cli.output_directory import add_out, out_directory
from xpmatrix.cli.status import DONE, UNSOUND, is_sound
from xpmatrix.engine.plan import Plan
from xpmatrix.errors import UsageError
from xpmatrix.model.results import SCHEMA, Results, Run
from xpmatrix.selection import UPSTREAM
from xpmatrix.session.cells import select_backends
from xpmatrix.session.options import build_plan, with_defaults
from xpmatrix.session.runner import terminate_as_interrupt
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
    add_out(parser)
    add("arguments", nargs="*", metavar="-- ARGUMENT", help="passed on to pytest")


def execute(args: argparse.Namespace) -> int:
    options = with_defaults(vars(args))
    plan = build_plan(options)
    out = out_directory(options)
    lists = _lists(options)
    try:
        report, run = _import(args, plan) if args.report else _run(args, plan, lists, out)
    except CutShort as death:
        complain(str(death))
        return UNSOUND
    (backend,) = run.selection["backend"]
    results = Results(SCHEMA, run, cells_of(report.tests, backend))
    write_results(out / RESULTS_NAME, results)
    present(results, out)
    if stale := [line for listed in lists for line in listed.stale(report.tests)]:
        say(["entries that no longer apply:", *(f"  {line}" for line in stale)])
    return DONE if is_sound(results) else UNSOUND


def _import(args: argparse.Namespace, plan: Plan) -> tuple[Report, Run]:
    if args.arguments:
        raise UsageError("--report runs nothing, so it takes no arguments for pytest")
    report = read_report(args.report)
    if not report.tests:
        raise UsageError(f"{args.report} holds the outcome of no test")
    return report, _describe(report, _backend(plan, report))


def _run(
    args: argparse.Namespace, plan: Plan, lists: list[Listing], out: Path
) -> tuple[Report, Run]:
    require_checkout(args.checkout)
    backend = _backend(plan, None)
    target = inspect_backend(backend, plan)
    without = f", without {', '.join(target.lacking)}" if target.lacking else ""
    complain(f"running array-api-tests on {target.module}{without}; see {out / LOG_NAME}")
    with terminate_as_interrupt():
        report = run_suite(args.checkout, target, plan, lists, args.arguments, out)
    run = _describe(report, backend)
    run.versions[backend], run.api_versions[backend] = target.versions, target.api_version
    return report, run


def _describe(report: Report, backend: str) -> Run:
    return Run(
        seed=0,
        profile="default",
        complete=report.complete,
        versions={},
        xpmatrix=xpmatrix.__version__,
        selection={"suite": [UPSTREAM], "backend": [backend]},
    )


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
    backend, *others = select_backends(patterns, plan.named)
    if others:
        raise UsageError(f"array-api-tests takes one backend, not also {', '.join(others)}")
    return backend
