"""xpmatrix repro"""

import argparse
from pathlib import Path
from typing import TypeAlias

from xpmatrix.cli.output import complain
from xpmatrix.cli.status import DONE
from xpmatrix.errors import UsageError, unknown_name
from xpmatrix.model.results import Cell, Finding, Results
from xpmatrix.repro import require_script
from xpmatrix.repro.bare import bare_script, plainest_first
from xpmatrix.script import NoScript
from xpmatrix.store.results import read_results

_KEY = ("check", "verdict", "kind")
_Found: TypeAlias = list[tuple[Cell, Finding]]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", type=Path, metavar="RESULTS")
    parser.add_argument(
        "address", metavar="ADDRESS", help="such as math/cos/float64/ndonnx, or the id of a bug"
    )
    parser.add_argument("--bare", action="store_true", help="for the party at fault alone")
    for part in _KEY:
        parser.add_argument(f"--{part}", metavar="NAME", help=f"take a finding of this {part}")


def execute(args: argparse.Namespace) -> int:
    results = read_results(args.results)
    name, found = _named(results, args.address)
    found = _chosen(found, {part: getattr(args, part) for part in _KEY})
    reasons = []
    for cell, finding in found:
        try:
            if args.bare:
                script = bare_script(results, cell, finding)
            else:
                script = require_script(cell, finding, results.run)
        except NoScript as reason:
            reasons.append(str(reason))
            continue
        print(script, end="")
        if others := [" ".join(f.key) for c, f in found if c is cell and f is not finding]:
            complain(f"--check, --verdict and --kind pick another finding: {', '.join(others)}")
        return DONE
    script = "bare script" if args.bare else "script"
    raise UsageError(f"{name} has no {script}: {reasons[0]}. It says: {found[0][1].message}")


def _named(results: Results, name: str) -> tuple[str, _Found]:
    """The findings of a cell or of a bug, in the order in which to try them."""
    cells = {cell.address.casefold(): cell for cell in results.cells}
    if cell := cells.get(name.casefold()):
        if not cell.findings:
            raise UsageError(f"{cell.address} is {cell.verdict}, so there is nothing to reproduce")
        worst_first = sorted(cell.findings, key=lambda finding: -finding.verdict.severity)
        return cell.address, [(cell, finding) for finding in worst_first]
    every = [(cell, finding) for cell in results.cells for finding in cell.findings if finding.bug]
    if of_bug := [pair for pair in every if pair[1].bug.casefold() == name.casefold()]:
        return of_bug[0][1].bug, plainest_first(of_bug)
    if "/" in name or not every:
        raise unknown_name("cell", name, (cell.address for cell in cells.values()))
    raise unknown_name("cell or bug", name, [*(finding.bug for _, finding in every), *cells])


def _chosen(found: _Found, wanted: dict[str, str | None]) -> _Found:
    for what, name in wanted.items():
        if name:
            known = [str(getattr(finding, what)) for _, finding in found]
            found = [pair for pair in found if getattr(pair[1], what) == name.casefold()]
            if not found:
                raise unknown_name(f"{what} with a finding in this cell", name, known)
    return found
