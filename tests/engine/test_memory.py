"""Views, later calls, shared results, and Python integers among their neighbours."""

import functools
import itertools

import numpy as np
import pytest

from support import arrays_with, judge, namespace, record
from xpmatrix.inputs import Fill
from xpmatrix.ops import Cost
from xpmatrix.repro import script_for


def failing(op, dtype, xp, **plan):
    return {finding.check for finding in judge(op, dtype, xp, **plan).findings}


def stride_blind(right):
    """Takes an operand with a stride of zero for a scalar."""

    def read(x):
        stretched = isinstance(x, np.ndarray) and x.size > 1 and 0 in x.strides
        return np.full_like(x, x.flat[0]) if stretched else x

    return lambda *args, **keywords: right(*map(read, args), **keywords)


@pytest.mark.parametrize("op", ["exp", "add", "sum", "flip", "matmul"])
def test_a_stride_of_zero(op):
    assert failing(op, "float32", namespace(**{op: stride_blind(getattr(np, op))})) == {
        "zero-stride"
    }


def test_a_mask_with_a_stride_of_zero():
    def read(x, key):
        masks = isinstance(key, np.ndarray) and key.dtype == bool
        return np.ndarray.__getitem__(x, stride_blind(np.asarray)(key) if masks else key)

    blind = arrays_with(__getitem__=read)
    blind.broadcast_to = functools.partial(np.broadcast_to, subok=True)
    assert failing("__getitem__", "int8", blind, profile="default", cases=0) == {"zero-stride"}


def test_an_index_that_overlaps_its_array():
    def read(x, key):
        overlaps = isinstance(key, np.ndarray) and np.shares_memory(x, key)
        return np.ndarray.__getitem__(x, x if overlaps else key)

    assert failing("__getitem__", "int64", arrays_with(__getitem__=read)) == {"overlap"}


def looping_add(self, other):
    if np.shape(other) != self.shape or not np.shares_memory(self, other):
        return np.ndarray.__iadd__(self, other)
    for at in np.ndindex(self.shape):
        self[at] = self[at] + other[at]
    return self


def test_an_in_place_operator_must_read_an_overlapping_operand_first():
    assert failing("__iadd__", "int32", arrays_with(__iadd__=looping_add)) == {"overlap"}


def test_refusing_to_write_over_an_operand_is_lawful():
    def careful(self, other):
        if other is not self and np.shares_memory(self, other):
            raise RuntimeError("the operands overlap")
        return np.ndarray.__iadd__(self, other)

    assert not failing("__iadd__", "int32", arrays_with(__iadd__=careful))


def test_an_assignment_that_reads_what_it_wrote_draws_advice_alone():
    def assign(self, key, value):
        if not np.shares_memory(self, value) or self.ndim > 1:
            return np.ndarray.__setitem__(self, key, value)
        for place, source in zip(np.arange(len(self))[key], range(len(value)), strict=False):
            np.ndarray.__setitem__(self, place, value[source])
        return None

    cell = judge("__setitem__", "float32", arrays_with(__setitem__=assign))
    assert (cell.verdict, [each.topic for each in cell.advisories]) == ("pass", ["overlap"])
    assert not judge("__setitem__", "float32").advisories


def test_a_product_of_an_array_and_its_own_transpose():
    def matmul(a, b):
        shortcut = a is not b and a.ndim == 2 and np.shares_memory(a, b)
        return np.triu(a @ b) if shortcut else a @ b

    assert failing("matmul", "float64", namespace(matmul=matmul)) == {"overlap"}


def test_a_product_of_one_array_with_itself():
    assert failing("matmul", "int32", namespace(matmul=lambda a, b: a @ (b.mT if a is b else b)))


def test_a_buffer_that_a_later_call_uses_again():
    buffer = functools.cache(np.empty)
    xp = namespace(exp=lambda x: np.exp(x, out=buffer(x.shape, x.dtype)))
    assert failing("exp", "float32", xp) == {"later-call", "shared-memory"}


def test_a_result_that_is_kept_by_the_address_of_its_input():
    kept = {}

    def exp(x):
        return kept.setdefault(id(x), (x, np.exp(x)))[1].copy()

    assert failing("exp", "float32", namespace(exp=exp)) == {"rewritten-input"}


def test_one_array_for_two_equal_results():
    def unique_all(x):
        right = np.unique_all(x)
        same = np.array_equal(right.indices, right.inverse_indices)
        return right._replace(inverse_indices=right.indices) if same else right

    assert failing("unique_all", "int32", namespace(unique_all=unique_all)) == {"shared-memory"}


