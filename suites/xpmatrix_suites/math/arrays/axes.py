"""Ops that add, drop, reorder, reverse or rotate axes."""

import math
from collections.abc import Iterator

from xpmatrix.inputs.draw import Draw
from xpmatrix.inputs.fill import Fill
from xpmatrix.model.call import Array, Call
from xpmatrix.ops.record import Op
from xpmatrix.ops.reference import LeftOpen, require
from xpmatrix.oracle.arrays import Exactly
from xpmatrix.oracle.expectation import Expectation
from xpmatrix_suites.math.arrays.records import (
    BAD_AXIS,
    Checks,
    Function,
    OnArray,
    array_record,
    bad_axes,
    inner,
)
from xpmatrix_suites.math.arrays.rules import (
    Axes,
    as_tuple,
    axes_of,
    flattened,
    permuted,
    picked,
    reshaped,
)

SECTION = "manipulation"


def _some_axes(x: Array, draw: Draw) -> Axes:
    return draw.axes(x.ndim) if draw.boolean() else draw.axis(x.ndim)


def expand_dims(x: Array, /, axis: Axes) -> Expectation:
    rank = x.ndim + len(as_tuple(axis))
    added, sides = axes_of(axis, rank), iter(x.shape)
    shape = tuple(1 if position in added else next(sides) for position in range(rank))
    return Exactly(reshaped(x, shape)).needing("2025.12" if isinstance(axis, tuple) else "")


def _by_axis(node: Call) -> str:
    """`axis` cannot be left out, and older versions take it by keyword alone."""
    return "ordinary" if node.kwargs.get("axis") == 0 else "keywords"


def _expand_forms(f: Function, x: Array, fill: Fill) -> list[Call]:
    axes = [0, inner(x) or -1, x.ndim, -x.ndim - 1, (-1, min(1, x.ndim))]
    return [f(x, axis=axis) for axis in axes]


def _expand_drawn(f: Function, x: Array, draw: Draw) -> Call:
    several = draw.axes(x.ndim + 2, at_least=2)[:2]
    return f(x, axis=several if draw.integer(0, 3) == 3 else draw.axis(x.ndim + 1))


def squeeze(x: Array, /, axis: Axes) -> Expectation:
    dropped = axes_of(axis, x.ndim)
    if any(x.shape[position] != 1 for position in dropped):
        raise LeftOpen("an error is only recommended for an axis longer than one")
    return Exactly(reshaped(x, tuple(n for i, n in enumerate(x.shape) if i not in dropped)))


def _squeeze_forms(f: Function, x: Array, fill: Fill) -> Iterator[Call]:
    yield f(x[None], 0)
    # The singleton axes that are not named must stay.
    padded = x.reshape(1, *x.shape[:-2], 1, math.prod(x.shape[-2:]))
    yield f(padded, axis=-2)
    yield f(padded, axis=(padded.ndim - 2, -padded.ndim))
    yield f(x.reshape(1, x.size, 1), axis=-1)


def _squeeze_drawn(f: Function, x: Array, draw: Draw) -> Call:
    axis = _some_axes(x, draw)
    cut = axes_of(axis, x.ndim)
    return f(x[tuple(slice(1 if i in cut else None) for i in range(x.ndim))], axis=axis)


def permute_dims(x: Array, /, axes: tuple[int, ...]) -> Expectation:
    require(len(axes) == x.ndim, "not a permutation")
    since = "2025.12" if min(axes, default=0) < 0 else ""
    return Exactly(permuted(x, axes_of(axes, x.ndim))).needing(since)


def _permute_forms(f: Function, x: Array, fill: Fill) -> Iterator[Call]:
    order = tuple(range(x.ndim))
    yield f(x, order[1:] + order[:1])
    yield f(x, axes=order[::-1])
    yield f(x, axes=tuple(axis - x.ndim for axis in order[-1:] + order[:-1]))
    yield f(x, order)


def moveaxis(x: Array, source: Axes, destination: Axes, /) -> Expectation:
    moved = dict(zip(axes_of(destination, x.ndim), axes_of(source, x.ndim), strict=True))
    others = (axis for axis in range(x.ndim) if axis not in moved.values())
    return Exactly(permuted(x, [moved[i] if i in moved else next(others) for i in range(x.ndim)]))


def _move_forms(f: Function, x: Array, fill: Fill) -> Iterator[Call]:
    yield f(x, 0, x.ndim - 1)
    yield f(x, -1, inner(x))
    yield f(x, inner(x), 0)
    yield f(x, (0, -1)[: x.ndim], (-1, -2)[: x.ndim])
    yield f(x, (-1, 0)[: x.ndim], (0, 1)[: x.ndim])


