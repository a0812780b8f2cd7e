"""Planted faults are found and filed under what they need; lawful variants are left alone."""

import numpy as np
import pytest

from support import computed_in, flushing, judge, namespace
from xpmatrix.model import codec
from xpmatrix.model.calls import Call, arrays_in, map_leaves
from xpmatrix.model.wanted import Output

pytestmark = pytest.mark.filterwarnings("ignore")


def when(condition, function):
    """Off by one in the last element, if the condition holds of the operands."""

    def planted(*args):
        result = np.array(function(*args))
        if result.size and condition(*args):
            result.flat[-1] += 1
        return result

    return planted


def nextafter_comparing_subnormals_as_zero(x, y):
    x, y = (np.asarray(z, np.result_type(x, y)) for z in (x, y))
    tiny = np.finfo(x.dtype).tiny
    return np.where((abs(x) < tiny) & (abs(y) < tiny), y, np.nextafter(x, y))


def atan2_taking_subnormals_for_negative(y, x):
    y, x = (np.asarray(z, np.result_type(y, x)) for z in (y, x))
    return np.atan2(np.where((y != 0) & (abs(y) < np.finfo(y.dtype).tiny), -0.0, y), x)


def textbook_quotient(x, y):
    x, y = (np.asarray(z, np.result_type(x, y)) for z in (x, y))
    product, size = x * y.conj(), y.real**2 + y.imag**2
    return product.real / size + 1j * (product.imag / size)


def keys(cell):
    return {"/".join(finding.key) for finding in cell.findings}


