"""Do lawful variants of NumPy get a red finding that NumPy itself does not? None should."""

import argparse
import functools
import random

from benchmarks.measure import print_header, print_row
from benchmarks.mutants.namespace import numpy_with
from benchmarks.mutants.variants import VARIANTS, Variant
from benchmarks.mutants.verdicts import Judge, dtypes_of, new_red
from xpmatrix.backends.base import Backend
from xpmatrix.errors import UsageError
from xpmatrix.model.scope import WHOLE
from xpmatrix.selection import matching

Place = tuple[str, str, str]
"""A suite, an op and a dtype."""


def _cells(variant: Variant) -> list[Place]:
    ops = [(op.rpartition(".")[0] or "math", op) for op in variant.ops or variant.functions]
    cells = [(*op, dtype) for op in ops for dtype in dtypes_of(*op)]
    return [at for at in cells if at[2] in variant.dtypes or not variant.dtypes]


def _chosen(cells: list[Place], args: argparse.Namespace) -> list[Place]:
    cells = [at for at in cells if at[1] in (args.op or at) and at[2] in (args.dtype or at)]
    return sorted(random.Random(args.seed).sample(cells, len(cells))[: args.sample])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--profile", default="default")
    parser.add_argument("--variant", action="append", help="only this one: a name or a glob")
    parser.add_argument("--op", action="append", help="only this function or operator")
    parser.add_argument("--dtype", action="append", help="only this dtype")
    parser.add_argument("--sample", type=int, help="this many cells of each variant")
    parser.add_argument("--seed", type=int, default=0, help="of the sample and the random cases")
    args = parser.parse_args()
    unchanged = functools.cache(Judge(Backend(numpy_with({})), args.profile, args.seed).cell)
    alarms, total = [], 0
    print_header("variant", "cells answered", "cells refused", "false alarms")
    for name in matching("variant", args.variant or (), list(VARIANTS)):
        changed = Judge(Backend(numpy_with(VARIANTS[name].functions)), args.profile, args.seed)
        cells, found = _chosen(_cells(VARIANTS[name]), args), []
        answered = 0
        for at in cells:
            cell = changed.cell(*at)
            answered += cell.verdict not in WHOLE
            if cell.verdict.red:
                found += [(at, finding) for finding in new_red(cell, unchanged(*at))]
        total += answered
        print_row(name, answered, len(cells) - answered, len(found))
        alarms += [f"{name}: {'/'.join(at)}: {f.example.text}: {f.message}" for at, f in found]
    if not total:
        raise UsageError("no cell that fits this choice of variant, op and dtype was answered")
    raise SystemExit("\n".join(alarms) or 0)


if __name__ == "__main__":
    main()
