"""Whose fault a finding of the suite units is. Faults are planted, so none needs to be released."""

import ndonnx
import pytest

from benchmarks.mutants.unit_rules import FAULTS, planted
from support import judge
from xpmatrix.dialects.units.names import library


def findings(op, backend="ndonnx", suite="units"):
    found = judge(op, "float32", backend, suite, cases=0).findings
    assert found
    return found


def bugs(op, backend="ndonnx", suite="units"):
    return {finding.bug for finding in findings(op, backend, suite)}


def parties(op, backend="ndonnx"):
    return {finding.blame.party for finding in findings(op, backend)}


def refuse(x):
    raise ValueError("not today")


@pytest.mark.parametrize("op", ["square", "sinh"])
def test_a_fault_that_needs_no_units_joins_the_backends_bug(op, monkeypatch):
    right = getattr(ndonnx, op)
    monkeypatch.setattr(ndonnx, op, lambda x: right(x) * 1.001)
    assert parties(op) == {"ndonnx"}
    assert bugs(op) <= bugs(op, suite="math")
    assert {finding.bare_call.call["op"] for finding in findings(op)} == {op}


def test_a_fault_of_the_backend_in_a_chain_joins_its_bug(monkeypatch):
    right = ndonnx.tanh
    monkeypatch.setattr(ndonnx, "tanh", lambda x: right(x) * 1.1)
    assert bugs("chain") == {"ndonnx-tanh-value"}


def test_a_wrong_conversion_by_the_backend_is_the_backends(monkeypatch):
    right = ndonnx.Array.__mul__
    monkeypatch.setattr(ndonnx.Array, "__mul__", lambda x, y: right(right(x, y), 2))
    assert bugs("Quantity.to") == {"ndonnx-multiply-value"}


def test_a_refusal_of_a_standard_call_joins_the_backends_bug(monkeypatch):
    monkeypatch.setattr(ndonnx, "tanh", refuse)
    assert bugs("tanh") == bugs("tanh", suite="math")
    monkeypatch.delattr(ndonnx, "tanh")
    assert bugs("tanh") == bugs("tanh", suite="math")


def test_a_name_outside_the_standard_is_brainunits(monkeypatch):
    for name in ("transpose", "arctan"):
        monkeypatch.delattr(ndonnx, name, raising=False)
    # That the standard's own name fails too changes nothing, since it was not asked for.
    monkeypatch.setattr(ndonnx, "atan", refuse)
    assert bugs("transpose") == bugs("arctan") == {"brainunit-numpy-name-refusal"}


def test_a_keyword_outside_the_standard_is_brainunits():
    with planted("max", lambda u, right: lambda x, **keywords: right(x, initial=None, order="C")):
        assert parties("max") == {"brainunit"}


@pytest.mark.parametrize("backend", ["numpy", "ndonnx", "onert"])
def test_a_function_that_needs_jax_is_brainunits(backend):
    pytest.importorskip(backend)

    def needs_jax(*args, **keywords):
        library()._jax_guard.require_jax_backend("negative", library().Quantity(args[0]))

    with planted("negative", lambda u, right: needs_jax):
        assert bugs("negative", backend) == {"brainunit-needs-jax-refusal"}


@pytest.mark.parametrize("backend", ["numpy", "ndonnx", "onert"])
def test_a_fault_of_brainunit_has_one_id_on_every_backend(backend):
    pytest.importorskip(backend)
    with planted("subtract", FAULTS["operand not converted"]):
        found = [f for f in findings("subtract", backend) if f.check in ("value", "rescaling")]
    assert {finding.bug for finding in found} == {"brainunit-subtract-wrong-answer"}


def test_an_exception_of_the_tracing_array_is_the_harnesss():
    pytest.importorskip("onert")
    assert parties("Quantity.__array__", "onert") == {"xpmatrix"}


def test_a_fault_that_needs_a_numpy_operand_is_not_everyday():
    def by_numpy(u, right):
        def changed(x, y):
            mixed = type(u.get_mantissa(x)) is not type(u.get_mantissa(y))
            return u.Quantity(u.get_mantissa(y), unit=u.get_unit(x)) if mixed else right(x, y)

        return changed

    with planted("add", by_numpy):
        found = next(f for f in findings("add") if f.check == "numpy-operand")
    assert (found.bug, found.everyday) == ("brainunit-numpy-operand-leaves-backend", False)
    with planted("add", lambda u, right: lambda x, y: u.Quantity(x.shape[0] * u.math.ones(1))):
        found = next(f for f in findings("add") if f.check == "stays-on-backend")
    assert (found.bug, found.everyday) == ("brainunit-add-leaves-backend", True)


def test_a_dtype_lost_in_a_call_outside_the_standard_is_brainunits(monkeypatch):
    right = ndonnx.full

    def full(shape, value, dtype=None):
        """As torch does it: an array stands for a Python float, which takes the default dtype."""
        if isinstance(value, ndonnx.Array):
            return ndonnx.broadcast_to(ndonnx.astype(value, dtype or ndonnx.float32), shape)
        return right(shape, value, dtype=dtype)

    monkeypatch.setattr(ndonnx, "full", full)
    found = judge("full", "float64", "ndonnx", "units", cases=0).findings
    assert {each.bug for each in found if each.kind == "value"} == {"brainunit-full-wrong-answer"}


def test_a_dtype_lost_in_a_call_of_the_standard_is_the_backends(monkeypatch):
    right = ndonnx.tanh
    monkeypatch.setattr(ndonnx, "tanh", lambda x: right(ndonnx.astype(x, ndonnx.float32)))
    found = judge("tanh", "float64", "ndonnx", "units", cases=0).findings
    assert {each.blame.party for each in found if each.verdict.red} == {"ndonnx"}
