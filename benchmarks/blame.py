"""For what share of planted faults does blame name the right party, layer and kernel?"""

import argparse
import collections
import contextlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from unittest import mock

from benchmarks.measure import print_header, print_row
from benchmarks.mutants.verdicts import new_red
from benchmarks.planted import adapters
from benchmarks.planted.catalog import FAULTS
from benchmarks.planted.fault import Fault
from xpmatrix.engine.catalog import load_suite
from xpmatrix.engine.cell import Address, run_cell
from xpmatrix.engine.plan import Plan
from xpmatrix.engine.transport import Transport
from xpmatrix.errors import UsageError
from xpmatrix.model import Verdict
from xpmatrix.model.results import Cell, Finding
from xpmatrix.worker.client import Worker
from xpmatrix.worker.launch import Launch
from xpmatrix.worker.process import ChildProcess

_TARGET = 0.95


def findings_of(faults: Iterable[Fault], seed: int = 0) -> Iterator[tuple[Fault, list[Finding]]]:
    """Each fault with the red findings that it adds to its cell."""
    plan, records = Plan(profile="quick", seed=seed), {op.name: op for op in load_suite("math").ops}
    children: dict[str, ChildProcess] = {}
    unplanted: dict[tuple[str, str], Cell] = {}
    with contextlib.ExitStack() as stack:
        choice = Path(stack.enter_context(tempfile.TemporaryDirectory()), "fault")
        stack.enter_context(mock.patch.dict(os.environ, {adapters.CHOICE: str(choice)}))

        def judged(backend: str, cell: str, planted: str) -> Cell:
            if backend not in children:
                launch = Launch(f"{adapters.__name__}:{backend}")
                children[backend] = ChildProcess(launch, None, plan.timeout)
                stack.callback(children[backend].close)
            choice.write_text(planted)
            children[backend].renew()
            worker, (op, dtype) = Worker(children[backend]), cell.split("/")
            address = Address("math", records[op], dtype, backend)
            result = run_cell(address, worker, Transport(worker), plan)
            if result.verdict in (Verdict.ERROR, Verdict.UNAVAILABLE):
                raise UsageError(f"{planted or address}: {result.findings[0].message}")
            return result

        for fault in faults:
            if (place := (fault.backend, fault.cell)) not in unplanted:
                unplanted[place] = judged(*place, "")
            yield fault, list(new_red(judged(*place, fault.name), unplanted[place]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", metavar="TEXT", help="faults so named in part")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    parts = [part.casefold() for part in args.only or [""]]
    chosen = [f for name, f in FAULTS.items() if any(part in name.casefold() for part in parts)]
    if not chosen:
        raise UsageError(f"no fault has that in its name, which is like: {next(iter(FAULTS))}")
    counts: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    for fault, findings in findings_of(chosen, args.seed):
        missed = [finding for finding in findings if not fault.is_named_by(finding.blame)]
        right = bool(findings) and not missed
        counts[fault.family].update(planted=1, caught=int(bool(findings)), right=int(right))
        if not right:
            print(f"{'blamed wrongly' if findings else 'not caught'}: {fault.name}", flush=True)
        for finding in missed:
            print(f"  {' '.join(finding.key)}, {finding.example.text[:100]}: {finding.cause}")
    total = sum(counts.values(), collections.Counter[str]())
    print_header("faults in", "planted", "caught", "blamed rightly")
    for family, count in counts.items():
        print_row(family, count["planted"], count["caught"], count["right"])
    share = total["right"] / max(total["caught"], 1)
    print_row("all", total["planted"], total["caught"], f"{total['right']} ({share:.1%})")
    raise SystemExit(0 if share >= _TARGET else f"the target is {_TARGET:.0%}")


if __name__ == "__main__":
    main()
