"""The families of patterns beyond the basic ones, and seeded samples of their mutants."""

import collections
import itertools
import random
from collections.abc import Callable, Iterable, Iterator

from benchmarks.mutants import features, held_out, large, memory, narrow, rules, scalars
from benchmarks.mutants.calls import FORMS
from benchmarks.mutants.catalog import Mutant, name_of, witnessed
from benchmarks.mutants.formulas import Function
from benchmarks.mutants.namespace import right_function
from benchmarks.mutants.patterns import Mutation, mutations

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
    "held_out": held_out.mutations,
}
OPS = (*FORMS, *rules.OPS)
FUNCTIONS = tuple(op for op in OPS if not op.startswith("__"))


def candidates(patterns: Patterns, ops: Iterable[str]) -> Candidates:
    found: Candidates = collections.defaultdict(list)
    for op in ops:
        if op in FORMS or patterns is rules.mutations:
            for mutation in patterns(op, right_function(op)):
                found[mutation.pattern].append((op, mutation))
    return found


def named(name: str) -> Mutation:
    """Of a mutant of any family, with no search for its witness."""
    op = name.partition(":")[0]
    for patterns in (mutations, *KINDS.values()):
        for found in candidates(patterns, [op]).values():
            for _, mutation in found:
                if name_of(op, mutation) == name:
                    return mutation
    raise LookupError(f"no mutant is named {name!r}")


def sampled(pattern: str, found: Candidates, count: int | None, seed: int) -> list[Mutant]:
    """`count` of a pattern's mutants, or all. A larger sample holds the smaller one."""
    shuffled = random.Random(f"{seed} {pattern}").sample(found[pattern], len(found[pattern]))
    return list(itertools.islice(filter(None, itertools.starmap(witnessed, shuffled)), count))
