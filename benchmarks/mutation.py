"""What share of planted faults does each profile catch?"""

import argparse
import collections
import contextlib
import functools
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from benchmarks.measure import print_header, print_row
from benchmarks.mutants.catalog import mutants
from benchmarks.mutants.namespace import numpy_with
from benchmarks.mutants.samples import arrays_of
from benchmarks.mutants.verdicts import Judge, dtypes_of, new_red
from xpmatrix.backends.base import Backend


@dataclass(frozen=True)
class Planted:
    name: str
    pattern: str
    suite: str
    op: str
    likely_dtype: str
    backend: Callable[[], contextlib.AbstractContextManager[Backend]]


def of_the_standard(ops: list[str] | None) -> Iterator[Planted]:
    for mutant in mutants(ops):
        dtype = next((array.dtype.name for array in arrays_of(mutant.witness)), "")
        backend = Backend(numpy_with({mutant.op: mutant.mutation.function}))
        planting = functools.partial(contextlib.nullcontext, backend)
        yield Planted(
            mutant.name, mutant.mutation.pattern, mutant.suite, mutant.op, dtype, planting
        )


class Catcher:
    def __init__(self, profile: str, seed: int = 0) -> None:
        self._judge = functools.partial(Judge, profile=profile, seed=seed)
        self._unchanged = functools.cache(self._judge(Backend(numpy_with({}))).cell)

    def catches(self, planted: Planted) -> bool:
        suite, op = planted.suite, planted.op
        for dtype in sorted(dtypes_of(suite, op), key=lambda name: name != planted.likely_dtype):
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
    parser.add_argument("--op", action="append", help="only the standard's function of this name")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    catchers = {name: Catcher(name, args.seed) for name in args.profile or ("quick", "default")}
    counts: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    for _, group in itertools.groupby(of_the_standard(args.op), key=lambda each: each.op):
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
