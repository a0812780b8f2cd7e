"""xpmatrix list"""

import argparse

from xpmatrix.cli.selection import add_selection
from xpmatrix.engine.catalog import select
from xpmatrix.session.options import build_plan


def configure(parser: argparse.ArgumentParser) -> None:
    add_selection(parser)


def execute(args: argparse.Namespace) -> int:
    print(*select(build_plan(vars(args))), sep="\n")
    return 0
