"""The record of ``diff``."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import NUMERIC
from xpmatrix.inputs import Fill, Lanes, Values, large, out_of_range
from xpmatrix.model import Array, Call, Shape, arrays_in, call, dtype_info, eps_of
from xpmatrix.model.calls import with_arrays
from xpmatrix.ops import LeftOpen, declare
from xpmatrix.ops.argument import ABSENT, Chooser, Features, Given
from xpmatrix.ops.checks import value_class
from xpmatrix.ops.kinds import Axis, Choice, Data, blank
from xpmatrix.oracle import Exactly, Expectation, is_subnormal, widen
from xpmatrix.oracle.carry import Node, when_certain
from xpmatrix.oracle.enclosure import Enclosure, Enclosures
from xpmatrix.oracle.expectation import Either
from xpmatrix.oracle.integer_sums import OVERFLOW, Reach
from .record import lanes_of
from .values import TERMS


def _diff(
    x: Array, /, *, axis: int = -1, n: int = 1, prepend: Any = None, append: Any = None
) -> Expectation:
    lanes_of(x, axis, "2024.12")
    pieces = [piece for piece in (prepend, x, append) if piece is not None]
    if any(piece.dtype != x.dtype for piece in pieces):
        raise LeftOpen("the standard leaves ends of another dtype open")
    joined = np.concatenate(pieces, axis)
    lanes = Lanes(joined.shape, axis)
    if n > lanes.length:
        raise LeftOpen("the standard's formula gives the result a negative length")
    if n == 0 and len(pieces) > 1:
        raise LeftOpen("no difference is computed, so the ends may be left off")
    rows, arrange = lanes.gather(joined), lanes.resized(lanes.length - n).scatter
    stepwise = Exactly(arrange(_differences(rows, n)))
    if n < 2 or not dtype_info(x).half:
        return stepwise
    return Either(
        stepwise, Exactly(arrange(_differences(rows.astype("float32"), n)).astype(x.dtype))
    )


def _differences(rows: Array, order: int) -> Array:
    for _ in range(order):
        # Python's own subtraction. Rounding a double difference to single rounds only once.
        exact = rows[:, 1:].astype(object) - rows[:, :-1].astype(object)
        if dtype_info(rows).integer and not Reach(exact, exact, exact).fits(rows.dtype.name):
            raise LeftOpen(OVERFLOW)
        before, rows = rows, exact.astype(rows.dtype)
        if is_subnormal(before).any() or is_subnormal(rows).any():
            raise LeftOpen("a subnormal may be flushed to zero")
    return rows


def _carried(node: Node) -> Enclosures:
    """As the subtractions that it stands for, each rounded."""
    own, given = when_certain(node), node.call.kwargs
    pieces = [given.get("prepend"), node.call.args[0], given.get("append")]
    if not isinstance(own, Enclosure) or not dtype_info(own.value).real_floating:
        return own
    axis, unit = given.get("axis", -1), eps_of(own.value) / 2
    low, high = (
        np.moveaxis(np.concatenate([widen(getattr(x, end)) for x in pieces if x], axis), axis, 0)
        for end in ("low", "high")
    )
    for _ in range(given.get("n", 1)):
        low, high = low[1:] - high[:-1], high[1:] - low[:-1]
        low, high = low - unit * abs(low), high + unit * abs(high)
    found = Enclosure.between(own.value, np.moveaxis(low, 0, axis), np.moveaxis(high, 0, axis))
    return found.opened(~np.isfinite(own.value))


def _integers(fill: Fill, shape: Shape, order: int, extreme: bool) -> Array:
    """Lanes whose differences up to this order all fit the dtype."""
    info, (count, length) = dtype_info(fill.dtype), shape
    high = info.limits.max if extreme else 100
    if info.signed:
        spread = high >> order
        centre = fill.between((count, 1), spread - high, high - spread)
        return centre + fill.between(shape, -spread, spread)
    if order <= 1:
        return np.sort(fill.between(shape, 0, high))
    # Every difference of a flat run that ends in steep growth is at least zero.
    growth = np.array([0] * length + [1, 8, 64], fill.dtype)[3:]
    return np.asarray(fill.between((count, 1), 0, high // 2) + growth)


def _without_overflow(fill: Fill, made: Call) -> Call:
    x, axis = made.args[0], made.kwargs.get("axis", -1)
    if not dtype_info(x).integer or out_of_range(axis, x.ndim):
        return made
    pieces = arrays_in([made.kwargs.get("prepend"), x, made.kwargs.get("append")])
    ends = np.cumsum([piece.shape[axis] for piece in pieces])
    lanes = Lanes(x.shape, axis).resized(int(ends[-1]))
    order, extreme = made.kwargs.get("n", 1), bool(value_class(pieces))
    joined = lanes.scatter(_integers(fill, (lanes.count, lanes.length), order, extreme))
    new = dict(zip(map(id, pieces), np.split(joined, ends[:-1], axis), strict=True))
    return with_arrays(made, [new[id(array)].copy() for array in arrays_in(made)])


def _extreme(fill: Fill, shape: Shape) -> Array:
    assert TERMS.extreme
    lanes = TERMS.extreme(fill, shape)
    # Clear of the subnormals, where a difference may be flushed.
    floating = dtype_info(lanes).floating
    if not floating or fill.dtype == "float16":
        return lanes
    return np.where(abs(lanes) < 2.0**-60, lanes * 2.0**40, lanes).astype(fill.dtype)


def _signed_zeros(fill: Fill, shape: Shape) -> Array:
    return np.resize(np.array([0.0, -0.0, -0.0, 0.0, 1.0, 1.0]), shape).astype(fill.dtype)


@dataclass(frozen=True, eq=False)
class _End(Data):
    """An array that differs from `x` along the axis alone."""

    def choose(self, chooser: Chooser, given: Given) -> Any:
        x, axis = given["x"], given.get("axis", -1)
        lengths: Features[Any] = {"absent": [ABSENT, None], "given": [2, 1], "empty": [0]}
        length = chooser.choose(self.name, lengths)
        if not isinstance(length, int) or out_of_range(axis, x.ndim):
            return None if length is None else ABSENT
        return blank(Lanes(x.shape, axis).resized(length).shape, chooser.dtype)


def _axis(given: Given) -> Any:
    return given.get("axis", -1)


def _large(fill: Fill, size: int) -> Iterator[Call]:
    for shape, axis in ((large.line(size), 0), (large.matrix(size), 0), (large.matrix(size), -1)):
        if dtype_info(fill.dtype).unsigned:
            yield call("diff", large.ascending(fill, shape), axis=axis)
        else:
            yield call("diff", large.cycled(fill.between(large.PERIOD, -60, 60), shape), axis=axis)


_VALUES = Values(Fill.ordinary, _extreme, TERMS.special, {"zeros": _signed_zeros})
_DIFF = declare(
    "diff",
    _diff,
    Data("x", _VALUES, min_rank=1, along=_axis),
    Axis(),
    Choice("n", {"default": [ABSENT, 1], "higher": [2, 3, 4, 5], "zero": [0]}),
    *(_End(name, _VALUES, passed="keyword", along=_axis) for name in ("prepend", "append")),
    dtypes=NUMERIC,
    section="utility",
    since="2024.12",
    constrain=_without_overflow,
    large=_large,
    carry=_carried,
)


OPS = (_DIFF,)
