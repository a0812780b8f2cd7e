"""Time and memory of each group of suites on numpy, ndonnx and onert, and of a cold start."""

import argparse
import statistics
from pathlib import Path

from benchmarks.measure import print_header, print_row, run_xpmatrix

GROUPS = ("math", "linalg,fft", "units", "dtypes,quantization")
ONE_CELL = ("--backend", "numpy", "--suite", "math", "--op", "cos", "--dtype", "float64")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--profile", default="default")
    parser.add_argument("--suite", action="append", help="a group to time; '*' for one whole run")
    parser.add_argument("--keep", type=Path, help="directory in which to keep the results")
    args = parser.parse_args()
    print_header("suites", "cells", "calls", "values", "wall s", "CPU s", "peak MiB")
    for group in args.suite or GROUPS:
        selection = ("--backend", "numpy,ndonnx,onert", "--suite", group)
        keep = args.keep and args.keep / group
        cost, results = run_xpmatrix(*selection, "--profile", args.profile, keep=keep)
        calls, values = (sum(getattr(c, n) for c in results.cells) for n in ("calls", "values"))
        figures = (len(results.cells), calls, values, cost.wall, cost.cpu, cost.mebibytes)
        print_row(group, *(f"{figure:,.0f}" for figure in figures))
    cold = statistics.median(run_xpmatrix(*ONE_CELL)[0].wall for _ in range(5))
    print(f"\none numpy cell from a cold start: {cold:.2f} s (median of 5)")


if __name__ == "__main__":
    main()
