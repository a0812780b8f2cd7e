"""The references, against sources that share no code with them."""

import csv
from pathlib import Path

import mpmath
import numpy as np
import pytest

from xpmatrix.dtypes._standard import FLOATING
from xpmatrix.model.traits import Traits
from xpmatrix.oracle import ulp as ulp_module
from xpmatrix.oracle.expectation import Fault
from xpmatrix.oracle.formula import ROUNDED, Misses
from xpmatrix.oracle.special_cases import Table
from xpmatrix.oracle.ulp import parts_of, ulp
from xpmatrix_suites.math import elementwise
from xpmatrix_suites.math.elementwise.clip import BETWEEN
from xpmatrix_suites.math.elementwise.hard_values import hard_values
from xpmatrix_suites.math.elementwise.operands import Spread

FUNCTIONS = elementwise.FUNCTIONS | {"clip": BETWEEN}
VALIDATION = Path(np.__file__).parent / "_core" / "tests" / "data"
MPMATH = {
    "add": lambda x, y: x + y,
    "subtract": lambda x, y: x - y,
    "multiply": lambda x, y: x * y,
    "divide": lambda x, y: x / y,
    "reciprocal": lambda x: 1 / x,
    "square": lambda x: x * x,
    "pow": mpmath.power,
    "abs": abs,
    "log2": lambda x: mpmath.log(x, 2),
    "logaddexp": lambda x, y: mpmath.log(mpmath.exp(x) + mpmath.exp(y)),
    "remainder": lambda x, y: x - y * mpmath.floor(x / y),
    "floor_divide": lambda x, y: mpmath.floor(x / y),
}


@pytest.fixture(autouse=True)
def quiet():
    with np.errstate(all="ignore"):
        yield


def formulas(dtype):
    kind = "complex" if dtype.startswith("c") else "real"
    return {name: getattr(f, kind) for name, f in FUNCTIONS.items() if getattr(f, kind)}


def cells(dtypes):
    return [(name, dtype) for dtype in dtypes for name in formulas(dtype)]


def result_type(name, dtype):
    return np.finfo(dtype).dtype if name in ("abs", "real", "imag") else np.dtype(dtype)


def hard_operands(name, dtype, check, count):
    operands = hard_values(dtype, FUNCTIONS[name].arity, 48)[check]
    rows = np.flatnonzero(~FUNCTIONS[name].unsafe(Spread.of(operands)))
    rows = np.random.default_rng(0).permutation(rows)[:count]
    return [operand[rows] for operand in operands]


def faults(name, operands, answer):
    remarks = FUNCTIONS[name].expect(tuple(operands)).judge(answer, Traits())
    return [remark for remark in remarks if isinstance(remark, Fault)]


def test_ulp_is_the_spacing_above_each_value():
    values = np.array([1, 1.5, -2, 0, 1e-45, np.inf, 1 - 2.0**-30])
    expected = [2.0**-23, 2.0**-23, 2.0**-22, 2.0**-149, 2.0**-149, 2.0**104, 2.0**-24]
    assert ulp(values, np.dtype("float32")).tolist() == expected


@pytest.mark.parametrize(
    ("name", "dtype"),
    [c for c in cells(("float64", "complex128")) if c[0] in MPMATH or hasattr(mpmath, c[0])],
)
def test_mpfr_agrees_with_mpmath(name, dtype):
    operands, kind = hard_operands(name, dtype, "ordinary", 25), result_type(name, dtype)
    formula = formulas(dtype)[name]
    truth = formula.truth(operands, kind, precise=True)
    function = MPMATH.get(name) or getattr(mpmath, name)
    with mpmath.workprec(300):
        rows = zip(*(operand.tolist() for operand in operands), strict=True)
        results = [function(*map(mpmath.mpmathify, row)) for row in rows]
    others = np.array([complex(result) for result in results])
    if kind.kind == "f":
        others = np.where([result.imag == 0 for result in results], others.real, np.nan)
    right = truth.right.astype(np.float64)
    finite = np.isfinite(right).all(axis=1)
    slack = ulp(truth.scale, kind) * (formula.budget > ROUNDED)
    assert finite.sum() >= 3
    assert (abs(parts_of(others) - right) <= slack)[finite].all()
    assert not np.isfinite(others[~finite]).any()


