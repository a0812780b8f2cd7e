"""A fault falls under the feature that it needs, and the quick sweep finds it without luck."""

import types
from dataclasses import replace

import numpy as np
import pytest

from support import judge, namespace, record
from xpmatrix import Exactly, Op, call
from xpmatrix.model import arrays_in, codec
from xpmatrix.model.program import Program


def failing(op, function, dtype="float32", **plan):
    cell = judge(op, dtype, namespace(**{op: function}), **{"cases": 0, **plan})
    return {finding.check for finding in cell.findings}


def reshape_below_rank_five(x, shape, copy=None):
    if len(shape) >= 5:
        raise ValueError("too many axes")
    return np.reshape(x, shape, copy=copy)


def take_beside_the_array(x, indices, axis=None):
    return np.take(x, indices, axis, mode="clip")


def broadcast_in_four_loops(x, shape):
    stretched = np.not_equal((1,) * (len(shape) - x.ndim) + x.shape, shape)
    result = np.broadcast_to(x, shape)
    return np.zeros_like(result) if np.count_nonzero(np.diff(stretched)) >= 4 else result


def max_from_the_lowest_finite(x, axis=None, keepdims=False):
    inner = isinstance(axis, int) and x.size and axis not in (-1, x.ndim - 1)
    start = {"initial": np.finfo(x.dtype).min} if inner else {}
    return np.max(x, axis, keepdims=keepdims, **start)


@pytest.mark.parametrize("plan", [{}, {"profile": "default", "cases": 24}])
@pytest.mark.parametrize(
    ("op", "function", "check"),
    [
        ("reshape", reshape_below_rank_five, "high-rank"),
        ("take", take_beside_the_array, "negative-index"),
        ("broadcast_to", broadcast_in_four_loops, "high-rank"),
        ("max", max_from_the_lowest_finite, "special"),
    ],
)
def test_a_fault_stays_in_one_check(op, function, check, plan):
    assert failing(op, function, **plan) == {check}


@pytest.mark.parametrize(("least", "profile"), [(1, "quick"), (1000, "default")])
def test_an_empty_selection_is_filed_as_empty(least, profile):
    class NeverEmpty(np.ndarray):
        def __getitem__(self, key):
            result = np.asarray(self)[key]
            if self.size >= least and not result.size:
                raise ValueError("nothing is selected")
            return result

    def asarray(*args, **kwargs):
        return np.asarray(*args, **kwargs).view(NeverEmpty)

    cell = judge("__getitem__", "int32", namespace(asarray=asarray), cases=0, profile=profile)
    assert {finding.check for finding in cell.findings} == {"empty"}


def test_a_wrong_slice_beside_an_empty_one_is_not_filed_as_empty():
    class NeverBackwards(np.ndarray):
        def __getitem__(self, key):
            parts = key if isinstance(key, tuple) else (key,)
            backwards = [isinstance(p, slice) and (p.start, p.step) == (0, -1) for p in parts]
            whole = (slice(None) if back else p for p, back in zip(parts, backwards, strict=True))
            return np.asarray(self)[tuple(whole)]

    failed = call("__getitem__", np.ones((2, 2), "int32"), (slice(0, 0), slice(0, None, -1)))
    op = replace(record("math", "__getitem__"), sweep=lambda fill: [failed])
    planted = namespace(asarray=lambda *a, **k: np.asarray(*a, **k).view(NeverBackwards))
    assert [f.check for f in judge(op, "int32", planted, cases=0).findings] == ["ordinary"]


def test_narrow_indices_are_swept_with_an_axis():
    def take(x, indices, axis=None):
        if x.ndim > 1 and indices.dtype == "int32" and (indices >= 0).all():
            raise TypeError("int64 only")
        return np.take(x, indices, axis)

    assert failing("take", take, "bool") == {"keywords"}


