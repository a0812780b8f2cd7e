"""xpmatrix beside array-api-tests, from a checkout of it: CPU time, values and mutants caught."""

import argparse
import collections
import itertools
import json
import os
import random
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.measure import measure, print_header, print_row, run_xpmatrix
from benchmarks.mutants.calls import FUNCTION_FORMS
from benchmarks.mutants.kinds import FUNCTIONS, KINDS, OPS
from benchmarks.mutation import (
    Catcher,
    Counts,
    Planted,
    add_drawing_options,
    drawn,
    of_the_standard,
    print_counts,
)
from xpmatrix.dtypes._standard import HALF
from xpmatrix.engine.suites import load_suite
from xpmatrix.errors import UsageError
from xpmatrix.selection import matching

SUITES = ("math", "linalg", "fft")
_PEER = "array-api-tests"
_NO_COMPLEX = {"ARRAY_API_TESTS_SKIP_DTYPES": "complex64,complex128"}


@dataclass(frozen=True)
class PeerRun:
    cpu: float
    """Of its tests alone: start-up and collection are not charged to it."""
    values: int
    """Every array element that it drew, judged or not."""
    verdicts: dict[str, str]
    """By mutant: "caught", or how it was missed."""


def run_peer(
    checkout: Path,
    module: str,
    ops: list[str],
    *options: str,
    mutants: Sequence[str] = (),
    env: dict[str, str],
) -> PeerRun:
    if not (checkout / "array_api_tests").is_dir():
        raise UsageError(f"{checkout} is no checkout of array-api-tests")
    with tempfile.TemporaryDirectory() as scratch:
        answer = Path(scratch, "answer.json")
        request = {"ops": ops, "known": all_ops(), "mutants": mutants, "answer": str(answer)}
        env = env | {"XPM_PEER_REQUEST": json.dumps(request), "ARRAY_API_TESTS_MODULE": module}
        env |= {"PYTHONPATH": str(Path(__file__).parents[1]), "OMP_NUM_THREADS": "1"}
        command = [
            sys.executable,
            "-m",
            "pytest",
            "array_api_tests",
            "-p",
            "benchmarks.peer_plugin",
        ]
        command += ["--disable-deadline", "--tb=no", "-pno:cacheprovider", *options]
        cost = measure(command, checkout, {**os.environ, **env})
        if cost.status not in (0, 1):
            raise SystemExit(f"array-api-tests exited {cost.status}:\n{cost.output[-2000:]}")
        return PeerRun(**json.loads(answer.read_text()))


def all_ops() -> list[str]:
    return [op.name for suite in SUITES for op in load_suite(suite).ops]


def compare_speed(args: argparse.Namespace) -> None:
    suites = ("math",) if args.backend == "ndonnx" else SUITES
    # The peer tests an operator's reflected form along with its plain one, or not at all.
    ops = [op.name for suite in suites for op in load_suite(suite).ops if op.section != "surface"]
    ops = [op for op in ops if not op.startswith("__r") or op == "__rshift__"]
    ops = sorted(random.Random(args.seed).sample(ops, min(args.sample or len(ops), len(ops))))
    depth = ["--max-examples=1000"] if args.profile == "default" else []
    env = _NO_COMPLEX if args.backend == "ndonnx" else {}
    peer = run_peer(args.checkout, args.backend, ops, *depth, env=env)
    selection = ["--backend", args.backend, "--suite", ",".join(suites), "--op", ",".join(ops)]
    # The peer has only the standard's dtypes.
    selection += ["--skip-dtype", ",".join(HALF)]
    cost, results = run_xpmatrix(*selection, "--profile", args.profile, "--jobs", "1")
    values = sum(cell.values for cell in results.cells)
    print(f"{len(ops)} ops on {args.backend}", ", ".join(ops) if len(ops) < 20 else "")
    print_header("tool", "CPU s", "values", "values a second")
    rows = {
        f"array-api-tests {' '.join(depth)}": (peer.cpu, peer.values),
        f"xpmatrix --profile {args.profile}": (cost.cpu, values),
    }
    for tool, (cpu, count) in rows.items():
        print_row(tool, f"{cpu:.1f}", f"{count:,}", f"{count / cpu:,.0f}")


def _sample(args: argparse.Namespace) -> list[tuple[str, Planted]]:
    """With their families. The peer cannot be given a changed operator."""
    ops = [op for op in matching("op", args.op or (), OPS) if op in FUNCTIONS]
    if args.family:
        families = dict.fromkeys(args.family)
        return [(family, each) for family in families for each in drawn(family, ops, args)]
    if args.pattern:
        raise UsageError("--pattern needs --family")
    every = list(of_the_standard(op for op in FUNCTION_FORMS if op in ops))
    chosen = random.Random(args.seed).sample(every, min(args.sample or 50, len(every)))
    return [("standard", each) for each in chosen]


def _peer_verdicts(sample: list[Planted], args: argparse.Namespace) -> dict[str, str]:
    peer = run_peer(
        args.checkout,
        "benchmarks.mutants.for_peer",
        sorted({each.op for each in sample}),
        "-pbenchmarks.mutants.peer_plugin",
        f"--hypothesis-seed={args.seed}",
        mutants=[each.name for each in sample],
        # As for xpmatrix: NumPy declares an earlier version, which would skip later features.
        env={"ARRAY_API_TESTS_VERSION": "2025.12"},
    )
    return peer.verdicts


def compare_catches(args: argparse.Namespace) -> None:
    sample = _sample(args)
    verdicts = _peer_verdicts([each for _, each in sample], args) if sample else {}
    catchers = {name: Catcher(name, args.seed, args.cells) for name in ("quick", "default")}
    counts: Counts = collections.defaultdict(collections.Counter)
    for family, each in sample:
        caught = verdicts[each.name] == "caught"
        counts[family, each.pattern].update({"mutants": 1, _PEER: int(caught)})
        if not caught:
            print(f"{_PEER} {verdicts[each.name]}: {each.name}", flush=True)
    for _, group in itertools.groupby(sample, key=lambda pair: pair[1].op):
        for (profile, catcher), (family, each) in itertools.product(catchers.items(), group):
            caught = catcher.catches(each)
            counts[family, each.pattern][profile] += caught
            if not caught:
                print(f"missed at {profile}: {each.name}", flush=True)
    print_counts(counts, (_PEER, *catchers))
    for verdict, count in collections.Counter(verdicts.values()).most_common():
        print(f"{_PEER} {verdict}: {count}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=("speed", "catches"))
    parser.add_argument("--checkout", type=Path, required=True)
    parser.add_argument("--backend", default="numpy")
    parser.add_argument("--profile", choices=("quick", "default"), default="quick")
    parser.add_argument("--family", action="append", choices=("standard", *KINDS))
    add_drawing_options(parser)
    parser.epilog = "With no --family, --sample counts ops (speed) or mutants (catches) in all."
    args = parser.parse_args()
    if args.measure == "speed" and any((args.family, args.op, args.pattern, args.cells)):
        parser.error("--family, --op, --pattern and --cells are for catches")
    (compare_speed if args.measure == "speed" else compare_catches)(args)


if __name__ == "__main__":
    main()
