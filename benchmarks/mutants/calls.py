"""Ways to call each function and operator, given two arrays `x` and `y` of one shape and dtype.

A form need not suit every shape or dtype: array-api-strict weeds out the invalid calls.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from benchmarks.mutants.operators import FUNCTION_OF, REFLECTED

Arguments = tuple[tuple[Any, ...], dict[str, Any]]
Form = Callable[[Any, Any], Arguments]


def _(*args: Any, **kwargs: Any) -> Arguments:
    return args, kwargs


def _of(shaped: Callable[[Any], Any], *keywords: dict[str, Any]) -> list[Form]:
    return [lambda x, y, k=k: _(shaped(x), **k) for k in ({}, *keywords)]  # type: ignore[misc]


def _alone(*keywords: dict[str, Any]) -> list[Form]:
    return _of(np.asarray, *keywords)


def _paired(*keywords: dict[str, Any]) -> list[Form]:
    return [lambda x, y, k=k: _(x, y, **k) for k in ({}, *keywords)]  # type: ignore[misc]


def _square(x: Any) -> Any:
    """Well conditioned, and in the layout of `x`."""
    side = min(x.shape[-2:])
    return x[..., :side, :side] + abs(x).max() * np.sqrt(x.dtype.type(4 * side)) * np.eye(
        side, dtype=x.dtype, order="F" if x.flags.f_contiguous else "C"
    )


def _definite(x: Any) -> Any:
    matrix = _square(x)
    return np.asarray(matrix + matrix.conj().mT, order="F" if x.flags.f_contiguous else "C")


UNARY = """abs acos acosh asin asinh atan atanh bitwise_invert ceil conj cos cosh exp expm1 floor
imag isfinite isinf isnan log log10 log1p log2 logical_not negative positive real reciprocal round
sign signbit sin sinh sqrt square tan tanh trunc""".split()  # noqa: SIM905
BINARY = """add atan2 bitwise_and bitwise_or bitwise_xor copysign divide equal floor_divide greater
greater_equal hypot less less_equal logaddexp logical_and logical_or logical_xor maximum minimum
multiply nextafter not_equal remainder subtract""".split()  # noqa: SIM905

ELEMENTWISE_BINARY = (*BINARY, "pow", "bitwise_left_shift", "bitwise_right_shift")

_AXES = ({"axis": -1}, {"axis": 0})
_REDUCING = (*_AXES, {"keepdims": True})
_WIDER = {"dtype": np.dtype("float64")}
_ORTHO = {"norm": "ortho"}
_ONE_AXIS = (*_AXES, {"n": 6}, _ORTHO)
_MANY_AXES = ({"axes": (-1,)}, {"s": (6,), "axes": (0,)}, _ORTHO)
_RUNNING = ({"axis": -1}, {"axis": 0, "include_initial": True}, {"axis": 0, **_WIDER})

FUNCTION_FORMS: dict[str, list[Form]] = {
    **{name: _alone() for name in UNARY},
    **{name: _paired() for name in BINARY},
    "pow": [lambda x, y: _(abs(x).astype(x.dtype), np.full_like(y, 2) + (y > 0))],
    "bitwise_left_shift": [lambda x, y: _(abs(x), abs(y) % 2)],
    "bitwise_right_shift": [lambda x, y: _(abs(x), abs(y) % 2)],
    "clip": [lambda x, y: _(x, min=1), lambda x, y: _(x, max=2)],
    **{name: _alone(*_REDUCING) for name in ("all", "any", "count_nonzero", "argmax", "argmin")},
    **{name: _alone(*_REDUCING) for name in ("max", "min", "mean")},
    **{name: _alone(*_REDUCING, _WIDER) for name in ("sum", "prod")},
    **{name: _alone(*_REDUCING, {"correction": 1}) for name in ("std", "var")},
    **{name: _alone(*_RUNNING) for name in ("cumulative_sum", "cumulative_prod")},
    "diff": [
        *_alone({"axis": -2}, {"n": 2}),
        lambda x, y: _(x, prepend=y),
        lambda x, y: _(x, append=y),
    ],
    **{name: _alone({"axis": -2}, {"descending": True}) for name in ("sort", "argsort")},
    **{f"unique_{name}": _alone() for name in ("all", "counts", "inverse", "values")},
    "isin": _paired({"invert": True}),
    "nonzero": _alone(),
    "where": [lambda x, y: _(np.arange(x.size).reshape(x.shape) % 3 > 0, x, y)],
    "searchsorted": [
        lambda x, y: _(np.sort(x.ravel()), y),
        lambda x, y: _(np.sort(x.ravel()), x, side="right"),
        lambda x, y: _(x.ravel(), y, sorter=np.argsort(x.ravel())),
    ],
    "take": [lambda x, y: _(x, np.array([1, 0, 1]), axis=-1)],
    "take_along_axis": [lambda x, y: _(x, np.zeros(x.shape, "int64"), axis=-2)],
    "concat": [lambda x, y: _([x, y]), lambda x, y: _([x, y], axis=-1)],
    "stack": [lambda x, y: _([x, y]), lambda x, y: _([x, y], axis=-1)],
    "unstack": _alone({"axis": -1}),
    "flip": _alone(*_AXES),
    "roll": [lambda x, y: _(x, 1), lambda x, y: _(x, 1, axis=-1)],
    "repeat": [lambda x, y: _(x, 2), lambda x, y: _(x, 2, axis=-1)],
    "tile": [lambda x, y: _(x, (2,))],
    "reshape": [lambda x, y: _(x, (-1,))],
    "expand_dims": [lambda x, y: _(x, axis=-1)],
    "squeeze": [lambda x, y: _(x[None, ..., None], axis=-1)],
    "moveaxis": [lambda x, y: _(x, 0, -1)],
    "permute_dims": [lambda x, y: _(x, tuple(reversed(range(x.ndim))))],
    "broadcast_to": [lambda x, y: _(x, (2, *x.shape))],
    "broadcast_arrays": [lambda x, y: _(x, y[0])],
    "astype": [lambda x, y: _(x, x.dtype)],
    **{name: _alone({"k": 1}) for name in ("tril", "triu")},
    **{name: _alone(_WIDER) for name in ("ones_like", "zeros_like")},
    "full_like": [lambda x, y: _(x, x.flat[0].item()), lambda x, y: _(x, 2, **_WIDER)],
    **{name: [lambda x, y: _(x.shape, dtype=x.dtype)] for name in ("ones", "zeros")},
    "full": [lambda x, y: _(x.shape, x.flat[0].item(), dtype=x.dtype)],
    "eye": [lambda x, y: _(*x.shape[-2:], k=1, dtype=x.dtype)],
    "arange": [lambda x, y: _(1, 9, step=2, dtype=x.dtype)],
    "linspace": [lambda x, y: _(0.1, 1, x.size, endpoint=False, dtype=x.dtype)],
    "meshgrid": [lambda x, y: _(x.ravel()[:3], y.ravel(), indexing="ij")],
    **{name: _alone() for name in ("matrix_transpose", "linalg.matrix_transpose")},
    **{name: [lambda x, y: _(x, y.mT)] for name in ("matmul", "linalg.matmul")},
    **{name: _paired({"axis": -2}) for name in ("vecdot", "linalg.vecdot")},
    **{name: _paired({"axes": ((-1,), (-1,))}) for name in ("tensordot", "linalg.tensordot")},
    "linalg.outer": [lambda x, y: _(x.ravel(), y.ravel()[:3])],
    "linalg.cross": [lambda x, y: _(x[..., :3], y[..., :3]), *_paired({"axis": -2})],
    "linalg.diagonal": _alone({"offset": 1}),
    "linalg.trace": _alone({"offset": 1}, _WIDER),
    "linalg.vector_norm": _alone(*_REDUCING, {"ord": 1}),
    "linalg.matrix_norm": _alone({"keepdims": True}, {"ord": "nuc"}),
    "linalg.matrix_rank": _alone({"rtol": 0.7}),
    "linalg.pinv": _of(_square) + _alone({"rtol": 0.7})[1:],
    "linalg.qr": _alone() + _of(lambda x: x.mT, {"mode": "complete"})[1:],
    "linalg.svd": _alone({"full_matrices": False}),
    "linalg.svdvals": _alone(),
    **{f"linalg.{name}": _of(_square) for name in ("det", "slogdet", "inv", "eig", "eigvals")},
    **{f"linalg.{name}": _of(_definite) for name in ("eigh", "eigvalsh")},
    "linalg.cholesky": _of(_definite, {"upper": True}),
    "linalg.matrix_power": [lambda x, y: _(_square(x), 2)],
    "linalg.solve": [lambda x, y: _(_square(x), _square(y))],
    **{f"fft.{n}": _alone(*_ONE_AXIS) for n in ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft")},
    **{f"fft.{name}": _alone(*_MANY_AXES) for name in ("fftn", "ifftn", "rfftn", "irfftn")},
    **{f"fft.{name}": _alone({"axes": -1}) for name in ("fftshift", "ifftshift")},
    **{f"fft.{name}": [lambda x, y: _(x.size, d=0.3)] for name in ("fftfreq", "rfftfreq")},
}


def _of_operator(op: str) -> list[Form]:
    forms = FUNCTION_FORMS[FUNCTION_OF[op]]
    return list(map(_swapped, forms)) if op in REFLECTED else forms


def _swapped(form: Form) -> Form:
    return lambda x, y: _(*form(x, y)[0][::-1])


OPERATOR_FORMS: dict[str, list[Form]] = {
    **{op: _of_operator(op) for op in FUNCTION_OF},
    # The product must have the shape of `x`.
    "__imatmul__": [lambda x, y: _(x, np.resize(y, (x.shape[-1],) * 2))],
    "__getitem__": [lambda x, y: _(x, (..., slice(None, None, -1))), lambda x, y: _(x, y != 0)],
    "__setitem__": [lambda x, y: _(x, (..., slice(1, None)), y[..., 1:])],
}
FORMS = FUNCTION_FORMS | OPERATOR_FORMS
