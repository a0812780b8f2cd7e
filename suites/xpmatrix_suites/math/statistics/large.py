"""Large inputs for the ops that work along axes. One lost element changes each exact answer."""

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from xpmatrix.inputs import Fill, Lanes, large
from xpmatrix.model import Array, Call, Shape, call, dtype_info
from xpmatrix.ops.large import LargeCalls

LaneMaker: TypeAlias = Callable[[Fill, Shape, int], Array | None]
"""From the shape and the length of a lane. None where the dtype has no such values."""


def along_axes(name: str, makers: Sequence[LaneMaker], *, several: bool = True) -> LargeCalls:
    """The first maker is used along each sort of axis, and the others on one long lane."""

    def calls(fill: Fill, size: int) -> Iterator[Call]:
        first, *others = makers
        line, matrix = large.line(size), large.matrix(size)
        layouts: list[tuple[LaneMaker, Shape, Any]] = [(make, line, 0) for make in makers]
        layouts += [(first, matrix, 0), (first, matrix, -1)]
        layouts += [(first, large.cube(size), (0, 2)), (first, matrix, None)] * several
        # Along a first axis, libraries add row by row and not pairwise.
        layouts += [(equal, matrix, 0)] * (equal in others)
        for make, shape, axis in layouts:
            if (x := make(fill, shape, Lanes(shape, axis).length)) is not None:
                yield call(name, x, **({"axis": axis} if x.ndim > 1 and axis is not None else {}))

    return calls


def exact_share(dtype: str, room: int, terms: int) -> float:
    """How many of so many terms may be `large.units` for their sum to stay within `room`."""
    share = room / terms / (4 if dtype_info(dtype).unsigned else 1)
    return share if share >= 1 else share / 2


def exact_room(dtype: str) -> int:
    """The largest sum whose error bound is under a half."""
    return min(large.whole_limit(dtype) // (8 if dtype_info(dtype).floating else 1), 2**51)


def terms(fill: Fill, shape: Shape, length: int) -> Array:
    """Narrow integers are summed in a type of 32 bits or more."""
    info = dtype_info(fill.dtype)
    room = exact_room(fill.dtype if info.floating or info.limits.bits == 64 else "int32")
    return large.thinned_units(fill, shape, exact_share(fill.dtype, room, length))


def uneven(fill: Fill, shape: Shape, length: int) -> Array:
    """Lanes of units would all have one norm, and could change places unseen."""
    if dtype_info(fill.dtype).half:
        return terms(fill, shape, length)
    sizes = fill.rng.choice(np.array([1, 2, 9], fill.dtype), large.PERIOD)
    return large.cycled(large.units(fill, large.PERIOD) * sizes, shape)


def heavy(fill: Fill, shape: Shape, length: int, weight: int = 4096) -> Array:
    """Three terms alone: the bound of a long mean is too wide to show one among many."""
    places = [0, math.prod(shape) // 2, -1]
    return large.cycled(np.zeros(1, fill.dtype), shape, places, weight)


def equal(fill: Fill, shape: Shape, length: int) -> Array | None:
    """Their rounding errors all lean one way, so a running sum drifts. Doubles drift too little."""
    info = dtype_info(fill.dtype)
    narrow = info.real_floating and info.limits.bits < 64
    return large.cycled(np.full(1, 0.3).astype(fill.dtype), shape) if narrow else None


def factors(fill: Fill, shape: Shape, length: int) -> Array:
    info, count = dtype_info(fill.dtype), math.prod(shape)
    signs = (
        large.units(fill, large.PERIOD) if info.signed or info.floating else np.ones(1, info.name)
    )
    return large.cycled(signs, shape, large.scattered(fill, shape, 3 * count // length), 2)


def lone(common: Callable[[Fill], Array], rare: Callable[[Fill], float]) -> tuple[LaneMaker, ...]:
    """One `rare` value decides a lane: at its very end, twice within it, or at its start."""

    def last(fill: Fill, shape: Shape, length: int) -> Array:
        places = large.scattered(fill, shape, max(math.prod(shape) // length // 2, 1))
        return large.cycled(common(fill), shape, places, rare(fill))

    def twice(fill: Fill, shape: Shape, length: int) -> Array:
        return large.cycled(common(fill), shape, [length * 2 // 5, length * 4 // 5], rare(fill))

    def first(fill: Fill, shape: Shape, length: int) -> Array:
        return large.cycled(common(fill), shape, [0], rare(fill))

    return last, twice, first


def ranked(sign: int) -> tuple[LaneMaker, ...]:
    """A search that starts from zero fails: all values lie on its losing side, if they can."""

    def offset(fill: Fill) -> int:
        return -125 * (sign > 0 and not dtype_info(fill.dtype).unsigned)

    return lone(
        lambda fill: fill.between(large.PERIOD, 10 + offset(fill), 100 + offset(fill)),
        lambda fill: (120 if sign > 0 else 1) + offset(fill),
    )


def with_nan(fill: Fill, shape: Shape, length: int) -> Array | None:
    floating = dtype_info(fill.dtype).floating
    return large.cycled(fill.ordinary(7), shape, [length // 2], np.nan) if floating else None


def truths(common: bool) -> tuple[LaneMaker, ...]:
    return lone(lambda fill: np.full(1, common).astype(fill.dtype), lambda fill: not common)


SUMMED = (terms, equal)
AVERAGED = (terms, heavy, equal)
SQUARED = (uneven, functools.partial(heavy, weight=16))
"""Their squares fit float16."""
