"""An everyday call out of an edge one: a failing element whose own operands are ordinary."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from xpmatrix.engine.everyday import is_everyday
from xpmatrix.engine.runner import Runner, faults_in
from xpmatrix.engine.tally import Counterexample
from xpmatrix.inputs.fill import ORDINARY_RANGE
from xpmatrix.inputs.shrink import one_element
from xpmatrix.model import Array, dtype_info
from xpmatrix.model.calls import with_arrays
from xpmatrix.ops import Case
from xpmatrix.ops.checks import shape_class, value_class
from xpmatrix.oracle import position_of

_MOST_TRIES = 8
"""For each verdict and kind."""


def everyday_elements(runner: Runner, examples: list[Counterexample]) -> Iterator[Counterexample]:
    """Special values share their arrays, so ``1 / 0`` may stand only beside ``inf / 0``."""
    shown = {_sort(each) for each in examples if is_everyday(each.case)}
    for sort in dict.fromkeys(sort for sort in map(_sort, examples) if sort not in shown):
        cases = ((each, _alone(runner, each)) for each in examples if _sort(each) == sort)
        for example, case in itertools.islice((pair for pair in cases if pair[1]), _MOST_TRIES):
            assert case
            outcome, remarks = runner.run(case, example.variant)
            if fault := next((f for f in faults_in(remarks) if (f.verdict, f.kind) == sort), None):
                check = example.check if example.variant else case.check
                yield replace(example, case=case, check=check, outcome=outcome, fault=fault)
                break


def _sort(example: Counterexample) -> tuple[str, str]:
    return example.fault.verdict, example.fault.kind


def _alone(runner: Runner, example: Counterexample) -> Case | None:
    marks, whole = example.fault.elements, example.case
    arrays = whole.arrays
    by_values = value_class(arrays) and shape_class(arrays) in ("", "zero-dim")
    if marks is None or whole.named_check or not by_values or not runner.op.shrinks:
        return None
    if any(array.ndim > marks.ndim for array in arrays):
        return None
    try:
        plain = np.all(np.broadcast_arrays(marks, *map(_ordinary, arrays)), axis=0)
    except ValueError:
        return None
    for elements in one_element(arrays, position_of(plain)) if plain.any() else ():
        case = runner.op.valid_case(Case(with_arrays(whole.call, elements), origin=whole.origin))
        if case and is_everyday(case):
            return case
    return None


def _ordinary(array: Array) -> Array:
    if dtype_info(array).complex:
        return np.asarray(_ordinary(array.real) & _ordinary(array.imag))
    with np.errstate(invalid="ignore"):
        values = array.astype(float)
    in_range = (abs(values) >= ORDINARY_RANGE[0]) & (abs(values) <= ORDINARY_RANGE[1])
    return np.asarray(in_range | ((values == 0) & ~np.signbit(values)))
