"""xpmatrix repro"""

import argparse
from pathlib import Path

from xpmatrix.cli.output import complain
from xpmatrix.cli.status import DONE
from xpmatrix.errors import UsageError, unknown_name
from xpmatrix.model.results import Cell, Finding
from xpmatrix.repro import require_script
from xpmatrix.script import NoScript
from xpmatrix.store.results import read_results

_KEY = ("check", "verdict", "kind")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", type=Path, metavar="RESULTS")
    parser.add_argument("address", metavar="ADDRESS", help="such as math/cos/float64/ndonnx")
    for part in _KEY:
        parser.add_argument(f"--{part}", metavar="NAME", help=f"take a finding of this {part}")


def execute(args: argparse.Namespace) -> int:
    cells = {cell.address.casefold(): cell for cell in read_results(args.results).cells}
    cell = cells.get(args.address.casefold())
    if cell is None:
        raise unknown_name("cell", args.address, (cell.address for cell in cells.values()))
    findings = _chosen(cell, {part: getattr(args, part) for part in _KEY})
    reasons = []
    for finding in findings:
        try:
            print(require_script(cell, finding), end="")
        except NoScript as reason:
            reasons.append(str(reason))
            continue
        if others := [" ".join(f.key) for f in findings if f is not finding]:
            complain(f"--check, --verdict and --kind pick another finding: {', '.join(others)}")
        return DONE
    raise UsageError(f"{cell.address} has no script: {reasons[0]}. It says: {findings[0].message}")


def _chosen(cell: Cell, wanted: dict[str, str | None]) -> list[Finding]:
    findings = sorted(cell.findings, key=lambda finding: -finding.verdict.severity)
    if not findings:
        raise UsageError(f"{cell.address} is {cell.verdict}, so there is nothing to reproduce")
    for what, name in wanted.items():
        if name:
            known = [str(getattr(finding, what)) for finding in findings]
            findings = [f for f in findings if getattr(f, what) == name.casefold()]
            if not findings:
                raise unknown_name(f"{what} with a finding in this cell", name, known)
    return findings
