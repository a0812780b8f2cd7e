"""Functions of `math` that take numbers only, and the activations."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from xpmatrix.oracle.dimensions import ONE
from xpmatrix.oracle.unit_names import parse_unit
from ..forms import INT, SINGLE, UNIT, A, Row, Slot, form, rows
from ..rules import COMPARE, MATCH, PURE, may_refuse_dimension
from ..values import between, inside, positive, whole, with_nan

STRICT = PURE.but(strict=True)
BITS = A(whole(0, 9))
_DEGREE = parse_unit("degree")
_DEGREES = PURE.but(
    # A plain number counts degrees; an angle in any unit keeps its size.
    result=lambda g: g.a / _DEGREE if g.a.scale else ONE,
    own_unit=True,
    units=("degree", "arcmin"),
)


def _scaled(names: str, *operands: Slot, **traits: Any) -> Iterator[Row]:
    # A kernel may miss its budget on only a few values in a hundred.
    many = form(*(operand[256] for operand in operands))
    return rows(names, PURE, form(*operands), form(*operands, unit_to_scale=UNIT), many, **traits)


def _sigmoid(x: Any) -> Any:
    return 1 / (1 + np.exp(-x))


def _softplus(x: Any) -> Any:
    return np.log1p(np.exp(x))


def _hard_sigmoid(x: Any) -> Any:
    return np.clip(x + 3, 0, 6) / 6


def _elu(x: Any, alpha: float = 1.0) -> Any:
    return np.where(x > 0, x, alpha * np.expm1(x))


def _gelu(x: Any, approximate: bool = True) -> Any:
    if approximate:
        return x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))
    return x / 2 * (1 + np.vectorize(math.erf)(x / math.sqrt(2)))


def _glu(x: Any, axis: int = -1) -> Any:
    value, gate = np.split(x, 2, axis)
    return value * _sigmoid(gate)


_ACTIVATIONS: dict[str, Callable[..., Any]] = {
    "relu6": lambda x: np.clip(x, 0, 6),
    "sigmoid": _sigmoid,
    "log_sigmoid": lambda x: -_softplus(-x),
    "softplus": _softplus,
    "sparse_plus": lambda x: np.where(x >= 1, x, np.maximum(x + 1, 0) ** 2 / 4),
    "sparse_sigmoid": lambda x: np.clip((x + 1) / 2, 0, 1),
    "soft_sign": lambda x: x / (1 + abs(x)),
    "silu swish": lambda x: x * _sigmoid(x),
    "hard_sigmoid": _hard_sigmoid,
    "hard_silu hard_swish": lambda x: x * _hard_sigmoid(x),
    "hard_tanh": lambda x: np.clip(x, -1, 1),
    # The constants with which brainunit's documentation defines it.
    "selu": lambda x: 1.0507009873554805 * _elu(x, 1.6732632423543772),
    "mish": lambda x: x * np.tanh(_softplus(x)),
}
_WITH_KEYWORDS: dict[str, tuple[Callable[..., Any], dict[str, Any]]] = {
    "elu": (_elu, {"alpha": 0.5}),
    "celu": (lambda x, alpha=1.0: alpha * _elu(x / alpha), {"alpha": 0.5}),
    "gelu": (_gelu, {"approximate": False}),
    "glu": (_glu, {"axis": 0}),
    "squareplus": (lambda x, b=4: (x + np.sqrt(x * x + b)) / 2, {"b": 2}),
}

ROWS = (
    *_scaled("exp exp2 expm1 sin cos tan sinh cosh tanh arctan arcsinh sinc frexp", A),
    *_scaled("rad2deg degrees", A),
    *_scaled("log log2 log10 log1p", A(positive)),
    *_scaled("arcsin arccos arctanh", A(inside)),
    *_scaled("arccosh", A(between(1.5, 4))),
    *_scaled("logaddexp logaddexp2", A, A),
    *rows("deg2rad radians", _DEGREES, form(A), form(A, unit_to_scale=UNIT)),
    *rows("exprel", PURE, compute=lambda x: np.expm1(x) / x),
    *rows("hypot", may_refuse_dimension(MATCH), form(A, A), form(A, A, unit_to_scale=UNIT)),
    *rows("arctan2", may_refuse_dimension(COMPARE), form(A, A), form(A, A, unit_to_scale=UNIT)),
    *rows(
        "cumprod cumproduct", STRICT, form(A[3]), form(A, axis=1, dtype=SINGLE), compute=np.cumprod
    ),
    *rows("nancumprod", STRICT, form(A(with_nan)), form(A(with_nan), axis=1, dtype=SINGLE)),
    *rows("bitwise_not invert", PURE, form(BITS), dtypes=INT),
    *rows(
        "bitwise_and bitwise_or bitwise_xor left_shift right_shift",
        PURE,
        form(BITS, BITS),
        dtypes=INT,
    ),
    *(row for names, f in _ACTIVATIONS.items() for row in _scaled(names, A, compute=f)),
    *(
        row
        for name, (f, kwargs) in _WITH_KEYWORDS.items()
        for row in rows(
            name, PURE, form(A[2, 4]), form(A[2, 4], unit_to_scale=UNIT, **kwargs), compute=f
        )
    ),
)
