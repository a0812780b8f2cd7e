"""`xpmatrix.check`, on the real backends."""

import itertools

import numpy as np
import pytest

import xpmatrix
from examples import losses, neuron
from xpmatrix.model import Layer
from .checking import check, line_of, numbers

u = neuron.u
THREE = ("numpy", "ndonnx", "onert")
WEIGHTS = np.linspace(-1, 1, 32, dtype="float32").reshape(8, 4)


def test_the_logistic_loss_overflows_on_ndonnx_alone():
    checked = check(losses.logistic_loss, "z:float32[N]:-100..100", backend=THREE)
    assert checked.verdicts == {"numpy": "pass", "ndonnx": "wrong", "onert": "pass"}
    finding = checked.cells["ndonnx"].findings[0]
    assert (finding.check, finding.blame.party) == ("logaddexp", "ndonnx")
    assert finding.inputs == "z = -100.0"
    assert numbers(finding) == [line_of(losses.logistic_loss, "xp.logaddexp")]
    assert "examples/losses.py:" in str(checked)
    assert not checked


def test_softmax_passes_on_each_backend():
    checked = check(losses.softmax, "z:float32[N,8]:-100..100", backend=THREE)
    assert checked.verdicts == dict.fromkeys(THREE, "pass")
    assert all(0 < cell.accuracy.worst < 64 for cell in checked.cells.values())


def test_a_neuron_step_keeps_its_units_on_each_backend():
    specs = "v:float32[N]:-80..30:mV", "current:float32[N]:0..5:nA"
    checked = check(neuron.step, *specs, backend=THREE)
    assert checked.verdicts == dict.fromkeys(THREE, "pass")
    assert all(cell.checks["other-units"] == "pass" for cell in checked.cells.values())
    assert "result 0 is in mV" in str(checked)


def test_a_loop_of_hundreds_of_steps_is_judged():
    def decay(x):
        for _ in range(200):
            x = 0.99 * x
        return x

    cell = check(decay, "x:float32[4]").cells["numpy"]
    assert (cell.verdict, cell.calls > 600) == ("pass", True)


def test_the_function_s_own_weakness_is_an_advisory_with_its_line():
    function = losses.naive_logistic_loss
    checked = check(function, "z:float32[N]:-100..100")
    lines = {each.topic: numbers(each) for each in checked.cells["numpy"].advisories}
    assert checked
    assert lines["overflow"] == [line_of(function, "xp.exp")]
    assert lines["cancellation"] == [line_of(function, "xp.log")]


def test_a_place_where_an_inner_op_is_hard_is_reached():
    def gate(v):
        return (v + 40.3) / (1 - v.__array_namespace__().exp(-(v + 40.3) / 10))

    advisories = check(gate, "v:float32[N]:-80..30").cells["numpy"].advisories
    assert any("= -40.3 the result is nan" in each.message for each in advisories)


def layer(xp, x):
    return xp.tanh(x @ xp.asarray(WEIGHTS))


def network(x):
    hidden = layer(xp := x.__array_namespace__(), x)
    return {"hidden": hidden, "mean": xp.mean(hidden, axis=1)}


def test_a_stable_function_has_no_advisory_of_cancellation():
    checked = check(network, "x:float32[N,8]:-3..3", backend=("numpy", "ndonnx"))
    assert checked
    assert checked.cells["numpy"].advisories == []
    assert checked.cells["numpy"].accuracy.worst < 64


def test_every_line_of_an_op_that_is_lacking_is_named():
    def distances(x):
        xp = x.__array_namespace__()
        near = xp.hypot(x, x)
        far = xp.hypot(near, x)
        return xp.nextafter(far, near)

    cell = check(distances, "x:float32[N]", backend="ndonnx").cells["ndonnx"]
    lines = {finding.check: numbers(finding) for finding in cell.findings}
    first = line_of(distances, "near =")
    assert cell.verdict == "unsupported"
    assert lines == {"hypot": [first, first + 1], "nextafter": [first + 2]}


def test_an_optimiser_s_fault_has_its_input_and_lines():
    def scaled(x):
        xp = x.__array_namespace__()
        larger = xp.abs(x) * (1 + 1e-10)
        return xp.abs(larger)

    (finding,) = check(scaled, "x:float64[N]", backend="ndonnx").cells["ndonnx"].findings
    assert (finding.blame.party, finding.blame.layer) == ("onnxruntime", Layer.OPTIMISER)
    assert line_of(scaled, "1e-10") in numbers(finding)
    assert finding.inputs.startswith("x = ")


def per_row(x):
    return x.__array_namespace__().sum(x, axis=0) / x.shape[0]


def test_a_side_that_a_model_leaves_unknown_is_told():
    (finding,) = check(per_row, "x:float32[N,3]", backend="ndonnx").cells["ndonnx"].findings
    assert (finding.check, finding.verdict) == ("as-written", "partial")
    assert finding.blame.party == "unknown"
    assert numbers(finding) == [line_of(per_row, "shape")]


