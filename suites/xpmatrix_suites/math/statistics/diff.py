"""The record of ``diff``."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import FLOATING, INTEGER, NUMERIC, UNSIGNED
from xpmatrix.inputs.draw import Draw
from xpmatrix.inputs.fill import Fill
from xpmatrix.inputs.lanes import Lanes
from xpmatrix.model.call import Array, Call, Shape, call
from xpmatrix.ops.checks import ERRORS
from xpmatrix.ops.record import Op
from xpmatrix.oracle.arrays import Exactly
from xpmatrix.oracle.expectation import Expectation, Raises, Unspecified
from xpmatrix.oracle.integer_sums import OVERFLOW, Reach
from xpmatrix.oracle.ulp import is_subnormal
from xpmatrix_suites.math.statistics.cases import is_plain, random_shape
from xpmatrix_suites.math.statistics.checks import set_apart
from xpmatrix_suites.math.statistics.reductions import own_check
from xpmatrix_suites.math.statistics.values import TERMS, Maker


def _diff(
    x: Array,
    /,
    *,
    axis: int = -1,
    n: int = 1,
    prepend: Array | None = None,
    append: Array | None = None,
) -> Expectation:
    pieces = [piece for piece in (prepend, x, append) if piece is not None]
    if any(piece.dtype != x.dtype for piece in pieces):
        return Unspecified("the standard leaves ends of another dtype open")
    joined = np.concatenate(pieces, axis)
    lanes = Lanes(joined.shape, axis)
    if n > lanes.length:
        return Unspecified("the standard's formula gives the result a negative length")
    if n == 0 and len(pieces) > 1:
        return Unspecified("no difference is computed, so the ends may be left off")
    rows = lanes.gather(joined)
    for _ in range(n):
        # Python's own subtraction. Rounding a double difference to single rounds only once.
        exact = rows[:, 1:].astype(object) - rows[:, :-1].astype(object)
        if x.dtype.name in INTEGER and not Reach(exact, exact, exact).fits(x.dtype.name):
            return Unspecified(OVERFLOW)
        before, rows = rows, exact.astype(x.dtype)
        if is_subnormal(before).any() or is_subnormal(rows).any():
            return Unspecified("a subnormal may be flushed to zero")
    return Exactly(lanes.resized(lanes.length - n).scatter(rows))


def _reference(call: Call) -> Expectation:
    if own_check(call) == ERRORS:
        return Raises("the axis is out of range")
    return _diff(*call.args, **call.kwargs)


def _integers(fill: Fill, count: int, length: int, order: int, extreme: bool) -> Array:
    """Lanes whose differences up to this order all fit the dtype."""
    limits = np.iinfo(fill.dtype)
    high = limits.max if extreme else 100
    if fill.dtype not in UNSIGNED:
        spread = high >> order
        centre = fill.between((count, 1), spread - high, high - spread)
        return centre + fill.between((count, length), -spread, spread)
    if order <= 1:
        return np.sort(fill.between((count, length), 0, high))
    # Every difference of a flat run that ends in steep growth is at least zero.
    growth = np.array([0] * length + [1, 8, 64], fill.dtype)[3:]
    return np.asarray(fill.between((count, 1), 0, high // 2) + growth)


def _case(
    fill: Fill, maker: Maker, shape: Shape, ends: tuple[int, int] = (-1, -1), **keywords: Any
) -> Call:
    """`ends` are the lengths of `prepend` and `append`; a negative one leaves the keyword out."""
    axis = keywords.get("axis", -1)
    before, after = (max(end, 0) for end in ends)
    lanes = Lanes(shape, axis)
    whole = lanes.resized(before + lanes.length + after)
    if fill.dtype in INTEGER:
        order, extreme = keywords.get("n", 1), maker is TERMS.extreme
        rows = _integers(fill, whole.count, whole.length, order, extreme)
    else:
        rows = maker(fill, whole.count, whole.length)
    first, x, last = np.split(whole.scatter(rows), [before, before + lanes.length], axis)
    named = zip(("prepend", "append"), (first, last), ends, strict=True)
    keywords |= {name: piece.copy() for name, piece, end in named if end >= 0}
    return call("diff", x.copy(), **keywords)


def _ordinary(fill: Fill, count: int, length: int) -> Array:
    return fill.ordinary((count, length))


def _extreme(fill: Fill, count: int, length: int) -> Array:
    lanes = TERMS.extreme(fill, count, length)
    # Clear of the subnormals, where a difference may be flushed.
    return np.where(abs(lanes) < 2.0**-60, lanes * 2.0**40, lanes) if lanes.size else lanes


def _makers(dtype: str) -> list[Maker]:
    return [_extreme, TERMS.specials] if dtype in FLOATING else [TERMS.extreme]


def _sweep(fill: Fill) -> Iterator[Call]:
    block = (3, 4, 5)
    yield _case(fill, _ordinary, block)
    yield _case(fill, _ordinary, (8193,))
    yield _case(fill, _ordinary, block, axis=-2, n=2)
    yield _case(fill, _ordinary, block, (2, 1), axis=0)
    yield _case(fill, _ordinary, (2, 3, 1, 2, 2, 3), axis=1)
    yield _case(fill, _ordinary, (0, 2))
    for maker in _makers(fill.dtype):
        yield _case(fill, maker, (29, 17))
    if fill.dtype in FLOATING:
        yield call("diff", np.array([0.0, -0.0, -0.0, 0.0, 1.0, 1.0], fill.dtype))
    yield call("diff", fill.ordinary((2, 3)), axis=2)
    if fill.depth:
        yield from (_case(fill, _ordinary, block, n=n) for n in (0, 3, 4, 5))
        yield from (_case(fill, _ordinary, block, axis=axis) for axis in (-3, 1, 2))
        yield _case(fill, _ordinary, block, (1, -1), axis=-2)
        yield _case(fill, _ordinary, block, (-1, 2), n=2)
        yield _case(fill, _ordinary, block, (0, 0))
        yield _case(fill, _ordinary, (129, 65), axis=0)
        yield _case(fill, _ordinary, (1,))
        yield _case(fill, _ordinary, (2, 0), (1, 2))
        yield _case(fill, _ordinary, (2, 0), axis=0)
        yield call("diff", fill.ordinary((2, 3)), axis=-3)


def _draw(draw: Draw) -> Call:
    shape = random_shape(draw, 1)
    keywords = {"axis": draw.axis(len(shape))} if draw.boolean() else {}
    if draw.boolean():
        keywords["n"] = draw.integer(1, 3)
    ends = (draw.choice((-1, -1, 1, 2)), draw.choice((-1, -1, 1, 3)))
    plain = is_plain(shape)
    maker = draw.choice([_ordinary, _ordinary, *(_makers(draw.dtype) if plain else ())])
    return _case(draw, maker, shape, ends, **keywords)


DIFF = set_apart(Op("diff", NUMERIC, _reference, _sweep, _draw, "utility", "2024.12"), own_check)
