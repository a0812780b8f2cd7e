"""The exhaustive profile's time for each input, beside a bare loop that does the least it must."""

import argparse
import contextlib
import time

import numpy as np

from benchmarks.measure import print_header, print_row
from xpmatrix.backends.models import ModelBackend
from xpmatrix.backends.registry import load_backend
from xpmatrix.backends.stray_memory import reuse_freed_memory
from xpmatrix.engine.catalog import load_suite
from xpmatrix.engine.cell import Address
from xpmatrix.engine.exhaustive import CALL_SIZE, DTYPE, STRETCH_SIZE, STRETCHES, inputs
from xpmatrix.engine.plan import Plan
from xpmatrix.engine.pool import Pool
from xpmatrix.model import call
from xpmatrix.model.program import Program


def bare_loop(name: str, backend_name: str, numbers: range) -> float:
    """Seconds for the backend in this process, NumPy's function on doubles, and the worst ULP."""
    backend, reference = load_backend(backend_name), getattr(np, name)
    run = reference
    if isinstance(backend, ModelBackend):
        session = backend.prepare(Program.of(call(name, inputs(0, CALL_SIZE))), "")[1]

        def run(x: np.ndarray) -> np.ndarray:
            return np.asarray(session({"x0": x})[0])

    started = time.perf_counter()
    for number in numbers:
        for start in range(number * STRETCH_SIZE, (number + 1) * STRETCH_SIZE, CALL_SIZE):
            x = inputs(start, CALL_SIZE)
            right = reference(x.astype(np.float64))
            np.fmax.reduce(abs(run(x) - right) / np.spacing(abs(right).astype(DTYPE)))
    return time.perf_counter() - started


def swept(name: str, backend: str, numbers: range) -> float:
    op = next(op for op in load_suite("math").ops if op.name == name)
    addresses = [Address("math", op, DTYPE, backend)]
    with contextlib.closing(Pool(Plan(profile="exhaustive"))) as pool:
        pool.worker(backend, load_suite("math"))
        started = time.perf_counter()
        for number in numbers:
            pool.sweep(addresses, number)
        return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--op", default="exp,log,tanh,sin")
    parser.add_argument("--backend", default="numpy,ndonnx,onert")
    parser.add_argument("--stretches", type=int, default=8, help=f"of {STRETCHES}, evenly spread")
    args = parser.parse_args()
    reuse_freed_memory()
    step = STRETCHES // args.stretches
    numbers = range(step // 2, STRETCHES, step)
    print_header("function", "backend", "bare ns", "xpmatrix ns", "ratio")
    for name in args.op.split(","):
        for backend in args.backend.split(","):
            with np.errstate(all="ignore"):
                bare, ours = (way(name, backend, numbers) for way in (bare_loop, swept))
            each = (
                f"{seconds / len(numbers) / STRETCH_SIZE * 1e9:.1f}" for seconds in (bare, ours)
            )
            print_row(name, backend, *each, f"{ours / bare:.2f}")


if __name__ == "__main__":
    main()
