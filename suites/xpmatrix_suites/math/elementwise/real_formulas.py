"""Each function of real floating operands: in a wider NumPy type, and in MPFR."""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import gmpy2
import numpy as np

from xpmatrix.model.call import Array
from xpmatrix.oracle.formula import ROUNDED, Formula, Truth
from xpmatrix.oracle.ulp import ulp
from xpmatrix_suites.math.elementwise import budgets
from xpmatrix_suites.math.elementwise.real_cases import TABLES


def _logaddexp(x: float, y: float) -> Any:
    if not (math.isfinite(x) and math.isfinite(y)):
        return _choosing(max)(x, y)
    return max(x, y) + gmpy2.log1p(gmpy2.exp(-abs(gmpy2.sub(x, y))))


def _absolute_below_one(truth: Truth, operands: Sequence[Array]) -> None:
    truth.scale = np.fmax(truth.scale, 1)


def _floor_divide(x: float, y: float) -> Any:
    # Rounding the quotient down cannot carry it past a whole number.
    with gmpy2.context(gmpy2.get_context(), round=gmpy2.RoundDown):
        return gmpy2.rint_floor(gmpy2.div(x, y))


def _either_floor(truth: Truth, operands: Sequence[Array]) -> None:
    """Allow the floor of the rounded quotient beside that of the exact one."""
    dtype = operands[0].dtype
    quotient = FORMULAS["divide"].truth(operands, dtype, precise=False).right
    # A quotient that underflows may be flushed to zero before its floor is taken.
    truth.also = np.floor(np.where(abs(quotient) < np.finfo(dtype).tiny, quotient * 0, quotient))
    large = np.isfinite(quotient) & (ulp(quotient, dtype) >= 1 / 8)
    truth.allowed[large] = budgets.LARGE_QUOTIENT + 1 / ulp(quotient[large], dtype)
    truth.fixed[large] = False


def _remainder(x: float, y: float) -> float:
    return x % y if y else math.nan


def _choosing(choose: Callable[[float, float], float]) -> Callable[[float, float], float]:
    return lambda x, y: math.nan if math.isnan(x) or math.isnan(y) else choose(x, y)


def _nextafter(x: Array, toward: Array) -> Array:
    """Neighbouring floats of one sign have neighbouring bit patterns."""
    bits = x.view(f"i{x.itemsize}")
    stepped = np.where((toward > x) == (x > 0), bits + 1, bits - 1).view(x.dtype)
    least = np.copysign(np.finfo(x.dtype).smallest_subnormal, toward)
    return np.where(x == toward, toward, np.where(x == 0, least, stepped))


def _clip(x: float, low: float, high: float) -> float:
    return _choosing(max)(_choosing(min)(x, high), low)


def _power(x: float, y: float) -> Any:
    return gmpy2.mpfr(x) ** gmpy2.mpfr(y)


LINEAR = {
    "add": Formula(np.add, gmpy2.add, ROUNDED, signed=True),
    "subtract": Formula(np.subtract, gmpy2.sub, ROUNDED, signed=True),
    "negative": Formula(np.negative, operator.neg, signed=True),
    "positive": Formula(np.positive, operator.pos, signed=True),
    "conj": Formula(np.conj, operator.methodcaller("conjugate"), signed=True),
    "real": Formula(np.real, operator.attrgetter("real"), signed=True),
}
"""These treat the parts of a complex number alike."""

_UNTABLED = {
    **LINEAR,
    **{
        name: Formula(getattr(np, name), getattr(gmpy2, name, _power), budget)
        for name, budget in budgets.REAL.items()
    },
    "multiply": Formula(np.multiply, gmpy2.mul, ROUNDED, signed=True),
    "divide": Formula(np.divide, gmpy2.div, ROUNDED, signed=True),
    "square": Formula(np.square, lambda x: gmpy2.mul(x, x), ROUNDED, signed=True),
    "reciprocal": Formula(np.reciprocal, lambda x: gmpy2.div(1.0, x), ROUNDED, signed=True),
    "sqrt": Formula(np.sqrt, gmpy2.sqrt, ROUNDED),
    "remainder": Formula(np.remainder, _remainder, ROUNDED, signed=True),
    "floor_divide": Formula(
        lambda x, y: np.floor(x / y), _floor_divide, signed=True, adjust=_either_floor
    ),
    "logaddexp": Formula(np.logaddexp, _logaddexp, budgets.LOGADDEXP, adjust=_absolute_below_one),
    "abs": Formula(np.abs, abs, signed=True),
    "copysign": Formula(np.copysign, math.copysign, signed=True, signed_nan=True),
    "sign": Formula(np.sign, lambda x: (x > 0) - (x < 0)),
    "ceil": Formula(np.ceil, gmpy2.rint_ceil),
    "floor": Formula(np.floor, gmpy2.rint_floor),
    "round": Formula(np.rint, gmpy2.rint),
    "trunc": Formula(np.trunc, gmpy2.rint_trunc),
    "maximum": Formula(np.maximum, _choosing(max)),
    "minimum": Formula(np.minimum, _choosing(min)),
    "clip": Formula(lambda x, low, high: np.maximum(np.minimum(x, high), low), _clip),
    "nextafter": Formula(_nextafter, None),
}
FORMULAS: dict[str, Formula] = {
    name: replace(formula, table=TABLES.get(name)) for name, formula in _UNTABLED.items()
}
