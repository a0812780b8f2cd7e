"""Are the bugs in libraries' changelogs red before their fix, and gone after it?

Installs each release, with the dependencies of its day, into a directory of environments; that
takes uv. Other arguments go to ``xpmatrix run``.
"""

import argparse
import collections
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.changelogs import COMPANIONS, FIXES, Bug, Release
from benchmarks.measure import print_header, print_row, run_xpmatrix
from xpmatrix.model.results import Cell


def interpreter(root: Path, library: str, release: Release) -> Path:
    environment = root / f"{library}-{release.version}"
    python = environment / "bin" / "python"
    uv = ["uv", "--quiet"]
    if not python.exists():
        subprocess.run([*uv, "venv", "--python", sys.executable, str(environment)], check=True)
    wanted = [f"{library}=={release.version}", "numpy>=2", *COMPANIONS.get(library, [])]
    install = ["pip", "install", "--python", str(python), "--exclude-newer", release.day]
    subprocess.run([*uv, *install, *wanted], check=True)
    return python


def run_cells(python: Path, bugs: list[Bug], options: list[str]) -> dict[str, Cell]:
    """One run for the cells that differ only in their op."""
    ops = collections.defaultdict(list)
    for suite, op, dtype, backend in (bug.cell.split("/") for bug in bugs):
        ops["--suite", suite, "--dtype", dtype, "--backend", backend].append(op)
    cells: dict[str, Cell] = {}
    for selection, names in ops.items():
        arguments = [*selection, "--op", ",".join(names), "--python", str(python), "--jobs", "1"]
        cells |= {cell.address: cell for cell in run_xpmatrix(*arguments, *options)[1].cells}
    return cells


def outcome(bug: Bug, before: Cell, after: Cell) -> tuple[str, str]:
    """How the bug showed, on a case that fails before its fix and holds after it."""
    failures = before.cases.failures if before.cases else []
    found = [failure for failure in failures if failure.check == bug.check]
    mended = [failure for failure in found if _holds(after, failure.case)]
    if not mended:
        return "not gone" if found else "missed", ""
    worst = max(mended, key=lambda failure: failure.verdict.severity)
    message = worst.message.partition("\n")[0][:70].replace("|", "/")
    return f"{'red' if worst.verdict.red else 'refused'} before, gone after", message


def _holds(cell: Cell, case: str) -> bool:
    if not (log := cell.cases) or log.cut_short:
        return False
    failing = {failure.case for failure in log.failures}
    unjudged = (*(each.cases for each in log.left_out), *log.erratic.values())
    # A variant is not run once its plain case is refused.
    return failing.union(*unjudged).isdisjoint({case, case.partition("+")[0]})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("environments", type=Path, help="where to install; kept for the next run")
    parser.add_argument("--library", choices=sorted({fix.library for fix in FIXES}))
    args, options = parser.parse_known_args()
    if not shutil.which("uv"):
        parser.error("uv is not installed")
    totals: collections.Counter[str] = collections.Counter()
    print_header("Release", "Fixed in", "Cell", "Bug", "Outcome", "Failure")
    for fix in (fix for fix in FIXES if args.library in (None, fix.library)):
        before, after = (
            run_cells(interpreter(args.environments, fix.library, release), fix.bugs, options)
            for release in (fix.before, fix.after)
        )
        for bug in fix.bugs:
            shown, message = outcome(bug, before[bug.cell], after[bug.cell])
            totals[shown] += 1
            versions = f"{fix.library} {fix.before.version}", fix.after.version
            print_row(*versions, f"`{bug.cell}`", bug.claim, shown, message)
    print()
    for shown, count in totals.most_common():
        print(f"{shown}: {count} of {totals.total()}")


if __name__ == "__main__":
    main()
