"""The standard's special cases for real operands.

Those of the four arithmetic operations, and of functions that only move a sign, are IEEE 754's.
MPFR gives them, so they need no table.
"""

from xpmatrix.oracle.special_cases import Table

_NAN = "nan -> nan"
_ZEROS = ("+0 -> +0", "-0 -> -0")
_INFINITIES = ("+inf -> +inf", "-inf -> -inf")
_EITHER_NAN = ("nan any -> nan", "any nan -> nan")

_LOGARITHM = (_NAN, "<0 -> nan", "0 -> -inf", "1 -> +0", "+inf -> +inf")
_ROUNDING = (_NAN, "whole -> x1")

_ROWS = {
    "acos": (_NAN, "abs>1 -> nan", "1 -> +0"),
    "acosh": (_NAN, "<1 -> nan", "1 -> +0", "+inf -> +inf"),
    "asin": (_NAN, "abs>1 -> nan", *_ZEROS),
    "asinh": (_NAN, *_ZEROS, *_INFINITIES),
    "atan": (_NAN, *_ZEROS, "+inf -> pi/2", "-inf -> -pi/2"),
    "atanh": (_NAN, "abs>1 -> nan", "-1 -> -inf", "1 -> +inf", *_ZEROS),
    "ceil": _ROUNDING,
    "cos": (_NAN, "0 -> 1", "inf -> nan"),
    "cosh": (_NAN, "0 -> 1", "inf -> +inf"),
    "exp": (_NAN, "0 -> 1", "+inf -> +inf", "-inf -> +0"),
    "expm1": (_NAN, *_ZEROS, "+inf -> +inf", "-inf -> -1"),
    "floor": _ROUNDING,
    "log": _LOGARITHM,
    "log10": _LOGARITHM,
    "log1p": (_NAN, "<-1 -> nan", "-1 -> -inf", *_ZEROS, "+inf -> +inf"),
    "log2": _LOGARITHM,
    "round": _ROUNDING,
    "sign": (_NAN, "<0 -> -1", "0 -> +-0", ">0 -> 1"),
    "sin": (_NAN, *_ZEROS, "inf -> nan"),
    "sinh": (_NAN, *_ZEROS, *_INFINITIES),
    "sqrt": (_NAN, "<0 -> nan", *_ZEROS, "+inf -> +inf"),
    "tan": (_NAN, *_ZEROS, "inf -> nan"),
    "tanh": (_NAN, *_ZEROS, "+inf -> 1", "-inf -> -1"),
    "trunc": _ROUNDING,
    "atan2": (
        *_EITHER_NAN,
        ">0 0 -> pi/2",
        "<0 0 -> -pi/2",
        "0 >0 -> x1",
        "0 +0 -> x1",
        "+0 any -> pi",
        "-0 any -> -pi",
        "finite&>0 +inf -> +0",
        "finite&>0 -inf -> pi",
        "finite&<0 +inf -> -0",
        "finite&<0 -inf -> -pi",
        "+inf finite -> pi/2",
        "-inf finite -> -pi/2",
        "+inf +inf -> pi/4",
        "+inf -inf -> 3pi/4",
        "-inf +inf -> -pi/4",
        "-inf -inf -> -3pi/4",
    ),
    # The second answers are Python's, which the standard allows. Its other cases are divide's.
    "floor_divide": (
        "+inf finite&>0 -> +inf|nan",
        "+inf finite&<0 -> -inf|nan",
        "-inf finite&>0 -> -inf|nan",
        "-inf finite&<0 -> +inf|nan",
        "finite&>0 -inf -> -0|-1",
        "finite&<0 +inf -> -0|-1",
    ),
    "hypot": (
        "inf any -> +inf",
        "any inf -> +inf",
        *_EITHER_NAN,
        "0 any -> abs(x2)",
        "any 0 -> abs(x1)",
    ),
    "logaddexp": (*_EITHER_NAN, "+inf any -> +inf", "any +inf -> +inf"),
    "maximum": _EITHER_NAN,
    "minimum": _EITHER_NAN,
    "nextafter": (*_EITHER_NAN, "-0 +0 -> +0", "+0 -0 -> -0"),
    "pow": (
        "any 0 -> 1",
        "!=1 nan -> nan",
        "nan any -> nan",
        "abs>1 +inf -> +inf",
        "abs>1 -inf -> +0",
        "abs=1 inf -> 1",
        "1 number -> 1",
        "abs<1 +inf -> +0",
        "abs<1 -inf -> +inf",
        "-inf odd&>0 -> -inf",
        "-inf odd&<0 -> -0",
        "inf >0 -> +inf",
        "inf <0 -> +0",
        "-0 odd&>0 -> -0",
        "-0 odd&<0 -> -inf",
        "0 >0 -> +0",
        "0 <0 -> +inf",
        "<0 fraction -> nan",
    ),
    "remainder": (
        *_EITHER_NAN,
        "inf any -> nan",
        "any 0 -> nan",
        "0 >0 -> +0",
        "0 <0 -> -0",
        ">0 +inf -> x1",
        ">0 -inf -> x2",
        "<0 +inf -> x2",
        "<0 -inf -> x1",
    ),
}
TABLES = {name: Table(rows) for name, rows in _ROWS.items()}
