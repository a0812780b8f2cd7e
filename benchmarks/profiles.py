"""Which cells pass at quick, though the default profile finds them red on everyday input?

The baselines name the cells that pass at quick and are red at default. Those are run at both.
"""

import argparse
import contextlib
from pathlib import Path

from benchmarks.mutants.verdicts import record_of
from xpmatrix.engine.cell import Address
from xpmatrix.engine.plan import Plan
from xpmatrix.engine.pool import Pool
from xpmatrix.model import Verdict
from xpmatrix.store.baseline import read_baseline


def _address(text: str) -> Address:
    suite, name, dtype, backend = text.split("/")
    return Address(suite, record_of(suite, name), dtype, backend)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    baselines = Path(__file__).parents[1] / "reports/baselines"
    parser.add_argument(
        "--baselines", type=Path, default=baselines, help="holds BACKEND/PROFILE.json"
    )
    red, passing = 0, []
    for folder in sorted(parser.parse_args().baselines.iterdir()):
        quick, default = (read_baseline(folder / f"{name}.json") for name in ("quick", "default"))
        own = [address for address, verdict in default.cells.items() if verdict.red]
        red += len(own)
        passing += [address for address in own if quick.cells[address] is Verdict.PASS]
    print(f"of {red} cells that are red at default, {len(passing)} pass at quick", flush=True)
    missed = 0
    with (
        contextlib.closing(Pool(Plan(profile="quick"))) as at_quick,
        contextlib.closing(Pool(Plan(profile="default"))) as at_default,
    ):
        for address in map(_address, passing):
            cell = at_default.run(address)
            if not cell.verdict.judged:
                raise SystemExit(f"{address} is {cell.verdict}: {cell.findings[0].message}")
            bugs = {each.bug for each in cell.findings if each.everyday and each.verdict.red}
            if bugs and at_quick.run(address).verdict is Verdict.PASS:
                missed += 1
                print(f"{address}: {', '.join(sorted(bugs))}", flush=True)
    print(f"{missed} of those are red on everyday input")


if __name__ == "__main__":
    main()
