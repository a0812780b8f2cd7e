"""What share of planted faults does each profile catch?"""

import argparse
import collections
import contextlib
import fnmatch
import functools
import itertools
import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from benchmarks.measure import print_header, print_row
from benchmarks.mutants import unit_rules
from benchmarks.mutants.calls import FUNCTION_FORMS, OPERATOR_FORMS
from benchmarks.mutants.catalog import Mutant, mutants
from benchmarks.mutants.formulas import Function
from benchmarks.mutants.kinds import KINDS, OPS, candidates, sampled
from benchmarks.mutants.namespace import numpy_with, right_function
from benchmarks.mutants.patterns import mutations
from benchmarks.mutants.quantized import quantization_mutants
from benchmarks.mutants.samples import arrays_of
from benchmarks.mutants.unit_catalog import unit_mutants
from benchmarks.mutants.verdicts import Judge, dtypes_of, new_red
from xpmatrix.backends.base import Backend
from xpmatrix.engine.suites import load_suite
from xpmatrix.errors import UsageError
from xpmatrix.model.results import Cell
from xpmatrix.selection import matching

FAMILIES = ("standard", "operators", "units", "quantization", *KINDS)
_HELD_OUT = "held_out"
"""Run only when it is named, so that its misses are not in view while checks are tuned."""
_USUAL = ("float32", "int64", "float64")

Counts = dict[tuple[str, str], collections.Counter[str]]
"""By family and pattern: how many "mutants" there are, and how many each tool caught."""


@dataclass(frozen=True)
class Planted:
    name: str
    pattern: str
    suite: str
    op: str
    likely_dtype: str
    backend: Callable[[], contextlib.AbstractContextManager[Backend]]
    only: bool = False
    """It counts as caught on `likely_dtype` alone."""
    control: Function | None = None
    """If given, it is caught at the first case that is red with the mutant and not with this."""
    refuses: bool = False
    """A finding of a refusal is a catch too."""


def _as_it_is(backend: Backend) -> contextlib.AbstractContextManager[Backend]:
    return contextlib.nullcontext(backend)


def _planted(mutant: Mutant, *, by_case: bool = False) -> Planted:
    op, mutation = mutant.op, mutant.mutation
    # The first array of `where` is its condition, which does not give the cell's dtype.
    arrays = arrays_of(mutant.witness)[op == "where" :]
    dtype = mutation.dtype or next((array.dtype.name for array in arrays), "")
    return Planted(
        mutant.name,
        mutation.pattern,
        mutant.suite,
        op,
        dtype,
        lambda: _as_it_is(Backend(numpy_with({op: mutation.function}))),
        only=bool(mutation.dtype),
        control=(mutation.right or right_function(op)) if by_case else None,
        refuses=mutation.refuses,
    )


def of_the_standard(ops: Iterable[str]) -> Iterator[Planted]:
    return map(_planted, mutants(ops))


def of_units() -> Iterator[Planted]:
    @contextlib.contextmanager
    def planting(op: str, fault: str) -> Iterator[Backend]:
        with unit_rules.planted(op, unit_rules.FAULTS[fault]):
            yield Backend(np)

    covered = {op.name for op in load_suite("units").ops}
    for op, fault in unit_mutants():
        if op in covered:
            backend = functools.partial(planting, op, fault)
            yield Planted(f"{op}: {fault}", "unit rule", "units", op, "float64", backend)
        else:
            print(f"left out, since no cell has the function: {op}: {fault}")


def of_quantization() -> Iterator[Planted]:
    for name, op, storage, route in quantization_mutants():
        backend = Backend(np)
        vars(backend)["quantization_route"] = route
        planting = functools.partial(_as_it_is, backend)
        name = f"{op} of {storage}: {name}"
        yield Planted(name, "quantization", "quantization", op, storage, planting, only=True)


