"""The standard's elementwise functions, and the operators that stand for them."""

from dataclasses import dataclass

from xpmatrix.dtypes._standard import (
    ALL,
    BOOL,
    COMPLEX,
    FLOATING,
    INTEGER,
    NUMERIC,
    REAL,
    REAL_FLOATING,
)


@dataclass(frozen=True)
class Function:
    name: str
    arity: int
    dtypes: tuple[str, ...]
    operator: str = ""
    """The name of its special method, without the underscores."""
    since: str = "2021.12"
    promotes: bool = True
    """Its arrays may differ in dtype."""


_TRANSCENDENTAL = (
    *("acos", "acosh", "asin", "asinh", "atan", "atanh", "cos", "cosh", "sin", "sinh"),
    *("tan", "tanh", "exp", "expm1", "log", "log10", "log1p", "log2", "sqrt"),
)
_FUNCTIONS = (
    *(Function(name, 1, FLOATING) for name in _TRANSCENDENTAL),
    *(Function(name, 1, REAL) for name in ("ceil", "floor", "trunc")),
    *(Function(name, 1, NUMERIC) for name in ("isfinite", "isinf", "isnan")),
    *(Function(name, 1, NUMERIC) for name in ("round", "sign", "square")),
    *(Function(name, 2, BOOL) for name in ("logical_and", "logical_or", "logical_xor")),
    Function("abs", 1, NUMERIC, "abs"),
    Function("add", 2, NUMERIC, "add"),
    Function("atan2", 2, REAL_FLOATING),
    Function("bitwise_and", 2, BOOL + INTEGER, "and"),
    Function("bitwise_invert", 1, BOOL + INTEGER, "invert"),
    Function("bitwise_left_shift", 2, INTEGER, "lshift"),
    Function("bitwise_or", 2, BOOL + INTEGER, "or"),
    Function("bitwise_right_shift", 2, INTEGER, "rshift"),
    Function("bitwise_xor", 2, BOOL + INTEGER, "xor"),
    Function("clip", 3, REAL, since="2023.12", promotes=False),
    Function("conj", 1, NUMERIC, since="2022.12"),
    Function("copysign", 2, REAL_FLOATING, since="2023.12"),
    Function("divide", 2, FLOATING, "truediv"),
    Function("equal", 2, ALL, "eq"),
    Function("floor_divide", 2, REAL, "floordiv"),
    Function("greater", 2, REAL, "gt"),
    Function("greater_equal", 2, REAL, "ge"),
    Function("hypot", 2, REAL_FLOATING, since="2023.12"),
    Function("imag", 1, COMPLEX, since="2022.12"),
    Function("less", 2, REAL, "lt"),
    Function("less_equal", 2, REAL, "le"),
    Function("logaddexp", 2, REAL_FLOATING),
    Function("logical_not", 1, BOOL),
    Function("maximum", 2, REAL, since="2023.12"),
    Function("minimum", 2, REAL, since="2023.12"),
    Function("multiply", 2, NUMERIC, "mul"),
    Function("negative", 1, NUMERIC, "neg"),
    Function("nextafter", 2, REAL_FLOATING, since="2024.12", promotes=False),
    Function("not_equal", 2, ALL, "ne"),
    Function("positive", 1, NUMERIC, "pos"),
    Function("pow", 2, NUMERIC, "pow"),
    Function("real", 1, NUMERIC, since="2022.12"),
    Function("reciprocal", 1, FLOATING, since="2024.12"),
    Function("remainder", 2, REAL, "mod"),
    Function("signbit", 1, REAL_FLOATING, since="2023.12"),
    Function("subtract", 2, NUMERIC, "sub"),
)
FUNCTIONS = {f.name: f for f in sorted(_FUNCTIONS, key=lambda function: function.name)}
