"""The searching functions."""

import bisect
import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import INDEX, REAL
from xpmatrix.inputs.draw import Draw
from xpmatrix.inputs.fill import Fill
from xpmatrix.inputs.values import shuffled
from xpmatrix.model.call import Array, Call
from xpmatrix.ops.case import Case
from xpmatrix.ops.checks import ERRORS
from xpmatrix.ops.reference import LeftOpen, MustRaise, require
from xpmatrix.oracle.arrays import Exactly
from xpmatrix.oracle.expectation import Expectation, Parts
from xpmatrix.oracle.ulp import is_subnormal
from xpmatrix_suites.math.arrays.records import (
    BAD_AXIS,
    Checks,
    Function,
    OnArray,
    array_record,
    inner,
    unordered,
)
from xpmatrix_suites.math.arrays.rules import (
    Axes,
    axes_of,
    common_shape,
    lanes,
    promoted,
    stretched,
)
from xpmatrix_suites.math.arrays.shrink import refitting
from xpmatrix_suites.math.arrays.values import (
    COMPARED,
    ORDERED,
    has_both_zeros,
    mixed_pairs,
    neighbours,
    require_comparable,
    require_ordered,
)

SECTION = "searching"
_LANES = (3, 4, 20)
_MOST_SOUGHT = 300


def _reduced(
    x: Array, axis: Axes | None, keepdims: bool, of_lane: Callable[[list[Any]], int]
) -> Expectation:
    axes = list(range(x.ndim)) if axis is None else axes_of(axis, x.ndim)
    shape = [1 if i in axes else n for i, n in enumerate(x.shape) if keepdims or i not in axes]
    found = [of_lane(lane) for lane in lanes(x, axes)]
    return Exactly(np.array(found, np.int64).reshape(shape), INDEX)


def _first(best: Callable[[list[Any]], Any]) -> Callable[..., Expectation]:
    def right(x: Array, /, *, axis: int | None = None, keepdims: bool = False) -> Expectation:
        require_ordered(x)
        if not (x.size if axis is None else x.shape[axes_of(axis, x.ndim)[0]]):
            raise LeftOpen("there is no element to choose")
        if has_both_zeros(x):
            raise LeftOpen("the order of signed zeros")
        return _reduced(x, axis, keepdims, lambda lane: lane.index(best(lane)))

    return right


def _arg_forms(f: Function, x: Array, fill: Fill) -> Iterator[Call]:
    yield f(x)
    if x.ndim:
        yield f(x, axis=x.ndim - 1)
        yield f(x, axis=inner(x), keepdims=True)
        yield f(x, axis=0, keepdims=False)
    yield f(x, keepdims=True)


def _arg_extras(f: Function, fill: Fill) -> Iterator[Call]:
    # The answer lies at the far end, where a short counter or a dropped tail would miss it.
    for sign in (1, -1):
        x = fill.between(8200, 40, 60)
        x[-1] = 50 + 20 * sign
        yield f(x)
    # In a longer lane the lowest or the highest value wins, and the others never decide.
    yield f(neighbours(fill.dtype), axis=-1)


def _arg_drawn(f: Function, x: Array, draw: Draw) -> Call:
    return f(x, axis=draw.choice([draw.axis(x.ndim), None]), keepdims=draw.boolean())


def count_nonzero(x: Array, /, *, axis: Axes | None = None, keepdims: bool = False) -> Expectation:
    require_comparable(x)
    return _reduced(x, axis, keepdims, lambda lane: len(lane) - lane.count(0))


def _count_forms(f: Function, x: Array, fill: Fill) -> Iterator[Call]:
    yield f(x)
    if x.ndim:
        yield f(x, axis=inner(x))
        yield f(x, axis=(-1, 0)[: x.ndim], keepdims=True)
        yield f(x, axis=0)
    yield f(x, keepdims=True)
    yield f(x, axis=())


def _count_drawn(f: Function, x: Array, draw: Draw) -> Call:
    axis = draw.choice([draw.axes(x.ndim), draw.axis(x.ndim), None])
    return f(x, axis=axis, keepdims=draw.boolean())


def nonzero(x: Array, /) -> Expectation:
    if not x.ndim:
        raise MustRaise("the array has no axis")
    require_comparable(x)
    everywhere = itertools.product(*map(range, x.shape))
    found = np.array(list(itertools.compress(everywhere, x.ravel().tolist())), np.int64)
    return Parts([Exactly(column, INDEX) for column in found.reshape(-1, x.ndim).T])


def _nonzero_extras(f: Function, fill: Fill) -> Iterator[Call | Case]:
    yield f(np.zeros((2, 3), fill.dtype))
    yield Case(f(np.ones((), fill.dtype)), ERRORS)


def searchsorted(
    x1: Array, x2: Any, /, *, side: str = "left", sorter: Array | None = None
) -> Expectation:
    table, sought = promoted(x1, x2)
    require(table.ndim == 1, "the table has one axis")
    require_ordered(table, sought)
    if has_both_zeros(table, sought):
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


def _sorter(table: Array, dtype: Any) -> Array:
    return np.argsort(table, kind="stable").astype(dtype)


