"""Ops that add, drop, reorder, reverse or rotate axes."""

import functools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from xpmatrix.inputs import Draw, Fill, out_of_range
from xpmatrix.inputs.large import cube, line, matrix
from xpmatrix.model import Array, Call, Shape, call
from xpmatrix.ops import Case, Op, ShouldRaise, declare, require
from xpmatrix.ops.argument import Features, Given
from xpmatrix.ops.kinds import SHAPES, Axis, Choice, Data
from xpmatrix.oracle import Exactly, Expectation
from ..statistics.record import ANY_AXES
from .large import along_both, form, moving, stack_of_matrices
from .probed import SIZE, raising, recommended_error, sample
from .rules import Axes, as_tuple, axes_of, flattened, permuted, picked, reshaped

manipulation = functools.partial(declare, section="manipulation")


def _expanded(shape: Shape, axis: Axes) -> Shape:
    rank = len(shape) + len(as_tuple(axis))
    added, sides = axes_of(axis, rank), iter(shape)
    return tuple(1 if position in added else next(sides) for position in range(rank))


def expand_dims(x: Array, /, axis: Axes) -> Expectation:
    since = "2025.12" if isinstance(axis, tuple) else ""
    return Exactly(reshaped(x, _expanded(x.shape, axis))).needing(since)


def _axes_beyond(fill: Fill) -> Iterator[Case]:
    expanded = functools.partial(call, "expand_dims", sample(fill.dtype, SIZE))
    return (raising("IndexError", expanded(axis=0), expanded(axis=axis)) for axis in (2, -3))


def squeeze(x: Array, /, axis: Axes) -> Expectation:
    dropped = axes_of(axis, x.ndim)
    if any(x.shape[position] != 1 for position in dropped):
        raise ShouldRaise("an axis is not of length one")
    return Exactly(reshaped(x, tuple(n for i, n in enumerate(x.shape) if i not in dropped)))


def _squeezable(fill: Fill, made: Call) -> Call:
    """With an axis of length one put in wherever the call names one."""
    x, axis = made.args[0], made.kwargs.get("axis", made.args[-1])
    named = 0 if out_of_range(axis, x.ndim + len(as_tuple(axis))) else axis
    return Call(made.op, (x.reshape(_expanded(x.shape, named)), *made.args[1:]), made.kwargs)


def _hard_squeezes(fill: Fill) -> Iterator[Call | Case]:
    yield from (call("squeeze", fill.ordinary((1, 3, 1)), axis=axis) for axis in (-1, 1))
    squeezed = functools.partial(call, "squeeze", sample(fill.dtype, (1, SIZE)))
    yield raising("ValueError", squeezed(axis=0), squeezed(axis=1))


def permute_dims(x: Array, /, axes: tuple[int, ...]) -> Expectation:
    require(len(axes) == x.ndim, "not a permutation")
    since = "2025.12" if min(axes, default=0) < 0 else ""
    return Exactly(permuted(x, axes_of(axes, x.ndim))).needing(since)


def _orders(dtype: str, given: Given) -> Features[Shape]:
    rank = given["x"].ndim
    order = tuple(range(rank))
    return {
        "rotated": [order[1:] + order[:1]],
        "reversed": [order[::-1]] * (rank > 2),
        "negative": [tuple(axis - rank for axis in order[-1:] + order[:-1])] * bool(rank),
        "unchanged": [order] * (rank > 1),
        "out of range": [(*order[1:], rank), (*order[1:], -rank - 1)] * bool(rank),
    }


def moveaxis(x: Array, source: Axes, destination: Axes, /) -> Expectation:
    moved = dict(zip(axes_of(destination, x.ndim), axes_of(source, x.ndim), strict=True))
    others = (axis for axis in range(x.ndim) if axis not in moved.values())
    return Exactly(permuted(x, [moved[i] if i in moved else next(others) for i in range(x.ndim)]))


def _destinations(dtype: str, given: Given) -> Features[Axes]:
    rank, source = given["x"].ndim, given["source"]
    # Each is a run of distinct axes, of which an integer source takes the first.
    runs = {
        "last": range(rank - 1, -1, -1),
        "first": range(rank),
        "negative": [*range(-2, -rank - 1, -1), -1],
        "out of range": range(rank, 2 * rank),
    }
    count = len(as_tuple(source))
    return {
        feature: [tuple(run)[:count] if isinstance(source, tuple) else run[0]]
        for feature, run in runs.items()
        if count or feature == "last"
    }


