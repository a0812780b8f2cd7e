"""What is right for each reduction and running total, under the op's own signature."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import COMPLEX, FLOATING, INTEGER
from xpmatrix.inputs.lanes import Axis, Lanes
from xpmatrix.model.call import Array, DType
from xpmatrix.oracle import integer_sums, sums
from xpmatrix.oracle.arrays import Exactly
from xpmatrix.oracle.expectation import Expectation, Unspecified

_KEEPS_PRECISION_SINCE = "2023.12"


def _cast(rows: Array, name: str) -> Array | None:
    """The input in the dtype that it is accumulated in; None where that cast is left open."""
    source = rows.dtype.name
    if source in COMPLEX and name not in COMPLEX:
        return None
    if name in INTEGER:
        exact = rows.astype(object)
        held = source in INTEGER and integer_sums.Reach(exact, exact, exact).fits(name)
        return rows.astype(name) if held else None
    cast = rows.astype(name)
    return cast if (np.isfinite(cast) == np.isfinite(rows)).all() else None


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
    if terms is None:
        return Unspecified(f"the standard leaves this cast to {name} open")
    if name not in FLOATING:
        exact = integer_sums.product if multiply else integer_sums.total
        reach = exact(terms, running=running).rearranged(arrange)
        return reach.expect(name) if dtype else reach.expect_widened(name)
    wide = sums.product if multiply else sums.total
    estimate = wide(terms, name, running=running).rearranged(arrange)
    # A sum may start from +0, so only a product fixes the sign of a zero.
    return estimate.expect(
        name,
        rows.size,
        by_parts=not multiply,
        zero_sign=multiply,
        widened_before="" if dtype or running else _KEEPS_PRECISION_SINCE,
    )


def reduction(x: Array, axis: Axis, keepdims: bool) -> tuple[Array, Callable[[Array], Array]]:
    """The lanes of `x`, and what puts one result for each into the right shape."""
    lanes = Lanes(x.shape, axis)
    return lanes.gather(x), lambda results: results.reshape(lanes.reduced(keepdims))


def _fold(
    multiply: bool,
    x: Array,
    /,
    *,
    axis: Axis = None,
    dtype: DType | None = None,
    keepdims: bool = False,
) -> Expectation:
    rows, arrange = reduction(x, axis, keepdims)
    return accumulate(rows, dtype, arrange, multiply=multiply)


def _scan(
    multiply: bool,
    x: Array,
    /,
    *,
    axis: int | None = None,
    dtype: DType | None = None,
    include_initial: bool = False,
) -> Expectation:
    if x.ndim == 0:
        return Unspecified("the standard leaves a zero-dimensional input open")
    if axis is None and x.ndim > 1:
        raise ValueError("an input of several dimensions needs an axis")
    lanes = Lanes(x.shape, axis)
    rows = lanes.gather(x)
    if include_initial:
        rows = np.concatenate([np.full((len(rows), 1), multiply, x.dtype), rows], axis=1)
    arrange = lanes.resized(rows.shape[1]).scatter
    return accumulate(rows, dtype, arrange, multiply=multiply, running=True)


def _extremum(
    pick: Callable[[list[Any]], Any], x: Array, /, *, axis: Axis = None, keepdims: bool = False
) -> Expectation:
    rows, arrange = reduction(x, axis, keepdims)
    if not rows.shape[1]:
        return Unspecified("the standard leaves the extremum of no elements open")
    winners = np.array([pick(row) for row in rows.tolist()], x.dtype)
    if x.dtype.kind == "f":
        winners[np.isnan(rows).any(-1)] = np.nan
    return Exactly(arrange(winners), zero_sign=False)


def _truth(
    decide: Callable[[list[Any]], bool], x: Array, /, *, axis: Axis = None, keepdims: bool = False
) -> Expectation:
    rows, arrange = reduction(x, axis, keepdims)
    if x.dtype.kind in "fc" and ((x != 0) & (abs(x) < np.finfo(x.dtype).tiny)).any():
        return Unspecified("a subnormal may be flushed to zero")
    return Exactly(arrange(np.array([decide(row) for row in rows.tolist()], bool)))


def mean(x: Array, /, *, axis: Axis = None, keepdims: bool = False) -> Expectation:
    rows, arrange = reduction(x, axis, keepdims)
    expectation = sums.average(rows).rearranged(arrange).expect(x.dtype.name, x.size)
    return expectation.needing("2024.12") if x.dtype.kind == "c" else expectation


def _spread(
    rooted: bool, x: Array, /, *, axis: Axis = None, correction: float = 0.0, keepdims: bool = False
) -> Expectation:
    rows, arrange = reduction(x, axis, keepdims)
    estimate = sums.variance(rows, correction)
    if rooted:
        estimate = sums.root(estimate, x.dtype.name)
    return estimate.rearranged(arrange).expect(x.dtype.name, x.size)


REFERENCES: dict[str, Callable[..., Expectation]] = {
    "sum": functools.partial(_fold, False),
    "prod": functools.partial(_fold, True),
    "cumulative_sum": functools.partial(_scan, False),
    "cumulative_prod": functools.partial(_scan, True),
    "max": functools.partial(_extremum, max),
    "min": functools.partial(_extremum, min),
    "all": functools.partial(_truth, all),
    "any": functools.partial(_truth, any),
    "mean": mean,
    "var": functools.partial(_spread, False),
    "std": functools.partial(_spread, True),
}
