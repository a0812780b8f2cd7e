"""xpmatrix check"""

import argparse

from xpmatrix.cli import run
from xpmatrix.cli.ending import present
from xpmatrix.cli.gate import compare, enforce
from xpmatrix.cli.out import out_directory
from xpmatrix.cli.status import DONE, FAILED, UNSOUND, is_sound
from xpmatrix.model.results import Function
from xpmatrix.report.functions import function_lines
from xpmatrix.selection import USER
from xpmatrix.session.functions import fails
from xpmatrix.session.options import with_defaults


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("function", metavar="MODULE:FUNCTION", help="the module may be a .py file")
    spec = "NAME:DTYPE[SHAPE], then :LOW..HIGH and :UNIT if needed; one for each parameter"
    parser.add_argument("--input", action="append", default=[], metavar="SPEC", help=spec)
    run.configure(parser)


def execute(args: argparse.Namespace) -> int:
    only = {"functions": [Function(args.function, tuple(args.input))], "suite": [USER]}
    options = with_defaults(vars(args)) | only | {"op": [], "dtype": [], "records": []}
    results, baseline = run.results_of(options, args)
    present(results, out_directory(options), function_lines(results.cells))
    if not is_sound(results):
        return UNSOUND
    if baseline:
        return enforce(compare(baseline, results), baseline, results, strict=args.strict)
    return FAILED if any(map(fails, results.cells)) else DONE
