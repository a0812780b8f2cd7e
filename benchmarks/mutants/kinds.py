"""The families of patterns beyond the basic ones, and seeded samples of their mutants."""

import collections
import itertools
import random
from collections.abc import Callable, Iterable, Iterator

from benchmarks.mutants import features, large, memory, narrow, rules, scalars
from benchmarks.mutants.calls import FORMS
from benchmarks.mutants.catalog import Mutant, witnessed
from benchmarks.mutants.formulas import Function
from benchmarks.mutants.namespace import right_function
from benchmarks.mutants.patterns import Mutation

Patterns = Callable[[str, Function], Iterator[Mutation]]
Candidates = dict[str, list[tuple[str, Mutation]]]
"""By pattern, each op with a mutation that may have no witness."""

KINDS: dict[str, Patterns] = {
    "narrow": narrow.mutations,
    "large": large.mutations,
    "memory": memory.mutations,
    "rules": rules.mutations,
    "scalars": scalars.mutations,
    "paired": features.mutations,
}
OPS = (*FORMS, *rules.OPS)


def candidates(patterns: Patterns, ops: Iterable[str]) -> Candidates:
    found: Candidates = collections.defaultdict(list)
    for op in ops:
        if op in FORMS or patterns is rules.mutations:
            for mutation in patterns(op, right_function(op)):
                found[mutation.pattern].append((op, mutation))
    return found


def sampled(pattern: str, found: Candidates, count: int | None, seed: int) -> list[Mutant]:
    """`count` of a pattern's mutants, or all. A larger sample holds the smaller one."""
    shuffled = random.Random(f"{seed} {pattern}").sample(found[pattern], len(found[pattern]))
    return list(itertools.islice(filter(None, itertools.starmap(witnessed, shuffled)), count))
