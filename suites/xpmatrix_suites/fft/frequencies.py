"""Records of the functions that name and reorder frequencies."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from xpmatrix.dtypes._standard import DEFAULT_FLOAT, FLOATING, REAL_FLOATING
from xpmatrix.inputs import Fill
from xpmatrix.inputs.large import line, matrix
from xpmatrix.model import Array, Call, DType, Traits, call, eps_of
from xpmatrix.ops import Case, Cost, require
from xpmatrix.ops.argument import ABSENT, Features, Given
from xpmatrix.ops.kinds import LARGE, Axis, Choice, Data
from xpmatrix.oracle import Close, Exactly, Expectation, Holds, Remark
from xpmatrix_suites.math.arrays.large import form, moving
from .record import ROUND_TRIP, UNDOES, fft_op

_FREQUENCY_EPS = 5
"""Rounding d, n * d, its reciprocal and the product with k costs half an eps each; OpenCL lets
the division take 2.5 eps in place of a half. That makes 4, and one is to spare."""


def _frequency_reference(node: Call) -> Expectation:
    (n,), dtype = node.args, node.kwargs.get("dtype")
    require(n >= 1, "a window has at least one sample")
    cycles = np.arange(n // 2 + 1 if node.op == "fft.rfftfreq" else n, dtype=np.longdouble)
    if node.op == "fft.fftfreq":
        cycles[(n + 1) // 2 :] -= n
    right = cycles / n / np.longdouble(node.kwargs.get("d", 1.0))

    def in_dtype(name: str) -> Expectation:
        return Close(right, abs(right) * _FREQUENCY_EPS * eps_of(name), name)

    def rule(value: Any, traits: Traits) -> Iterable[Remark]:
        return in_dtype(traits.default_dtypes[DEFAULT_FLOAT]).judge(value, traits)

    expectation = in_dtype(dtype.name) if dtype else Holds(rule)
    return expectation.needing("2024.12" if "dtype" in node.kwargs else "")


def _long_window(name: str, fill: Fill, size: int) -> Iterator[Call]:
    yield call(name, size | 1, **({} if fill.dtype == "float64" else {"dtype": DType(fill.dtype)}))


def _dtypes(dtype: str, given: Given) -> Features[Any]:
    """Calls that leave the dtype to the library are filed under float64, the usual default."""
    return {"default": [ABSENT, None] if dtype == "float64" else [], "given": [DType(dtype)]}


def _spacings(dtype: str, given: Given) -> Features[Any]:
    extreme = [2.0**-12, 2.0**9] if dtype == "float16" else [1e-20, 1e20]
    return {"default": [ABSENT, 1.0], "ordinary": [0.1, 3.7], "extreme": extreme}


_WINDOW = (
    Choice(
        "n",
        {"even": [8, 2, 64], "odd": [7, 3, 257], "1": [1], LARGE: [8193]},
        lambda draw, given: draw.side(1, 20_000),
        passed="position",
    ),
    Choice(
        "d",
        _spacings,
        lambda draw, given: float(abs(draw.ordinary((), "float64"))),
    ),
    Choice("dtype", _dtypes),
    Choice("device", {"default": [ABSENT], "None": [None]}),
)


def _shifted(node: Call | Array) -> Array:
    if not isinstance(node, Call):
        return node
    (x,), axes = map(_shifted, node.args), node.kwargs.get("axes")
    require(x.ndim, "a spectrum has at least one axis")
    direction = -1 if node.op == "fft.fftshift" else 1
    for axis in range(x.ndim) if axes is None else normalize_axis_tuple(axes, x.ndim):
        n = x.shape[axis]
        x = x.take((np.arange(n) + direction * (n // 2)) % max(n, 1), axis)
    return x


def _hard_shifts(name: str, fill: Fill) -> Iterator[Case]:
    yield Case(call(name, fill.ordinary((3, 7, 5)), axes=[-1]), cost=Cost.EXTRA)
    if name in UNDOES:
        yield Case(call(name, call(UNDOES[name], fill.ordinary((3, 4, 5)))), ROUND_TRIP)


_SPECTRUM = (Data(min_rank=1), Axis("axes", none=True, several=True, checked=False))

OPS = (
    *(
        fft_op(
            name,
            _frequency_reference,
            *_WINDOW,
            dtypes=REAL_FLOATING,
            large=partial(_long_window, name),
        )
        for name in ("fft.fftfreq", "fft.rfftfreq")
    ),
    *(
        fft_op(
            name,
            lambda node: Exactly(_shifted(node)),
            *_SPECTRUM,
            dtypes=FLOATING,
            sweep=partial(_hard_shifts, name),
            large=moving(name, form(line), form(matrix), form(matrix, axes=0)),
        )
        for name in ("fft.fftshift", "fft.ifftshift")
    ),
)
