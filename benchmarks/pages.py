"""Time and size of the HTML report, for real results and for copies of them up to so many cells."""

import argparse
import itertools
import math
import sys
import tempfile
from pathlib import Path

from msgspec import structs

from benchmarks.measure import measure, print_header, print_row
from xpmatrix.model.results import Results
from xpmatrix.store.results import read_results, write_results


def _releases(every: list[Results], cells: int) -> list[Results]:
    """Each copy is of another release, and so gets columns of its own."""
    copies = math.ceil(cells / sum(len(results.cells) for results in every))
    made: list[Results] = []
    for copy, results in itertools.product(range(copies), every):
        run = results.run
        versions = {name: own | {"copy": str(copy)} for name, own in run.versions.items()}
        part = results.cells[: max(0, cells - sum(len(each.cells) for each in made))]
        made.append(
            structs.replace(results, run=structs.replace(run, versions=versions), cells=part)
        )
    return made


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="+", type=Path)
    parser.add_argument("--cells", type=int, default=33_000)
    args = parser.parse_args()
    every = [read_results(path) for path in args.results]
    print_header("cells", "findings", "wall s", "CPU s", "MB")
    for chosen in (every, _releases(every, args.cells)):
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, f"{number}.json") for number in range(len(chosen))]
            for path, results in zip(paths, chosen, strict=True):
                write_results(path, results)
            page = Path(folder, "report.html")
            command = [sys.executable, "-m", "xpmatrix", "report", *map(str, paths)]
            cost = measure([*command, "--output", str(page)])
            if cost.status:
                raise SystemExit(cost.output)
            cells = [cell for results in chosen for cell in results.cells]
            counts = (f"{n:,}" for n in (len(cells), sum(len(cell.findings) for cell in cells)))
            figures = cost.wall, cost.cpu, page.stat().st_size / 1e6
            print_row(*counts, *(f"{figure:.1f}" for figure in figures))


if __name__ == "__main__":
    main()
