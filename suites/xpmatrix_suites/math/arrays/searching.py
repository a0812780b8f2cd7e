"""The searching functions."""

import bisect
import functools
import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import INDEX, REAL, promote
from xpmatrix.inputs import Fill, large, shuffled
from xpmatrix.model import Array, Call, Shape, arrays_in, call
from xpmatrix.ops import Capability, LeftOpen, MustRaise, Op, declare, kinds, require
from xpmatrix.ops.argument import ABSENT, Argument, Chooser, Features, Given, fitted
from xpmatrix.oracle import Exactly, Expectation, Parts
from xpmatrix.oracle.carry import choice
from ..statistics.large import along_axes, ranked
from ..statistics.record import ANY_AXES, KEEPDIMS, rows_of
from . import values
from .probed import as_a_tuple, tupled
from .rules import Axes, common_shape, promoted, stretched

_searching = functools.partial(declare, section="searching")
_LONG_LANES = {**kinds.SHAPES, "block": [(3, 4, 20), (4, 4)]}


def _position_of(best: Callable[..., Any]) -> Op:
    name = f"arg{best.__name__}"

    def right(x: Array, /, *, axis: int | None = None, keepdims: bool = False) -> Expectation:
        rows, arrange = rows_of(x, axis, keepdims)
        values.require_ordered(x)
        if not rows.shape[1] or values.has_both_zeros(x):
            raise LeftOpen("there is no element to choose, or zeros of both signs")
        found = [lane.index(best(lane)) for lane in rows.tolist()]
        return Exactly(arrange(np.array(found, np.int64)), INDEX)

    def hard_inputs(fill: Fill) -> Iterator[Call]:
        # The answer lies at the far end, where a short counter or a dropped tail would miss it.
        x = fill.between(8200, 40, 60)
        x[-1] = best([30, 70])
        yield call(name, x)
        # In a longer lane the lowest or the highest value wins, and the others never decide.
        yield call(name, values.neighbours(fill.dtype), axis=-1)
        yield from values.unordered(name, fill)

    x = kinds.Data("x", values.ORDERED, shapes=_LONG_LANES)
    return _searching(
        name,
        right,
        x,
        kinds.Axis(none=True),
        KEEPDIMS,
        dtypes=REAL,
        sweep=hard_inputs,
        large=along_axes(name, ranked(best(1, -1)), several=False),
    )


def count_nonzero(x: Array, /, *, axis: Axes | None = None, keepdims: bool = False) -> Expectation:
    rows, arrange = rows_of(x, axis, keepdims)
    values.require_comparable(x)
    counts = [len(lane) - lane.count(0) for lane in rows.tolist()]
    return Exactly(arrange(np.array(counts, np.int64)), INDEX)


