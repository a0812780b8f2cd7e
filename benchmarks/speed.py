"""Time and memory of a run, and of an earlier release's beside it.

Other arguments, such as ``--profile``, ``--suite`` or ``--shard``, go to ``xpmatrix run``.
"""

import argparse
from pathlib import Path

from benchmarks.measure import print_header, print_row, run_xpmatrix
from xpmatrix.dtypes._standard import HALF
from xpmatrix.model.results import Results


def _time(label: str, *arguments: str, source: Path | None = None) -> Results:
    cost, results = run_xpmatrix(*arguments, source=source)
    calls, values = (sum(getattr(c, name) for c in results.cells) for name in ("calls", "values"))
    figures = (len(results.cells), calls, values, cost.wall, cost.cpu, cost.mebibytes)
    print_row(label, *(f"{figure:,.0f}" for figure in figures))
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--backend", default="numpy,ndonnx,onert")
    parser.add_argument("--beside", type=Path, help="a checkout of the earlier release")
    args, options = parser.parse_known_args()
    options += ["--backend", args.backend]
    print_header("release", "cells", "calls", "values", "wall s", "CPU s", "peak MiB")
    if args.beside:
        cells = _time("earlier", *options, source=args.beside).cells
        suites, ops = (",".join({getattr(c, name) for c in cells}) for name in ("suite", "op"))
        # Half precision was no dtype of any op, but only of two probes.
        shared = ("--suite", suites, "--op", ops, "--skip-dtype", ",".join(HALF))
        _time("this, on its cells", *options, *shared)
    _time("this", *options)


if __name__ == "__main__":
    main()
