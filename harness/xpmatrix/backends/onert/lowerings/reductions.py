"""Reductions, scans and differences."""

import builtins
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from xpmatrix.backends.onert.array import DataType, Tracer, emit
from xpmatrix.backends.onert.kernels import choosing, reducing_builtin
from xpmatrix.backends.onert.writer import TENSOR_TYPES
from xpmatrix.dtypes._standard import FLOATING, NUMERIC, REAL, REAL_FLOATING, bits
from xpmatrix.model import Array
from . import glue
from .checks import Axes, array, axes_of, axis_of, integer, name_of, shape_of, single_axis
from .elementwise import add, multiply, sqrt, square
from .manipulation import concat


def _mean(x: Array, axis: tuple[int, ...], keepdims: bool) -> Any:
    return np.sum(x, axis, keepdims=keepdims) / np.float64(math.prod(x.shape[at] for at in axis))


_MEAN = reducing_builtin("MEAN", _mean, any_order=True)
_MAX = reducing_builtin("REDUCE_MAX", choosing(np.max))


def _reduce(builtin: str, x: Tracer, axis: Axes, keepdims: bool) -> Tracer:
    axes = sorted(axes_of(axis, x.ndim))
    # Without keepDims the runtime refuses many sets of axes.
    kept = [1 if at in axes else side for at, side in enumerate(x.shape)]
    reduced = emit(builtin, [x, glue.integers(axes)], kept, keepDims=True)
    return reduced if keepdims else glue.reshaped(reduced, glue.without_axes(x.shape, axes))


def _accumulator(x: Tracer, dtype: DataType | None) -> Tracer:
    x = array(x, () if dtype else NUMERIC)
    name, info = x.dtype.name, x.dtype.info
    if info.integer and info.limits.bits < bits(glue.INT):
        name = glue.INT if info.signed else f"u{glue.INT}"
    return glue.cast(x, name_of(dtype, name))


def _accumulating(builtin: str) -> Callable[..., Tracer]:
    def function(
        x: Tracer, /, *, axis: Axes = None, dtype: DataType | None = None, keepdims: bool = False
    ) -> Tracer:
        return _reduce(builtin, _accumulator(x, dtype), axis, keepdims)

    return function


def _logical(builtin: str) -> Callable[..., Tracer]:
    def function(x: Tracer, /, *, axis: Axes = None, keepdims: bool = False) -> Tracer:
        return _reduce(builtin, glue.cast(array(x), "bool"), axis, keepdims)

    return function


def mean(x: Tracer, /, *, axis: Axes = None, keepdims: bool = False) -> Tracer:
    return _reduce(_MEAN, array(x, FLOATING), axis, keepdims)


def max(x: Tracer, /, *, axis: Axes = None, keepdims: bool = False) -> Tracer:
    return _reduce(_MAX, array(x, REAL), axis, keepdims)


def min(x: Tracer, /, *, axis: Axes = None, keepdims: bool = False) -> Tracer:
    return glue.order_reversed(
        max(glue.order_reversed(array(x, REAL)), axis=axis, keepdims=keepdims)
    )


def count_nonzero(x: Tracer, /, *, axis: Axes = None, keepdims: bool = False) -> Tracer:
    truth = glue.cast(array(x), "bool")
    return sum(glue.cast(truth, glue.INT, glue=False), axis=axis, keepdims=keepdims)


def var(
    x: Tracer, /, *, axis: Axes = None, correction: float = 0.0, keepdims: bool = False
) -> Tracer:
    x = array(x, REAL_FLOATING)
    freedom = math.prod(x.shape[at] for at in axes_of(axis, x.ndim)) - correction
    deviations = x - mean(x, axis=axis, keepdims=True)
    return sum(square(deviations), axis=axis, keepdims=keepdims) / (
        freedom if freedom > 0 else math.nan
    )


def std(
    x: Tracer, /, *, axis: Axes = None, correction: float = 0.0, keepdims: bool = False
) -> Tracer:
    return sqrt(var(x, axis=axis, correction=correction, keepdims=keepdims))


def _locating(builtin: str) -> Callable[..., Tracer]:
    def function(x: Tracer, /, *, axis: int | None = None, keepdims: bool = False) -> Tracer:
        x = array(x, REAL)
        source, at = (glue.flat(x), 0) if axis is None else (x, axis_of(axis, x.ndim))
        shape = glue.with_side(source.shape, at)
        found = emit(
            builtin, [source, glue.integers(at)], shape, glue.INT, outputType=TENSOR_TYPES[glue.INT]
        )
        kept = (1,) * x.ndim if axis is None else glue.with_side(x.shape, at, 1)
        return glue.reshaped(found, kept) if keepdims else found

    return function


def _scan(
    combine: Callable[[Tracer, Tracer], Tracer], x: Tracer, axis: int | None, initial: int | None
) -> Tracer:
    """Each round joins every partial result with the one `reach` before it, and doubles that."""
    axis = single_axis(axis, x.ndim)
    before, length, after = math.prod(x.shape[:axis]), x.shape[axis], math.prod(x.shape[axis + 1 :])
    rows, reach = glue.copied(x, (before, length, after)), 1
    while reach < length and x.size:
        joined = combine(glue.along(rows, 1, None, -reach), glue.along(rows, 1, reach, None))
        rows, reach = concat([glue.along(rows, 1, None, reach), joined], axis=1), 2 * reach
    if initial is not None:
        rows = concat(
            [glue.constant(np.full((before, 1, after), initial), x.dtype.name), rows], axis=1
        )
    return glue.reshaped(rows, glue.with_side(x.shape, axis, rows.shape[1]))


def _cumulative(combine: Callable[[Tracer, Tracer], Tracer], initial: int) -> Callable[..., Tracer]:
    def function(
        x: Tracer, /, *, axis: int | None = None, dtype: Any = None, include_initial: bool = False
    ) -> Tracer:
        return _scan(combine, _accumulator(x, dtype), axis, initial if include_initial else None)

    return function


def diff(
    x: Tracer,
    /,
    *,
    axis: int = -1,
    n: int = 1,
    prepend: Tracer | None = None,
    append: Tracer | None = None,
) -> Tracer:
    x, (rounds,) = array(x, NUMERIC), shape_of(integer(n))
    axis = axis_of(axis, x.ndim)
    parts = [part for part in (prepend, x, append) if part is not None]
    x = concat(parts, axis=axis) if len(parts) > 1 else glue.copied(x)
    for _ in range(builtins.min(rounds, x.shape[axis])):
        x = glue.along(x, axis, 1, None) - glue.along(x, axis, None, -1)
    return x


sum = _accumulating(reducing_builtin("SUM", np.sum, any_order=True))
prod = _accumulating(reducing_builtin("REDUCE_PROD", np.prod, any_order=True))
all = _logical(reducing_builtin("REDUCE_ALL", np.all))
any = _logical(reducing_builtin("REDUCE_ANY", np.any))
argmax, argmin = _locating("ARG_MAX"), _locating("ARG_MIN")
cumulative_sum, cumulative_prod = _cumulative(add, 0), _cumulative(multiply, 1)
