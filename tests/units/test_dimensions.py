import math
from fractions import Fraction

import pytest

from xpmatrix.oracle.dimensions import ONE, spell_dimension
from xpmatrix.oracle.unit_names import parse_unit, spell_coherent


@pytest.mark.parametrize(
    ("text", "dimension", "size"),
    [
        ("mvolt", "m^2 kg s^-3 A^-1", 1e-3),
        ("ufarad", "m^-2 kg^-1 s^4 A^2", 1e-6),
        ("mile hour^-1", "m s^-1", 0.44704),
        ("kmeter^1/2", "m^0.5", math.sqrt(1000)),
        ("arcmin", "1", math.pi / 10800),
        ("", "1", 1),
    ],
)
def test_a_unit_has_its_dimension_and_size(text, dimension, size):
    unit = parse_unit(text)
    assert spell_dimension(unit.exponents) == dimension
    assert float(unit.size) == pytest.approx(size, rel=1e-15)
    assert parse_unit(spell_coherent(unit)) == unit.coherent


def test_roots_and_quotients_are_exact():
    mile = parse_unit("mile")
    assert (mile ** Fraction(1, 3)) ** 3 == mile
    assert parse_unit("msecond khertz") == ONE
    assert parse_unit("liter^1/3") == parse_unit("cmeter^2 mmeter^-1")
    assert parse_unit("mvolt volt^-1") != ONE


def test_an_unknown_unit_is_named():
    with pytest.raises(ValueError, match="cubit"):
        parse_unit("meter cubit")
