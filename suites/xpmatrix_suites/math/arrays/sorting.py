"""The sorting functions. The order of nan and of signed zeros is left open."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import INDEX, REAL
from xpmatrix.inputs.draw import Draw
from xpmatrix.inputs.fill import Fill
from xpmatrix.inputs.values import shuffled
from xpmatrix.model.call import Array, Call, call
from xpmatrix.model.traits import Traits
from xpmatrix.model.wanted import Output
from xpmatrix.oracle.arrays import Exactly, Form
from xpmatrix.oracle.expectation import Expectation, Fault, Holds, Remark
from xpmatrix_suites.math.arrays.records import (
    BAD_AXIS,
    Function,
    OnArray,
    array_record,
    inner,
    unordered,
)
from xpmatrix_suites.math.arrays.rules import axis_of, from_lanes, gather, lanes, replaced
from xpmatrix_suites.math.arrays.shrink import smaller_arrays
from xpmatrix_suites.math.arrays.values import ORDERED, has_both_zeros, require_ordered

SECTION = "sorting"


def _sorted(x: Array, axis: int, descending: bool) -> Array:
    rows = [sorted(lane, reverse=descending) for lane in lanes(x, [axis])]
    return from_lanes(rows, x.dtype, x.shape, axis)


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
    if not stable or has_both_zeros(x):
        return _any_order_of_ties(x, axis, descending)
    # Python's sort is stable in both directions.
    rows = [
        sorted(range(len(lane)), key=lane.__getitem__, reverse=descending)
        for lane in lanes(x, [axis])
    ]
    return Exactly(from_lanes(rows, np.int64, x.shape, axis), INDEX)


def _any_order_of_ties(x: Array, axis: int, descending: bool) -> Expectation:
    def faults(right: Exactly, got: Array, of: Call, what: str, traits: Traits) -> list[Fault]:
        return [
            replace(fault, message=f"{what}: {fault.message}", wanted=replace(fault.wanted, of=of))
            for fault in right.judge(got, traits)
            if isinstance(fault, Fault)
        ]

    def rule(order: Any, traits: Traits) -> list[Remark]:
        if misformed := list(Form(x.shape, INDEX).judge(order, traits)):
            return misformed
        each_once = Exactly(np.indices(x.shape)[axis], ())
        in_order = Exactly(_sorted(x, axis, descending), zero_sign=False)
        sorted_order = call("sort", Output(), axis=axis)
        if found := faults(
            each_once, _sorted(order, axis, False), sorted_order, "no permutation", traits
        ):
            return [*found]
        taken = gather(x, x.shape, lambda *i: replaced(i, axis, order.astype(np.intp)))
        of = call("take_along_axis", x, Output(), axis=axis)
        return [*faults(in_order, taken, of, "the indices do not sort", traits)]

    return Holds(rule)


def _forms(f: Function, x: Array, fill: Fill) -> Iterator[Call]:
    yield f(x)
    yield f(x, axis=x.ndim - 1, stable=True)
    yield f(x, descending=True)
    yield f(x, axis=inner(x), stable=False)
    yield f(x, axis=-x.ndim, descending=True, stable=False)


def _extras(f: Function, fill: Fill) -> Iterator[Call]:
    # Short lanes go to insertion sorts, which are stable whatever was asked for.
    yield f(fill.tied((300, 2)), axis=0, stable=True)
    if fill.depth:
        yield f(fill.tied(8200), descending=True, stable=True)
    if np.dtype(fill.dtype).kind == "f":
        yield f(shuffled(fill, np.array([0.0, -0.0, 1, -1], fill.dtype), (40,)), stable=True)


def _drawn(f: Function, x: Array, draw: Draw) -> Call:
    options = {"axis": draw.axis(x.ndim), "descending": draw.boolean(), "stable": draw.boolean()}
    return f(x, **{name: value for name, value in options.items() if draw.boolean()})


def _candidates(node: Call) -> Iterator[Call]:
    """Along the last axis first, so that a fault that needs no keyword is filed without one."""
    (x,), others = node.args, dict(node.kwargs)
    yield Call(node.op, (x.swapaxes(others.pop("axis", -1), -1).copy(),), others)
    yield from smaller_arrays(node)


_CASES = OnArray(
    _forms, _drawn, [_extras, BAD_AXIS, unordered], 1, ORDERED, (3, 4, 40), computes=True
)

OPS = (
    array_record("argsort", SECTION, argsort, _CASES, dtypes=REAL, candidates=_candidates),
    array_record("sort", SECTION, sort, _CASES, dtypes=REAL, candidates=_candidates),
)
