import importlib.metadata
import inspect
import operator

import numpy as np
import pytest

from support import judge
from xpmatrix.backends.base import Backend
from xpmatrix.dialects import in_use
from xpmatrix.dialects.units import resolve
from xpmatrix.dialects.units.names import array_functions, library
from xpmatrix_suites.units.forms import slots_of
from xpmatrix_suites.units.tables import ROWS

COVERED_RELEASE = importlib.metadata.version("saiunit") == "0.5.2"
# They choose an algorithm, a precision or memory, and bear on no unit.
UNJUDGED_KEYWORDS = {
    *("precision", "preferred_element_type", "algorithm", "subset_by_index", "out", "order"),
    *("overwrite_input", "length"),
}


def test_each_array_function_has_a_row_or_a_note():
    lacking = array_functions() - {op.removeprefix("units:") for op in ROWS}
    assert set(judge("coverage", "none", suite="units").notes) == {
        f"not covered: {name}" for name in lacking
    }
    if COVERED_RELEASE:
        assert {f"units:{name}" for name in array_functions()} == ROWS.keys()


@pytest.fixture
def changing_library():
    array_functions.cache_clear()
    yield library()
    array_functions.cache_clear()


def test_a_new_function_is_noted_and_breaks_nothing(changing_library, monkeypatch):
    math = changing_library.math
    monkeypatch.setattr(math, "novel", abs, raising=False)
    monkeypatch.setattr(math, "__all__", [*math.__all__, "novel"])
    cell = judge("coverage", "none", suite="units")
    assert cell.verdict == "pass"
    assert "not covered: math.novel" in cell.notes


def test_an_operator_that_is_left_to_python_s_fallback_is_judged(changing_library, monkeypatch):
    monkeypatch.delattr(changing_library.Quantity, "__bool__", raising=False)
    monkeypatch.setattr(changing_library.Quantity, "__len__", lambda quantity: 1)
    assert judge("Quantity.__bool__", "float64", suite="units").verdict == "wrong"


@pytest.mark.skipif(not COVERED_RELEASE, reason="another release may have further keywords")
def test_every_keyword_of_a_function_is_given():
    unused = {}
    for op, row in ROWS.items():
        function = operator.attrgetter(op[6:])(library()) if "Quantity" not in op else None
        if not inspect.isfunction(function):
            continue
        parameters = list(inspect.signature(function).parameters.values())
        skipped = max(len(form.args) for form in row.forms)
        named = {p.name for p in parameters[skipped:] if p.default is not p.empty}
        if left := named - UNJUDGED_KEYWORDS - {key for form in row.forms for key in form.kwargs}:
            unused[row.name] = left
    assert not unused


def test_an_argument_is_in_one_group_throughout_a_row():
    for row in ROWS.values():
        for form in (form for form in row.forms if "unit_to_scale" not in form.kwargs):
            for path, slot in slots_of(form).items():
                assert slot.group == row.slots[path].group, (row.name, path)


def test_the_library_defines_its_units_as_we_do():
    assert judge("unit_definitions", "none", suite="units").verdict == "pass"


@pytest.mark.parametrize(
    "name", ["math.set_exprel_order", "math.np", "Quantity.__reduce__", "bare.load", "lax.neg"]
)
def test_the_dialect_resolves_array_functions_only(name):
    with pytest.raises(AttributeError, match="no array function"):
        resolve(name, Backend(np))


def test_brainunit_s_version_is_recorded_only_where_jax_lets_it_load():
    installed = {"brainunit": "0.5.2", "saiunit": "0.5.2"}
    assert in_use(installed) == {"saiunit": "0.5.2"}
    assert in_use(installed | {"jax": "0.10.2"}).keys() == {"brainunit", "saiunit", "jax"}
