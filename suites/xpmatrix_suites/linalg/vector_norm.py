"""The norms of vectors, of every order."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import FLOATING, real_of
from xpmatrix.inputs import Axis
from xpmatrix.model import Array, dtype_info
from xpmatrix.ops.argument import ABSENT
from xpmatrix.ops.kinds import Choice
from xpmatrix.oracle import Close, Expectation, Unspecified, widen
from xpmatrix.oracle.carry import Node, perturbed
from xpmatrix.oracle.sums import Estimate, finite_part
from xpmatrix_suites.math.statistics.large import SQUARED, equal
from xpmatrix_suites.math.statistics.record import ANY_AXES, reduction, rows_of
from xpmatrix_suites.math.statistics.values import SQUARED_TERMS
from .cases import SECTION

# OpenCL's limits for hypot and pow.
_MODULUS_ULPS = 4
_POW_ULPS = 16
NO_ELEMENTS = "the standard leaves the extremum of no elements open"


def _power_sum(sizes: Array, order: float, limits: "np.finfo[Any]") -> tuple[Array, Any, Any]:
    """``sum(sizes ** p) ** (1 / p)``, its roundings, and where its powers are out of range."""
    # A zero adds no rounding, which matters where half precision has so few digits.
    count = np.maximum((sizes != 0).sum(-1) if limits.bits == 16 else sizes.shape[-1], 1)
    values = (sizes**order).sum(-1) ** (1 / np.longdouble(order))
    exponents = abs(np.frexp(finite_part(sizes))[1]).max(-1, initial=0) + 1
    growth = np.log2(count) / min(abs(order), 1)
    roundings = count + 2 * _MODULUS_ULPS
    if order not in (1, 2):
        # Rounding p or 1 / p changes a power by u times its logarithm.
        roundings = (count + _POW_ULPS) / min(abs(order), 1) + _POW_ULPS + _MODULUS_ULPS
        roundings = roundings + 2 * exponents + growth
    out_of_range = exponents * max(abs(order), 2) + growth > -limits.minexp
    # A sum of powers that is scaled by its largest term divides inf by inf.
    return values, roundings, out_of_range | (np.isinf(sizes).any(-1) & (order != 1))


def lane_norms(rows: Array, order: float) -> Estimate:
    limits, sizes = dtype_info(rows).limits, abs(widen(rows))
    subnormal = ((sizes > 0) & (sizes < limits.tiny)).any(-1)
    if order == 0:
        counts = (rows != 0).sum(-1).astype(float)
        return Estimate(counts, 0 * counts, counts).opened(subnormal)
    roundings: Any = _MODULUS_ULPS if dtype_info(rows).complex else 0
    unsettled: Any = False
    if math.isinf(order):
        values = sizes.max(-1) if order > 0 else sizes.min(-1)
    else:
        values, roundings, unsettled = _power_sum(sizes, order, limits)
    # hypot(inf, nan) is inf, so a nan settles a norm only where no infinity stands beside it.
    unsettled = np.where(np.isnan(rows).any(-1), np.isinf(rows).any(-1), unsettled | subnormal)
    if order < 0:
        unsettled |= np.isnan(rows).any(-1) & (rows == 0).any(-1)
    size = finite_part(np.asarray(values))
    return Estimate(values, roundings * float(limits.eps) * size, size).opened(unsettled)


def vector_norm(
    x: Array, /, *, axis: Axis = None, keepdims: bool = False, ord: float = 2
) -> Expectation:
    rows, arrange = rows_of(x, axis, keepdims)
    if not rows.shape[1] and (ord < 0 or math.isinf(ord)):
        return Unspecified(NO_ELEMENTS)
    return lane_norms(rows, ord).rearranged(arrange).expect(real_of(x.dtype.name), x.size)


def _moved(node: Node, exact: Close) -> Any:
    """By the triangle inequality, which holds from the order 1 on."""
    of_errors = node.on(lambda each: each.radius.astype(float))
    is_norm = node.call.kwargs.get("ord", 2) >= 1
    return of_errors.values if is_norm and isinstance(of_errors, Close) else np.inf


_ORDERS = {
    "default": [ABSENT, 2],
    **{repr(order): [order] for order in (math.inf, -math.inf, 0, 3)},
    "1": [1, 1.0],
    "negative": [-1, -2, -0.5],
    "fraction": [0.5, 2.5],
}
OPS = (
    reduction(
        "linalg.vector_norm",
        vector_norm,
        SQUARED_TERMS,
        Choice("ord", _ORDERS, lambda draw, given: draw.integer(-8, 12) / 2),
        axis=replace(ANY_AXES, checked=False),
        large_values=(*SQUARED, equal),
        dtypes=FLOATING,
        section=SECTION,
        carry=perturbed(_moved),
    ),
)