class Catcher:
    def __init__(self, profile: str, seed: int = 0, cells: int | None = None) -> None:
        self._cells = cells
        self._judge = functools.partial(Judge, profile=profile, seed=seed)
        self._unchanged = functools.cache(self._unchanged_cell)

    def _unchanged_cell(self, suite: str, op: str, dtype: str, *, shrinks: bool) -> Cell:
        # brainunit and the quantization route know NumPy by its module. Elsewhere the right
        # function is planted as a mutant is, so that the planting itself is never what is caught.
        xp = np if suite in ("units", "quantization") else numpy_with({op: right_function(op)})
        return self._judge(Backend(xp)).cell(suite, op, dtype, shrinks=shrinks)

    def catches(self, planted: Planted) -> bool:
        suite, op = planted.suite, planted.op
        own = dtypes_of(suite, op)
        likeliest = [planted.likely_dtype, *(() if planted.only else (*_USUAL, *own))]
        dtypes = [name for name in dict.fromkeys(likeliest) if name in own][: self._cells]
        if planted.control:
            control = self._judge(Backend(numpy_with({op: planted.control})))
            with planted.backend() as backend:
                first = functools.partial(self._judge(backend).first_fault, control, suite, op)
                return any(first(dtype, refusals=planted.refuses) for dtype in dtypes)
        for dtype in dtypes:
            # Shrinking only tells a new fault from an old one, so a clean cell does without it.
            shrinks = self._unchanged(suite, op, dtype, shrinks=False).verdict.red
            unchanged = self._unchanged(suite, op, dtype, shrinks=shrinks)
            with planted.backend() as backend:
                changed = self._judge(backend).cell(suite, op, dtype, shrinks=shrinks)
            if any(new_red(changed, unchanged)):
                return True
        return False


def drawn(family: str, ops: list[str], args: argparse.Namespace) -> list[Planted]:
    """Mutants that meet in a cell come in turn, and so share its cases."""
    return sorted(_drawn(family, ops, args), key=lambda each: (each.op, each.likely_dtype))


def _drawn(family: str, ops: list[str], args: argparse.Namespace) -> Iterator[Planted]:
    def is_chosen(pattern: str) -> bool:
        return any(fnmatch.fnmatchcase(pattern, glob) for glob in args.pattern or ["*"])

    if family in ("units", "quantization"):
        if args.op:
            raise UsageError(f"--op names functions of the standard, not of the family {family}")
        every = of_units() if family == "units" else of_quantization()
        own = [planted for planted in every if is_chosen(planted.pattern)]
        yield from random.Random(args.seed).sample(own, min(args.sample or len(own), len(own)))
        return
    if family not in KINDS:
        ops = [
            op for op in ops if op in (FUNCTION_FORMS if family == "standard" else OPERATOR_FORMS)
        ]
    found = candidates(KINDS.get(family, mutations), ops)
    for pattern in filter(is_chosen, found):
        for mutant in sampled(pattern, found, args.sample, args.seed):
            yield _planted(mutant, by_case=family in KINDS)


def add_drawing_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--op", action="append", help="only this function or operator")
    parser.add_argument("--pattern", action="append", help="only this pattern: a name or a glob")
    parser.add_argument("--sample", type=int, help="this many mutants of each pattern")
    parser.add_argument("--cells", type=int, help="try this many dtypes, the witness's first")
    parser.add_argument("--seed", type=int, default=0, help="of the sample and the random cases")


def print_counts(counts: Counts, tools: Iterable[str]) -> None:
    """A row for each pattern. The held-out ones have a total of their own."""
    if not counts:
        raise UsageError("no mutant fits this choice of family, op and pattern")
    totals: Counts = collections.defaultdict(collections.Counter)
    print_header("family", "pattern", "mutants", *tools)
    for names, count in sorted(counts.items()):
        print_row(*names, count["mutants"], *(count[tool] for tool in tools))
        totals[(_HELD_OUT, "all") if names[0] == _HELD_OUT else ("all", "")].update(count)
    for names, total in sorted(totals.items()):
        shares = (f"{total[tool]} ({total[tool] / total['mutants']:.1%})" for tool in tools)
        print_row(*names, total["mutants"], *shares)


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--profile", action="append", help="quick and default unless given")
    parser.add_argument("--family", action="append", choices=FAMILIES)
    add_drawing_options(parser)
    return parser.parse_args()


def main() -> None:
    args = _arguments()
    profiles = args.profile or ("quick", "default")
    catchers = {name: Catcher(name, args.seed, args.cells) for name in profiles}
    counts: Counts = collections.defaultdict(collections.Counter)
    ops = list(matching("op", args.op or (), OPS))
    usual = ("standard", "operators", *KINDS) if args.op else FAMILIES
    for family in args.family or (name for name in usual if name != _HELD_OUT):
        sample = drawn(family, ops, args)
        for _, group in itertools.groupby(sample, key=lambda each: each.op):
            for (profile, catcher), planted in itertools.product(catchers.items(), group):
                caught = catcher.catches(planted)
                counts[family, planted.pattern][profile] += caught
                if not caught:
                    print(f"missed at {profile}: {planted.name}", flush=True)
        for planted in sample:
            counts[family, planted.pattern]["mutants"] += 1
    print_counts(counts, catchers)


if __name__ == "__main__":
    main()
