"""The circular and hyperbolic functions, and their inverses."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import gmpy2
import numpy as np

from xpmatrix.model import Array
from xpmatrix.oracle.formula import Formula
from xpmatrix.oracle.special_cases import Table
from .function import Binary, Function, published, transcendental
from .powers import UNBOUNDED_LOGARITHM

# Beyond it, tanh is 1 to more digits than any double has, and MPC takes very long to find that.
_SATURATED = 1000.0


def _tanh(z: complex) -> Any:
    saturated = abs(z.real) > _SATURATED
    return gmpy2.tanh(complex(np.copysign(_SATURATED, z.real), z.imag) if saturated else z)


def _tan(z: complex) -> Any:
    swapped = _tanh(complex(z.imag, z.real))
    return gmpy2.mpc(swapped.imag, swapped.real)


def _within_one(x: Array) -> Array:
    return np.asarray(np.fmod(x, 2) / 2)


def _half_turns(offset: float) -> Callable[[Array], Array]:
    return lambda x: np.floor(x / np.arccos(np.longdouble(-1)) + offset)


def _circular(hyperbolic: Function, budget: float, real_cases: str, **fields: Any) -> Function:
    """The standard gives its complex special cases through those of its hyperbolic twin."""
    table = hyperbolic.complex and hyperbolic.complex.table
    assert table
    turned = replace(table, turn="argument" if table.symmetry == "even" else "both")
    return transcendental(hyperbolic.name[:-1], budget, real_cases, turned, **fields)


_SINH = transcendental(
    "sinh",
    published(opencl=4, numpy=2),
    "nan -> nan;  0 -> x1;  inf -> x1",
    Table.of(
        """+0 +0 -> +0 +0;  +0 +inf -> +-0 nan;  +0 nan -> +-0 nan;  finite +inf -> nan nan
        finite nan -> nan nan;  +inf +0 -> +inf +0;  +inf finite -> inf*cos inf*sin
        +inf any -> +-inf nan;  nan +0 -> nan +0;  nan finite -> nan nan;  nan nan -> nan nan""",
        "odd",
    ),
)
_COSH = transcendental(
    "cosh",
    published(opencl=4, numpy=3),
    "nan -> nan;  0 -> 1;  inf -> +inf",
    Table.of(
        """+0 +0 -> 1 +0;  +0 +inf -> nan +-0;  +0 nan -> nan +-0;  finite +inf -> nan nan
        finite nan -> nan nan;  +inf +0 -> +inf +0;  +inf finite -> inf*cos inf*sin
        +inf +inf -> +-inf nan;  +inf nan -> +inf nan;  nan 0 -> nan +-0
        nan finite -> nan nan;  nan nan -> nan nan""",
        "even",
    ),
)
_TANH = transcendental(
    "tanh",
    published(opencl=5, numpy=2),
    "nan -> nan;  0 -> x1;  +inf -> 1;  -inf -> -1",
    # The standard allows the nan of older C libraries for +0. For +inf and a finite b it writes
    # 1 + 0j, where C gives the zero the sign of sin(2b).
    Table.of(
        """+0 +0 -> +0 +0;  +0 +inf -> +0|nan nan;  +0 nan -> +0|nan nan;  finite +inf -> nan nan
        finite nan -> nan nan;  +inf !=0 -> 1 +-0;  nan +0 -> nan +0;  nan any -> nan nan""",
        "odd",
    ),
    precise=_tanh,
)
_ASINH = transcendental(
    "asinh",
    published(opencl=4, numpy=2),
    "nan -> nan;  0 -> x1;  inf -> x1",
    Table.of(
        """+0 +0 -> +0 +0;  finite&>0 +inf -> +inf pi/2;  finite nan -> nan nan
        +inf finite&>0 -> +inf +0;  +inf +inf -> +inf pi/4;  nan +0 -> nan +0
        nan +inf -> +-inf nan;  nan any -> nan nan""",
        "odd",
    ),
)
_ATANH = transcendental(
    "atanh",
    published(opencl=5, numpy=2),
    "nan -> nan;  abs>1 -> nan;  -1 -> -inf;  1 -> +inf;  0 -> x1",
    Table.of(
        """+0 +0 -> +0 +0;  +0 nan -> +0 nan;  1 +0 -> +inf +0;  >0 +inf -> +0 pi/2
        finite nan -> nan nan;  +inf finite&>0 -> +0 pi/2;  +inf nan -> +0 nan
        nan +inf -> +-0 pi/2;  nan any -> nan nan""",
        "odd",
    ),
    domain=_within_one,
)
_ATAN2_CASES = Table.of("""
    nan any -> nan;  any nan -> nan;  >0 0 -> pi/2;  <0 0 -> -pi/2;  0 >0 -> x1;  0 +0 -> x1
    +0 any -> pi;  -0 any -> -pi;  finite&>0 +inf -> +0;  finite&>0 -inf -> pi
    finite&<0 +inf -> -0;  finite&<0 -inf -> -pi;  +inf finite -> pi/2;  -inf finite -> -pi/2
    +inf +inf -> pi/4;  +inf -inf -> 3pi/4;  -inf +inf -> -pi/4;  -inf -inf -> -3pi/4""")

FUNCTIONS = (
    *(_SINH, _COSH, _TANH, _ASINH, _ATANH),
    _circular(
        _SINH,
        published(opencl=4, numpy=2),
        "nan -> nan;  0 -> x1;  inf -> nan",
        piece=_half_turns(0.5),
    ),
    _circular(
        _COSH,
        published(opencl=4, numpy=2),
        "nan -> nan;  0 -> 1;  inf -> nan",
        piece=_half_turns(0),
    ),
    _circular(
        _TANH,
        published(opencl=5, numpy=4),
        "nan -> nan;  0 -> x1;  inf -> nan",
        precise=_tan,
        half_budget=2.5,
        piece=_half_turns(0.5),
    ),
    _circular(
        _ASINH,
        published(opencl=4, numpy=4),
        "nan -> nan;  abs>1 -> nan;  0 -> x1",
        domain=_within_one,
    ),
    _circular(
        _ATANH, published(opencl=5, numpy=3), "nan -> nan;  0 -> x1;  +inf -> pi/2;  -inf -> -pi/2"
    ),
    transcendental(
        "acos",
        published(opencl=4, numpy=3),
        "nan -> nan;  abs>1 -> nan;  1 -> +0",
        Table.of(
            """0 +0 -> pi/2 -0;  0 nan -> pi/2 nan;  finite +inf -> pi/2 -inf
            finite nan -> nan nan;  -inf finite&>0 -> pi -inf;  +inf finite&>0 -> +0 -inf
            -inf +inf -> 3pi/4 -inf;  +inf +inf -> pi/4 -inf;  inf nan -> nan +-inf
            nan +inf -> nan -inf;  nan any -> nan nan""",
            "conjugate",
        ),
        domain=_within_one,
    ),
    transcendental(
        "acosh",
        published(opencl=4, numpy=2),
        "nan -> nan;  <1 -> nan;  1 -> +0;  +inf -> +inf",
        Table.of(
            "0 +0 -> +0 pi/2;  finite&!=0 nan -> nan nan;  +0 nan -> nan +-pi/2"
            + UNBOUNDED_LOGARITHM,
            "conjugate",
        ),
        domain=lambda x: abs(x) + 15 / 16,
    ),
    Binary(
        "atan2",
        Formula(
            np.atan2,
            gmpy2.atan2,
            published(opencl=6),
            _ATAN2_CASES,
            piece=lambda y, x: np.signbit(y) & np.signbit(x),
        ),
    ),
)
