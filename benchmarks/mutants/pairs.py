"""Two mutants at work in one op."""

import itertools
import random
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from benchmarks.mutants.catalog import Mutant, mutants
from benchmarks.mutants.formulas import Function
from benchmarks.mutants.namespace import right_function
from benchmarks.mutants.patterns import mutations
from benchmarks.mutants.samples import arrays_of

_SECONDS_PER_FIRST = 4
"""They share the run that makes their baseline."""


def drawn(ops: Sequence[str], count: int, seed: int) -> Iterator[tuple[Mutant, list[Mutant]]]:
    """First mutants, each with its second ones: `count` pairs, or all there are. None repeats."""
    rng = random.Random(seed)
    order, orders = rng.sample(ops, len(ops)), dict[str, list[Mutant]]()
    for turn in itertools.count():
        for op in order:
            if op not in orders:
                orders[op] = list(mutants([op]))
                rng.shuffle(orders[op])
            if turn < len(orders[op]) > 1 and count > 0:
                others = [each for each in orders[op] if each is not orders[op][turn]]
                seconds = rng.sample(others, min(len(others), _SECONDS_PER_FIRST, count))
                count -= len(seconds)
                yield orders[op][turn], seconds
            if count <= 0:
                return
        if all(turn >= len(own) for own in orders.values()):
            return


def composed(first: Mutant, second: Mutant) -> Function:
    """The second wraps the first, but a formula that replaces the function lies innermost.

    A cast of the result lies outermost: the bits that a second mutant drops from a wider result
    would be zeros. Of two formulas, the second answers the calls on which it is off.
    """
    if first.mutation.pattern == "wrong result dtype":
        return _wrapping(first, second.mutation.function)
    if not second.mutation.replaces:
        return _wrapping(second, first.mutation.function)
    if not first.mutation.replaces:
        return _wrapping(first, second.mutation.function)
    right = right_function(first.op)

    def either(*args: Any, **kwargs: Any) -> Any:
        own = second.mutation.function(*args, **kwargs)
        departs = _bits(own) != _bits(right(*args, **kwargs))
        return own if departs else first.mutation.function(*args, **kwargs)

    return either


def _wrapping(outer: Mutant, inner: Function) -> Function:
    wanted = outer.mutation.pattern, outer.mutation.detail
    return next(m.function for m in mutations(outer.op, inner) if (m.pattern, m.detail) == wanted)


def _bits(result: Any) -> list[bytes]:
    return [np.asarray(array).tobytes() for array in arrays_of(result)]
