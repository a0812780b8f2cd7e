"""What share of second faults, planted in ops that hold one already, does the gate stop?"""

import argparse
import collections
import contextlib
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import structs

from benchmarks.measure import print_header, print_row
from benchmarks.mutants.calls import FORMS
from benchmarks.mutants.catalog import Mutant
from benchmarks.mutants.formulas import Function
from benchmarks.mutants.namespace import numpy_with, right_function
from benchmarks.mutants.pairs import composed, drawn
from benchmarks.mutants.verdicts import Judge, dtypes_of, new_red
from benchmarks.planted.fault import Fault
from benchmarks.planted.judging import PlantedBackends
from benchmarks.planted.second import SECOND_BUGS
from xpmatrix.backends.base import Backend
from xpmatrix.dtypes._standard import HALF
from xpmatrix.engine.plan import PROFILES, Plan
from xpmatrix.errors import UsageError
from xpmatrix.gate.compare import Gate
from xpmatrix.gate.update import updated
from xpmatrix.inputs import seed_of
from xpmatrix.model import Kind
from xpmatrix.model.results import SCHEMA, Cell, Results, Run
from xpmatrix.selection import matching
from xpmatrix.store.baseline import read_baseline, write_baseline

FAMILIES = ("numpy", "ndonnx")
_TARGET = 0.99


@dataclass(frozen=True)
class Gated:
    stopped: bool
    by_findings: bool
    """It would be stopped without the cases, as by a baseline of schema 1."""


class Accepted:
    """A cell's baseline, as it comes back from its file."""

    def __init__(self, cell: Cell, plan: Plan) -> None:
        results = Results(SCHEMA, Run(plan.seed, plan.profile, True, {}), [cell])
        with tempfile.TemporaryDirectory() as scratch:
            write_baseline(path := Path(scratch, "baseline.json"), updated(None, results))
            baseline = read_baseline(path)
        self._gate = Gate(baseline, {})
        self.plan = structs.replace(plan, known={cell.address.casefold(): baseline.entries})
        """Of a run against it, which replays its counterexamples."""

    def gate(self, cell: Cell) -> Gated:
        forms = cell, structs.replace(cell, cases=None)
        return Gated(*(self._gate.compare([each]).fails(strict=False) for each in forms))


@dataclass
class Pair:
    name: str
    second: Judge
    both: Judge
    gated: dict[str, Gated] = field(default_factory=dict)
    """By dtype, of those tried on which the second is caught alone."""
    shared: str = ""
    """The first of these on which the first mutant is caught too."""

    @property
    def stopped(self) -> bool:
        """By both kinds of gate, so that no further cell can change its count."""
        gated = self.gated.values()
        return any(each.stopped for each in gated) and any(each.by_findings for each in gated)


class Trial:
    """One first mutant with its second ones, on the op's dtypes in a seeded order."""

    def __init__(self, first: Mutant, seconds: list[Mutant], plan: Plan) -> None:
        self._suite, self._op, self._plan = first.suite, first.op, plan
        self._right = self._judge(right_function(first.op))
        self._first = self._judge(first.mutation.function)
        self.pairs = [
            Pair(
                f"{first.name}, then {second.name.partition(': ')[2]}",
                self._judge(second.mutation.function),
                self._judge(composed(first, second)),
            )
            for second in seconds
        ]
        self.caught = False
        self.false_alarms: list[str] = []
        """The dtypes on which the first, run again, fails its own gate."""
        # The basic patterns have no witnesses in half precision.
        dtypes = [name for name in dtypes_of(first.suite, first.op) if name not in HALF]
        for dtype in sorted(dtypes, key=lambda name: seed_of(plan.seed, first.name, name)):
            if unsettled := [pair for pair in self.pairs if not (pair.stopped and pair.shared)]:
                self._run(dtype, unsettled)

    def _judge(self, function: Function) -> Judge:
        return Judge(Backend(numpy_with({self._op: function})), self._plan.profile, self._plan.seed)

    def _run(self, dtype: str, pairs: list[Pair]) -> None:
        place = self._suite, self._op, dtype
        unchanged = self._right.cell(*place)

        def is_caught(judge: Judge) -> bool:
            # Shrinking only tells a new fault from an old one, so a clean cell does without it.
            return any(new_red(judge.cell(*place, shrinks=unchanged.verdict.red), unchanged))

        red = is_caught(self._first)
        self.caught |= red
        pairs = [pair for pair in pairs if (red or not pair.stopped) and is_caught(pair.second)]
        if not pairs:
            return
        accepted = Accepted(self._first.cell(*place), self._plan)
        known = accepted.plan.known
        if accepted.gate(self._first.cell(*place, known=known)).stopped:
            self.false_alarms.append(dtype)
        for pair in pairs:
            pair.gated[dtype] = accepted.gate(pair.both.cell(*place, known=known))
            pair.shared = pair.shared or dtype * red

    def count(self, counts: collections.Counter[str], pair: Pair, dtypes: list[str]) -> str:
        """For a miss, says on which case the second changes what the first returns."""
        stopped = any(pair.gated[dtype].stopped for dtype in dtypes)
        by_findings = any(pair.gated[dtype].by_findings for dtype in dtypes)
        counts.update(caught=1, stopped=stopped, findings=by_findings)
        if stopped:
            return ""
        found = (self._first.difference(pair.both, self._suite, self._op, d) for d in dtypes)
        difference = next(filter(None, found), "")
        counts.update(masked=not difference)
        return f"differs on {difference}" if difference else "masked"


