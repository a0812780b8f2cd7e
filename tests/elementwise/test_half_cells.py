"""Cells of float16 and bfloat16."""

import ml_dtypes
import numpy as np
import pytest

from support import judge, namespace, record
from xpmatrix.dtypes._standard import HALF
from xpmatrix.engine.suites import load_suite
from xpmatrix.inputs import Fill


def with_half(**replaced):
    return namespace(bfloat16=ml_dtypes.bfloat16, **replaced)


def in_single(right):
    """Computes in float32, Python scalars too, and rounds once."""

    def changed(*args, **keywords):
        dtypes = {x.dtype.name for x in args if isinstance(x, np.ndarray)}
        if dtypes - set(HALF):
            return right(*args, **keywords)
        wide = (x.astype("float32") if isinstance(x, np.ndarray) else x for x in args)
        result = np.asarray(right(*wide, **keywords))
        return result.astype(*dtypes) if result.dtype == "float32" else result

    return changed


@pytest.mark.parametrize("dtype", HALF)
@pytest.mark.parametrize(
    "op", ["exp", "sqrt", "multiply", "floor_divide", "remainder", "less", "diff"]
)
def test_computing_in_single_and_rounding_once_passes(op, dtype):
    cell = judge(op, dtype, with_half(**{op: in_single(getattr(np, op))}))
    # NumPy's diff refuses None for an end, which a random case may pass.
    assert cell.verdict == "pass" or (op, cell.verdict) == ("diff", "partial"), cell.findings
    assert cell.extension


@pytest.mark.parametrize("dtype", HALF)
def test_three_ulp_are_over_the_budget(dtype):
    def tanh(x):
        right = np.asarray(in_single(np.tanh)(x))
        moved = (right.view("int16") - np.int16(3)).view(dtype)
        return np.where((abs(right) > 0.25) & (abs(right) < 0.5), moved, right)

    assert judge("tanh", dtype, with_half(tanh=tanh)).verdict.red


def test_a_floor_that_python_s_steps_miss_in_bfloat16_is_wrong():
    def floor_divide(x, y):
        right = in_single(np.floor_divide)(x, y)
        if getattr(x, "dtype", "") != "bfloat16" or getattr(y, "dtype", "") != "bfloat16":
            return right
        stepwise = np.asarray(np.floor((x - np.remainder(x, y)) / y))
        return np.where((abs(right) > 64) & (abs(right) < 128), stepwise, right)

    assert judge("floor_divide", "bfloat16", with_half(floor_divide=floor_divide)).verdict.red


@pytest.mark.parametrize(("dtype", "bits"), [("float16", 0x2F37), ("bfloat16", 0xB3C9)])
def test_the_default_profile_tries_every_input(dtype, bits):
    def atan(x):
        return np.where(x.view("uint16") == bits, x + x, in_single(np.atan)(x))

    cell = judge("atan", dtype, with_half(atan=atan), profile="default", cases=0)
    assert cell.verdict == "wrong"
    assert cell.accuracy.exhaustive


@pytest.mark.parametrize("dtype", ["int8", "uint8", "float16"])
def test_the_default_profile_tries_every_pair_of_bytes(dtype):
    def less(x, y):
        return np.less(x, y) ^ ((x == 83) & (y == 59))

    cell = judge("less", dtype, namespace(less=less), profile="default", cases=0)
    assert cell.verdict == "wrong"


def test_half_goes_wherever_float32_does_but_is_no_partner_of_it():
    for op in (op for suite in ("math", "linalg", "fft") for op in load_suite(suite).ops):
        assert ("float32" in op.dtypes) == set(HALF).issubset(op.dtypes), op.name
    for name in ("add", "concat", "matmul"):
        cases = record("math", name).fixed_cases(Fill("float32", 0, 0))
        assert not {dtype for case in cases for dtype in case.dtypes} & set(HALF)


def test_a_backend_without_the_dtype_is_unsupported_and_never_red():
    for op in ("exp", "asarray"):
        (finding,) = judge(op, "bfloat16", namespace()).findings
        assert (finding.verdict, finding.reason.lacks_dtype) == ("unsupported", True)


def test_what_only_bfloat16_gets_wrong_in_numpy_is_charged_to_its_library():
    assert {f.blame.party for f in judge("matmul", "bfloat16").findings} == {"ml_dtypes"}
    assert {f.blame.party for f in judge("var", "bfloat16").findings} == {"numpy"}


@pytest.mark.parametrize("dtype", HALF)
@pytest.mark.parametrize("op", ["inv", "cholesky", "svdvals", "det", "eigvalsh"])
def test_linalg_in_single_passes_and_a_tenth_off_does_not(op, dtype):
    right = in_single(getattr(np.linalg, op))

    def cell(function):
        xp = with_half(**{f"linalg__{op}": function})
        return judge(f"linalg.{op}", dtype, xp, "linalg")

    assert cell(right).verdict == "pass"
    assert cell(lambda x, **k: (right(x, **k) * 1.1).astype(dtype)).verdict.red
