"""The records cover the standard, and their fixed cases reach every check."""

import operator

import array_api_strict
import numpy as np
import pytest
from array_api_strict import _elementwise_functions

from support import judge, record
from xpmatrix.dtypes._standard import ALL
from xpmatrix.model.calls import call
from xpmatrix.oracle.expectation import Unspecified
from xpmatrix_suites.math.elementwise import FUNCTIONS, OPS


def names(section):
    return {op.name for op in OPS if op.section == section}


def test_every_elementwise_function_has_a_record():
    public = set(vars(_elementwise_functions)) & set(array_api_strict.__all__)
    assert names("elementwise") == public - {"asarray", "broadcast_to", "iinfo"}


def test_every_elementwise_operator_has_a_record():
    methods = set(dir(array_api_strict.asarray(1)))
    known = {name for name in dir(operator) if callable(getattr(operator, name))}
    known |= {f"__r{name[2:]}" for name in known}
    others = ("matmul", "item", "index")
    wanted = {name for name in methods & known if not any(word in name for word in others)}
    assert names("operators") == {name for name in wanted if name.startswith("__")} - {
        "__class__",
        "__getattribute__",
    }


@pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)
def test_dtypes_are_those_that_array_api_strict_takes(function):
    def accepted(dtype):
        x = array_api_strict.ones(1, dtype=getattr(array_api_strict, dtype))
        try:
            with np.errstate(all="ignore"):
                getattr(array_api_strict, function.name)(*[x] * function.arity)
        except TypeError:
            return False
        return True

    assert set(function.dtypes).intersection(ALL) == set(filter(accepted, ALL))


@pytest.mark.parametrize(
    ("name", "dtype", "more"),
    [
        ("cos", "complex64", {"special"}),
        ("add", "float32", {"special", "broadcast", "promotion", "scalar"}),
        ("__rfloordiv__", "int16", {"broadcast", "promotion", "scalar", "unspecified"}),
        ("__imul__", "uint64", {"broadcast", "promotion", "scalar", "unspecified"}),
        ("clip", "float64", {"special", "broadcast", "keywords", "scalar", "unspecified"}),
    ],
)
def test_the_cases_of_quick_reach_every_check(name, dtype, more):
    cell = judge(name, dtype, "array_api_strict", cases=0)
    assert cell.verdict == "pass"
    assert set(cell.checks) >= {"ordinary", "extreme", "empty", "zero-dim", "high-rank", *more}


def int8(*values):
    return np.array(values, "int8")


@pytest.mark.parametrize(
    "open_call",
    [
        call("add", int8(127), int8(1)),
        call("add", int8(1), 300),
        call("abs", int8(-128)),
        call("floor_divide", int8(-128), int8(-1)),
        call("__rmod__", int8(0), 3),
        call("pow", int8(2), int8(-1)),
        call("pow", np.ones(1), np.array([np.nan])),
        call("bitwise_left_shift", int8(0), int8(8)),
        call("__iadd__", int8(1), np.ones(1, "int16")),
        call("__iadd__", int8(1), int8(1, 2)),
        call("clip", int8(1), min=3, max=2),
        call("multiply", np.array([complex(np.inf, 1)]), np.array([1j])),
    ],
    ids=lambda c: c.op,
)
def test_what_the_standard_leaves_open_is_not_judged(open_call):
    with np.errstate(all="ignore"):
        assert isinstance(record("math", open_call.op).reference(open_call), Unspecified)


@pytest.mark.parametrize(
    "invalid",
    [
        call("cos", int8(1)),
        call("add", int8(1)),
        call("add", 1, 2),
        call("add", int8(1, 2), int8()),
    ],
)
def test_a_reference_rejects_an_invalid_call(invalid):
    with pytest.raises((TypeError, ValueError)):
        record("math", invalid.op).reference(invalid)


def test_a_divisor_of_zero_is_left_open_beside_an_empty_array():
    reference, empty = record("math", "remainder").reference, np.zeros(0, "int8")
    assert isinstance(reference(call("remainder", empty, 0)), Unspecified)
    assert not isinstance(reference(call("remainder", empty, 3)), Unspecified)
