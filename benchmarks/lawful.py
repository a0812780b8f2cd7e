"""Do lawful variants of NumPy get a red finding that NumPy itself does not? None should."""

import argparse

from benchmarks.measure import print_header, print_row
from benchmarks.mutants.namespace import numpy_with
from benchmarks.mutants.variants import VARIANTS
from benchmarks.mutants.verdicts import Judge, dtypes_of, new_red
from xpmatrix.backends.base import Backend


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--profile", default="default")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    unchanged, alarms = Judge(Backend(numpy_with({})), args.profile, args.seed), []
    print_header("variant", "cells", "false alarms")
    for name, functions in VARIANTS.items():
        changed = Judge(Backend(numpy_with(functions)), args.profile, args.seed)
        ops = [(op.rpartition(".")[0] or "math", op) for op in functions]
        cells = [(*op, dtype) for op in ops for dtype in dtypes_of(*op)]
        found = [(at, f) for at in cells for f in new_red(changed.cell(*at), unchanged.cell(*at))]
        print_row(name, len(cells), len(found))
        alarms += [f"{name}: {'/'.join(at)}: {f.example.text}: {f.message}" for at, f in found]
    raise SystemExit("\n".join(alarms) or 0)


if __name__ == "__main__":
    main()