FAULTS = [
    ("cos", "float64", computed_in("float32", np.cos), "ordinary/inexact/value"),
    ("exp", "complex128", computed_in("complex64", np.exp), "ordinary/inexact/value"),
    ("add", "int64", computed_in("float64", np.add), "extreme/wrong/value"),
    ("less", "uint64", computed_in("float64", np.less), "extreme/wrong/value"),
    ("equal", "float64", computed_in("float32", np.equal), "ordinary/wrong/value"),
    ("divide", "float32", lambda x, y: x * (1 / np.asarray(y)), "ordinary/inexact/value"),
    ("expm1", "float64", lambda x: np.exp(x) - 1, "extreme/wrong/value"),
    ("hypot", "float32", lambda x, y: np.sqrt(x * x + y * y), "extreme/wrong/value"),
    ("logaddexp", "float64", lambda x, y: np.log(np.exp(x) + np.exp(y)), "ordinary/wrong/value"),
    ("round", "float32", lambda x: np.copysign(np.floor(x + 0.5), x), "ordinary/wrong/value"),
    ("sin", "float32", lambda x: np.sin(x) + 0.0, "special/wrong/sign"),
    ("sqrt", "complex64", lambda z: np.sqrt(z + 0), "special/wrong/value"),
    ("maximum", "float64", np.fmax, "special/wrong/value"),
    ("remainder", "float32", lambda x, y: np.remainder(x, y) + 0.0, "ordinary/wrong/sign"),
    ("remainder", "int16", np.fmod, "ordinary/wrong/value"),
    ("floor_divide", "float64", lambda x, y: np.trunc(x / y), "ordinary/wrong/value"),
    ("floor_divide", "float32", lambda x, y: np.nan_to_num(x // y, nan=7), "special/wrong/value"),
    (
        "copysign",
        "float64",
        lambda x, y: np.where(x == x, np.copysign(x, y), x),
        "special/wrong/sign",
    ),
    ("conj", "complex64", np.positive, "ordinary/wrong/value"),
    ("sqrt", "float32", lambda x: np.sqrt(x, dtype="float64"), "ordinary/wrong/dtype"),
    ("bitwise_right_shift", "int8", lambda x, n: x >> (n & 7), "extreme/wrong/value"),
]
NEEDING_ONE_FEATURE = [
    (lambda x, y: True, "ordinary"),
    (lambda x, y: np.size(x) > 8000, "ordinary"),
    (lambda x, y: np.ndim(x) > 5, "high-rank"),
    (lambda x, y: isinstance(x, int), "scalar"),
    (lambda x, y: np.ndim(x) == np.ndim(y) + 1 == 3, "broadcast"),
    (lambda x, y: getattr(y, "dtype", "") == "int8", "promotion"),
]
LAWFUL = [
    ("floor_divide", "float32", lambda x, y: np.floor(x / y)),
    ("floor_divide", "float64", np.floor_divide),
    ("trunc", "float32", lambda x: np.where(x == 0, x, np.trunc(x) + 0.0)),
    ("maximum", "float64", lambda x, y: np.maximum(y, x)),
    ("pow", "float64", lambda x, y: np.where(np.isnan(y), np.nan, np.float_power(x, y))),
    ("add", "int8", lambda x, y: np.where(np.add(x, y, dtype=int) == x + y, x + y, 0)),
    ("log2", "float32", lambda x: np.log2(x, dtype="float64").astype(x.dtype)),
    ("divide", "complex64", textbook_quotient),
    ("atan2", "float64", atan2_taking_subnormals_for_negative),
    ("nextafter", "float32", nextafter_comparing_subnormals_as_zero),
    *(
        (name, "float32", flushing(getattr(np, name), inputs=inputs))
        for name in ("multiply", "floor_divide", "log", "atan2", "less", "ceil", "nextafter")
        for inputs in (False, True)
    ),
]


def evaluated(node, result):
    if isinstance(node, Call):
        args = (evaluated(x, result) for x in node.args)
        return getattr(np, node.op)(*args, **node.kwargs)
    return map_leaves(node, lambda leaf: result if isinstance(leaf, Output) else leaf)


def holds(wanted, result):
    got = np.asarray(evaluated(wanted.of, result))
    if wanted.dtypes:
        return got.dtype.name in wanted.dtypes
    if wanted.tolerance is not None:
        return np.isclose(got, wanted.value, 0, wanted.tolerance, equal_nan=True).all()
    signs = not wanted.zero_sign or (np.signbit(got) == np.signbit(wanted.value)).all()
    return signs and np.array_equal(got, wanted.value, equal_nan=True)


@pytest.mark.parametrize(("name", "dtype", "planted", "key"), FAULTS)
def test_the_fixed_cases_find_a_fault_and_say_what_is_right(name, dtype, planted, key):
    cell = judge(name, dtype, namespace(**{name: planted}), cases=0)
    assert key in keys(cell)
    for finding in cell.findings:
        example, wanted = codec.decode(finding.example.call), codec.decode(finding.example.wanted)
        assert max(array.size for array in arrays_in(example)) == 1
        assert not holds(wanted, planted(*example.args))
        assert holds(wanted, getattr(np, name)(*example.args))


@pytest.mark.parametrize(("condition", "check"), NEEDING_ONE_FEATURE)
def test_a_fault_is_filed_under_the_feature_that_it_needs(condition, check):
    cell = judge("add", "int32", namespace(add=when(condition, np.add)), cases=0)
    assert keys(cell) - {"extreme/wrong/value"} == {f"{check}/wrong/value"}


@pytest.mark.parametrize(("name", "dtype", "variant"), LAWFUL)
def test_a_lawful_variant_passes(name, dtype, variant):
    assert (
        keys(judge(name, dtype, namespace(**{name: variant}), profile="default", cases=4)) == set()
    )


def test_flushed_subnormals_are_noted():
    cell = judge("log", "float64", namespace(log=flushing(np.log, inputs=True)), cases=0)
    assert cell.notes == ["subnormals are flushed to zero"]


def test_a_scalar_whose_value_picks_its_dtype_is_found():
    def add(*operands):
        typed = (np.min_scalar_type(x).type(x) if type(x) is int else x for x in operands)
        return np.add(*typed)

    cell = judge("add", "float32", namespace(add=add), profile="default", cases=0)
    assert keys(cell) == {"scalar/wrong/dtype"}


def test_a_zero_dimensional_operand_that_fails_to_promote_a_vector_is_found():
    def subtract(x, y):
        weak = isinstance(y, np.ndarray) and y.ndim == 0 and np.ndim(x) and y.dtype.kind == "f"
        return np.subtract(x, y.astype(x.dtype) if weak and x.dtype.kind == "f" else y)

    cell = judge("subtract", "float32", namespace(subtract=subtract), cases=0)
    assert keys(cell) == {"promotion/wrong/dtype"}


def test_an_ignored_bound_is_found():
    cell = judge(
        "clip", "int8", namespace(clip=lambda x, *args, **_: np.clip(x, *(*args, None, None)[:2]))
    )
    assert (cell.checks["keywords"], cell.checks["ordinary"]) == ("wrong", "pass")


def test_an_inexact_finding_has_its_error_and_a_plot():
    planted = namespace(exp=lambda x: np.exp(x) * (1 + np.where(x == 0, 0, 2.0**-45)))
    findings = {finding.key: finding for finding in judge("exp", "float64", planted).findings}
    finding = findings["ordinary", "inexact", "value"]
    assert (finding.verdict, finding.budget, finding.measure) == ("inexact", 5, "ULP")
    assert 250 < finding.error < 260
    assert len(finding.points) == 60
    assert max(error for _, error in finding.points) == pytest.approx(finding.error, rel=0.01)


def test_scalars_in_functions_are_not_asked_of_an_older_version():
    def arrays_only(x, y):
        return np.add(x.copy(), y.copy())

    cell = judge("add", "int8", namespace(add=arrays_only), api_version="2023.12")
    assert (cell.verdict, [each.topic for each in cell.advisories]) == ("pass", ["needs-2024.12"])
    cell = judge("add", "int8", namespace(add=arrays_only), api_version="2024.12")
    assert keys(cell) == {"scalar/unsupported/refusal"}
