"""The sorting functions. The order of nan and of signed zeros is left open."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import INDEX, REAL
from xpmatrix.inputs import Fill, Lanes, large, shuffled
from xpmatrix.model import Array, Call, Traits, call, dtype_info
from xpmatrix.model.cases import TIES
from xpmatrix.model.wanted import Output
from xpmatrix.ops import Case, Cost, Op, declare
from xpmatrix.ops.argument import ABSENT
from xpmatrix.ops.kinds import SHAPES, Axis, Data, keyword
from xpmatrix.oracle import Exactly, Expectation, Fault, Form, Holds, Remark
from xpmatrix.oracle.expectation import restated
from .rules import axis_of, gather, replaced
from .values import ORDERED, has_both_zeros, require_ordered, unordered


def _each_lane(x: Array, axis: int, change: Callable[[list[Any]], list[Any]], dtype: Any) -> Array:
    lanes = Lanes(x.shape, axis)
    return lanes.scatter(np.array([change(lane) for lane in lanes.gather(x).tolist()], dtype))


def _sorted(x: Array, axis: int, descending: bool) -> Array:
    return _each_lane(x, axis, lambda lane: sorted(lane, reverse=descending), x.dtype)


def sort(
    x: Array, /, *, axis: int = -1, descending: bool = False, stable: bool = True
) -> Expectation:
    axis = axis_of(axis, x.ndim)
    require_ordered(x)
    return Exactly(_sorted(x, axis, descending), zero_sign=not has_both_zeros(x))


def argsort(
    x: Array, /, *, axis: int = -1, descending: bool = False, stable: bool = True
) -> Expectation:
    axis = axis_of(axis, x.ndim)
    require_ordered(x)
    unstable = _any_order_of_ties(x, axis, descending)
    if not stable or has_both_zeros(x):
        return unstable

    def order(lane: list[Any]) -> list[int]:
        # Python's sort is stable in both directions.
        return sorted(range(len(lane)), key=lane.__getitem__, reverse=descending)

    return _StableOrder(_each_lane(x, axis, order, np.int64), INDEX, unstable=unstable)


@dataclass(eq=False, kw_only=True)
class _StableOrder(Exactly):
    unstable: Expectation

    def judge(self, value: Any, traits: Traits) -> Iterator[Remark]:
        for remark in super().judge(value, traits):
            # Which ties an unstable sort swaps depends on the width of the CPU's vectors.
            if isinstance(remark, Fault) and not list(self.unstable.judge(value, traits)):
                yield replace(remark, part=TIES, elements=None, behind=None)
            else:
                yield remark


def _any_order_of_ties(x: Array, axis: int, descending: bool) -> Expectation:
    def rule(order: Any, traits: Traits) -> Iterable[Remark]:
        if misformed := list(Form(x.shape, INDEX).judge(order, traits)):
            return misformed
        each_once = Exactly(np.indices(x.shape)[axis], ())
        if faults := list(each_once.judge(_sorted(order, axis, False), traits)):
            return restated(faults, "no permutation", call("sort", Output(), axis=axis))
        in_order = Exactly(_sorted(x, axis, descending), zero_sign=False)
        taken = gather(x, x.shape, lambda *i: replaced(i, axis, order.astype(np.intp)))
        of = call("take_along_axis", x, Output(), axis=axis)
        return restated(in_order.judge(taken, traits), "the indices do not sort", of)

    return Holds(rule)


def _record(right: Callable[..., Expectation]) -> Op:
    name = right.__name__

    def hard_inputs(fill: Fill) -> Iterator[Call | Case]:
        # Short lanes go to insertion sorts, which are stable whatever was asked for.
        yield call(name, fill.tied((300, 2)), axis=0, stable=True)
        yield Case(call(name, fill.tied(8200), descending=True, stable=True), cost=Cost.EXTRA)
        yield from unordered(name, fill)
        if dtype_info(fill.dtype).floating:
            zeros = shuffled(fill, np.array([0.0, -0.0, 1, -1], fill.dtype), (40,))
            yield call(name, zeros, stable=True)

    def large_inputs(fill: Fill, size: int) -> Iterator[Call]:
        yield call(name, large.varied(fill, large.line(size)))
        yield from (call(name, large.ordinary(fill, large.matrix(size)), axis=a) for a in (0, -1))
        yield call(name, large.ordinary(fill, large.line(size)), descending=True)

    x = Data("x", ORDERED, shapes={**SHAPES, "block": [(3, 4, 40), (4, 4)]}, min_rank=1)
    keywords = (Axis(), keyword("descending", False, True), keyword("stable", ABSENT, True, False))
    return declare(
        name,
        right,
        x,
        *keywords,
        dtypes=REAL,
        section="sorting",
        sweep=hard_inputs,
        large=large_inputs,
    )


OPS = (_record(argsort), _record(sort))
