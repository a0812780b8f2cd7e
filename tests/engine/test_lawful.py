"""What a backend may omit, by what it declares and by its version."""

import types

import numpy as np
import pytest

from made_results import results
from support import backend_with, judge, namespace
from xpmatrix.model import Topic
from xpmatrix.report.coverage import coverage
from xpmatrix.report.survey import Survey


def declaring(capabilities, **functions):
    info = types.SimpleNamespace(capabilities=lambda: capabilities)
    library = namespace(**functions)
    library.__array_namespace_info__ = lambda: info
    return library


def refuse(*args, **kwargs):
    raise TypeError("not that")


def up_to(rank, function):
    def limited(*args, **kwargs):
        result = function(*args, **kwargs)
        return refuse() if max(map(np.ndim, (result, *args[:1]))) > rank else result

    return limited


def noted(cell, topic):
    return [note.values for note in cell.note_data if note.topic is topic]


@pytest.mark.parametrize("op", ["add", "sum", "expand_dims", "zeros", "broadcast_to"])
def test_more_dimensions_than_declared_may_be_refused(op):
    limited = {op: up_to(4, getattr(np, op))}
    cell = judge(op, "float64", declaring({"max dimensions": 4}, **limited))
    assert (cell.verdict, noted(cell, Topic.OMITTED)) == ("pass", [{"feature": "max dimensions"}])
    assert judge(op, "float64", declaring({"max dimensions": 6}, **limited)).verdict == "partial"


def test_a_refusal_beyond_the_declared_dimensions_is_not_put_down_to_the_version():
    library = declaring({"max dimensions": 4}, expand_dims=up_to(4, np.expand_dims))
    cell = judge("expand_dims", "float64", library, api_version="2024.12")
    assert (cell.verdict, cell.advisories) == ("pass", [])


def test_no_library_may_stop_short_of_four_dimensions():
    library = declaring({"max dimensions": 2}, abs=up_to(2, np.abs))
    assert judge("abs", "int8", library).verdict == "partial"


def test_an_answer_beyond_what_is_declared_must_be_right():
    library = declaring({"max dimensions": 4}, abs=lambda x: abs(x) if x.ndim < 5 else x)
    assert judge("abs", "int8", library).checks["high-rank"] == "wrong"
    library = declaring({"data-dependent shapes": False}, unique_values=np.ravel)
    assert judge("unique_values", "int8", library).verdict == "wrong"


@pytest.mark.parametrize(("declared", "verdict"), [(False, "pass"), (True, "partial")])
def test_repeats_in_an_array_need_data_dependent_shapes(declared, verdict):
    def repeat(x, repeats, **axis):
        return np.repeat(x, repeats, **axis) if isinstance(repeats, int) else refuse()

    library = declaring({"data-dependent shapes": declared}, repeat=repeat)
    assert judge("repeat", "int8", library).verdict == verdict


@pytest.mark.parametrize(("declared", "verdict"), [(False, "pass"), (True, "partial")])
def test_a_mask_needs_boolean_indexing(declared, verdict):
    def getitem(x, key):
        return refuse() if getattr(key, "dtype", None) == "bool" else np.asarray(x)[key]

    backend = backend_with(declaring({"boolean indexing": declared}), __getitem__=getitem)
    assert judge("__getitem__", "int8", backend).verdict == verdict


def coverage_of(*cells):
    return repr(list(coverage(Survey([results(*cells)]))))


@pytest.mark.parametrize("op", ["unique_counts", "nonzero"])
@pytest.mark.parametrize("declared", [False, True])
def test_coverage_lists_only_what_may_not_be_omitted(op, declared):
    library = declaring({"data-dependent shapes": declared}, **{op: refuse})
    cell = judge(op, "int8", library)
    assert cell.verdict == "unsupported"
    text = coverage_of(cell, judge("abs", "int8", library))
    assert (op in text, "50% (1 of 2)" in text) == (declared, declared)


class Unknown(ValueError):
    pass


@pytest.mark.parametrize(
    ("members", "error", "lawful"),
    [
        (("__bool__", "__float__"), Unknown, True),
        (("__bool__", "__float__"), TypeError, False),
        (("__float__",), ValueError, False),
    ],
)
def test_only_a_lazy_array_may_refuse_to_become_a_scalar(members, error, lawful):
    def no_value(x):
        raise error("no value")

    cell = judge("__float__", "float32", backend_with(**dict.fromkeys(members, no_value)))
    assert cell.verdict == "unsupported"
    assert ("__float__" not in coverage_of(cell)) == lawful


