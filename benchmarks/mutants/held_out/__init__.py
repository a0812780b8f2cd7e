"""Kinds of bug that array libraries have shipped, written without sight of the suites.

No check may be tuned on this set: add no case, generator or rule because one of these mutants is
missed, and change or drop no pattern because of a figure. A pattern that has guided a check must
move to another family.
"""

from collections.abc import Iterator

from benchmarks.mutants.calls import FUNCTION_FORMS
from benchmarks.mutants.formulas import Function
from benchmarks.mutants.held_out import dtypes, floats, shapes
from benchmarks.mutants.patterns import Mutation

PATTERNS = (*dtypes.PATTERNS, *floats.PATTERNS, *shapes.PATTERNS)


def mutations(op: str, right: Function) -> Iterator[Mutation]:
    if op in FUNCTION_FORMS:
        for pattern in PATTERNS:
            yield from pattern.mutations(op, right)