def _any_destination(draw: Draw, given: Given) -> Axes:
    count = len(as_tuple(given["source"]))
    axes = draw.axes(given["x"].ndim, max(count, 1))
    return axes[:count] if isinstance(given["source"], tuple) else axes[0]


def matrix_transpose(x: Array, /) -> Expectation:
    require(x.ndim >= 2, "not a matrix")
    return Exactly(permuted(x, [*range(x.ndim - 2), x.ndim - 1, x.ndim - 2]))


def matrix_transpose_record(name: str, section: str) -> Op:
    """The same op stands in the main namespace and in the linalg extension."""
    matrices = Data(shapes={**SHAPES, "square": [(4, 4)]}, min_rank=2)
    large = moving(name, form(matrix), form(stack_of_matrices))
    return declare(name, matrix_transpose, matrices, section=section, large=large)


def flip(x: Array, /, *, axis: Axes | None = None) -> Expectation:
    for position in range(x.ndim) if axis is None else axes_of(axis, x.ndim):
        x = picked(x, position, np.arange(x.shape[position] - 1, -1, -1))
    return Exactly(x)


def roll(x: Array, /, shift: Axes, *, axis: Axes | None = None) -> Expectation:
    require(isinstance(shift, int) or isinstance(axis, tuple), "each shift needs its axis")
    rolled = flattened(x) if axis is None else x
    axes = axes_of(0 if axis is None else axis, rolled.ndim)
    shifts = shift if isinstance(shift, tuple) else (shift,) * len(axes)
    for position, places in zip(axes, shifts, strict=True):
        side = rolled.shape[position]
        rolled = picked(rolled, position, (np.arange(side) - places % (side or 1)) % (side or 1))
    return Exactly(reshaped(rolled, x.shape))


def _shifts(dtype: str, given: Given) -> Features[Axes]:
    axis = given.get("axis")
    each = [(-7, 13, 1, 2, 0, -1)[: len(axis)]] if isinstance(axis, tuple) else []
    return {
        "forward": [1, 2],
        "backward": [-1, -7],
        "whole turns": [given["x"].size, 0],
        "one for each axis": each,
    }


def _any_shift(draw: Draw, given: Given) -> Axes:
    reach, axis = given["x"].size + 2, given.get("axis")
    if isinstance(axis, tuple) and draw.boolean():
        return tuple(draw.integer(-reach, reach) for _ in axis)
    return draw.integer(-reach, reach)


_NEW_AXIS = Axis(added=1, optional=False, several=True)
OPS = (
    # Older versions take its axis by keyword alone.
    manipulation(
        "expand_dims",
        {"expand_dims": expand_dims, **recommended_error("2022.12")},
        Data(),
        replace(_NEW_AXIS, required=True),
        sweep=_axes_beyond,
        large=moving("expand_dims", form(matrix, axis=1)),
    ),
    manipulation(
        "flip",
        flip,
        Data(),
        ANY_AXES,
        large=moving("flip", form(line), *along_both(), form(cube, axis=(0, 2))),
    ),
    manipulation(
        "moveaxis",
        moveaxis,
        Data(min_rank=1),
        Axis("source", passed="position", optional=False, several=True),
        Choice("destination", _destinations, _any_destination, passed="position"),
        since="2023.12",
        large=moving("moveaxis", form(matrix, 0, 1), form(cube, 0, -1)),
    ),
    manipulation(
        "permute_dims",
        permute_dims,
        Data(),
        Choice(
            "axes", _orders, lambda draw, given: draw.permutation(given["x"].ndim), passed="either"
        ),
        large=moving("permute_dims", form(matrix, (1, 0)), form(cube, (2, 0, 1))),
    ),
    manipulation(
        "roll",
        roll,
        Data(),
        ANY_AXES,
        Choice("shift", _shifts, _any_shift, passed="either"),
        large=moving(
            "roll", form(line, 70_001), *along_both(517), form(matrix, (-3, 517), axis=(0, 1))
        ),
    ),
    manipulation(
        "squeeze",
        {"squeeze": squeeze, **recommended_error("2022.12")},
        # The axes of length one that are not named must stay.
        Data(shapes={**SHAPES, "block": [(3, 1, 4), (4, 5)]}, max_rank=5),
        replace(_NEW_AXIS, passed="either"),
        constrain=_squeezable,
        large=moving(
            "squeeze",
            form(lambda size: (1, *matrix(size)), axis=0),
            form(lambda size: (*matrix(size), 1), axis=-1),
        ),
        sweep=_hard_squeezes,
    ),
    matrix_transpose_record("matrix_transpose", "linear algebra"),
)
