"""The exhaustive profile's time for each input, beside a bare loop that does the least it must."""

import argparse
import contextlib
import functools
import time
from collections.abc import Callable

import numpy as np
import psutil

from benchmarks.measure import print_header, print_row
from benchmarks.mutants.verdicts import record_of
from xpmatrix.backends.models import ModelBackend
from xpmatrix.backends.registry import load_backend
from xpmatrix.backends.stray_memory import reuse_freed_memory
from xpmatrix.engine.cell import Address
from xpmatrix.engine.exhaustive import CALL_SIZE, DTYPE, STRETCH_SIZE, STRETCHES, inputs
from xpmatrix.engine.plan import Plan
from xpmatrix.engine.pool import Pool
from xpmatrix.engine.suites import load_suite
from xpmatrix.model import call
from xpmatrix.model.program import Program

TRANSCENDENTAL = (
    "acos,acosh,asin,asinh,atan,atanh,cos,cosh,exp,expm1,log,log10,log1p,log2,sin,sinh,tan,tanh"
)


def bare_loop(name: str, backend_name: str) -> Callable[[int], None]:
    """On a stretch: the backend in this process, NumPy's function on doubles, and the worst ULP."""
    backend, reference = load_backend(backend_name), getattr(np, name)
    run = reference
    if isinstance(backend, ModelBackend):
        session = backend.prepare(Program.of(call(name, inputs(0, CALL_SIZE))), "")[1]

        def run(x: np.ndarray) -> np.ndarray:
            return np.asarray(session({"x0": x})[0])

    def loop(number: int) -> None:
        for start in range(number * STRETCH_SIZE, (number + 1) * STRETCH_SIZE, CALL_SIZE):
            x = inputs(start, CALL_SIZE)
            right = reference(x.astype(np.float64))
            np.fmax.reduce(abs(run(x) - right) / np.spacing(abs(right).astype(DTYPE)))

    return loop


def cpu_seconds() -> float:
    """Of this process and its workers, living or ended."""
    total = time.process_time()
    for worker in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            total += sum(worker.cpu_times()[:4])
    return total


def timed(pool: Pool, name: str, backend: str, numbers: range) -> list[float]:
    """CPU seconds of the bare loop and the profile. They take turns, so load hits both alike."""
    address = Address("math", record_of("math", name), DTYPE, backend)
    scanned = functools.partial(pool.scan, [address])
    # Like the bare loop, it has built its model before the clock starts.
    pool.worker(backend, load_suite("math")).run(Program.of(call(name, inputs(0, CALL_SIZE))))
    ways: tuple[Callable[[int], object], ...] = bare_loop(name, backend), scanned
    seconds = [0.0, 0.0]
    for number in numbers:
        for place, way in enumerate(ways):
            started = cpu_seconds()
            way(number)
            seconds[place] += cpu_seconds() - started
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--op", default=TRANSCENDENTAL)
    parser.add_argument("--backend", default="numpy,ndonnx,onert")
    parser.add_argument("--stretches", type=int, default=4, help=f"of {STRETCHES}, evenly spread")
    args = parser.parse_args()
    reuse_freed_memory()
    step = STRETCHES // args.stretches
    numbers, backends = range(step // 2, STRETCHES, step), args.backend.split(",")
    print_header("function", *(f"{backend}: bare ns, xpmatrix ns, ratio" for backend in backends))
    with contextlib.closing(Pool(Plan(profile="exhaustive"))) as pool, np.errstate(all="ignore"):
        for name in args.op.split(","):
            figures = []
            for backend in backends:
                seconds = timed(pool, name, backend, numbers)
                bare, ours = (each / len(numbers) / STRETCH_SIZE * 1e9 for each in seconds)
                figures.append(f"{bare:.1f}, {ours:.1f}, {ours / bare:.2f}")
            print_row(f"`{name}`", *figures)


if __name__ == "__main__":
    main()
