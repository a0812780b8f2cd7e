"""The cells ``Unit.*``, and the checks that keep a row of the table true."""

import pytest

from support import judge
from xpmatrix.dialects.units.names import library
from xpmatrix.oracle.unit_names import parse_unit
from xpmatrix.oracle.unit_symbols import read_unit

u = library()
MUL, POW, STR, PARSE = u.Unit.__mul__, u.Unit.__pow__, u.Unit.__str__, u.parse_unit


def cell(op):
    return judge(op, "none", "numpy", "units")


@pytest.mark.parametrize(
    ("op", "owner", "name", "faulty"),
    [
        ("__mul__", u.Unit, "__mul__", lambda a, b: MUL(a, b).factorless()),
        ("__pow__", u.Unit, "__pow__", lambda a, n: POW(a, round(n))),
        ("reverse", u.Unit, "reverse", lambda a: u.Unit(a.dim**-1, a.scale)),
        ("__eq__", u.Unit, "__eq__", lambda a, b: a.dim == b.dim and a.scale == b.scale),
        ("has_same_dim", u.Unit, "has_same_dim", lambda a, b: a == b),
        ("copy", u.Unit, "copy", lambda a: a.factorless()),
        ("__str__", u.Unit, "__str__", lambda a: STR(a).replace("(", "").replace(")", "")),
        ("parse_unit", u, "parse_unit", lambda text: PARSE(text.replace("Mm", "mm"))),
        ("prefixes", u, "Ptesla", u.Ttesla),
    ],
)
def test_a_planted_fault_is_brainunit_s(monkeypatch, op, owner, name, faulty):
    assert cell(f"Unit.{op}").verdict == "pass"
    monkeypatch.setattr(owner, name, faulty)
    found = cell(f"Unit.{op}")
    assert found.verdict == "wrong"
    assert found.findings[0].blame.party == "brainunit"


@pytest.mark.parametrize(
    ("written", "named"),
    [
        ("mS / cm^2", "msiemens cmeter^-2"),
        ("m / (s * K)", "meter second^-1 kelvin^-1"),
        ("10.0^3 * m", "kmeter"),
        ("min", "minute"),
        ("cd * °^0.5", "candle degree^1/2"),
    ],
)
def test_a_written_unit_is_read(written, named):
    assert read_unit(written) == parse_unit(named)


def test_a_numpy_operand_is_a_check_of_its_own_and_an_edge_finding():
    found = judge("add", "float32", "ndonnx", "units")
    assert [(each.check, each.everyday) for each in found.findings] == [("numpy-operand", False)]
    assert found.checks["stays-on-backend"] == "pass"


def test_a_conversion_that_works_on_constants_or_vectors_is_partial():
    converted = judge("Quantity.to_numpy", "float32", "ndonnx", "units")
    assert (converted.verdict, converted.checks["constants"]) == ("partial", "pass")
    assert judge("Quantity.__iter__", "float32", "ndonnx", "units").verdict == "partial"
