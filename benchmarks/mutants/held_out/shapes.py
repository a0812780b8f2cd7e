"""Held out: faults of arguments, axes, shapes and views."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.mutants.calls import ELEMENTWISE_BINARY, Arguments
from benchmarks.mutants.held_out.pattern import (
    Call,
    Pattern,
    call,
    checked,
    on_pairs,
    parameters_of,
    short_name,
)
from benchmarks.mutants.samples import arrays_of, calls_on, map_arrays, sample_array, samples

_OFFSETS = {"eye": "k", "tril": "k", "triu": "k", "diagonal": "offset", "trace": "offset"}
_OFFSETS |= {"roll": "shift"}


def _floats(*shape: int) -> Any:
    return sample_array("float64", "ordinary", 1, shape)


def _on_shapes(op: str, first: tuple[int, ...], second: tuple[int, ...]) -> Iterator[Arguments]:
    for dtype in ("float64", "int64", "bool"):
        x, y = sample_array(dtype, "ordinary", 1, first), sample_array(dtype, "ordinary", 2, second)
        yield from calls_on(op, x, y)


def _zero_as_absent(c: Call) -> Any:
    """As by `if axis:` for `if axis is not None:`."""
    value = c.kwargs.get(c.detail)
    if not isinstance(value, int | float) or value:
        return None
    return c.right(*c.args, **{key: each for key, each in c.kwargs.items() if key != c.detail})


def _with_a_zero(op: str, keyword: str) -> Iterator[Arguments]:
    # The axis of these must be negative.
    if keyword in parameters_of(op) and short_name(op) not in ("vecdot", "cross"):
        usual = [*samples(op, "ordinary"), *samples(op, "equal")]
        yield from checked(op, *((args, k | {keyword: 0}) for args, k in usual if keyword in k))


def _with_sorted_axes(c: Call) -> Any:
    """What is paired with the axes keeps its order."""

    def ordered(axes: Any, x: Any = c.x) -> tuple[int, ...]:
        return tuple(sorted(axis % x.ndim for axis in axes))

    if c.name == "moveaxis":
        return None if isinstance(c.args[1], int) else c.right(c.x, ordered(c.args[1]), c.args[2])
    key = "axis" if c.name == "roll" else "axes"
    if not isinstance(axes := c.kwargs.get(key), tuple | list):
        return None
    own = tuple(map(ordered, axes, c.args)) if c.name == "tensordot" else ordered(axes)
    return c.given(**{key: own})


def _with_unsorted_axes(op: str, _: str) -> Iterator[Arguments]:
    x = _floats(3, 3, 4)
    own = {
        "moveaxis": call(x, (2, 0), (0, 1)),
        "roll": call(x, (1, 2), axis=(2, 0)),
        "tensordot": call(x, x, axes=((1, 0), (0, 1))),
    }
    transforms = (call(a, s=(4, 2), axes=(2, 0)) for a in (x, x + 1j))
    return checked(op, *([own[short_name(op)]] if short_name(op) in own else transforms))


def _clamped_at_zero(c: Call) -> Any:
    if key := _OFFSETS.get(c.name):
        return c.given(**{key: np.maximum(c.kwargs.get(key, 0), 0).tolist()})
    clamped = max(c.args[1], 0) if c.name == "matrix_power" else np.maximum(c.args[1], 0)
    return c.right(c.x, clamped, **c.kwargs)


def _with_a_negative(op: str, _: str) -> Iterator[Arguments]:
    x, name = _floats(3, 3), short_name(op)
    if name in _OFFSETS:
        return checked(op, call(3 if name == "eye" else x, **{_OFFSETS[name]: -1}))
    indices = np.array([-1, 1] if name == "take" else [[-1, 1, 0]])
    return checked(op, call(x, -1) if name == "matrix_power" else call(x, indices, axis=0))


def _by_cycling(c: Call) -> Any:
    """Reading element `i % size` is right only where the leading axes are stretched."""
    shape = arrays_of(c.good)[0].shape
    if c.name == "broadcast_to":
        return np.resize(c.x, shape)
    return c.on(lambda a: np.resize(a, shape) if np.size(a) > 1 and a.shape != shape else a)


def _with_a_column(op: str, _: str) -> Iterator[Arguments]:
    x = np.arange(12.0).reshape(3, 4)
    column = x[:, 1:2]
    own = {"broadcast_to": call(column, x.shape), "clip": call(x, max=column)}
    yield from checked(op, own.get(op, call(x, column)))
    for dtype in ("float64", "int64", "bool"):
        yield from on_pairs(op, dtype, ([[0, 1], [0, 1]], [[-1], [0]]))
    yield from _on_shapes(op, (3, 4), (3, 1))


def _passed_through(c: Call) -> Any:
    """A reduction of one element is skipped, though it is no identity."""
    return np.real(c.x).reshape(c.good.shape) if c.x.size == c.good.size else None


def _with_axes_of_one(op: str, _: str) -> Iterator[Arguments]:
    x = np.array([-2.0, 3.0, 5.0]).reshape(3, 1, 1)
    return calls_on(op, x, x)


def _unwritten(c: Call) -> Any:
    """The kernel returns early on an empty input, though its result is not empty."""
    if all(a.size for a in arrays_of(c.args)):
        return None
    return np.full(c.good.shape, 0 if c.detail == "fresh memory" else 7)


def _empty(op: str, _: str) -> Iterator[Arguments]:
    for shape in ((3, 0), (0, 3)):
        yield from _on_shapes(op, shape, shape)


def _as_if_even(c: Call) -> Any:
    if "shift" in c.name:
        other = np.fft.ifftshift if c.name == "fftshift" else np.fft.fftshift
        return other(*c.args, **c.kwargs)
    if c.name == "fftfreq":
        n = c.x
        return np.where(np.arange(n) == n // 2, c.good - n * c.good[1], c.good) if n % 2 else None
    # Only an even length has a last frequency whose coefficient is real.
    axis, from_real = c.kwargs.get("axis", -1), c.name in ("rfft", "ihfft")
    n = c.kwargs.get("n") or (c.x if from_real else c.good).shape[axis]
    if n % 2 == 0:
        return None
    spectrum = np.array(c.good if from_real else c.x)
    np.moveaxis(spectrum, axis, 0)[n // 2 : n // 2 + 1].imag = 0
    return spectrum if from_real else c.right(spectrum, **c.kwargs)


def _of_odd_length(op: str, _: str) -> Iterator[Arguments]:
    x = _floats(5)
    return checked(op, call(5 if "freq" in op else x), call(x + 1j, n=5))


def _read_forwards(a: Any) -> Any:
    return np.flip(a, tuple(axis for axis, stride in enumerate(a.strides) if stride < 0))


def _read_from_the_start(a: Any) -> Any:
    if not isinstance(a.base, np.ndarray) or min(a.strides, default=0) < 0:
        return a
    return np.ndarray(a.shape, a.dtype, a.base.ravel("K"), 0, a.strides)


def _misread_view(c: Call) -> Any:
    read = _read_forwards if c.detail == "negative stride" else _read_from_the_start
    return c.on(lambda a: read(a) if isinstance(a, np.ndarray) and a.size else a)


def _on_views(op: str, detail: str) -> Iterator[Arguments]:
    def view(a: Any) -> Any:
        if detail == "negative stride":
            return np.flip(np.flip(a, -1).copy(), -1)
        return np.concat([np.zeros(2, a.dtype), a.ravel()])[2:].reshape(a.shape)

    # The order of a set is free.
    if detail == "offset" or op not in ("unique_values", "unique_counts"):
        for regime in ("nan",) if op in ("isnan", "isfinite") else ("ordinary", "equal"):
            yield from ((map_arrays(args, view), k) for args, k in samples(op, regime))


def _another_matrix(c: Call) -> Any:
    def read(a: Any) -> Any:
        batch = np.ndim(a) - 2
        if batch < 1 or not a.size:
            return a
        if c.detail == "always the first":
            return np.broadcast_to(a[(0,) * batch], a.shape)
        return a.transpose(*reversed(range(batch)), -2, -1).reshape(a.shape)

    return c.on(read)


def _stacks(op: str, _: str) -> Iterator[Arguments]:
    return _on_shapes(op, (2, 3, 4, 4), (2, 3, 4, 4))


PATTERNS = (
    Pattern(
        "zero taken for an absent argument",
        "",
        _zero_as_absent,
        _with_a_zero,
        ("axis", "axes", "min", "max", "n", "ord"),
    ),
    Pattern(
        "axes taken in sorted order",
        "fftn ifftn irfftn moveaxis rfftn roll tensordot",
        _with_sorted_axes,
        _with_unsorted_axes,
    ),
    Pattern(
        "negative argument clamped to zero",
        f"{' '.join(_OFFSETS)} matrix_power take take_along_axis",
        _clamped_at_zero,
        _with_a_negative,
    ),
    Pattern(
        "broadcast by cycling",
        f"{' '.join(ELEMENTWISE_BINARY)} broadcast_arrays broadcast_to clip where",
        _by_cycling,
        _with_a_column,
    ),
    Pattern(
        "reduction of one element skipped",
        "count_nonzero matrix_norm std svdvals var vector_norm",
        _passed_through,
        _with_axes_of_one,
    ),
    Pattern(
        "result of an empty input unwritten",
        """all any count_nonzero cumulative_prod cumulative_sum matmul mean prod std sum tensordot
        trace var vecdot vector_norm""",
        _unwritten,
        _empty,
        ("fresh memory", "used memory"),
    ),
    Pattern(
        "odd length taken for even",
        "fftfreq fftshift hfft ifftshift ihfft irfft rfft",
        _as_if_even,
        _of_odd_length,
    ),
    Pattern("view misread", "", _misread_view, _on_views, ("negative stride", "offset")),
    Pattern(
        "wrong matrix of a stack",
        """cholesky det diagonal eig eigh eigvals eigvalsh inv matmul matrix_norm matrix_power
        matrix_rank matrix_transpose pinv qr slogdet solve svd svdvals trace tril triu""",
        _another_matrix,
        _stacks,
        ("always the first", "batch axes swapped"),
    ),
)
