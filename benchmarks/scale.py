"""How time and memory follow the number of random cases."""

import argparse

from benchmarks.measure import print_header, print_row, run_xpmatrix


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", default="numpy")
    parser.add_argument("--op", default="add,cos,sum,sort,reshape,matmul")
    args = parser.parse_args()
    print_header("random cases a cell", "calls", "CPU s", "peak MiB")
    selection = ("--suite", "math", "--backend", args.backend, "--op", args.op, "--dtype", "float*")
    for cases in (24, 240, 2400):
        cost, results = run_xpmatrix(*selection, "--cases", str(cases), "--jobs", "1")
        calls = sum(cell.calls for cell in results.cells)
        print_row(f"{cases:,}", f"{calls:,}", f"{cost.cpu:.1f}", f"{cost.mebibytes:.0f}")


if __name__ == "__main__":
    main()
