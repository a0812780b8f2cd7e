"""Time of the suite programs on each backend, and of one check of a function of 20 ops."""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.measure import measure, print_header, print_row, run_xpmatrix
from xpmatrix.cli.status import DONE, FAILED

BACKENDS = ("numpy", "ndonnx", "onert")
_INPUTS = ("x:float32[N,8]:-5..5", "w:float32[8,4]:-1..1", "b:float32[4]:-1..1")


def classifier(x: Any, w: Any, b: Any) -> Any:
    """A layer norm, a dense layer with a gate, and a log-softmax: 20 ops."""
    xp = x.__array_namespace__()
    centred = x - xp.mean(x, axis=-1, keepdims=True)
    normed = centred / xp.sqrt(xp.mean(centred * centred, axis=-1, keepdims=True) + 1e-5)
    hidden = normed @ w + b
    logits = 0.5 * hidden * (1 + xp.tanh(0.8 * hidden))
    shifted = logits - xp.max(logits, axis=-1, keepdims=True)
    return shifted - xp.log(xp.sum(xp.exp(shifted), axis=-1, keepdims=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--profile", action="append", help="quick and default unless given")
    parser.add_argument("--backend", action="append", help="numpy, ndonnx and onert unless given")
    parser.add_argument("--keep", type=Path, help="directory in which to keep the results")
    args = parser.parse_args()
    backends = args.backend or BACKENDS
    print_header("profile", "backend", "calls", "wall s", "CPU s")
    for profile in args.profile or ("quick", "default"):
        for backend in backends:
            selection = ("--suite", "programs", "--backend", backend, "--profile", profile)
            cost, results = run_xpmatrix(
                *selection, keep=args.keep and args.keep / profile / backend
            )
            calls = sum(cell.calls for cell in results.cells)
            print_row(profile, backend, f"{calls:,}", f"{cost.wall:.0f}", f"{cost.cpu:.0f}")
    command = [sys.executable, "-m", "xpmatrix", "check", "benchmarks.graphs:classifier"]
    command += [f"--backend={','.join(backends)}", *(f"--input={spec}" for spec in _INPUTS)]
    with tempfile.TemporaryDirectory() as out:
        cost = measure([*command, "--out", out])
    if cost.status not in (DONE, FAILED):
        raise SystemExit(cost.output)
    print(f"\none check of 20 ops on {', '.join(backends)}: {cost.wall:.1f} s")


if __name__ == "__main__":
    main()
