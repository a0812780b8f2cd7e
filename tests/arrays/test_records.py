"""The records cover their part of the standard, and make only calls that it allows."""

import itertools
import warnings

import array_api_strict as strict
import numpy as np
import pytest

from xpmatrix.backends.base import Backend
from xpmatrix.engine.cases import fixed_cases, random_cases
from xpmatrix.engine.judge import Judge
from xpmatrix.inputs.fill import DEFAULT, QUICK
from xpmatrix.model.calls import walk
from xpmatrix.model.text import show
from xpmatrix.ops.case import Cost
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
    "roll": lambda node: node.kwargs.get("axis") == (),
    "astype": lambda node: (
        node.op == "surface:kept_device"
        or ("complex" in show(node) and show(node).endswith("bool)"))
    ),
    "__getitem__": lambda node: ":-6:-1" in show(node),
    "__setitem__": lambda node: ":-6:-1" in show(node),
}
BACKEND = Backend(strict)
each_op = pytest.mark.parametrize("op", OPS, ids=lambda op: op.name)


def dtype_for(op):
    """One dtype for each op, and all of them over the ops."""
    return op.dtypes[OPS.index(op) % len(op.dtypes)]


def assert_strict_agrees(op, cases):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        judge = Judge(op, handle(BACKEND, Describe()))
    departs = DEPARTURES.get(op.name, lambda node: False)
    for case in cases:
        assert op.admits(case.call)
        assert not any(isinstance(node, np.generic) for node in walk(case.call))
        remarks = judge.remarks(case, handle(BACKEND, Execute(case.program)))
        faults = [remark.message for remark in remarks if isinstance(remark, Fault)]
        assert not faults or departs(case.call), (show(case.call), faults)


def test_every_function_of_these_sections_has_one_record():
    homes = {f"array_api_strict.{module}" for module in MODULES.values()}
    names = {n for n in strict.__all__ if getattr(getattr(strict, n), "__module__", "") in homes}
    names = names - {"from_dlpack"} | {"matrix_transpose", "__getitem__", "__setitem__"}
    assert sorted(op.name for op in OPS) == sorted(names)
    assert {op.section for op in OPS} == {*MODULES, "linear algebra"}


@each_op
def test_cases_hold_on_array_api_strict(op):
    dtype = dtype_for(op)
    fixed = itertools.takewhile(lambda c: c.cost < Cost.THOROUGH, fixed_cases(op, dtype, DEFAULT))
    assert_strict_agrees(op, [*fixed, *random_cases(op, dtype, DEFAULT, 0, 12)])


@pytest.mark.parametrize("op", [op for op in OPS if hasattr(strict, op.name)], ids=lambda o: o.name)
def test_the_fixed_cases_pass_every_keyword(op):
    function = getattr(strict, op.name)
    while hasattr(function, "__wrapped__"):
        function = function.__wrapped__
    cases = itertools.takewhile(
        lambda case: case.cost == Cost.BASIC, fixed_cases(op, dtype_for(op), QUICK)
    )
    passed = {keyword for case in cases for keyword in case.call.kwargs}
    assert passed >= set(function.__kwdefaults__ or ())