@pytest.mark.parametrize(("op", "sign"), [("argmin", 1), ("argmax", -1)])
def test_neighbours_at_the_losing_end_must_be_told_apart(op, sign):
    def blurred_far_from_winning(x, **keywords):
        return getattr(np, op)(np.where(np.sign(x) == sign, x // 4 * 4, x), **keywords)

    def planted(x, **keywords):
        wide = x.size and abs(x.astype(float)).max() > 2**60
        return (blurred_far_from_winning if wide else getattr(np, op))(x, **keywords)

    assert failing(op, planted, "int64") == {"extreme"}


def test_clip_takes_min_alone_by_position():
    def both_or_neither(x, *bounds, min=None, max=None):
        min, max = bounds or (min, max)
        return np.clip(x, min, max)

    assert failing("clip", both_or_neither) == {"positional-min"}
    assert not failing("clip", lambda x, min=None, max=None: np.clip(x, min, max))


@pytest.mark.parametrize(("number", "checks"), [(float, set()), (np.float32, {"python-types"})])
def test_finfo_holds_python_floats(number, checks):
    def finfo(given):
        info = np.finfo(given.dtype if isinstance(given, np.ndarray) else given)
        limits = {k: number(getattr(info, k)) for k in ("eps", "max", "min", "smallest_normal")}
        return types.SimpleNamespace(bits=info.bits, dtype=info.dtype, **limits)

    assert failing("finfo", finfo) == checks


def test_a_shift_by_a_count_of_a_narrower_dtype_needs_no_luck():
    class NarrowPowers(np.ndarray):
        def __rrshift__(self, other):
            count = np.asarray(self)
            lost = (count >= 32) & (other.dtype == np.int64) & (count.dtype == np.uint8)
            return np.asarray(other) >> np.where(lost, np.zeros_like(count), count)

    def asarray(*args, **kwargs):
        x = np.asarray(*args, **kwargs)
        return x.view(NarrowPowers) if x.dtype == np.uint8 else x

    cell = judge("__rrshift__", "uint8", namespace(asarray=asarray), profile="default", cases=0)
    assert cell.checks["promotion"] == "wrong"


def from_the_wrong_end(function):
    def mirrored(*args, **keywords):
        if isinstance(keywords.get("axis"), int) and keywords["axis"] < 0:
            keywords["axis"] = -keywords["axis"] - 1
        return function(*args, **keywords)

    return mirrored


@pytest.mark.parametrize("op", ["concat", "squeeze", "take", "take_along_axis", "vecdot"])
def test_quick_has_a_negative_axis_that_is_not_its_own_mirror_image(op):
    planted = namespace(**{op: from_the_wrong_end(getattr(np, op))})
    assert judge(op, "float64", planted, cases=0, api_version="2025.12").verdict == "wrong"


def test_a_product_must_not_take_nan_for_zero():
    def vecdot(x1, x2, axis=-1):
        return np.vecdot(*(np.where(np.isnan(x), 0, x) for x in (x1, x2)), axis=axis)

    assert failing("vecdot", vecdot) == {"special"}


def test_a_cross_product_of_integers_must_not_pass_through_floats():
    def cross(x1, x2, axis=-1):
        rounded = (x.astype("float64").astype(x.dtype) for x in (x1, x2))
        return np.linalg.cross(*rounded, axis=axis)

    cell = judge("linalg.cross", "int64", namespace(linalg__cross=cross), "linalg", cases=0)
    assert cell.checks["extreme"] == "wrong"


def test_a_product_through_logarithms_is_inexact_on_ordinary_inputs():
    def through_logarithms(x, **keywords):
        usable = x.size and np.all((x > 0) & (x < 2**14)) and "dtype" not in keywords
        if usable and not keywords.get("include_initial"):
            return np.exp(np.cumulative_sum(np.log(x), **keywords))
        return np.cumulative_prod(x, **keywords)

    planted = namespace(cumulative_prod=through_logarithms)
    cell = judge("cumulative_prod", "float64", planted, profile="default", cases=0)
    assert cell.checks["ordinary"] == "inexact"


@pytest.mark.parametrize("dtype", ["int8", "uint8"])
def test_quick_finds_a_product_of_bytes_that_passes_through_floats(dtype):
    def prod(x, **keywords):
        right = np.prod(x, **keywords)
        return right.astype("float64").astype(right.dtype)

    assert failing("prod", prod, dtype)


def test_quick_finds_an_approximation_that_is_seldom_off_near_saturation():
    def tanh(x):
        seldom = (abs(x) > 16.5) & (abs(x) < 17.5) & (x * 1000 % 1 < 0.1)
        return np.tanh(x) * (1 - 2e-15 * seldom)

    assert failing("tanh", tanh, "float64") == {"ordinary"}


def test_a_refused_corner_hides_no_wrong_value_of_mixed_dtypes():
    def bitwise_xor(x1, x2):
        mixed = len({getattr(x, "dtype", None) for x in (x1, x2)} - {None}) > 1
        if mixed and np.size(x2) > 40:
            raise ValueError("a corner")
        return np.bitwise_xor(x1, x2) ^ mixed

    cell = judge("bitwise_xor", "int16", namespace(bitwise_xor=bitwise_xor), profile="default")
    assert cell.checks["promotion"] == "wrong"


def test_a_known_fault_in_the_cases_of_a_check_hides_no_fault_of_its_own():
    def sum(x, /, *, axis=None, dtype=None, keepdims=False):
        keepdims = (keepdims and x.size > 0) or (isinstance(axis, int) and axis < 0)
        return np.sum(x, axis=axis, dtype=dtype, keepdims=keepdims)

    assert failing("sum", sum) >= {"empty", "keywords"}


@pytest.mark.parametrize("vector", [0, 1])
def test_a_wider_0_d_array_must_promote_a_vector(vector):
    def subtract(*pair):
        weak = np.ndim(pair[vector]) == 1 and getattr(pair[1 - vector], "shape", None) == ()
        return np.subtract(*pair).astype(pair[vector].dtype) if weak else np.subtract(*pair)

    cell = judge("subtract", "float32", namespace(subtract=subtract), cases=0)
    assert [(f.check, f.kind) for f in cell.findings] == [("promotion", "dtype")]


@pytest.mark.parametrize("op", ["roll", "flip", "max", "argmax"])
@pytest.mark.parametrize("sign", [1, -1])
def test_at_rank_5_an_axis_is_long_enough_to_show_a_fault(op, sign):
    others = {"max": np.min, "argmax": np.argmin}

    def faulty(x, *args, **keywords):
        axis = keywords.get("axis")
        high = x.ndim >= 5 and isinstance(axis, int) and axis * sign > 0
        function = others.get(op, lambda x, *a, **k: x) if high else getattr(np, op)
        return function(x, *args, **keywords)

    assert judge(op, "float64", namespace(**{op: faulty}), cases=0).checks["high-rank"] == "wrong"


def test_a_reference_that_takes_its_graph_for_granted_keeps_it():
    def sweep(fill):
        y = fill.between(5, 2, 9)
        for _ in range(4):
            y = call("add", y, y)
        return [y]

    op = Op("add", ("float64",), lambda made: Exactly(arrays_in(made)[0] * 16), sweep)
    planted = namespace(add=lambda x, y: np.minimum(x + y, 20))
    (finding,) = judge(op, "float64", planted).findings
    assert len(Program.of(codec.decode(finding.example.call)).nodes) == 4


def test_a_fault_of_the_wider_dtype_is_no_ordinary_fault_of_the_narrower():
    def add(x1, x2):
        result = np.add(x1, x2)
        return result + 1 if result.dtype == "float64" else result

    assert failing("add", add, "float32") == {"promotion"}


def test_a_refused_scalar_does_not_shrink_to_an_array_of_another_dtype():
    def add(x1, x2):
        if any(getattr(x, "dtype", None) != "float32" for x in (x1, x2)):
            raise TypeError("float32 arrays only")
        return np.add(x1, x2)

    op = replace(record("math", "add"), dtypes=("float32",))
    assert {f.check for f in judge(op, "float32", namespace(add=add)).findings} == {"scalar"}


def test_an_edge_example_hides_no_everyday_failure_of_its_check():
    def off(x, y):
        return x + y + np.float32(1e30 if x.size == 1 else 1)

    asked = [call("add", np.float32([3e30]), 2.0), call("add", np.float32([1, 2]), 2.0)]
    op = replace(record("math", "add"), arguments=(), checks_memory=False, shrinks=False)
    op = replace(op, sweep=lambda fill: asked, classify=lambda asked: "scalar")
    (finding,) = judge(op, "float32", namespace(add=off), cases=0).findings
    assert (finding.everyday, finding.example.text) == (True, "add(float32([1.0, 2.0]), 2.0)")


def test_a_failing_element_of_ordinary_operands_is_an_everyday_finding():
    def clamped(x, y):
        return np.nan_to_num(x / y, nan=np.nan)

    asked = call("divide", np.float32([np.inf, 1, 3e38]), np.float32([1, 0, 0.1]))
    op = replace(record("math", "divide"), arguments=(), checks_memory=False)
    cell = judge(
        replace(op, sweep=lambda fill: [asked]), "float32", namespace(divide=clamped), cases=0
    )
    everyday = [finding.example.text for finding in cell.findings if finding.everyday]
    assert everyday == ["divide(float32([1.0]), float32([0.0]))"]
