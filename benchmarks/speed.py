"""Time and memory of a run, of an earlier release's beside it, and of a cold start.

Other arguments, such as ``--profile`` or ``--shard``, go to ``xpmatrix run``.
"""

import argparse
import statistics
from pathlib import Path

from benchmarks.measure import print_header, print_row, run_xpmatrix
from xpmatrix.dtypes._standard import HALF
from xpmatrix.model.results import Results

_ONE_CELL = ("--backend", "numpy", "--suite", "math", "--op", "cos", "--dtype", "float64")


def _time(
    label: str, *arguments: str, source: Path | None = None, keep: Path | None = None
) -> Results:
    cost, results = run_xpmatrix(*arguments, source=source, keep=keep)
    calls, values = (sum(getattr(c, name) for c in results.cells) for name in ("calls", "values"))
    figures = (len(results.cells), calls, values, cost.wall, cost.cpu, cost.mebibytes)
    print_row(label, *(f"{figure:,.0f}" for figure in figures))
    return results


def _time_beside(checkout: Path, options: list[str]) -> None:
    cells = _time("earlier release", *options, source=checkout).cells
    suites, ops = (",".join({getattr(c, name) for c in cells}) for name in ("suite", "op"))
    # 0.1.0 has no cells in half precision, except two probes.
    shared = ("--suite", suites, "--op", ops, "--skip-dtype", ",".join(HALF))
    _time("this, on its cells", *options, *shared)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--backend", default="numpy,ndonnx,onert")
    parser.add_argument("--suite", action="append", help="a group to time in a run of its own")
    parser.add_argument("--beside", type=Path, help="a checkout of the earlier release")
    parser.add_argument("--keep", type=Path, help="directory in which to keep the results")
    args, options = parser.parse_known_args()
    if args.beside and args.suite:
        parser.error("--beside takes all suites, since the releases have different ones")
    options += ["--backend", args.backend]
    print_header("run", "cells", "calls", "values", "wall s", "CPU s", "peak MiB")
    if args.beside:
        _time_beside(args.beside, options)
    for group in args.suite or ():
        _time(group, *options, "--suite", group, keep=args.keep and args.keep / group)
    if not args.suite:
        _time("all suites", *options, keep=args.keep)
    cold = statistics.median(run_xpmatrix(*_ONE_CELL)[0].wall for _ in range(5))
    print(f"\none numpy cell from a cold start: {cold:.2f} s (median of 5)")


if __name__ == "__main__":
    main()
