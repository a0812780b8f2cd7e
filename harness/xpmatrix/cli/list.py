"""xpmatrix list"""

import argparse

from xpmatrix.cli.selection import add_selection
from xpmatrix.engine.catalog import reject_misspelt, select, select_backends
from xpmatrix.session.options import build_plan


def configure(parser: argparse.ArgumentParser) -> None:
    add_selection(parser)


def execute(args: argparse.Namespace) -> int:
    plan = build_plan(vars(args))
    reject_misspelt(select_backends(plan.selection.backend))
    print("\n".join(map(str, select(plan))))
    return 0