def test_a_mantissa_without_its_unit_is_wrong():
    def stripped(v):
        return u.math.exp(v.mantissa / 10)

    (finding,) = check(stripped, "v:float32[N]:-80..30:mV").cells["numpy"].findings
    assert (finding.check, finding.verdict) == ("other-units", "wrong")
    assert numbers(finding) == [line_of(stripped, "mantissa")]


def test_a_whole_without_a_useful_bound_says_so():
    def chaos(x):
        for _ in range(40):
            x = 3.9 * x * (1 - x)
        return x

    cell = check(chaos, "x:float32[N]:0.1..0.9").cells["numpy"]
    assert cell.verdict == "pass"
    assert any("no useful error bound" in note for note in cell.notes)


def test_a_zero_of_the_wrong_sign_counts_where_it_changes_the_result():
    def chosen(x):
        return x.__array_namespace__().where(x >= 0, -x, x)

    def vanishing(x):
        return x.__array_namespace__().exp(1 / chosen(x))

    spec = "x:float32[N]:0..1"
    harmless = check(chosen, spec, backend="ndonnx").cells["ndonnx"]
    assert (harmless.verdict, harmless.advisories[0].topic) == ("pass", "harmless-fault")
    (finding,) = check(vanishing, spec, backend="ndonnx").cells["ndonnx"].findings
    assert (finding.check, finding.inputs) == ("where", "x = 0.0")


@pytest.mark.parametrize(
    ("function", "spec"),
    [
        (lambda v: v.mantissa > 29.9, "v:float32[N]:-80..30:mV"),
        (lambda v: u.math.log(v.mantissa - 0.5), "v:float32[N]:1..30:mV"),
    ],
)
def test_a_threshold_or_a_nan_in_other_units_is_wrong(function, spec):
    assert check(function, spec).cells["numpy"].checks["other-units"] == "wrong"


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_threshold_and_a_pole_at_the_end_of_a_range_hold_in_other_units(dtype):
    def gate(v):
        shifted = (v + 43.0 * u.mV) / (7.0 * u.mV)
        return v >= 29.0 * u.mV, v > -43.0 * u.mV, shifted / (1 - u.math.exp(-shifted))

    assert check(gate, f"v:{dtype}[N]:-43..29:mV")


def test_a_quantity_takes_an_assignment():
    def reset(v):
        v = v * 1
        v[v > 0 * u.mV] = -65.0 * u.mV
        return v

    assert check(reset, "v:float32[N]:-80..30:mV")


def test_a_branch_that_is_not_chosen_gets_no_advisory():
    def guarded(x):
        xp = x.__array_namespace__()
        positive = xp.where(x > 0, xp.log(x), 0.0)
        return positive + xp.exp(-x)

    (advisory,) = check(guarded, "x:float32[N]:-100..100").cells["numpy"].advisories
    assert (advisory.topic, numbers(advisory)) == ("overflow", [line_of(guarded, "xp.exp")])


def test_an_overflow_that_turns_a_condition_is_an_advisory():
    def decide(x):
        odds = x.__array_namespace__().exp(x)
        return odds / (1 + odds) > 0.5

    (advisory,) = check(decide, "x:float32[N]:-100..100").cells["numpy"].advisories
    assert (advisory.topic, numbers(advisory)) == ("overflow", [line_of(decide, "exp")])


def test_an_integer_that_overflows_excuses_no_other(project):
    project.library("def multiply(a, b):\n    return np.where(a == 3, 0, a * b).astype(a.dtype)")
    square = lambda x: x.__array_namespace__().multiply(x, x)  # noqa: E731
    (finding,) = check(square, "x:int8[N]:-100..100", backend="mylib").cells["mylib"].findings
    assert finding.inputs == "x = 3"


def test_a_numpy_scalar_widens_an_array():
    assert check(lambda x: x * np.float32(1e5), "x:float16[N]:0..1").cells["numpy"].advisories == []


def test_a_function_that_draws_random_numbers_is_refused():
    draws = itertools.count(2)
    with pytest.raises(ValueError, match="something else each time"):
        check(lambda x: x * next(draws), "x:float32[N]")


def test_a_failure_raises_the_whole_answer():
    with pytest.raises(AssertionError, match=r"(?s)wrong, logaddexp.*losses\.py"):
        xpmatrix.check(losses.logistic_loss, "z:float32[2]:-100..100", backend="ndonnx")


@pytest.mark.parametrize(
    ("spec", "advice"),
    [
        ("x", "write NAME:DTYPE"),
        ("x:flaot32[3]", "float32"),
        ("x:float32[3.5]", "a side is a whole number or a word"),
        ("x:float32[3]:5..1", "lower end first"),
        ("x:float32[3]:a..b", "a range is LOW..HIGH"),
        ("x:int8[3]:0..1000", "holds only -128..127"),
        ("x:int8[3]:0..1.5", "whole numbers"),
        ("x:float32[3]:0..1:mVolts", "unit"),
        ("x:float32[99999,99999]", "name its longest side"),
    ],
)
def test_a_bad_spec_says_what_to_do(spec, advice):
    with pytest.raises(ValueError, match=advice):
        check(lambda x: x + x, spec)
