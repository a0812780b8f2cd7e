"""Mutants of the standard's functions and operators, each with a witness that it is wrong."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks.mutants.calls import Arguments
from benchmarks.mutants.formulas import Function
from benchmarks.mutants.namespace import right_function
from benchmarks.mutants.patterns import Mutation, mutations
from benchmarks.mutants.quiet import without_native_output
from benchmarks.mutants.samples import arrays_of, map_arrays, samples

_FAR = 1000
"""A witness is off by this many units of rounding, which is beyond every budget."""


@dataclass(frozen=True)
class Mutant:
    op: str
    mutation: Mutation
    witness: Arguments

    @property
    def name(self) -> str:
        return f"{self.op}: {self.mutation.pattern} {self.mutation.detail}".strip()

    @property
    def suite(self) -> str:
        return self.op.rpartition(".")[0] or "math"


def mutants(ops: Iterable[str]) -> Iterator[Mutant]:
    for op in ops:
        right = right_function(op)
        for mutation in mutations(op, right):
            candidates = (call for regime in mutation.regimes for call in samples(op, regime))
            with without_native_output():
                witness = next((c for c in candidates if _shows(right, mutation, c)), None)
            if witness:
                yield Mutant(op, mutation, witness)


def _shows(right: Function, mutation: Mutation, arguments: Arguments) -> bool:
    own = map_arrays(arguments, np.copy) if mutation.pattern == "changed input" else arguments
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            good = [*arrays_of(right(*arguments[0], **arguments[1])), *arrays_of(arguments)]
            bad = [*arrays_of(mutation.function(*own[0], **own[1])), *arrays_of(own)]
        except Exception:
            return False
        signed = mutation.pattern == "lost sign of zero"
        return len(good) != len(bad) or any(
            _differs(np.asarray(a), np.asarray(b), signed) for a, b in zip(good, bad, strict=True)
        )


def _differs(good: Any, bad: Any, signed: bool) -> bool:
    if (good.shape, good.dtype) != (bad.shape, bad.dtype):
        return True
    if good.dtype.kind not in "fc":
        return bool((good != bad).any())
    if signed and good.dtype.kind == "f":
        return bool(((good == 0) & (np.signbit(good) != np.signbit(bad))).any())
    finite = np.isfinite(good)
    scale = abs(good[finite]).max(initial=0)
    near = abs(good - bad) <= _FAR * np.finfo(good.dtype).eps * scale
    return bool((finite & ~near).any() or (np.isnan(good) & np.isfinite(bad)).any())
