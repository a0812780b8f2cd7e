"""xpmatrix repro"""

import argparse
from pathlib import Path
from typing import TypeAlias

from xpmatrix.cli.console import complain
from xpmatrix.cli.status import DONE
from xpmatrix.errors import UsageError, unknown_name
from xpmatrix.model.results import Cell, Finding, Results
from xpmatrix.report.narrow import look_up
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
    found = look_up(results.cells, name)
    if not isinstance(found, Cell):
        return found[0][1].bug, plainest_first(found)
    if not found.findings:
        raise UsageError(f"{found.address} is {found.verdict}, so there is nothing to reproduce")
    worst_first = sorted(found.findings, key=lambda finding: -finding.verdict.severity)
    return found.address, [(found, finding) for finding in worst_first]


def _chosen(found: _Found, wanted: dict[str, str | None]) -> _Found:
    for what, name in wanted.items():
        if name:
            known = [str(getattr(finding, what)) for _, finding in found]
            found = [pair for pair in found if getattr(pair[1], what) == name.casefold()]
            if not found:
                raise unknown_name(f"{what} with a finding in this cell", name, known)
    return found
