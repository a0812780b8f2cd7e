"""Records of the statistical functions, and of ``all`` and ``any``."""

from collections.abc import Callable
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import FLOATING, NUMERIC, REAL, REAL_FLOATING
from xpmatrix.inputs import Axis as Axes
from xpmatrix.inputs import Lanes, Values, out_of_range
from xpmatrix.model import Array, Call, DType, dtype_info
from xpmatrix.ops import LeftOpen, Op, require
from xpmatrix.ops.argument import ABSENT
from xpmatrix.ops.kinds import Axis, Choice, keyword
from xpmatrix.oracle import Close, Exactly, Expectation, integer_sums, sums
from xpmatrix.oracle.carry import Node, perturbed, polynomial
from . import large, values
from .record import RESULT_DTYPE, lanes_of, reduction, rows_of

_KEEPS_PRECISION_SINCE = "2023.12"


def _cast(rows: Array, name: str) -> Array:
    """The input in the dtype that it is accumulated in."""
    source, target = dtype_info(rows), dtype_info(name)
    if target.integer:
        exact = rows.astype(object)
        held = source.integer and integer_sums.Reach(exact, exact, exact).fits(name)
    else:
        held = target.complex or not source.complex
        held = held and bool((np.isfinite(rows.astype(name)) == np.isfinite(rows)).all())
    if not held:
        raise LeftOpen(f"the standard leaves this cast to {name} open")
    return rows.astype(name)


def accumulate(
    rows: Array,
    dtype: DType | None,
    arrange: Callable[[Array], Array],
    *,
    multiply: bool = False,
    running: bool = False,
) -> Expectation:
    """The sum or product of each row, put into the result's shape by `arrange`."""
    name = dtype.name if dtype else rows.dtype.name
    terms = _cast(rows, name) if dtype else rows
    if not dtype_info(name).floating:
        exact = integer_sums.product if multiply else integer_sums.total
        reach = exact(terms, running=running).rearranged(arrange)
        return reach.expect(name) if dtype else reach.expect_widened(name)
    wide = sums.product if multiply else sums.total
    estimate = wide(terms, name, running=running).rearranged(arrange)
    widened = "" if dtype or running else _KEEPS_PRECISION_SINCE
    # A sum may start from +0, so only a product fixes the sign of a zero.
    return estimate.expect(
        name, rows.size, by_parts=not multiply, zero_sign=multiply, widened_before=widened
    )


def _folds(name: str, terms: Values, running_since: str) -> tuple[Op, Op]:
    """``sum`` or ``prod``, and its cumulative form."""
    multiply = name == "prod"

    def whole(x: Array, /, *, axis: Axes = None, dtype: Any = None, keepdims: bool = False) -> Any:
        rows, arrange = rows_of(x, axis, keepdims)
        return accumulate(rows, dtype, arrange, multiply=multiply)

    def running(
        x: Array, /, *, axis: Axes = None, dtype: Any = None, include_initial: bool = False
    ) -> Expectation:
        if x.ndim == 0:
            raise LeftOpen("the standard leaves a zero-dimensional input open")
        require(axis is not None or x.ndim == 1, "an input of several dimensions needs an axis")
        lanes = lanes_of(x, axis)
        rows = lanes.gather(x)
        if include_initial:
            rows = np.concatenate([np.full((len(rows), 1), multiply, x.dtype), rows], axis=1)
        arrange = lanes.resized(rows.shape[1]).scatter
        return accumulate(rows, dtype, arrange, multiply=multiply, running=True)

    fields: dict[str, Any] = {"dtypes": NUMERIC, "carry": polynomial}
    fields["large_values"] = (large.factors,) if multiply else large.SUMMED
    return reduction(name, whole, terms, RESULT_DTYPE, **fields), reduction(
        f"cumulative_{name}",
        running,
        terms,
        RESULT_DTYPE,
        axis=Axis(optional="for a vector"),
        flag=keyword("include_initial", False, True),
        since=running_since,
        **fields,
    )


