"""Wall time, CPU time and peak memory of a command and all of its descendants (Linux)."""

import contextlib
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

from xpmatrix.cli.status import DONE, FAILED
from xpmatrix.model.results import Results
from xpmatrix.store.results import read_results

# Reading proportional set sizes is slow enough to show in the wall time.
_SAMPLE_SECONDS = 2


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    mebibytes: float
    """The peak sum of proportional set sizes, which counts the pages that forks share once."""
    status: int
    output: str


def measure(
    command: Sequence[str], cwd: Path | None = None, env: Mapping[str, str] | None = None
) -> Cost:
    cpu_before, started, peak = _cpu_of_children(), time.perf_counter(), 0
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        process = subprocess.Popen(command, cwd=cwd, env=env, stdout=log, stderr=log)
        while process.poll() is None:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(_SAMPLE_SECONDS)
            peak = max(peak, _memory(process.pid))
        wall = time.perf_counter() - started
        log.seek(0)
        cpu = _cpu_of_children() - cpu_before
        return Cost(wall, cpu, peak / 2**20, process.returncode, log.read())


def run_xpmatrix(
    *arguments: str, keep: Path | None = None, source: Path | None = None
) -> tuple[Cost, Results]:
    """Measure one ``xpmatrix run``, whose output stays in `keep` if that is given.

    `source` is a checkout to run in place of the installed release.
    """
    roots = [str(source.resolve() / name) for name in ("harness", "suites")] if source else []
    env = os.environ | {"PYTHONPATH": os.pathsep.join(roots)} if roots else None
    with tempfile.TemporaryDirectory() as scratch:
        out = keep or Path(scratch)
        command = [sys.executable, "-m", "xpmatrix", "run", *arguments]
        cost = measure([*command, "--no-resume", "--out", str(out)], env=env)
        if cost.status != (FAILED if "gate failed" in cost.output else DONE):
            raise SystemExit(f"{' '.join(command)} exited {cost.status}:\n{cost.output[-2000:]}")
        return cost, read_results(out)


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*names: str) -> None:
    print_row(*names)
    print_row(*["---"] * len(names))


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _memory(pid: int) -> int:
    total = 0
    with contextlib.suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in (root, *root.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total
