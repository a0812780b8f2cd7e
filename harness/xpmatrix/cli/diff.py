"""xpmatrix diff"""

import argparse
from pathlib import Path

from xpmatrix.cli.console import say
from xpmatrix.cli.selection import add_selection
from xpmatrix.cli.status import DONE, warn_if_unsound
from xpmatrix.gate.diff import diff
from xpmatrix.report.narrow import narrow
from xpmatrix.store.results import read_results


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", type=Path, metavar="OLD")
    parser.add_argument("new", type=Path, metavar="NEW")
    add_selection(parser)


def execute(args: argparse.Namespace) -> int:
    old, new = read_results(args.old), read_results(args.new)
    say(diff(*narrow([old, new], vars(args))))
    for results in (old, new):
        warn_if_unsound(results)
    return DONE
