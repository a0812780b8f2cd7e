"""xpmatrix check"""

import argparse

from xpmatrix.cli import run
from xpmatrix.cli.console import say
from xpmatrix.cli.ending import present
from xpmatrix.cli.gate import enforce
from xpmatrix.cli.output_directory import out_directory
from xpmatrix.cli.status import DONE, FAILED, UNSOUND, is_sound
from xpmatrix.model.results import Function
from xpmatrix.report.functions import function_lines
from xpmatrix.selection import USER
from xpmatrix.session.functions import fails


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("function", metavar="MODULE:FUNCTION", help="the module may be a .py file")
    spec = "NAME:DTYPE[SHAPE], then :LOW..HIGH and :UNIT if needed; one for each parameter"
    parser.add_argument("--input", action="append", default=[], metavar="SPEC", help=spec)
    run.configure(parser)


def execute(args: argparse.Namespace) -> int:
    options, scope = run.options_of(args)
    if options is None:
        return DONE
    only = {"functions": [Function(args.function, tuple(args.input))], "suite": [USER]}
    options |= only | {"op": [], "dtype": [], "records": []}
    results, baseline = run.results_of(options, args)
    cells = scope.of(results).cells
    present(results, out_directory(options), scope, function_lines(cells))
    if not is_sound(results):
        return UNSOUND
    if baseline:
        files = out_directory(options), options["baseline"]
        gate = enforce(baseline, results, scope, strict=args.strict, files=files)
        say(gate.lines)
        return gate.status
    return FAILED if any(map(fails, cells)) else DONE