def test_a_result_that_is_kept_for_the_next_call():
    kept = functools.cache(lambda shape, dtype: np.ones(shape, dtype))
    xp = namespace(ones=lambda shape, dtype=None, device=None: kept(shape, dtype))
    assert failing("ones", "int8", xp) == {"shared-memory"}
    assert kept((3, 4, 5), np.int8).all()


def test_a_kept_result_that_nobody_can_write_to_is_lawful():
    kept = functools.cache(lambda shape, dtype: np.broadcast_to(np.ones((), dtype), shape))
    xp = namespace(ones=lambda shape, dtype=None, device=None: kept(shape, dtype))
    assert not failing("ones", "int8", xp)


def test_two_results_of_one_call_in_one_buffer():
    def nonzero(x):
        found = np.nonzero(x)
        if len(found) < 2 or not found[0].size or found[0][0] != found[1][0]:
            return found
        # The first column runs backwards into the second, and they share its first element.
        both = np.concatenate([found[0][::-1], found[1][1:]])
        return both[found[0].size - 1 :: -1], both[found[0].size - 1 :], *found[2:]

    assert failing("nonzero", "int32", namespace(nonzero=nonzero)) == {"shared-memory"}


def test_a_view_that_fails_by_itself_is_no_fault_of_the_op():
    def refusing(*args):
        raise NotImplementedError

    for broken in (refusing, lambda x, shape: np.zeros(shape, x.dtype)):
        cell = judge("exp", "float32", namespace(broadcast_to=broken))
        assert cell.verdict == "pass"
        assert any("broadcast_to fails by itself" in note for note in cell.notes)


def test_an_op_that_is_wrong_anyway_has_no_finding_about_memory():
    found = failing("negative", "int32", namespace(negative=np.positive))
    assert not found & {"zero-stride", "later-call", "shared-memory"}


def through_floats(right):
    def changed(x, scalar, **keywords):
        if type(scalar) is int and isinstance(x, np.ndarray) and 2**53 < abs(scalar) < 2**62:
            scalar = int(float(scalar))
        return right(x, scalar, **keywords)

    return changed


@pytest.mark.parametrize("op", ["equal", "less", "maximum", "add", "remainder", "isin"])
@pytest.mark.parametrize("dtype", ["int64", "uint64"])
def test_a_wide_python_integer_among_its_neighbours(op, dtype):
    xp = namespace(**{op: through_floats(getattr(np, op))})
    assert failing(op, dtype, xp, api_version="2025.12") == {"scalar"}


def test_numpy_searches_for_a_wide_python_integer_among_floats():
    table = 2**60 + np.arange(8, dtype="uint64")
    if np.searchsorted(table, 2**60 + 5) == 5:
        pytest.skip("this NumPy has the fix")
    assert "scalar" in failing("searchsorted", "uint64", "numpy", api_version="2025.12")


FAULTS = """
import functools
_buffer = functools.cache(np.empty)
def exp(x):
    return np.exp(x, out=_buffer(x.shape, x.dtype))
def sin(x):
    return np.sin(x) * (x.size < 2 or 0 not in x.strides)
def add(x, y):
    return np.add(x, y) if x is y or not np.shares_memory(x, y) else x * y
"""


def test_the_script_of_each_memory_fault_exits_1_until_it_is_fixed(project):
    project.library(FAULTS)
    selection = ("--suite", "math", "--op", "exp,sin,add", "--dtype", "float32")
    project.xpmatrix("run", "--backend", "mylib", *selection, "--profile", "quick")
    cells = project.results().cells
    scripts = {f.check: script_for(cell, f) for cell in cells for f in cell.findings}
    assert scripts.keys() == {"later-call", "shared-memory", "zero-stride", "overlap"}
    for status in (1, 0):
        for check, script in scripts.items():
            assert project.python(project.write("bug.py", script)).status == status, check
        project.library()


def test_no_shift_count_is_made_wide():
    """ndonnx would compute two to that power in Python."""
    cases = record("math", "__rshift__").fixed_cases(Fill("int64", 0, 0))
    basic = itertools.takewhile(lambda case: case.cost is Cost.BASIC, cases)
    counts = [case.call.args[1] for case in basic if type(case.call.args[1]) is int]
    assert 0 < max(counts) < 64


@pytest.mark.parametrize("op", ["__bool__", "__int__", "__float__", "__complex__", "__index__"])
def test_a_conversion_is_given_no_array_with_an_axis(op):
    cases = record("math", op).fixed_cases(Fill("int64", 0, 1))
    assert {array.ndim for case in cases for array in case.arrays} == {0}
