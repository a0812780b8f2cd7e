import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.mutants.unit_rules import FAULTS, LAWFUL, planted
from support import judge, namespace, record
from xpmatrix.dialects.units.names import library
from xpmatrix.inputs.fill import Fill
from xpmatrix.model import DType, Traits, codec
from xpmatrix.model.calls import Call, call, walk
from xpmatrix.ops.case import Cost
from xpmatrix.repro import require_script
from xpmatrix_suites.units import spelling
from xpmatrix_suites.units.expect import reference


def cell(op, dtype="float32", backend="numpy", **plan):
    return judge(op, dtype, backend, "units", **plan)


@pytest.mark.parametrize(
    ("op", "fault", "check", "kind"),
    [
        ("sum", "unit dropped", "dimension", "unit"),
        ("std", "unit squared", "dimension", "unit"),
        ("linalg.solve", "unit inverted", "dimension", "unit"),
        ("sqrt", "exponents rounded", "dimension", "unit"),
        ("fft.fft", "scale lost", "rescaling", "value"),
        ("Quantity.to", "scale lost", "value", "unit"),
        ("add", "operand not converted", "value", "value"),
        ("less", "operand not converted", "value", "value"),
        ("max", "operand not converted", "value", "value"),
        ("clip", "mismatch accepted", "mismatch", "unit"),
        ("Quantity.__sub__", "mismatch accepted", "mismatch", "unit"),
        ("sin", "scale of a ratio ignored", "value", "value"),
        ("deg2rad", "scale of a ratio ignored", "value", "value"),
        ("flip", "detour through numpy", "stays-on-backend", "dtype"),
    ],
)
def test_a_planted_fault_is_caught_by_the_sweep(op, fault, check, kind):
    assert cell(op).verdict == "pass"
    with planted(op, FAULTS[fault]):
        findings = {finding.key: finding for finding in cell(op, cases=0).findings}
    assert findings[check, "wrong", kind].blame.party == "brainunit"


@pytest.mark.parametrize("op", ["hstack", "average"])
def test_the_plainest_call_is_tried_on_a_ratio(op):
    known = {finding.key for finding in cell(op, cases=0).findings}
    with planted(op, FAULTS["scale of a ratio ignored"]):
        found = {finding.key for finding in cell(op, cases=0).findings}
    assert ("value", "wrong", "value") in found - known


@pytest.mark.parametrize("op", ["sum", "fft.fftfreq"])
def test_a_factor_lost_beyond_the_prefixes_is_caught_by_the_sweep(op):
    def forgetful(u, original):
        def changed(*args, **kwargs):
            q = original(*args, **kwargs)
            remote = isinstance(q, u.Quantity) and abs(q.unit.scale) > 24
            return u.Quantity(q.mantissa, unit=u.Unit(q.dim, q.unit.scale)) if remote else q

        return changed

    assert cell(op, "float64", profile="default", cases=0).verdict == "pass"
    with planted(op, forgetful):
        assert cell(op, "float64", profile="default", cases=0).checks["value"] == "wrong"


@pytest.mark.parametrize("variant", LAWFUL)
@pytest.mark.parametrize("op", ["add", "remainder", "floor_divide", "matmul", "equal", "var"])
def test_other_units_for_the_same_quantity_are_no_fault(op, variant):
    with planted(op, LAWFUL[variant]):
        assert cell(op, profile="default").verdict == "pass"


@pytest.mark.parametrize("op", ["std", "var"])
@pytest.mark.parametrize("values", [[-3.555694940892279], [0.1] * 3])
def test_equal_elements_may_have_the_spread_of_their_rounded_mean(op, values):
    x = np.array(values)
    asked = spelling.checking(spelling.VALUE, call(f"units:math.{op}", x, dtype=DType("float32")))

    def faults(spread):
        part = {"mantissa": np.asarray(spread, "f4"), "exponents": (0,) * 7, "scale": 1}
        return list(reference(asked).judge([part | {"holder": "backend"}], Traits()))

    lawful = getattr(np, op)(x, dtype="float32")
    assert lawful > 0
    assert not faults(lawful)
    assert faults(getattr(np, op)([x[0], x[0] * 1.0001]))


def test_a_failing_chain_shrinks_to_the_faulty_op():
    assert cell("chain").verdict == "pass"
    with planted("sqrt", FAULTS["unit squared"]):
        found = next(f for f in cell("chain").findings if f.key == ("value", "wrong", "unit"))
    calls = [node.op for node in walk(codec.decode(found.example.call)) if isinstance(node, Call)]
    assert calls == ["units:value", "units:math.sqrt", "units:quantity"]


def test_a_long_chain_that_shares_its_steps_is_judged():
    y = spelling.quantity(np.float64([1.5, -2]), "cmeter")
    for _ in range(125):
        y = call("units:math.negative", call("units:math.add", y, y))
    chain = replace(record("units", "chain"), sweep=lambda fill: [spelling.checking("value", y)])
    assert cell(chain, "float64", cases=0).checks["value"] == "pass"
    with planted("add", lambda u, add: lambda x1, x2: add(x1, x2) * 1.01):
        (found,) = cell(chain, "float64", cases=0).findings
    assert re.fullmatch(r".*u\.math\.add\([^;]*\)", found.example.text)
    assert found.example.text.count("math.") == 1


