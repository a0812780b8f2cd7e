"""Functions that round a number, take its size, its sign or a part, or choose between two."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import gmpy2
import numpy as np

from xpmatrix.model import Array, dtype_info
from xpmatrix.oracle import parts_of
from xpmatrix.oracle.formula import Formula, Truth
from xpmatrix.oracle.special_cases import Table
from .arithmetic import unsafe_product
from .function import COMPLEX_FUNCTION, Binary, Function, Unary, published

_EITHER_NAN = "nan any -> nan;  any nan -> nan"
_WHOLE = Table.of("nan -> nan;  whole -> x1")
_HYPOT_CASES = Table.of(
    f"inf any -> +inf;  any inf -> +inf;  {_EITHER_NAN};  0 any -> abs(x2);  any 0 -> abs(x1)"
)
_HYPOT = Formula(np.hypot, gmpy2.hypot, published(opencl=4), _HYPOT_CASES)
_CONJ = Formula(np.conj, operator.methodcaller("conjugate"), signed=True)
_REAL, _IMAG = (
    Formula(getattr(np, part), operator.attrgetter(part), signed=True) for part in ("real", "imag")
)


def _rounding(name: str, precise: Callable[..., Any]) -> Function:
    return Unary(name, Formula(getattr(np, name), precise, table=_WHOLE), exact=int)


def _choosing(name: str, choose: Callable[..., Any]) -> Function:
    formula = Formula(getattr(np, name), choose, table=Table.of(_EITHER_NAN))
    return Binary(name, formula, exact=choose, since="2023.12")


def _round(z: complex) -> complex:
    return complex(gmpy2.rint(z.real), gmpy2.rint(z.imag))


def _zeros_keep_their_sign(truth: Truth, operands: Sequence[Array]) -> None:
    truth.signed = parts_of(operands[0]) == 0


def _sign(x: float) -> int:
    return (x > 0) - (x < 0)


def _nan_is_open(truth: Truth, operands: Sequence[Array]) -> None:
    truth.allowed[np.isnan(operands[0])] = np.inf


def _nextafter(x: Array, toward: Array) -> Array:
    """Neighbouring floats of one sign have neighbouring bit patterns."""
    bits = x.view(f"i{x.itemsize}")
    stepped = np.where((toward > x) == (x > 0), bits + 1, bits - 1).view(x.dtype)
    least = np.copysign(dtype_info(x).limits.smallest_subnormal, toward)
    return np.where(x == toward, toward, np.where(x == 0, least, stepped))


MAXIMUM, MINIMUM = _choosing("maximum", max), _choosing("minimum", min)
_SIGNS = "<0 -> -1;  0 -> +-0;  >0 -> 1"
_OF_PARTS: dict[str, Any] = {"exact": int, "since": "2022.12", "real_since": "2024.12"}

FUNCTIONS = (
    *(MAXIMUM, MINIMUM),
    _rounding("ceil", gmpy2.rint_ceil),
    _rounding("floor", gmpy2.rint_floor),
    _rounding("trunc", gmpy2.rint_trunc),
    Unary(
        "round",
        Formula(np.rint, gmpy2.rint, table=_WHOLE),
        Formula(np.rint, _round, adjust=_zeros_keep_their_sign),
        exact=int,
    ),
    Unary(
        "abs",
        Formula(np.abs, abs, signed=True),
        Formula(np.abs, lambda z: gmpy2.hypot(z.real, z.imag), _HYPOT.budget, _HYPOT_CASES),
        exact=abs,
        operator="abs",
        real_result=True,
        overflows=True,
    ),
    Binary("hypot", _HYPOT, since="2023.12"),
    Unary(
        "sign",
        Formula(np.sign, _sign, table=Table.of(f"nan -> nan;  {_SIGNS}")).before(
            "2022.12", table=Table.of(_SIGNS), adjust=_nan_is_open
        ),
        Formula(
            lambda z: z / abs(z),
            lambda z: gmpy2.mpc(z) / abs(gmpy2.mpc(z)),
            COMPLEX_FUNCTION,
            Table.of("0 0 -> +-0 +-0;  nan any -> nan nan;  any nan -> nan nan"),
        ),
        exact=_sign,
        unspecified=unsafe_product,
    ),
    Binary(
        "copysign",
        Formula(np.copysign, math.copysign, signed=True, signed_nan=True),
        since="2023.12",
    ),
    Binary(
        "nextafter",
        Formula(_nextafter, None, table=Table.of(f"{_EITHER_NAN};  -0 +0 -> +0;  +0 -0 -> -0")),
        since="2024.12",
        promotes=False,
    ),
    Unary("conj", _CONJ, _CONJ, **_OF_PARTS),
    Unary("real", _REAL, _REAL, real_result=True, **_OF_PARTS),
    Unary("imag", complex=_IMAG, real_result=True, since="2022.12"),
)
