"""Does an unchanged backend ever fail its gate, whatever the processes, install and CPU kernels?

Installs this checkout twice, into temporary environments; that takes uv. Other arguments, such as
``--op``, go to ``xpmatrix run``.
"""

import argparse
import collections
import functools
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.measure import print_header, print_row
from xpmatrix.cli.status import DONE, FAILED
from xpmatrix.engine.plan import PROFILES
from xpmatrix.store.baseline import baseline_path, read_baseline

_ROOT = Path(__file__).parents[1]
_BACKENDS = ("numpy", "ndonnx", "onert")


@dataclass(frozen=True)
class Setup:
    backend: str
    jobs: int
    shards: int
    install: str
    kernels: str


def kernel_settings(features: list[str]) -> dict[str, dict[str, str]]:
    """The variables that make a CPU with these of NumPy's features act as each older one."""
    avx512 = [name for name in features if name.startswith(("AVX512", "X86_V4"))]
    avx2 = [name for name in features if name in ("AVX2", "FMA3", "X86_V3")]
    settings: dict[str, dict[str, str]] = {"all": {}}
    if avx512:
        off = " ".join(avx512)
        settings["no AVX-512"] = {"NPY_DISABLE_CPU_FEATURES": off, "OPENBLAS_CORETYPE": "Haswell"}
    if avx2:
        settings["no AVX2"] = {
            "NPY_DISABLE_CPU_FEATURES": " ".join(avx2 + avx512),
            "OPENBLAS_CORETYPE": "Nehalem",
            "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA",
        }
    return settings


def setups(backends: list[str], kernels: list[str]) -> Iterator[Setup]:
    """The backends take turns, and no factor keeps step with another."""
    for turn in itertools.count():
        for offset, backend in enumerate(backends):
            step = turn + offset
            install = ("wheel", "editable")[step // 2 % 2]
            own = kernels[(turn + turn // 3 * (len(kernels) == 3)) % len(kernels)]
            jobs = 2 - (step + step // 4) % 2
            yield Setup(backend, jobs, 2 if step % 3 == 1 else 1, install, own)


@functools.cache
def _installed(scratch: Path, install: str) -> Path:
    """The ``xpmatrix`` command of a new environment."""

    def uv(*arguments: object) -> None:
        subprocess.run(["uv", "--quiet", *map(str, arguments)], check=True)

    home = scratch / install
    uv("venv", "--python", sys.executable, home)
    if install == "wheel":
        # Installing the directory might take an earlier wheel from uv's cache.
        uv("build", "--wheel", "--python", sys.executable, "--out-dir", scratch, _ROOT)
        wanted = [f"{next(scratch.glob('*.whl'))}[all]"]
    else:
        wanted = ["--editable", f"{_ROOT}[all]"]
    uv("pip", "install", "--python", home, "--constraint", _ROOT / "constraints.txt", *wanted)
    return home / "bin" / "xpmatrix"


def gate_runs(
    command: Path, setup: Setup, variables: dict[str, str], baseline: Path, options: list[str]
) -> tuple[bool, bool, list[str]]:
    """Whether the gate fails, whether it does under ``--strict``, and what it then says."""
    # The install alone must decide which xpmatrix runs.
    env = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"} | variables
    with tempfile.TemporaryDirectory() as scratch:

        def xpmatrix(*arguments: str) -> subprocess.CompletedProcess[str]:
            line = [str(command), *arguments]
            done = subprocess.run(
                line, cwd=scratch, env=env, capture_output=True, text=True, check=False
            )
            if done.returncode not in (DONE, FAILED):
                said = (done.stdout + done.stderr)[-2000:]
                raise SystemExit(f"{' '.join(line)} exited {done.returncode}:\n{said}")
            return done

        against = "--baseline", str(baseline)
        run = "run", "--backend", setup.backend, "--jobs", str(setup.jobs), *against, *options
        results, plain = [], []
        for index in range(1, setup.shards + 1):
            shard = ["--shard", f"{index}/{setup.shards}"] * (setup.shards > 1)
            results.append(f"part{index}")
            plain.append(xpmatrix(*run, *shard, "--out", results[-1]))
        if setup.shards > 1:
            xpmatrix("merge", *results, "--output", "merged.json")
            results.append("merged.json")
            plain.append(xpmatrix("gate", "merged.json", *against))
        strict = [xpmatrix("gate", name, *against, "--strict") for name in results]
    said = [line for done in strict if done.returncode for line in done.stdout.splitlines()]
    return any(done.returncode for done in plain), any(done.returncode for done in strict), said


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("--runs", type=int, default=20, help="of all backends together")
    add("--backend", action="append", help=f"{', '.join(_BACKENDS)} unless given")
    add("--profile", choices=PROFILES, default="quick")
    add("--baselines", type=Path, default=_ROOT / "reports/baselines", help="has one for each")
    args, options = parser.parse_known_args()
    if not shutil.which("uv"):
        parser.error("uv is not installed")
    backends = [name for names in args.backend or _BACKENDS for name in names.split(",")]
    root = args.baselines.resolve()
    baselines = {name: baseline_path(f"{root / name}/", args.profile) for name in backends}
    for path in baselines.values():
        read_baseline(path)
    kernels = kernel_settings(np.show_config("dicts")["SIMD Extensions"].get("found", []))
    counts = collections.Counter[str]()
    print_header("backend", "jobs", "shards", "install", "kernels", "gate", "--strict")
    with tempfile.TemporaryDirectory() as scratch:
        for setup in itertools.islice(setups(backends, list(kernels)), max(args.runs, 0)):
            command = _installed(Path(scratch), setup.install)
            failed, strictly, said = gate_runs(
                command,
                setup,
                kernels[setup.kernels],
                baselines[setup.backend],
                ["--profile", args.profile, *options],
            )
            counts.update(runs=1, failed=failed, strictly=strictly)
            verdicts = ("failed" if each else "passed" for each in (failed, strictly))
            print_row(*vars(setup).values(), *verdicts)
            for line in dict.fromkeys(said):
                print(f"    {line}", flush=True)
    print(f"\nof {counts['runs']} runs, {counts['failed']} failed the gate", end="")
    print(f", and {counts['strictly']} failed it under --strict")
    raise SystemExit(bool(counts["failed"]))


if __name__ == "__main__":
    main()