@pytest.mark.parametrize(
    "name", [f.name for f in FUNCTIONS.values() if f.arity == 1 and f.real and f.real.budget > 1]
)
def test_numpy_validation_sets_are_right_by_the_oracle(name):
    spelt = f"arc{name[1:]}" if name[:4] in ("acos", "asin", "atan") else name
    path = VALIDATION / f"umath-validation-set-{spelt}.csv"
    if not path.exists():
        pytest.skip("NumPy ships no file for it")
    lines = [line for line in path.read_text().splitlines() if line.startswith("np.")]
    for dtype, word in (("float32", "uint32"), ("float64", "uint64")):
        rows = [row[1:3] for row in csv.reader(lines) if row[0] == f"np.{dtype}"]
        x, stored = np.array([[int(h, 16) for h in row] for row in rows], word).view(dtype).T
        assert not faults(name, [x.copy()], stored.copy())
        right = FUNCTIONS[name].real.truth([x.copy()], x.dtype, precise=True).right[:, 0]
        finite = np.isfinite(stored)
        assert (abs(stored - right) <= 1.5 * ulp(right, x.dtype))[finite].all()


@pytest.mark.parametrize(("name", "dtype"), cells(FLOATING))
def test_the_screen_agrees_with_mpfr_on_hard_values(name, dtype):
    formula, kind = formulas(dtype)[name], result_type(name, dtype)
    for check in ("ordinary", "special", "extreme"):
        operands = hard_operands(name, dtype, check, 40)
        screened = formula.truth(operands, kind, precise=False)
        precise = formula.truth(operands, kind, precise=True)
        if formula.budget > ROUNDED:
            precise.allowed = precise.allowed / 4
        misses = Misses.of(screened.right.astype(np.finfo(kind).dtype), precise, kind, formula)
        missed = (misses.value | misses.sign).any(axis=1)
        # A long double rounds some ties twice, which is why MPFR has the last word.
        twice = formula.budget == ROUNDED and dtype in ("float64", "complex128")
        assert (misses.error[missed] <= 1).all() if twice else not missed.any()
        assert missed.sum() <= 8


def test_mpfr_overrules_a_screen_that_rounds_twice():
    x, y = np.array([1.0]), np.array([2.0**-53 + 2.0**-80])
    assert not faults("add", [x, y], np.array([1 + 2.0**-52]))


@pytest.mark.parametrize("name", ["sin", "pow", "divide", "floor_divide"])
def test_without_a_wider_type_mpfr_judges_everything(name, monkeypatch):
    monkeypatch.setattr(ulp_module, "LONG_DOUBLE_IS_WIDER", False)
    monkeypatch.setattr(ulp_module.np, "longdouble", np.float64)
    operands = hard_operands(name, "float64", "ordinary", 200)
    answer = getattr(np, name)(*operands)
    assert not faults(name, operands, answer)
    assert faults(name, operands, answer * (1 + 1e-13))


@pytest.mark.parametrize(
    ("name", "dtype"), [(n, d) for n, d in cells(("float64", "complex128")) if formulas(d)[n].table]
)
def test_the_hard_values_reach_every_row_of_a_table(name, dtype):
    table = formulas(dtype)[name].table
    groups = hard_values(dtype, FUNCTIONS[name].arity, 48).values()
    parts = np.vstack([np.hstack([parts_of(x) for x in operands]) for operands in groups])
    reached = [
        len(Table(table.rows[:count], table.symmetry, table.turn).look_up(parts).rows)
        for count in range(len(table.rows) + 1)
    ]
    assert (np.diff(reached) > 0).all()
