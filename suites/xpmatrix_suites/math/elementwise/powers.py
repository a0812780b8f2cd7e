"""Exponentials, logarithms, powers and roots."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import gmpy2
import numpy as np

from xpmatrix.inputs import Fill, rounded
from xpmatrix.model import Array, dtype_info
from xpmatrix.oracle import WRONG_SHARE
from xpmatrix.oracle.formula import ROUNDED, Formula, Truth
from xpmatrix.oracle.special_cases import Table
from .arithmetic import BREAKS_DOWN
from .function import COMPLEX_FUNCTION, Binary, Function, Marks, published, transcendental

# In ULP of max(1, |result|), of which one is at least 2u, where u is half the machine epsilon. In
# m + log1p(exp(-d)), rounding d costs 0.4u, exp 4u, log1p 3u and the sum half a ULP: 4.2 ULP.
_LOGADDEXP_BUDGET = 6.0
# Enough to hold 1 + x exactly for any double x.
_EXACT_SUM_BITS = 1200

UNBOUNDED_LOGARITHM = """
    finite +inf -> +inf pi/2;  -inf finite&>0 -> +inf pi;  +inf finite&>0 -> +inf +0
    -inf +inf -> +inf 3pi/4;  +inf +inf -> +inf pi/4;  inf nan -> +inf nan
    nan +inf -> +inf nan;  nan any -> nan nan"""
_UNBOUNDED_EXPONENTIAL = """
    finite +inf -> nan nan;  finite nan -> nan nan;  +inf +0 -> +inf +0
    +inf finite -> inf*cos inf*sin;  +inf any -> +-inf nan;  nan +0 -> nan +0
    nan any -> nan nan"""
_POW_CASES = Table.of("""
    any 0 -> 1;  !=1 nan -> nan;  nan any -> nan;  abs>1 +inf -> +inf;  abs>1 -inf -> +0
    abs=1 inf -> 1;  1 number -> 1;  abs<1 +inf -> +0;  abs<1 -inf -> +inf
    -inf odd&>0 -> -inf;  -inf odd&<0 -> -0;  inf >0 -> +inf;  inf <0 -> +0
    -0 odd&>0 -> -0;  -0 odd&<0 -> -inf;  0 >0 -> +0;  0 <0 -> +inf;  <0 fraction -> nan""")


def _logarithm(name: str, budget: float, base: int | None = None) -> Function:
    cases = "-0 +0 -> -inf pi;  +0 +0 -> -inf +0;  finite nan -> nan nan" + UNBOUNDED_LOGARITHM
    return transcendental(
        name,
        budget,
        "nan -> nan;  <0 -> nan;  0 -> -inf;  1 -> +0;  +inf -> +inf",
        replace(Table.of(cases, "conjugate"), divisor=math.log(base or math.e)),
        precise=lambda z: gmpy2.log(z) / gmpy2.log(base) if base else gmpy2.log(z),
        domain=np.abs,
    )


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


def _logaddexp(x: float, y: float) -> Any:
    if not (math.isfinite(x) and math.isfinite(y)):
        return max(x, y)
    return max(x, y) + gmpy2.log1p(gmpy2.exp(-abs(gmpy2.sub(x, y))))


def _absolute_below_one(truth: Truth, operands: Sequence[Array]) -> None:
    truth.scale = np.fmax(truth.scale, 1)


def _hard_exponents(fill: Fill) -> Sequence[Array]:
    """Exponentials that sum to 1, and ones that overflow or vanish."""
    share = fill.rng.uniform(0, 1, fill.samples)
    large = fill.rng.uniform(-2, 2, fill.samples) * rounded.log(dtype_info(fill.dtype).limits.max)
    nearby = large + fill.ordinary(fill.samples)
    return np.append(rounded.log(share), large), np.append(rounded.log1p(-share), nearby)


def _hard_powers(fill: Fill) -> Sequence[Array]:
    """From underflow to overflow, also of bases near 1."""
    limits, count = dtype_info(fill.dtype).limits, fill.samples
    sizes = rounded.magnitude(fill.ordinary(count))
    base = np.append(sizes, 1 + rounded.exp2(-fill.rng.uniform(1, limits.nmant, count)))
    return base, fill.rng.uniform(-1.1, 1.1, 2 * count) * limits.maxexp / rounded.log2(base)


def _power_condition(x: Array, y: Array) -> Array:
    """By how much exp(y log x) magnifies the rounding errors of x and of its logarithm."""
    return np.asarray(1 + abs(y.astype(complex)) * (1 + abs(np.log(x.astype(complex)))))


def _magnified(truth: Truth, operands: Sequence[Array]) -> None:
    truth.allowed *= np.nan_to_num(_power_condition(*operands), nan=np.inf)[:, None]


def _no_power(x: Array, y: Array) -> Marks:
    info = dtype_info(x)
    if info.complex:
        error = _power_condition(x, y) * COMPLEX_FUNCTION * info.limits.eps
        yield BREAKS_DOWN, ~(error < WRONG_SHARE)
    elif info.floating:
        yield "1 to the power of nan", (x == 1) & np.isnan(y)
    else:
        yield "a negative exponent or shift", y < 0


def _integer_power(base: int, exponent: int) -> int:
    """Past 64, an exponent counts only by its parity, or else no dtype holds the result."""
    return int(base ** max(min(exponent, 64 + exponent % 2), 0))


FUNCTIONS = (
    transcendental(
        "exp",
        published(opencl=3, numpy=3),
        "nan -> nan;  0 -> 1;  +inf -> +inf;  -inf -> +0",
        Table.of(
            "0 +0 -> 1 +0;  -inf finite -> 0*cos 0*sin;  -inf any -> +-0 +-0"
            + _UNBOUNDED_EXPONENTIAL,
            "conjugate",
        ),
    ),
    transcendental(
        "expm1",
        published(opencl=3, numpy=3),
        "nan -> nan;  0 -> x1;  +inf -> +inf;  -inf -> -1",
        Table.of(
            "0 +0 -> +-0 +0;  -inf finite -> -1 0*sin;  -inf any -> -1 +-0"
            + _UNBOUNDED_EXPONENTIAL,
            "conjugate",
        ),
        precise=_expm1,
    ),
    _logarithm("log", published(opencl=3, numpy=4)),
    _logarithm("log2", published(opencl=3, numpy=3), 2),
    _logarithm("log10", published(opencl=3, numpy=4), 10),
    transcendental(
        "log1p",
        published(opencl=2, numpy=2),
        "nan -> nan;  <-1 -> nan;  -1 -> -inf;  0 -> x1;  +inf -> +inf",
        Table.of("-1 +0 -> -inf +0;  finite nan -> nan nan" + UNBOUNDED_LOGARITHM, "conjugate"),
        screen=_screen_log1p,
        precise=_log1p,
        domain=lambda x: np.where(x > -1, x, 1 / x),
    ),
    transcendental(
        "sqrt",
        ROUNDED,
        "nan -> nan;  <0 -> nan;  0 -> x1;  +inf -> +inf",
        Table.of(
            """0 +0 -> +0 +0;  any +inf -> +inf +inf;  finite nan -> nan nan
            -inf finite&>0 -> +0 +inf;  +inf finite&>0 -> +inf +0;  -inf nan -> nan +-inf
            +inf nan -> +inf nan;  nan any -> nan nan""",
            "conjugate",
        ),
        domain=np.abs,
        earlier=("2024.12", published(opencl=3)),
    ),
    Binary(
        "logaddexp",
        Formula(
            np.logaddexp,
            _logaddexp,
            _LOGADDEXP_BUDGET,
            Table.of("nan any -> nan;  any nan -> nan;  +inf any -> +inf;  any +inf -> +inf"),
            adjust=_absolute_below_one,
            half_budget=_LOGADDEXP_BUDGET,
        ),
        hard=_hard_exponents,
    ),
    Binary(
        "pow",
        Formula(
            np.pow,
            lambda x, y: gmpy2.mpfr(x) ** gmpy2.mpfr(y),
            published(opencl=16),
            _POW_CASES,
            half_budget=4,
            # A negative base has a power only at each whole exponent.
            piece=lambda x, y: np.where(np.signbit(x).any(axis=0), y, 0),
        ),
        Formula(
            lambda x, y: np.exp(y * np.log(x)),
            lambda x, y: gmpy2.exp(y * gmpy2.log(x)),
            COMPLEX_FUNCTION,
            adjust=_magnified,
        ),
        exact=_integer_power,
        operator="pow",
        domain=np.abs,
        spans=lambda top, info: [(-int(top**0.25), int(top**0.25)), (0, 4)],
        overflows=True,
        unspecified=_no_power,
        hard=_hard_powers,
    ),
)
