"""The records cover their part of the standard, and make only calls that it allows."""

import itertools
import warnings

import array_api_strict as strict
import numpy as np
import pytest

from xpmatrix.backends.base import Backend
from xpmatrix.engine.assess import Assessor
from xpmatrix.engine.plan import Plan
from xpmatrix.engine.trials import Trial, fixed_trials, random_trials
from xpmatrix.model.call import walk
from xpmatrix.model.program import Program
from xpmatrix.model.text import show
from xpmatrix.oracle.expectation import Fault
from xpmatrix.worker.service import Describe, Execute, handle
from xpmatrix_suites.math.arrays import OPS

MODULES = {
    "creation": "_creation_functions",
    "data types": "_data_type_functions",
    "manipulation": "_manipulation_functions",
    "indexing": "_indexing_functions",
    "searching": "_searching_functions",
    "sets": "_set_functions",
    "sorting": "_sorting_functions",
}
# Where array-api-strict itself departs from the standard.
DEPARTURES = {
    "isin": lambda node: node.kwargs.get("invert"),
    "astype": lambda node: "complex" in show(node) and show(node).endswith("bool)"),
    "__getitem__": lambda node: ":-6:-1" in show(node),
    "__setitem__": lambda node: ":-6:-1" in show(node),
}
BACKEND = Backend(strict)
each_op = pytest.mark.parametrize("op", OPS, ids=lambda op: op.name)


def dtype_for(op):
    """One dtype for each op, and all of them over the ops."""
    return op.dtypes[OPS.index(op) % len(op.dtypes)]


def assert_strict_agrees(op, trials):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        assessor = Assessor(op, handle(BACKEND, Describe()))
    departs = DEPARTURES.get(op.name, lambda node: False)
    for trial in trials:
        assert op.admits(trial.case.call)
        assert not any(isinstance(node, np.generic) for node in walk(trial.case.call))
        remarks = assessor.assess(trial, handle(BACKEND, Execute(Program.of(trial.case.call))))
        faults = [remark.message for remark in remarks if isinstance(remark, Fault)]
        assert not faults or departs(trial.case.call), (show(trial.case.call), faults)


def test_every_function_of_these_sections_has_one_record():
    homes = {f"array_api_strict.{module}" for module in MODULES.values()}
    names = {n for n in strict.__all__ if getattr(getattr(strict, n), "__module__", "") in homes}
    names = names - {"from_dlpack"} | {"matrix_transpose", "__getitem__", "__setitem__"}
    assert sorted(op.name for op in OPS) == sorted(names)
    assert {op.section for op in OPS} == {*MODULES, "linear algebra"}


@each_op
def test_cases_hold_on_array_api_strict(op):
    dtype = dtype_for(op)
    fixed = fixed_trials(op, dtype, Plan(profile="thorough"))
    assert_strict_agrees(op, [*fixed, *random_trials(op, dtype, Plan(cases=12))])


@each_op
def test_shrink_candidates_are_valid_and_no_larger(op):
    for trial in fixed_trials(op, dtype_for(op), Plan(profile="quick")):
        if trial.size > 1000:
            continue
        candidates = []
        for candidate in itertools.islice(op.shrink(trial.case.call, None), 8):
            candidates.append(Trial(op, candidate))
            assert candidates[-1].size <= trial.size
        assert_strict_agrees(op, candidates)


@pytest.mark.parametrize("op", [op for op in OPS if hasattr(strict, op.name)], ids=lambda o: o.name)
def test_a_quick_sweep_passes_every_keyword(op):
    function = getattr(strict, op.name)
    while hasattr(function, "__wrapped__"):
        function = function.__wrapped__
    trials = fixed_trials(op, dtype_for(op), Plan(profile="quick"))
    passed = {keyword for trial in trials for keyword in trial.case.call.kwargs}
    assert passed >= set(function.__kwdefaults__ or ())