def test_an_invalid_chain_must_raise():
    with planted("subtract", FAULTS["mismatch accepted"]):
        assert cell("chain").checks["mismatch"] == "wrong"


@pytest.mark.parametrize("backend", ["ndonnx", "ndonnx-constant", "onert"])
def test_conversions_reach_the_runtime(backend):
    pytest.importorskip(backend.partition("-")[0])
    assert cell("Quantity.to", backend=backend).verdict == "pass"
    with planted("subtract", FAULTS["operand not converted"]):
        found = cell("subtract", backend=backend, cases=0).findings
    found = next(f for f in found if f.check == "value")
    assert (found.party_only, found.explained) == (True, False)
    assert (found.blame.party, found.blame.layer) == ("brainunit", "frontend")


@pytest.mark.parametrize("op", ["isclose", "allclose"])
def test_a_default_tolerance_may_be_read_in_any_unit(op):
    assert cell(op, "float64", profile="default").verdict == "pass"
    with planted(op, FAULTS["operand not converted"]):
        assert cell(op, "float64", cases=0).verdict == "wrong"


def test_a_backend_out_of_reach_is_unsupported():
    result = cell("add", backend=namespace())
    assert result.verdict == "unsupported"
    assert "cannot be reached" in result.findings[0].message
    assert result.findings[0].blame.party == "xpmatrix"


def test_without_the_library_a_cell_is_unavailable(monkeypatch):
    library.cache_clear()
    for name in ("brainunit", "saiunit"):
        monkeypatch.setitem(sys.modules, name, None)
    result = cell("add")
    assert result.verdict == "unavailable"
    assert 'pip install ".[units]"' in result.findings[0].message


def test_a_script_fails_only_while_the_fault_stands():
    with planted("add", FAULTS["operand not converted"]):
        result = cell("add", cases=0)
        scripts = [require_script(result, finding) for finding in result.findings]
        for script in scripts:
            with pytest.raises(AssertionError):
                exec(script, {})
    assert {finding.check for finding in result.findings} == {"value", "rescaling"}
    for script in scripts:
        mended = subprocess.run([sys.executable, "-c", script], capture_output=True)
        assert mended.returncode == 0, mended.stderr


def test_a_lone_operand_meets_ratios_with_a_prefix_and_with_a_factor():
    cases = record("units", "prod").sweep(Fill("float32", 0, 1))
    calls = [case.call for case in cases if case.cost <= Cost.EXTRA]
    masked = [c for c in calls if c.op == "units:value" and "where" in c.args[0].kwargs]
    quantities = [node for node in walk(masked) if getattr(node, "op", "") == spelling.QUANTITY]
    assert {"mvolt volt^-1", "degree"} <= {quantity.args[1] for quantity in quantities}


def test_a_form_that_must_be_refused_is_a_mismatch_in_every_scenario():
    assert cell("power", profile="thorough", cases=0).verdict == "pass"


def test_a_promise_is_judged_by_running_it():
    assert cell("claim.mismatch_raises", "none").verdict == "pass"
    with planted("Quantity.__add__", FAULTS["mismatch accepted"]):
        assert cell("claim.mismatch_raises", "none").verdict == "wrong"


def test_a_conversion_to_a_missing_library_is_unavailable(monkeypatch):
    monkeypatch.setitem(sys.modules, "ndonnx", None)
    assert cell("Quantity.to_ndonnx").verdict == "unavailable"


def test_random_cases_meet_the_tight_budget_of_a_plain_function():
    of_fixed_cases, fixed = set(), None

    def twenty_ulp_off_on_other_inputs(u, right):
        def sin(x, **keywords):
            y = right(x, **keywords)
            of_fixed_cases.update(() if fixed else y.flat)
            return y if of_fixed_cases.issuperset(y.flat) else y * (1 + 4e-15)

        return sin

    with planted("sin", twenty_ulp_off_on_other_inputs):
        fixed = cell("sin", "float64", profile="default", cases=0)
        drawn = cell("sin", "float64", profile="default", cases=600)
    assert (fixed.checks["value"], drawn.checks["value"]) == ("pass", "inexact")


def test_a_keyword_that_a_fault_does_not_need_is_dropped():
    y = call("units:math.sum", spelling.quantity(np.ones((2, 3)), "meter"), axis=0, keepdims=True)
    op = replace(record("units", "sum"), sweep=lambda fill: [spelling.checking("value", y)])
    with planted("sum", FAULTS["unit dropped"]):
        (found,) = cell(op, "float64", cases=0).findings
    assert found.example.text == "u.math.sum(u.Quantity(float64([1.0]), unit=u.meter))"