def _extremum(pick: Callable[[list[Any]], Any], sign: int) -> Op:
    def right(x: Array, /, *, axis: Axes = None, keepdims: bool = False) -> Expectation:
        rows, arrange = rows_of(x, axis, keepdims)
        if not rows.shape[1]:
            raise LeftOpen("the standard leaves the extremum of no elements open")
        winners = np.array([pick(row) for row in rows.tolist()], x.dtype)
        if dtype_info(x).floating:
            winners[np.isnan(rows).any(-1)] = np.nan
        return Exactly(arrange(winners), zero_sign=False)

    return reduction(
        pick.__name__,
        right,
        values.ranked(sign),
        dtypes=REAL,
        extreme_lanes=240,
        large_values=(*large.ranked(sign), large.with_nan),
    )


def _truth(decide: Callable[[list[Any]], bool], **fields: Any) -> Op:
    def right(x: Array, /, *, axis: Axes = None, keepdims: bool = False) -> Expectation:
        rows, arrange = rows_of(x, axis, keepdims, strict_since="2021.12")
        if dtype_info(x).floating and ((x != 0) & (abs(x) < dtype_info(x).limits.tiny)).any():
            raise LeftOpen("a subnormal may be flushed to zero")
        return Exactly(arrange(np.array([decide(row) for row in rows.tolist()], bool)))

    fields |= {"section": "utility", "large_values": large.truths(decide([]))}
    return reduction(decide.__name__, right, values.truths(decide([])), **fields)


def _mean(x: Array, /, *, axis: Axes = None, keepdims: bool = False) -> Expectation:
    rows, arrange = rows_of(x, axis, keepdims)
    expectation = sums.average(rows).rearranged(arrange).expect(x.dtype.name, x.size)
    return expectation.needing("2024.12" if dtype_info(x).complex else "")


def _no_freedom(call: Call) -> str:
    x, axis, correction = call.args[0], call.kwargs.get("axis"), call.kwargs.get("correction", 0)
    valid = correction and x.size and not out_of_range(axis, x.ndim)
    return "degrees-of-freedom" if valid and Lanes(x.shape, axis).length <= correction else ""


def _corrections(dtype: str, given: dict[str, Any]) -> dict[str, list[Any]]:
    x, axis = given["x"], given.get("axis")
    count = 0 if out_of_range(axis, x.ndim) else Lanes(x.shape, axis).length
    every = [count, count + 1.5] * bool(count)
    return {"default": [ABSENT, 0], "one": [1], "fraction": [1.5], "all": every}


def _variance_or_root(name: str, squared: Op | None = None) -> Op:
    def right(
        x: Array, /, *, axis: Axes = None, correction: float = 0, keepdims: bool = False
    ) -> Any:
        rows, arrange = rows_of(x, axis, keepdims)
        estimate = sums.variance(rows, correction)
        estimate = sums.root(estimate, x.dtype.name) if squared else estimate
        return estimate.rearranged(arrange).expect(x.dtype.name, x.size)

    def moved(node: Node, exact: Close) -> Array:
        """A standard deviation is a norm of the deviations, and centring shortens any error."""
        given = node.call.kwargs
        rows, arrange = rows_of(
            node.operands[0].radius, given.get("axis"), given.get("keepdims", False)
        )
        shift = arrange(np.sqrt((rows**2).sum(-1) / (rows.shape[1] - given.get("correction", 0))))
        return shift if squared else shift * (2 * np.sqrt(exact.values) + shift)

    correction = Choice("correction", _corrections, lambda draw, given: draw.integer(0, 12) / 2)
    fields: dict[str, Any] = {"dtypes": REAL_FLOATING, "classify": _no_freedom}
    fields["carry"] = perturbed(moved)
    if squared:
        fields["explain"] = squared.with_same_arguments
    return reduction(
        name,
        right,
        values.DEVIATIONS,
        correction,
        large_values=large.SQUARED,
        **fields,
    )


_VAR, _ALL = _variance_or_root("var"), _truth(all)
OPS = (
    *_folds("prod", values.FACTORS, "2024.12"),
    *_folds("sum", values.TERMS, "2023.12"),
    _extremum(max, 1),
    _extremum(min, -1),
    reduction(
        "mean", _mean, values.TERMS, dtypes=FLOATING, large_values=large.AVERAGED, carry=polynomial
    ),
    _variance_or_root("std", _VAR),
    _VAR,
    _ALL,
    _truth(any, explain=_ALL.with_same_arguments),
)
