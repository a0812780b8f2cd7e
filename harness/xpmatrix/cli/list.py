"""xpmatrix list"""

import argparse

from xpmatrix.cli.selection import add_selection, add_skip
from xpmatrix.cli.status import DONE
from xpmatrix.session.cells import reject_misspelt, select_backends, select_cells
from xpmatrix.session.options import build_plan, with_defaults


def configure(parser: argparse.ArgumentParser) -> None:
    add_selection(parser)
    add_skip(parser)


def execute(args: argparse.Namespace) -> int:
    plan = build_plan(with_defaults(vars(args)))
    reject_misspelt(select_backends(plan.selection.backend, plan.named), plan.named)
    print("\n".join(map(str, select_cells(plan))))
    return DONE