def nonzero(x: Array, /) -> Expectation:
    if not x.ndim:
        raise MustRaise("the array has no axis")
    values.require_comparable(x)
    places = np.fromiter(itertools.compress(itertools.count(), x.ravel().tolist()), np.int64)
    strides = (math.prod(x.shape[axis + 1 :]) or 1 for axis in range(x.ndim))
    pairs = zip(strides, x.shape, strict=True)
    return Parts([Exactly(places // stride % (side or 1), INDEX) for stride, side in pairs])


def searchsorted(
    x1: Array, x2: Any, /, *, side: str = "left", sorter: Array | None = None
) -> Expectation:
    table, sought = promoted(x1, x2)
    require(table.ndim == 1, "the table has one axis")
    values.require_ordered(table, sought)
    if values.has_both_zeros(table, sought):
        raise LeftOpen("the order of signed zeros")
    entries = table.tolist()
    if sorter is not None:
        require(sorted(sorter.tolist()) == list(range(len(entries))), "not a permutation")
        entries = [entries[i] for i in sorter.tolist()]
    require(entries == sorted(entries), "the table is not sorted")
    search = {"left": bisect.bisect_left, "right": bisect.bisect_right}[side]
    found = np.array([search(entries, value) for value in sought.ravel().tolist()], np.int64)
    since = "" if isinstance(x2, np.ndarray) else "2025.12"
    return Exactly(found.reshape(sought.shape), INDEX).needing(since)


class _Table(kinds.Data):
    def fit(self, given: Given) -> Any:
        x1 = given["x1"]
        return x1 if given.get("sorter") is not None else np.sort(x1, stable=True)


class _Sorter(kinds.Choice):
    def fit(self, given: Given) -> Any:
        sorter = given[self.name]
        return (
            sorter if sorter is None else np.argsort(given["x1"], stable=True).astype(sorter.dtype)
        )


_TABLES = {"vector": [(60,), (7,), (1,)], "empty": [(0,)], kinds.LARGE: [(8193,)]}
_SORTERS: Features[Any] = {
    "default": [ABSENT, None],
    **{t: [np.zeros(0, t)] for t in ("int64", "int32")},
}
_SEARCH = (
    _Table("x1", values.ORDERED, shapes=_TABLES, min_rank=1, max_rank=1),
    kinds.Operand(
        values=values.ORDERED,
        shapes={"vector": [(40,)], **_LONG_LANES},
        broadcasts=False,
        scalars="second",
    ),
    kinds.keyword("side", "left", "right"),
    _Sorter("sorter", _SORTERS),
)


def _searchable(fill: Fill, made: Call) -> Call:
    """With a table that is in order, and values that lie on its entries as well as between them."""
    table, sought = made.args
    values.require_few_pairs(table, sought)
    holds = kinds.is_array(sought) and promote(table.dtype.name, sought.dtype.name) == sought.dtype
    if table.size and holds:
        sought = fill.sprinkle(sought, table.astype(sought.dtype), 0.5)
    elif table.size and not kinds.is_array(sought):
        table = np.append(table[1:], np.array(sought, table.dtype))
    return fitted(_SEARCH, Call(made.op, (table, sought), made.kwargs))


def where(condition: Array, x1: Any, x2: Any, /) -> Expectation:
    require(condition.dtype == bool, "the condition is boolean")
    operands = [condition, *promoted(x1, x2)]
    shape = common_shape(operand.shape for operand in operands)
    chosen, first, result = (stretched(operand, shape) for operand in operands)
    np.copyto(result, first, where=chosen)
    arrays_only = isinstance(x1, np.ndarray) and isinstance(x2, np.ndarray)
    return Exactly(result, sources=[x1, x2]).needing("" if arrays_only else "2024.12")


class _Alternative(kinds.Operand):
    """It settles the condition too."""

    def choose(self, chooser: Chooser, given: Given) -> Any:
        second = super().choose(chooser, given)
        shape = np.broadcast(given["x1"], second).shape
        shapes = {
            "equal": [shape],
            "stretched": [kinds.thinned(shape, 1), ()],
            "stretching": [(2, *shape)],
        }
        own = chooser.choose("condition", shapes, lambda draw: draw.broadcastable(shape))
        given["condition"] = shuffled(chooser.fill, np.array([True, False]), own)
        return second

    def check(self, given: Given) -> str:
        shapes = {array.shape for array in arrays_in(given)}
        return super().check(given) or ("broadcast" if len(shapes) > 1 else "")


def _mostly_true(fill: Fill, shape: Shape, length: int = 0) -> Array:
    return large.thinned_units(fill, shape, 0.95)


def _large_nonzeros(fill: Fill, size: int) -> Iterator[Call]:
    return (call("nonzero", _mostly_true(fill, s(size))) for s in (large.line, large.matrix))


def _large_searches(fill: Fill, size: int) -> Iterator[Call]:
    """A few values in a long table, its last among them; then many in a short one."""
    table = large.ascending(fill, large.line(size))
    yield call("searchsorted", table, table[np.linspace(0, table.size - 1, 7).astype(int)].copy())
    sought = large.ordinary(fill, large.matrix(size))
    yield call("searchsorted", np.sort(sought.flat[:7]), sought, side="right")


def _large_choices(fill: Fill, size: int) -> Iterator[Call]:
    for shape, last in ((large.line(size),) * 2, (large.matrix(size), large.matrix(size)[1:])):
        operands = large.ordinary(fill, shape), large.ordinary(fill, last)
        yield call("where", large.ordinary(fill.of("bool"), shape), *operands)


_COUNTED = kinds.Data(
    "x",
    replace(values.COMPARED, hard={"zeros": lambda fill, shape: kinds.blank(shape, fill.dtype)}),
    shapes=_LONG_LANES,
)
OPS = (
    _position_of(max),
    _position_of(min),
    _searching(
        "count_nonzero",
        count_nonzero,
        _COUNTED,
        ANY_AXES,
        KEEPDIMS,
        since="2024.12",
        large=along_axes("count_nonzero", [_mostly_true]),
    ),
    _searching(
        "nonzero",
        {"nonzero": nonzero, **as_a_tuple()},
        _COUNTED,
        capability=lambda call: Capability.DATA_DEPENDENT_SHAPES,
        sweep=tupled("nonzero"),
        large=_large_nonzeros,
    ),
    _searching(
        "searchsorted",
        searchsorted,
        *_SEARCH,
        dtypes=REAL,
        since="2023.12",
        constrain=_searchable,
        large=_large_searches,
        batched=True,
    ),
    _searching(
        "where",
        where,
        Argument("condition"),
        kinds.Data("x1"),
        _Alternative(),
        large=_large_choices,
        carry=choice,
        batched=True,
    ),
)