def _search_forms(f: Function, x: Array, fill: Fill) -> Iterator[Call]:
    table = x.ravel()
    # On, between and beyond the entries.
    sought = shuffled(fill, x, (min(x.size, _MOST_SOUGHT),))
    sought = fill.sprinkle(sought, fill.between(8, 1, 120))
    ordered = np.sort(table)
    yield f(ordered, sought)
    yield f(ordered, shuffled(fill, sought, x.shape) if x.size <= _MOST_SOUGHT else sought[None])
    yield f(ordered[len(table) // 3 :], sought, side="right")
    yield f(table, sought, sorter=_sorter(table, "int64"))
    yield f(table, sought, side="right", sorter=_sorter(table, "int32"))


def _search_extras(f: Function, fill: Fill) -> Iterator[Call | Case]:
    table = np.sort(fill.between(7, 1, 50))
    yield f(table, table[3].item(), side="right")
    yield Case(f(table, table[3, ...], side="left"), "zero-dim")
    yield f(table[:0], table)
    yield f(table, fill.between(8200, 1, 60))
    for pair in mixed_pairs(fill, REAL):
        first, second = (np.where(is_subnormal(a) | (a != a) | (a == 0), 1, a) for a in pair)
        yield f(np.sort(first, axis=None), second.ravel())
    if table.dtype.kind == "f" and fill.depth:
        yield f(table, np.array([np.nan], table.dtype))


def _refit_search(node: Call) -> Call:
    table, sought = node.args
    if (sorter := node.kwargs.get("sorter")) is None:
        return Call(node.op, (np.sort(table), sought), node.kwargs)
    return Call(node.op, node.args, {**node.kwargs, "sorter": _sorter(table, sorter.dtype)})


def where(condition: Array, x1: Any, x2: Any, /) -> Expectation:
    require(condition.dtype == bool, "the condition is boolean")
    operands = [condition, *promoted(x1, x2)]
    shape = common_shape(operand.shape for operand in operands)
    chosen, first, result = (stretched(operand, shape) for operand in operands)
    np.copyto(result, first, where=chosen)
    arrays_only = isinstance(x1, np.ndarray) and isinstance(x2, np.ndarray)
    return Exactly(result).needing("" if arrays_only else "2024.12")


def _where_forms(f: Function, x: Array, fill: Fill) -> Iterator[Call]:
    condition, other = fill.ordinary(x.shape, "bool"), shuffled(fill, x, x.shape)
    thin = tuple(1 if i % 2 else side for i, side in enumerate(x.shape))
    yield f(condition, x, other)
    yield f(shuffled(fill, np.array([True, False]), thin), x, shuffled(fill, x, x.shape[-1:]))
    yield f(condition, x, shuffled(fill, x, ()).item())
    yield f(condition, shuffled(fill, x, ()).item(), other)


def _where_extras(f: Function, fill: Fill) -> Iterator[Call]:
    for first, second in mixed_pairs(fill):
        yield f(fill.ordinary(first.shape, "bool"), first, second)
    condition, x = np.array([True, False, True]), fill.ordinary(3)
    yield f(condition[:, None], x[0, ...], x)
    if x.dtype.kind in "fc":
        yield from (f(condition, x, scalar) for scalar in (2, 0.1, 1.5 - 2j))
        yield f(condition, -0.0, x)


def _where_drawn(f: Function, x: Array, draw: Draw) -> Call:
    condition = draw.ordinary(draw.broadcastable(x.shape), "bool")
    other = shuffled(draw, x, draw.broadcastable(x.shape))
    return f(condition, x, other) if draw.boolean() else f(condition, other, x)


_ARG_CASES = OnArray(
    _arg_forms, _arg_drawn, [_arg_extras, BAD_AXIS, unordered], 0, ORDERED, _LANES, computes=True
)

OPS = (
    array_record("argmax", SECTION, _first(max), _ARG_CASES, dtypes=REAL),
    array_record("argmin", SECTION, _first(min), _ARG_CASES, dtypes=REAL),
    array_record(
        "count_nonzero",
        SECTION,
        count_nonzero,
        OnArray(_count_forms, _count_drawn, [BAD_AXIS], values=COMPARED, shape=_LANES),
        since="2024.12",
    ),
    array_record(
        "nonzero",
        SECTION,
        nonzero,
        OnArray(
            lambda f, x, fill: [f(x)],
            extras=[_nonzero_extras],
            min_rank=1,
            values=COMPARED,
            shape=_LANES,
        ),
    ),
    array_record(
        "searchsorted",
        SECTION,
        searchsorted,
        OnArray(_search_forms, extras=[_search_extras], min_rank=1, values=ORDERED, computes=True),
        dtypes=REAL,
        since="2023.12",
        own_check=Checks(promoting=slice(2)),
        candidates=refitting(_refit_search),
    ),
    array_record(
        "where",
        SECTION,
        where,
        OnArray(_where_forms, _where_drawn, [_where_extras], computes=True),
        own_check=Checks(promoting=slice(1, 3), broadcasting=slice(3)),
    ),
)
