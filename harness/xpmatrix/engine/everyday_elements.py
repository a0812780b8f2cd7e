"""An everyday call out of an edge one: a failing element whose own operands are ordinary."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from xpmatrix.engine.everyday import is_everyday
from xpmatrix.engine.runner import Runner
from xpmatrix.engine.tally import Counterexample
from xpmatrix.inputs.fill import is_ordinary
from xpmatrix.inputs.shrink import one_element
from xpmatrix.model.calls import with_arrays
from xpmatrix.ops import Case
from xpmatrix.ops.checks import shape_class, value_class
from xpmatrix.oracle import Fault, position_of
from xpmatrix.oracle.expectation import faults_in

_MOST_TRIES = 8
"""For each verdict and kind."""


def everyday_elements(runner: Runner, examples: list[Counterexample]) -> Iterator[Counterexample]:
    """Special values share their arrays, so ``1 / 0`` may stand only beside ``inf / 0``."""
    shown = {_key(each.fault) for each in examples if is_everyday(each.case)}
    for key in dict.fromkeys(_key(each.fault) for each in examples):
        alike = (each for each in examples if _key(each.fault) == key and key not in shown)
        cases = ((each, case) for each in alike if (case := _ordinary_element(runner, each)))
        for example, case in itertools.islice(cases, _MOST_TRIES):
            outcome, remarks = runner.run(case, example.variant)
            if fault := next((f for f in faults_in(remarks) if _key(f) == key), None):
                check = example.check if example.variant else case.check
                yield replace(example, case=case, check=check, outcome=outcome, fault=fault)
                break


def _key(fault: Fault) -> tuple[str, str]:
    return fault.verdict, fault.kind


def _ordinary_element(runner: Runner, example: Counterexample) -> Case | None:
    """The call on the first failing element whose operands are ordinary, if that is everyday."""
    marks, whole = example.fault.elements, example.case
    arrays = whole.arrays
    by_values = value_class(arrays) and shape_class(arrays) in ("", "zero-dim")
    if marks is None or whole.named_check or not by_values or not runner.op.shrinks:
        return None
    if any(array.ndim > marks.ndim for array in arrays):
        return None
    try:
        plain = np.all(np.broadcast_arrays(marks, *map(is_ordinary, arrays)), axis=0)
    except ValueError:
        return None
    for elements in one_element(arrays, position_of(plain)) if plain.any() else ():
        case = runner.op.valid_case(Case(with_arrays(whole.call, elements), origin=whole.origin))
        if case and is_everyday(case):
            return case
    return None
