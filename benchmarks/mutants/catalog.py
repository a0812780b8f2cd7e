"""Mutants of the standard's functions and operators, each with a witness that it is wrong."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from benchmarks.mutants.calls import Arguments
from benchmarks.mutants.differences import differ
from benchmarks.mutants.formulas import Function
from benchmarks.mutants.namespace import right_function
from benchmarks.mutants.patterns import Mutation, mutations
from benchmarks.mutants.quiet import without_native_output
from benchmarks.mutants.samples import arrays_of, map_arrays, samples


@dataclass(frozen=True)
class Mutant:
    op: str
    mutation: Mutation
    witness: Arguments

    @property
    def name(self) -> str:
        return name_of(self.op, self.mutation)

    @property
    def suite(self) -> str:
        return self.op.rpartition(".")[0] or "math"


def name_of(op: str, mutation: Mutation) -> str:
    return f"{op}: {mutation.pattern} {mutation.detail}".strip()


def mutants(ops: Iterable[str]) -> Iterator[Mutant]:
    """By the basic patterns, which every profile should catch."""
    found = (witnessed(op, each) for op in ops for each in mutations(op, right_function(op)))
    return filter(None, found)


def witnessed(op: str, mutation: Mutation) -> Mutant | None:
    right = mutation.right or right_function(op)
    usual = (call for regime in mutation.regimes for call in samples(op, regime))
    with (
        without_native_output(),
        np.errstate(all="ignore"),
        warnings.catch_warnings(action="ignore"),
    ):
        candidates = mutation.calls() if mutation.calls else usual
        witness = next((c for c in candidates if _shows(right, mutation, c)), None)
    return Mutant(op, mutation, witness) if witness else None


def _shows(right: Function, mutation: Mutation, arguments: Arguments) -> bool:
    own = map_arrays(arguments, np.copy) if mutation.pattern == "changed input" else arguments
    try:
        if mutation.shows:
            return mutation.shows(right, mutation.function, arguments)
        good = [*arrays_of(right(*arguments[0], **arguments[1])), *arrays_of(arguments)]
        bad = [*arrays_of(mutation.function(*own[0], **own[1])), *arrays_of(own)]
    except Exception:
        return False
    return differ(good, bad, signed=mutation.pattern == "lost sign of zero")
