"""Which cells pass at quick, though the default profile finds them red on everyday input?"""

import argparse
from pathlib import Path

from xpmatrix.model import Verdict
from xpmatrix.store.results import read_results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="holds PROFILE/BACKEND, as reports/renew writes")
    root = parser.parse_args().results
    red, missed = 0, 0
    for folder in sorted((root / "default").iterdir()):
        quick = {cell.address: cell for cell in read_results(root / "quick" / folder.name).cells}
        for cell in read_results(folder).cells:
            bugs = {each.bug for each in cell.findings if each.everyday and each.verdict.red}
            red += bool(bugs)
            if bugs and quick[cell.address].verdict is Verdict.PASS:
                missed += 1
                print(f"{cell.address}: {', '.join(sorted(bugs))}")
    print(f"of {red} cells that are red on everyday input, {missed} pass at quick")
