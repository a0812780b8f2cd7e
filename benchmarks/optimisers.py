"""Does the suite programs catch wrong rewrites of a graph, and leave lawful ones alone?"""

import argparse
import collections
import contextlib
import dataclasses
import functools
import warnings
from collections.abc import Iterator, Mapping, Sequence

from benchmarks.measure import print_header, print_row
from benchmarks.mutants.verdicts import Judge, new_red
from benchmarks.rewrites import HELD_OUT, LAWFUL, WRONG, Rewriting, Rule
from benchmarks.rewrites.patterns import Match
from xpmatrix.engine.suites import load_suite
from xpmatrix.model import Layer
from xpmatrix.model.errors import Refused
from xpmatrix.model.results import Cell, Finding
from xpmatrix.ops import Case
from xpmatrix.oracle.enclosure import Enclosed, each_of
from xpmatrix.selection import matching

SUITE = "programs"


class Trial:
    """The rules on one cell. It runs for real wherever one of them breaks an enclosure."""

    def __init__(self, op: str, dtype: str, profile: str, seed: int) -> None:
        self._at, self._judge = (
            (SUITE, op, dtype),
            functools.partial(Judge, profile=profile, seed=seed),
        )
        self._plain = self._judge(Rewriting())
        self._unchanged = functools.cache(lambda: self._cell(self._plain))
        self.cases = self._plain.cases(*self._at, shrinks=False)

    def _cell(self, judge: Judge) -> Cell:
        # Shrinking would take most of the time, and only makes the example smaller.
        return judge.cell(*self._at, shrinks=False)

    def findings(self, rules: Sequence[Rule]) -> Iterator[tuple[Rule, list[Finding], int]]:
        """For each rule: the red findings that NumPy lacks, and how many answers it changed."""
        touched = _touched(rules, self.cases)
        for rule in rules:
            judge = self._judge(backend := Rewriting(rule))
            suspect = any(judge.faults(*self._at, case) for case in touched[rule])
            changed = backend.tally.changed
            found = [*new_red(self._cell(judge), self._unchanged())] if suspect else []
            yield rule, found, changed


def _touched(rules: Sequence[Rule], cases: Sequence[Case]) -> dict[Rule, list[Case]]:
    """The cases that each rule fits, from one pass in which every rule looks and none rewrites."""
    fitting: set[Rule] = set()

    def look(rule: Rule, m: Match) -> None:
        if rule.rewrite(m) is not None:
            fitting.add(rule)

    backend = Rewriting(
        *(dataclasses.replace(r, rewrite=functools.partial(look, r)) for r in rules)
    )
    touched: dict[Rule, list[Case]] = {rule: [] for rule in rules}
    for case in cases:
        with contextlib.suppress(Refused), warnings.catch_warnings(action="ignore"):
            backend.execute(case.program)
        while fitting:
            touched[fitting.pop()].append(case)
    return touched


def _elements(case: Case) -> collections.Counter[str]:
    assert isinstance(case.expectation, Enclosed)
    outputs = [each for each in each_of(case.expectation.enclosures) if each]
    judged = sum(int(each.judged.sum()) for each in outputs)
    return collections.Counter(judged=judged, all=sum(each.value.size for each in outputs))


def _print_catches(
    label: str, rules: Sequence[Rule], caught: Mapping[Rule, Finding], changed: Mapping[Rule, int]
) -> None:
    found = [caught[rule] for rule in rules if rule in caught]
    blamed = sum(bool(f.blame and f.blame.layer is Layer.OPTIMISER) for f in found)
    print(f"{len(found)} of {len(rules)} {label} rewrites caught; {blamed} blamed on the optimiser")
    for rule in (rule for rule in rules if rule not in caught):
        print(f"  missed: {rule.name} (it changed {changed[rule]} answers)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--profile", default="default")
    parser.add_argument("--seed", type=int, default=0, help="of the random graphs")
    parser.add_argument("--rule", action="append", help="only this one: a name or a glob")
    parser.add_argument("--op", action="append", help="only this family: a name or a glob")
    parser.add_argument("--held-out", action="store_true", help="the held-out rewrites instead")
    args = parser.parse_args()
    ops = matching("op", args.op or (), [op.name for op in load_suite(SUITE).ops])
    # The misses of the held-out ones must not be in view while graphs are tuned.
    offered = (HELD_OUT, ()) if args.held_out else (WRONG, LAWFUL)
    names = matching("rule", args.rule or (), [rule.name for rules in offered for rule in rules])
    wrong, lawful = ([rule for rule in rules if rule.name in names] for rules in offered)
    caught: dict[Rule, Finding] = {}
    changed: collections.Counter[Rule] = collections.Counter()
    total: collections.Counter[str] = collections.Counter()
    alarms = []
    print_header("cell", "graphs", "outputs judged", "rewrites first caught")
    for op in (op for op in load_suite(SUITE).ops if op.name in ops):
        for dtype in op.dtypes:
            trial, before = Trial(op.name, dtype, args.profile, args.seed), len(caught)
            waiting = [rule for rule in wrong if rule not in caught]
            for rule, found, count in trial.findings(waiting + lawful):
                changed[rule] += count
                if rule in lawful:
                    alarms += [f"{rule.name}: {f.example.text}: {f.message}" for f in found]
                elif found:
                    caught[rule] = found[0]
            total += (own := sum(map(_elements, trial.cases), collections.Counter[str]()))
            total["graphs"] += len(trial.cases)
            share = f"{own['judged'] / own['all']:.1%}"
            print_row(f"{op.name}/{dtype}", len(trial.cases), share, len(caught) - before)
    print(f"\n{total['graphs']:,} graphs; {total['judged'] / total['all']:.1%} of outputs judged")
    if wrong:
        _print_catches("held-out" if args.held_out else "wrong", wrong, caught, changed)
    if lawful:
        active = sum(changed[rule] > 0 for rule in lawful)
        print(
            f"{len(alarms)} false alarms from {len(lawful)} lawful ones; {active} changed answers"
        )
    raise SystemExit("\n".join(alarms) or 0)


if __name__ == "__main__":
    main()
