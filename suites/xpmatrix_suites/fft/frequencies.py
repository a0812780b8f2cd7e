"""Records of the functions that name and reorder frequencies."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from xpmatrix.dtypes._standard import DEFAULT_FLOAT, FLOATING, REAL_FLOATING
from xpmatrix.inputs.draw import Draw
from xpmatrix.inputs.fill import Fill, special_values
from xpmatrix.model.call import Array, Call, DType, call
from xpmatrix.model.traits import Traits
from xpmatrix.ops.case import Case
from xpmatrix.ops.record import Op
from xpmatrix.oracle.arrays import Close, Exactly
from xpmatrix.oracle.expectation import Expectation, Holds, Remark
from xpmatrix_suites.fft.record import ROUND_TRIP, UNDOES, fft_op

_FREQUENCY_EPS = 5
"""Rounding d, n * d, its reciprocal and the product with k costs half an eps each; OpenCL lets
the division take 2.5 eps in place of a half. That makes 4, and one is to spare."""


def _frequency_reference(node: Call) -> Expectation:
    (n,), dtype = node.args, node.kwargs.get("dtype")
    if n < 1:
        raise ValueError("a window has at least one sample")
    cycles = np.arange(n // 2 + 1 if node.op == "fft.rfftfreq" else n, dtype=np.longdouble)
    if node.op == "fft.fftfreq":
        cycles[(n + 1) // 2 :] -= n
    right = cycles / n / np.longdouble(node.kwargs.get("d", 1.0))

    def rule(value: Any, traits: Traits) -> Iterable[Remark]:
        name = dtype.name if dtype else traits.default_dtypes[DEFAULT_FLOAT]
        tolerance = abs(right) * _FREQUENCY_EPS * np.finfo(name).eps
        return Close(right, tolerance, name).judge(value, traits)

    return Holds(rule).needing("2024.12" if "dtype" in node.kwargs else "")


def _spellings(dtype: str) -> list[dict[str, Any]]:
    """Calls that leave the dtype to the library are filed under float64, the usual default."""
    return [*([{}] if dtype == "float64" else []), {"dtype": DType(dtype)}]


def _frequency_sweep(name: str, fill: Fill) -> Iterator[Call]:
    for spelling in _spellings(fill.dtype):
        for n in (8, 7, 8193, 1, *((2, 3, 64, 257) if fill.depth else ())):
            yield call(name, n, **spelling)
        for n, d in ((6, 0.1), (8193, 3.7), (5, 1e-20), (4, 1e20))[: 2 + 2 * fill.depth]:
            yield call(name, n, d=d, **spelling)
        yield call(name, 5, device=None, **spelling)
    if fill.dtype == "float64":
        yield call(name, 5, dtype=None)


def _frequency_draw(name: str, draw: Draw) -> Call:
    spacing = {"d": float(abs(draw.ordinary((), "float64")))} if draw.boolean() else {}
    return call(name, draw.integer(1, 300), **spacing, **draw.choice(_spellings(draw.dtype)))


def _shifted(node: Call | Array) -> Array:
    if not isinstance(node, Call):
        return node
    (x,), axes = map(_shifted, node.args), node.kwargs.get("axes")
    if x.ndim == 0:
        raise ValueError("a spectrum has at least one axis")
    direction = -1 if node.op == "fft.fftshift" else 1
    for axis in range(x.ndim) if axes is None else normalize_axis_tuple(axes, x.ndim):
        n = x.shape[axis]
        x = x.take((np.arange(n) + direction * (n // 2)) % max(n, 1), axis)
    return x


def _shift_sweep(name: str, fill: Fill) -> Iterator[Call | Case]:
    for shape in ((3, 4, 5), (8193,), (0, 3), (2, 1, 2, 3, 2, 3)):
        yield call(name, fill.ordinary(shape))
    for axes in (-3, (2, 0), 1, [-1], None, (-3, 1, 2))[: 3 + 3 * fill.depth]:
        yield call(name, fill.ordinary((3, 7, 5)), axes=axes)
    yield call(name, special_values(fill.dtype))
    yield call(name, fill.extreme((3, 7, 5)))
    if fill.depth:
        for sides in ((1,), (8,), (3, 0), (91, 92), (3, 2, 1, 2, 3)):
            yield call(name, fill.ordinary(sides), axes=-1)
    if name in UNDOES:
        yield Case(call(name, call(UNDOES[name], fill.ordinary((3, 4, 5)))), ROUND_TRIP)


def _shift_draw(name: str, draw: Draw) -> Call:
    x = draw.values(draw.shape(min_rank=1))
    if draw.boolean():
        return call(name, x)
    return call(name, x, axes=draw.axis(x.ndim) if draw.boolean() else draw.axes(x.ndim))


def _frequency_op(name: str) -> Op:
    sweep, draw = partial(_frequency_sweep, name), partial(_frequency_draw, name)
    return fft_op(name, REAL_FLOATING, _frequency_reference, sweep, draw)


def _shift_op(name: str) -> Op:
    sweep, draw = partial(_shift_sweep, name), partial(_shift_draw, name)
    return fft_op(name, FLOATING, lambda node: Exactly(_shifted(node)), sweep, draw)


OPS = (
    *map(_frequency_op, ("fft.fftfreq", "fft.rfftfreq")),
    *map(_shift_op, ("fft.fftshift", "fft.ifftshift")),
)