def _move_drawn(f: Function, x: Array, draw: Draw) -> Call:
    source = _some_axes(x, draw)
    if isinstance(source, int):
        return f(x, source, draw.axis(x.ndim))
    return f(x, source, draw.axes(x.ndim, len(source))[: len(source)])


def matrix_transpose(x: Array, /) -> Expectation:
    require(x.ndim >= 2, "not a matrix")
    return Exactly(permuted(x, [*range(x.ndim - 2), x.ndim - 1, x.ndim - 2]))


def matrix_transpose_record(name: str, section: str) -> Op:
    """The same op stands in the main namespace and in the linalg extension."""
    squares = [lambda f, fill: [f(fill.ordinary((4, 4)))]]
    cases = OnArray(lambda f, x, fill: [f(x)], extras=squares, min_rank=2)
    return array_record(name, section, matrix_transpose, cases)


def flip(x: Array, /, *, axis: Axes | None = None) -> Expectation:
    for position in range(x.ndim) if axis is None else axes_of(axis, x.ndim):
        x = picked(x, position, range(x.shape[position] - 1, -1, -1))
    return Exactly(x)


def _flip_forms(f: Function, x: Array, fill: Fill) -> Iterator[Call]:
    yield f(x)
    for axis in (inner(x), 0, (-1, 0)[: x.ndim], ()) if x.ndim else ():
        yield f(x, axis=axis)


def roll(x: Array, /, shift: Axes, *, axis: Axes | None = None) -> Expectation:
    require(isinstance(shift, int) or isinstance(axis, tuple), "each shift needs its axis")
    rolled = flattened(x) if axis is None else x
    axes = axes_of(0 if axis is None else axis, rolled.ndim)
    shifts = shift if isinstance(shift, tuple) else (shift,) * len(axes)
    for position, places in zip(axes, shifts, strict=True):
        side = rolled.shape[position]
        rolled = picked(rolled, position, [(i - places) % side for i in range(side)])
    return Exactly(reshaped(rolled, x.shape))


def _roll_forms(f: Function, x: Array, fill: Fill) -> Iterator[Call]:
    yield f(x, 2)
    if x.ndim:
        yield f(x, -1, axis=inner(x))
        yield f(x, (-7, 13)[: x.ndim], axis=(-1, 0)[: x.ndim])
        yield f(x, shift=1, axis=(0, -1)[: x.ndim])
        yield f(x, x.shape[0], axis=0)


def _roll_drawn(f: Function, x: Array, draw: Draw) -> Call:
    shift = draw.integer(-12, 12)
    if draw.integer(0, 3) == 0:
        return f(x, shift)
    axis = _some_axes(x, draw)
    if isinstance(axis, tuple) and draw.boolean():
        return f(x, tuple(draw.integer(-12, 12) for _ in axis), axis=axis)
    return f(x, shift, axis=axis)


OPS = (
    array_record(
        "expand_dims",
        SECTION,
        expand_dims,
        OnArray(_expand_forms, _expand_drawn, [bad_axes(lambda f, x, a: f(x, axis=a), added=1)]),
        own_check=Checks(plain=_by_axis),
    ),
    array_record(
        "flip",
        SECTION,
        flip,
        OnArray(_flip_forms, lambda f, x, draw: f(x, axis=_some_axes(x, draw)), [BAD_AXIS]),
    ),
    array_record(
        "moveaxis",
        SECTION,
        moveaxis,
        OnArray(_move_forms, _move_drawn, [bad_axes(lambda f, x, a: f(x, 0, a))], min_rank=1),
        since="2023.12",
    ),
    array_record(
        "permute_dims",
        SECTION,
        permute_dims,
        OnArray(
            _permute_forms,
            lambda f, x, draw: f(x, draw.permutation(x.ndim)),
            [bad_axes(lambda f, x, axis: f(x, (1 - axis % 2, axis)))],
        ),
    ),
    array_record(
        "roll",
        SECTION,
        roll,
        OnArray(_roll_forms, _roll_drawn, [bad_axes(lambda f, x, axis: f(x, 1, axis=axis))]),
    ),
    array_record("squeeze", SECTION, squeeze, OnArray(_squeeze_forms, _squeeze_drawn, [BAD_AXIS])),
    matrix_transpose_record("matrix_transpose", "linear algebra"),
)
