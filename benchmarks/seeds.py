"""Do verdicts follow the seed? Gates further seeds against a baseline made with seed 0.

Other arguments go to ``xpmatrix run``.
"""

import argparse
import collections
import tempfile
from pathlib import Path

from benchmarks.measure import run_xpmatrix
from xpmatrix.gate.compare import Gate
from xpmatrix.gate.update import updated
from xpmatrix.store.baseline import write_baseline


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--seeds", type=int, default=10)
    args, selection = parser.parse_known_args()
    first = run_xpmatrix(*selection, "--seed", "0")[1]
    baseline = updated(None, first)
    verdicts = collections.defaultdict(set, {c.address: {c.verdict} for c in first.cells})
    red_gates = 0
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "baseline.json")
        write_baseline(path, baseline)
        for seed in range(1, args.seeds):
            results = run_xpmatrix(*selection, "--seed", str(seed), "--baseline", str(path))[1]
            for cell in results.cells:
                verdicts[cell.address].add(cell.verdict)
            failures = Gate(baseline).compare(results).failures
            red_gates += bool(failures)
            for change in failures:
                print(f"seed {seed}: {change.address}: {change.text[:150]}\n    {change.example}")
    steady = sum(len(seen) == 1 for seen in verdicts.values())
    print(f"{steady} of {len(verdicts)} cells ({steady / len(verdicts):.2%}) kept their verdict")
    print(f"the gate turned red under {red_gates} of {args.seeds - 1} further seeds")


if __name__ == "__main__":
    main()
