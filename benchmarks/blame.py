"""For what share of planted faults does blame name the right party, layer and kernel?"""

import argparse
import collections
import contextlib
from collections.abc import Iterable, Iterator

from benchmarks.measure import print_header, print_row
from benchmarks.mutants.verdicts import new_red
from benchmarks.planted.catalog import FAULTS
from benchmarks.planted.fault import Fault
from benchmarks.planted.judging import PlantedBackends
from xpmatrix.engine.plan import Plan
from xpmatrix.errors import UsageError
from xpmatrix.model.results import Cell, Finding

_TARGET = 0.95


def findings_of(faults: Iterable[Fault], seed: int = 0) -> Iterator[tuple[Fault, list[Finding]]]:
    """Each fault with the red findings that it adds to its cell."""
    plan = Plan(profile="quick", seed=seed)
    unplanted: dict[tuple[str, str], Cell] = {}
    with contextlib.ExitStack() as stack:
        backends = PlantedBackends(stack)
        for fault in faults:
            if (place := (fault.backend, fault.cell)) not in unplanted:
                unplanted[place] = backends.judged(plan, *place)
            yield fault, list(new_red(backends.judged(plan, *place, fault.name), unplanted[place]))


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
