"""xpmatrix report"""

import argparse
import itertools
import sys
from pathlib import Path

from xpmatrix.backends.forking import collect_seldom
from xpmatrix.cli.console import complain
from xpmatrix.cli.selection import add_scope, add_selection, add_verdict
from xpmatrix.cli.status import DONE, FAILED
from xpmatrix.errors import UsageError
from xpmatrix.gate.reasons import add_reasons
from xpmatrix.model.results import Results
from xpmatrix.report import render
from xpmatrix.report.formats import FORMATS
from xpmatrix.report.narrow import narrow, scope_of
from xpmatrix.report.page import DEFAULT_VIEWS, VIEWS
from xpmatrix.report.region import with_region
from xpmatrix.repro import script_for
from xpmatrix.selection import comma_list
from xpmatrix.store.baseline import baseline_path, read_baseline
from xpmatrix.store.files import read_text, write_atomically
from xpmatrix.store.results import RESULTS_NAME, read_results

_SUFFIXES = {".rst": "rst", ".html": "html", ".htm": "html", ".csv": "csv", ".xml": "junit"}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("results", nargs="+", type=Path, metavar="RESULTS", help="several stand side by side")
    add(
        "--format",
        type=str.casefold,
        metavar="NAME",
        help=f"{', '.join(FORMATS)} (default: by the file's suffix, else markdown)",
    )
    add(
        "--view",
        action="append",
        default=[],
        metavar="NAME",
        help=f"{', '.join(VIEWS)}; repeatable, or a comma list "
        f"(default: {', '.join(DEFAULT_VIEWS)})",
    )
    add(
        "--baseline",
        action="append",
        default=[],
        metavar="FILE",
        help="show the reasons that this baseline gives its bugs; repeatable, and a directory "
        "holds one baseline for each profile",
    )
    target = parser.add_mutually_exclusive_group().add_argument
    target("--output", type=Path, metavar="FILE", help="write here, not to standard output")
    target("--into", type=Path, metavar="FILE", help="rewrite the marked region of this page")
    add("--region", default="", metavar="NAME", help="which region, where the page has several")
    add("--check", action="store_true", help="write nothing, and exit 1 if the file is out of date")
    add_selection(parser)
    add_verdict(parser)
    add_scope(parser)


def execute(args: argparse.Namespace) -> int:
    target: Path | None = args.into or args.output
    if args.check and not target:
        raise UsageError("--check needs the file to compare with: give --into or --output")
    if args.region and not args.into:
        raise UsageError("--region needs --into")
    format = args.format or _SUFFIXES.get(target.suffix.casefold() if target else "", "markdown")
    results = [_read_results(path) for path in args.results]
    sources = {file.resolve() for path in args.results for file in (path, path / RESULTS_NAME)}
    if target and target.resolve() in sources:
        raise UsageError(f"{target} holds the results; the report would overwrite them")
    # As for `run`, an empty name means no baseline.
    for named, one in itertools.product(filter(None, args.baseline), results):
        path = baseline_path(named, one.run.profile)
        if target and target.resolve() == path.resolve():
            raise UsageError(f"{target} holds a baseline; the report would overwrite it")
        add_reasons(one, read_baseline(path))
    scope = scope_of(args.scope, args.ignore_check, results, args.verdict)
    results, views = narrow(results, vars(args), scope), comma_list(args.view)
    text = render(
        results, format, views=views, fragment=bool(args.into), script_of=script_for, scope=scope
    )
    if target is None:
        # As bytes, so that neither the locale nor the platform changes them.
        sys.stdout.buffer.write(text.encode())
        return DONE
    if args.into:
        page = _read_page(target)
        try:
            content = with_region(page, text, format, args.region)
        except UsageError as error:
            raise UsageError(f"{target} {error}") from error
        fresh = content == page
    else:
        content = text.encode()
        fresh = args.check and target.exists() and read_text(target) == text
    if fresh:
        return DONE
    if args.check:
        complain(f"{target} is stale; run this again without --check")
        return FAILED
    write_atomically(target, content)
    return DONE


def _read_results(path: Path) -> Results:
    # Or much of the time would go to searching the files before this one for cycles.
    collect_seldom()
    return read_results(path)


def _read_page(path: Path) -> bytes:
    # This refuses a page that is missing, too large, no text, or in a merge conflict.
    read_text(path)
    return path.read_bytes()