def _share(count: int, total: int) -> str:
    return f"{count} of {total} ({count / max(total, 1):.1%})"


def in_numpy(ops: list[str], count: int, plan: Plan) -> bool:
    """Prints the figures, and says whether they meet the target."""
    pairs, cells, rest = (collections.Counter[str]() for _ in range(3))
    for first, seconds in drawn(ops, count, plan.seed):
        trial = Trial(first, seconds, plan)
        rest.update(drawn=len(seconds), firsts=1, alarms=bool(trial.false_alarms))
        if trial.false_alarms:
            print(f"false alarm: {first.name}, on {', '.join(trial.false_alarms)}", flush=True)
        for pair in trial.pairs:
            if not (trial.caught and pair.gated):
                which = "second" if trial.caught else "first"
                print(f"{which} not caught alone: {pair.name}", flush=True)
                continue
            if miss := trial.count(pairs, pair, list(pair.gated)):
                print(f"missed: {pair.name}: {miss}", flush=True)
            if pair.shared and (miss := trial.count(cells, pair, [pair.shared])):
                print(f"missed on {pair.shared} alone: {pair.name}: {miss}", flush=True)
    print(f"\n{rest['drawn']} pairs drawn")
    print(f"{rest['alarms']} of {rest['firsts']} first mutants fail their own gate\n")
    print_header("", "stopped", "masked", "stopped, of those not masked", "by findings alone")
    for name, own in (("over the op's dtypes", pairs), ("in one cell that holds both", cells)):
        visible = _share(own["stopped"], own["caught"] - own["masked"])
        stopped, findings = (_share(own[key], own["caught"]) for key in ("stopped", "findings"))
        print_row(name, stopped, own["masked"], visible, findings)
    return not rest["alarms"] and pairs["stopped"] >= _TARGET * (pairs["caught"] - pairs["masked"])


def gated_in_ndonnx(bugs: Iterable[Fault], plan: Plan) -> Iterator[tuple[Fault, Gated, Gated]]:
    """Each bug with what the gate makes of it, and of the unchanged ndonnx run again."""
    with contextlib.ExitStack() as stack:
        backends = PlantedBackends(stack)
        for bug in bugs:
            cell = backends.judged(plan, bug.backend, bug.cell)
            if not cell.verdict.red:
                print(f"left out, since ndonnx has no first bug there: {bug.name}", flush=True)
                continue
            accepted = Accepted(cell, plan)
            planted, again = (
                backends.judged(accepted.plan, bug.backend, bug.cell, name)
                for name in (bug.name, "")
            )
            if _refused(planted) - _refused(cell):
                raise UsageError(f"the planting makes ndonnx raise, which is no catch: {bug.name}")
            yield bug, accepted.gate(planted), accepted.gate(again)


def _refused(cell: Cell) -> set[str]:
    if not cell.cases:
        return {cell.address}
    return {failure.case for failure in cell.cases.failures if failure.kind is Kind.REFUSAL}


def in_ndonnx(bugs: list[Fault], plan: Plan) -> bool:
    counts = collections.Counter[str]()
    for bug, gated, again in gated_in_ndonnx(bugs, plan):
        counts.update(bugs=1, stopped=gated.stopped, findings=gated.by_findings)
        counts.update(alarms=again.stopped)
        if not gated.stopped:
            print(f"missed: {bug.name}", flush=True)
        if again.stopped:
            print(f"false alarm: ndonnx, in {bug.cell}", flush=True)
    print()
    print_header("", "stopped", "by findings alone", "false alarms")
    shares = (_share(counts[key], counts["bugs"]) for key in ("stopped", "findings"))
    print_row("second bugs in ndonnx", *shares, counts["alarms"])
    return not counts["alarms"] and counts["stopped"] >= _TARGET * counts["bugs"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--profile", choices=PROFILES, default="quick")
    parser.add_argument("--pairs", type=int, default=200, help="how many to draw in NumPy")
    parser.add_argument("--seed", type=int, default=0, help="of the pairs and the random cases")
    parser.add_argument("--op", action="append", help="only this function or operator")
    parser.add_argument("--family", action="append", choices=FAMILIES)
    args = parser.parse_args()
    plan, families = Plan(profile=args.profile, seed=args.seed), args.family or FAMILIES
    in_bugs = {bug.cell.partition("/")[0] for bug in SECOND_BUGS.values()}
    ops = matching("op", args.op or (), sorted({*FORMS, *in_bugs}))
    bugs = [bug for bug in SECOND_BUGS.values() if bug.cell.partition("/")[0] in ops]
    met = []
    if "numpy" in families:
        met.append(in_numpy([op for op in ops if op in FORMS], args.pairs, plan))
    if "ndonnx" in families and bugs:
        met.append(in_ndonnx(bugs, plan))
    raise SystemExit(0 if all(met) else f"the target is {_TARGET:.0%}, with no false alarm")


if __name__ == "__main__":
    main()
