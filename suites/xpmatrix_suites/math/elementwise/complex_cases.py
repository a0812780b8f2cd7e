"""The standard's special cases for complex operands, by real and imaginary part."""

import math
from dataclasses import replace

from xpmatrix.oracle.special_cases import Table
from xpmatrix_suites.math.elementwise import real_cases

_ACOS = (
    "0 +0 -> pi/2 -0",
    "0 nan -> pi/2 nan",
    "finite +inf -> pi/2 -inf",
    "finite nan -> nan nan",
    "-inf finite&>0 -> pi -inf",
    "+inf finite&>0 -> +0 -inf",
    "-inf +inf -> 3pi/4 -inf",
    "+inf +inf -> pi/4 -inf",
    "inf nan -> nan +-inf",
    "nan +inf -> nan -inf",
    "nan any -> nan nan",
)
_UNBOUNDED_LOGARITHM = (
    "finite +inf -> +inf pi/2",
    "-inf finite&>0 -> +inf pi",
    "+inf finite&>0 -> +inf +0",
    "-inf +inf -> +inf 3pi/4",
    "+inf +inf -> +inf pi/4",
    "inf nan -> +inf nan",
    "nan +inf -> +inf nan",
    "nan any -> nan nan",
)
_ACOSH = (
    "0 +0 -> +0 pi/2",
    "finite&!=0 nan -> nan nan",
    "+0 nan -> nan +-pi/2",
    *_UNBOUNDED_LOGARITHM,
)
_LOG = ("-0 +0 -> -inf pi", "+0 +0 -> -inf +0", "finite nan -> nan nan", *_UNBOUNDED_LOGARITHM)
_LOG1P = ("-1 +0 -> -inf +0", "finite nan -> nan nan", *_UNBOUNDED_LOGARITHM)
_ASINH = (
    "+0 +0 -> +0 +0",
    "finite&>0 +inf -> +inf pi/2",
    "finite nan -> nan nan",
    "+inf finite&>0 -> +inf +0",
    "+inf +inf -> +inf pi/4",
    "nan +0 -> nan +0",
    "nan +inf -> +-inf nan",
    "nan any -> nan nan",
)
_ATANH = (
    "+0 +0 -> +0 +0",
    "+0 nan -> +0 nan",
    "1 +0 -> +inf +0",
    ">0 +inf -> +0 pi/2",
    "finite nan -> nan nan",
    "+inf finite&>0 -> +0 pi/2",
    "+inf nan -> +0 nan",
    "nan +inf -> +-0 pi/2",
    "nan any -> nan nan",
)
_COSH = (
    "+0 +0 -> 1 +0",
    "+0 +inf -> nan +-0",
    "+0 nan -> nan +-0",
    "finite +inf -> nan nan",
    "finite nan -> nan nan",
    "+inf +0 -> +inf +0",
    "+inf finite -> inf*cos inf*sin",
    "+inf +inf -> +-inf nan",
    "+inf nan -> +inf nan",
    "nan 0 -> nan +-0",
    "nan finite -> nan nan",
    "nan nan -> nan nan",
)
_SINH = (
    "+0 +0 -> +0 +0",
    "+0 +inf -> +-0 nan",
    "+0 nan -> +-0 nan",
    "finite +inf -> nan nan",
    "finite nan -> nan nan",
    "+inf +0 -> +inf +0",
    "+inf finite -> inf*cos inf*sin",
    "+inf any -> +-inf nan",
    "nan +0 -> nan +0",
    "nan finite -> nan nan",
    "nan nan -> nan nan",
)
_TANH = (
    "+0 +0 -> +0 +0",
    # The standard allows the nan of older C libraries.
    "+0 +inf -> +0|nan nan",
    "+0 nan -> +0|nan nan",
    "finite +inf -> nan nan",
    "finite nan -> nan nan",
    # The standard writes 1 + 0j for a finite b, where C gives the zero the sign of sin(2b).
    "+inf !=0 -> 1 +-0",
    "nan +0 -> nan +0",
    "nan any -> nan nan",
)
_UNBOUNDED_EXPONENTIAL = (
    "finite +inf -> nan nan",
    "finite nan -> nan nan",
    "+inf +0 -> +inf +0",
    "+inf finite -> inf*cos inf*sin",
    "+inf any -> +-inf nan",
    "nan +0 -> nan +0",
    "nan any -> nan nan",
)
_EXP = ("0 +0 -> 1 +0", "-inf finite -> 0*cos 0*sin", "-inf any -> +-0 +-0")
_EXPM1 = ("0 +0 -> +-0 +0", "-inf finite -> -1 0*sin", "-inf any -> -1 +-0")
_SQRT = (
    "0 +0 -> +0 +0",
    "any +inf -> +inf +inf",
    "finite nan -> nan nan",
    "-inf finite&>0 -> +0 +inf",
    "+inf finite&>0 -> +inf +0",
    "-inf nan -> nan +-inf",
    "+inf nan -> +inf nan",
    "nan any -> nan nan",
)
_ALL_NAN = Table(("nan nan nan nan -> nan nan",))

TABLES = {
    "abs": real_cases.TABLES["hypot"],
    "acos": Table(_ACOS, "conjugate"),
    "acosh": Table(_ACOSH, "conjugate"),
    "asinh": Table(_ASINH, "odd"),
    "atanh": Table(_ATANH, "odd"),
    "cosh": Table(_COSH, "even"),
    "divide": _ALL_NAN,
    "exp": Table((*_EXP, *_UNBOUNDED_EXPONENTIAL), "conjugate"),
    "expm1": Table((*_EXPM1, *_UNBOUNDED_EXPONENTIAL), "conjugate"),
    "log": Table(_LOG, "conjugate"),
    "log10": Table(_LOG, "conjugate", divisor=math.log(10)),
    "log1p": Table(_LOG1P, "conjugate"),
    "log2": Table(_LOG, "conjugate", divisor=math.log(2)),
    "multiply": _ALL_NAN,
    "sign": Table(("0 0 -> +-0 +-0", "nan any -> nan nan", "any nan -> nan nan")),
    "sinh": Table(_SINH, "odd"),
    "sqrt": Table(_SQRT, "conjugate"),
    "square": Table(("nan nan -> nan nan",)),
    "tanh": Table(_TANH, "odd"),
}
TABLES["cos"] = replace(TABLES["cosh"], turn="argument")
TABLES |= {
    name: replace(TABLES[f"{name}h"], turn="both") for name in ("asin", "atan", "sin", "tan")
}
