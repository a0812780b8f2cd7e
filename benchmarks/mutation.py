"""What share of planted faults does each profile catch?"""

import argparse
import collections
import contextlib
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from benchmarks.measure import print_header, print_row
from benchmarks.mutants import unit_rules
from benchmarks.mutants.calls import FUNCTION_FORMS, OPERATOR_FORMS
from benchmarks.mutants.catalog import mutants
from benchmarks.mutants.namespace import numpy_with, right_function
from benchmarks.mutants.quantized import quantization_mutants
from benchmarks.mutants.samples import arrays_of
from benchmarks.mutants.unit_catalog import unit_mutants
from benchmarks.mutants.verdicts import Judge, dtypes_of, new_red
from xpmatrix.backends.base import Backend
from xpmatrix.engine.catalog import load_suite
from xpmatrix.model.results import Cell
from xpmatrix.selection import matching

FAMILIES = ("standard", "operators", "units", "quantization")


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


def _as_it_is(backend: Backend) -> contextlib.AbstractContextManager[Backend]:
    return contextlib.nullcontext(backend)


def of_the_standard(ops: Iterable[str]) -> Iterator[Planted]:
    for mutant in mutants(ops):
        dtype = next((array.dtype.name for array in arrays_of(mutant.witness)), "")
        backend = Backend(numpy_with({mutant.op: mutant.mutation.function}))
        planting = functools.partial(_as_it_is, backend)
        yield Planted(
            mutant.name, mutant.mutation.pattern, mutant.suite, mutant.op, dtype, planting
        )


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


def of_quantization() -> Iterator[Planted]:
    for name, op, storage, route in quantization_mutants():
        backend = Backend(np)
        vars(backend)["quantization_route"] = route
        planting = functools.partial(_as_it_is, backend)
        name = f"{op} of {storage}: {name}"
        yield Planted(name, "quantization", "quantization", op, storage, planting, only=True)


class Catcher:
    def __init__(self, profile: str, seed: int = 0) -> None:
        self._judge = functools.partial(Judge, profile=profile, seed=seed)
        self._unchanged = functools.cache(self._unchanged_cell)

    def _unchanged_cell(self, suite: str, op: str, dtype: str, *, shrinks: bool) -> Cell:
        # brainunit and the quantization route know NumPy by its module. Elsewhere the right
        # function is planted as a mutant is, so that the planting itself is never what is caught.
        xp = np if suite in ("units", "quantization") else numpy_with({op: right_function(op)})
        return self._judge(Backend(xp)).cell(suite, op, dtype, shrinks=shrinks)

    def catches(self, planted: Planted) -> bool:
        suite, op = planted.suite, planted.op
        dtypes = sorted(dtypes_of(suite, op), key=lambda name: name != planted.likely_dtype)
        for dtype in dtypes[:1] if planted.only else dtypes:
            # Shrinking only tells a new fault from an old one, so a clean cell does without it.
            shrinks = self._unchanged(suite, op, dtype, shrinks=False).verdict.red
            unchanged = self._unchanged(suite, op, dtype, shrinks=shrinks)
            with planted.backend() as backend:
                changed = self._judge(backend).cell(suite, op, dtype, shrinks=shrinks)
            if any(new_red(changed, unchanged)):
                return True
        return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--profile", action="append", help="quick and default unless given")
    parser.add_argument("--op", action="append", help="only this function or operator")
    parser.add_argument("--family", action="append", choices=FAMILIES)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    catchers = {name: Catcher(name, args.seed) for name in args.profile or ("quick", "default")}
    counts: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    ops = matching("op", args.op or (), [*FUNCTION_FORMS, *OPERATOR_FORMS])
    families = {
        "standard": of_the_standard(op for op in ops if op in FUNCTION_FORMS),
        "operators": of_the_standard(op for op in ops if op in OPERATOR_FORMS),
        "units": of_units(),
        "quantization": of_quantization(),
    }
    chosen = args.family or (["standard", "operators"] if args.op else families)
    planted_faults = itertools.chain.from_iterable(families[name] for name in chosen)
    for _, group in itertools.groupby(planted_faults, key=lambda each: each.op):
        of_one_op = sorted(group, key=lambda each: each.likely_dtype)
        for profile, catcher in catchers.items():
            for planted in of_one_op:
                caught = catcher.catches(planted)
                counts[planted.pattern][profile] += caught
                if not caught:
                    print(f"missed at {profile}: {planted.name}", flush=True)
        for planted in of_one_op:
            counts[planted.pattern]["mutants"] += 1
    total = sum(counts.values(), collections.Counter[str]())
    print_header("pattern", "mutants", *catchers)
    for pattern, count in sorted(counts.items()):
        print_row(pattern, count["mutants"], *(count[profile] for profile in catchers))
    shares = (f"{total[name]} ({total[name] / total['mutants']:.1%})" for name in catchers)
    print_row("all", total["mutants"], *shares)


if __name__ == "__main__":
    main()
