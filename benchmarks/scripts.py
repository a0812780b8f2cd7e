"""Runs the script of every distinct finding in some results, and the bare script of every red bug.

Each must exit 1, for its own reason. Findings of one op and backend that differ only in their
dtype count as one.
"""

import argparse
import collections
import contextlib
import importlib
import itertools
import os
from collections.abc import Iterator
from pathlib import Path

from benchmarks.bare_scripts import checked_bugs, together
from benchmarks.endings import ending_of
from xpmatrix.model.results import Cell, Finding, Results
from xpmatrix.model.verdict import Verdict
from xpmatrix.repro import script_for
from xpmatrix.store.results import read_results

_PRELOADED = ("numpy.testing", "ndonnx", "onnxruntime", "saiunit")


def distinct_findings(results: Results) -> Iterator[tuple[Cell, Finding]]:
    seen = set()
    for cell in results.cells:
        for finding in cell.findings if cell.verdict is not Verdict.UNAVAILABLE else ():
            if (key := (cell.suite, cell.op, cell.backend, finding.key)) not in seen:
                seen.add(key)
                yield cell, finding


def checked_findings(results: Results) -> Iterator[tuple[str, str]]:
    """For each finding, what to count it as, and what is wrong with its script if anything is."""
    for cell, finding in distinct_findings(results):
        script = script_for(cell, finding, results.run)
        ending = None if script is None else ending_of(script)
        if ending and ending.broken:
            as_it_should = False
        elif finding.verdict.red:
            as_it_should = bool(ending and ending.exception in ("AssertionError", "SystemExit"))
        else:
            # A refusal raises whatever it likes, and has no script if no call reached the library.
            as_it_should = ending is None or bool(ending.exception)
        sort = "red" if finding.verdict.red else "refusals" if script else "refusals without script"
        problem = f"{cell.address} {' '.join(finding.key)}: {ending or 'no script'}"
        yield f"{cell.backend}: {sort}", "" if as_it_should else problem


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="+")
    parser.add_argument("--bare", action="store_true", help="the bare scripts alone")
    args = parser.parse_args()
    os.environ.update(ORT_DISABLE_TELEMETRY="1")
    results = together([read_results(path) for path in args.results])
    for module in (*_PRELOADED, *results.run.versions):
        with contextlib.suppress(ImportError):
            importlib.import_module(module)
    plain = () if args.bare else checked_findings(results)
    checked = list(itertools.chain(plain, checked_bugs(results)))
    counts = collections.Counter(what for what, _ in checked)
    print(*(f"{what}: {count}" for what, count in sorted(counts.items())), sep="\n")
    raise SystemExit("\n".join(problem for _, problem in checked if problem) or 0)


if __name__ == "__main__":
    main()
