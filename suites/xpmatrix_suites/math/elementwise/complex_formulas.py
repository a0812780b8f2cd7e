"""Each function of complex operands: in a wider NumPy type, and in MPC."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import gmpy2
import numpy as np

from xpmatrix.model.call import Array
from xpmatrix.oracle.formula import Formula, Truth
from xpmatrix.oracle.ulp import parts_of
from xpmatrix_suites.math.elementwise import budgets
from xpmatrix_suites.math.elementwise.complex_cases import TABLES
from xpmatrix_suites.math.elementwise.real_formulas import LINEAR

_LIBRARY = ("exp", "log", "sqrt", "cos", "cosh", "sin", "sinh")
_INVERSES = ("acos", "acosh", "asin", "asinh", "atan", "atanh")
# Enough to hold 1 + x exactly for any double x.
_EXACT_SUM_BITS = 1200
# Beyond it, tanh is 1 to more digits than any double has, and MPC takes very long to find that.
_SATURATED = 1000.0


def _screen_log1p(z: Array) -> Array:
    """NumPy's own adds 1 first, and so loses a small argument in any type."""
    a, b = z.real, z.imag
    result = np.empty_like(z)
    near = np.log1p(a * (2 + a) + b * b) / 2
    result.real = np.where(abs(z) < 0.5, near, np.log(np.hypot(1 + a, b)))
    result.imag = np.arctan2(b, 1 + a)
    return result


def _log1p(z: complex) -> Any:
    with gmpy2.context(precision=_EXACT_SUM_BITS):
        shifted = gmpy2.add(1.0, z.real)
        return gmpy2.mpc(gmpy2.log(gmpy2.hypot(shifted, z.imag)), gmpy2.atan2(z.imag, shifted))


def _expm1(z: complex) -> Any:
    a, b = z.real, z.imag
    real = gmpy2.expm1(a) * gmpy2.cos(b) - 2 * gmpy2.sin(gmpy2.div(b, 2.0)) ** 2
    return gmpy2.mpc(real, gmpy2.exp(a) * gmpy2.sin(b))


def _tanh(z: complex) -> Any:
    saturated = abs(z.real) > _SATURATED
    return gmpy2.tanh(complex(np.copysign(_SATURATED, z.real), z.imag) if saturated else z)


def _tan(z: complex) -> Any:
    swapped = _tanh(complex(z.imag, z.real))
    return gmpy2.mpc(swapped.imag, swapped.real)


def _logarithm(base: int) -> Callable[[complex], Any]:
    return lambda z: gmpy2.log(z) / gmpy2.log(base)


def _round(z: complex) -> complex:
    return complex(gmpy2.rint(z.real), gmpy2.rint(z.imag))


def _whole_parts_keep_their_sign(truth: Truth, operands: Sequence[Array]) -> None:
    truth.signed = parts_of(operands[0]) == 0


def power_condition(x: Array, y: Array) -> Array:
    """By how much exp(y log x) magnifies the rounding errors of x and of its logarithm."""
    return np.asarray(1 + abs(y.astype(complex)) * (1 + abs(np.log(x.astype(complex)))))


def _magnified(truth: Truth, operands: Sequence[Array]) -> None:
    truth.allowed *= np.nan_to_num(power_condition(*operands), nan=np.inf)[:, None]


def _function(screen: Callable[..., Array], precise: Callable[..., Any]) -> Formula:
    return Formula(screen, precise, budgets.COMPLEX_FUNCTION)


_UNTABLED = {
    **LINEAR,
    **{name: _function(getattr(np, name), getattr(gmpy2, name)) for name in _LIBRARY + _INVERSES},
    "tan": _function(np.tan, _tan),
    "tanh": _function(np.tanh, _tanh),
    "expm1": _function(np.expm1, _expm1),
    "log1p": _function(_screen_log1p, _log1p),
    "log2": _function(np.log2, _logarithm(2)),
    "log10": _function(np.log10, _logarithm(10)),
    "sign": _function(lambda z: z / abs(z), lambda z: gmpy2.mpc(z) / abs(gmpy2.mpc(z))),
    "pow": Formula(
        lambda x, y: np.exp(y * np.log(x)),
        lambda x, y: gmpy2.exp(y * gmpy2.log(x)),
        budgets.COMPLEX_FUNCTION,
        adjust=_magnified,
    ),
    "multiply": Formula(np.multiply, gmpy2.mul, budgets.COMPLEX_PRODUCT),
    "square": Formula(np.square, lambda z: gmpy2.mul(z, z), budgets.COMPLEX_PRODUCT),
    "divide": Formula(np.divide, gmpy2.div, budgets.COMPLEX_QUOTIENT),
    "reciprocal": Formula(lambda z: 1 / z, lambda z: 1 / gmpy2.mpc(z), budgets.COMPLEX_QUOTIENT),
    "abs": Formula(np.abs, lambda z: gmpy2.hypot(z.real, z.imag), budgets.REAL["hypot"]),
    "imag": Formula(np.imag, operator.attrgetter("imag"), signed=True),
    "round": Formula(np.rint, _round, adjust=_whole_parts_keep_their_sign),
}
FORMULAS = {name: replace(formula, table=TABLES.get(name)) for name, formula in _UNTABLED.items()}