def positive_axes_only(x, axes):
    return refuse() if min(axes, default=0) < 0 else np.permute_dims(x, axes)


def test_a_later_rule_is_advice_until_its_version_is_declared():
    library = namespace(permute_dims=positive_axes_only)
    earlier = judge("permute_dims", "int8", library, api_version="2024.12")
    assert (earlier.verdict, [a.topic for a in earlier.advisories]) == ("pass", ["needs-2025.12"])
    later = judge("permute_dims", "int8", library, api_version="2025.12")
    assert (later.verdict, later.advisories) == ("partial", [])
    for cell in (earlier, later):
        text = coverage_of(cell, judge("isin", "int8", library))
        assert "['2021.12'], ['100% (1 of 1)']" in text
        assert "['2025.12'], ['50% (1 of 2)']" in text


def test_an_old_fault_beside_a_later_one_lowers_every_share():
    library = namespace(permute_dims=up_to(3, positive_axes_only))
    cell = judge("permute_dims", "int8", library, api_version="2024.12")
    assert (cell.verdict, noted(cell, Topic.VERSION)) == ("partial", [])


def test_a_dtype_that_only_a_later_version_gives_an_op_is_unsupported():
    cell = judge("conj", "float32", namespace(conj=refuse), api_version="2023.12")
    assert (cell.verdict, cell.findings[0].reason.needs) == ("unsupported", "2024.12")
    assert "0%" not in coverage_of(cell).partition("section")[0]


def off_by(ulps, function):
    def shifted(x):
        right = function(x)
        return np.where((right > 1e-30) & (right < 1e30), right + ulps * np.spacing(right), right)

    return shifted


@pytest.mark.parametrize(
    ("op", "version", "ulps", "verdict", "advised"),
    [
        ("sqrt", "2023.12", 1, "pass", True),
        ("sqrt", "2023.12", 8, "inexact", False),
        ("sqrt", "2024.12", 1, "inexact", False),
        ("reciprocal", "2024.12", 1, "inexact", False),
        ("square", "2025.12", 1, "pass", False),
        ("square", "2025.12", 8, "inexact", False),
    ],
)
def test_correct_rounding_is_asked_where_the_standard_asks_it(op, version, ulps, verdict, advised):
    library = namespace(**{op: off_by(ulps, getattr(np, op))})
    cell = judge(op, "float32", library, api_version=version)
    assert (cell.verdict, bool(cell.advisories)) == (verdict, advised)


@pytest.mark.parametrize(("odd", "verdict"), [(np.isnan, "pass"), (np.isinf, "wrong")])
def test_the_sign_of_nan_alone_is_open_in_the_first_version(odd, verdict):
    library = namespace(sign=lambda x: np.where(odd(x), 0, np.sign(x)))
    assert judge("sign", "float32", library, api_version="2021.12").verdict == verdict
    assert judge("sign", "float32", library, api_version="2022.12").verdict == "wrong"


def widened_as_zero(below):
    def read(x):
        narrow = isinstance(x, np.ndarray) and x.dtype == "float32"
        return np.where(abs(x) < below, x * 0, x) if narrow else x

    return {
        "astype": lambda x, dtype, **k: np.astype(
            read(x) if dtype is np.float64 else x, dtype, **k
        ),
        "concat": lambda arrays, **k: np.concat([*map(read, arrays)], **k),
        "where": lambda condition, a, b: np.where(condition, read(a), read(b)),
    }


@pytest.mark.parametrize("op", ["astype", "concat", "where"])
def test_a_subnormal_may_be_flushed_on_its_way_to_a_wider_type_but_no_normal_number(op):
    tiny = np.finfo("float32").tiny
    cell = judge(op, "float32", namespace(**widened_as_zero(tiny)), cases=0)
    assert (cell.verdict, len(noted(cell, Topic.SUBNORMALS))) == ("pass", 1)
    assert judge(op, "float32", namespace(**widened_as_zero(1e-15)), cases=0).verdict == "wrong"
