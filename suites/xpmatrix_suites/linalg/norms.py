"""The norms of matrices, of every order."""

import math
from collections.abc import Iterator

import numpy as np

from xpmatrix.dtypes._standard import real_of
from xpmatrix.inputs import matrices
from xpmatrix.inputs.fill import Fill
from xpmatrix.model.call import Array, Call, call
from xpmatrix.oracle import wide_linalg
from xpmatrix.oracle.expectation import Expectation, Unspecified
from xpmatrix.oracle.sums import Estimate
from xpmatrix_suites.linalg.cases import OnMatrices
from xpmatrix_suites.linalg.limits import eps_of, singular_value_error
from xpmatrix_suites.linalg.vector_norm import NO_ELEMENTS, lane_norms
from xpmatrix_suites.math.statistics.cases import Keywords
from xpmatrix_suites.math.statistics.values import SQUARED_TERMS

_MATRIX_ORDERS = ("nuc", 1, 2, math.inf, -1, -2, -math.inf, "fro")


def _spectral_norms(x: Array, order: float | str) -> Estimate:
    values = wide_linalg.singular_values(x)
    largest = values.max(-1, initial=0)
    tolerance = singular_value_error(x) * largest
    if order == "nuc":
        total = values.sum(-1)
        return Estimate(total, values.shape[-1] * (tolerance + eps_of(x) * total), total)
    return Estimate(largest if order == 2 else values[..., -1], tolerance, largest)


def _extreme_sums(x: Array, order: float) -> Estimate:
    """The largest or smallest sum of a column (1) or a row (inf)."""
    sums = lane_norms(x if math.isinf(order) else x.swapaxes(-1, -2), 1)
    pick = np.max if order > 0 else np.min
    estimate = Estimate(pick(sums.values, -1), pick(sums.tolerance, -1), pick(sums.scale, -1))
    return estimate.opened(np.isinf(sums.tolerance).any(-1) | np.isinf(x).any((-2, -1)))


def matrix_norm(x: Array, /, *, keepdims: bool = False, ord: float | str = "fro") -> Expectation:
    *stack, rows, columns = x.shape
    if ord == "fro":
        estimate = lane_norms(x.reshape(*stack, rows * columns), 2)
    elif ord != "nuc" and not rows * columns:
        return Unspecified(NO_ELEMENTS)
    elif not isinstance(ord, str) and abs(ord) in (1, math.inf):
        estimate = _extreme_sums(x, ord)
    elif np.isfinite(x).all():
        estimate = _spectral_norms(x, ord)
    else:
        return Unspecified("the standard gives no special cases")
    shape = (*stack, 1, 1) if keepdims else stack
    arranged = estimate.rearranged(lambda part: part.reshape(shape))
    return arranged.expect(real_of(x.dtype.name), x.size)


def _special_matrices(fill: Fill) -> Iterator[Call]:
    for order in ("fro", 1, math.inf, -1, -math.inf)[: 5 if fill.depth else 2]:
        x = SQUARED_TERMS.specials(fill, 18, 6).reshape(18, 3, 2)
        yield call("linalg.matrix_norm", x, ord=order)


_MATRIX_OPTIONS: list[Keywords] = [{"ord": order} for order in _MATRIX_ORDERS]

OPS = (
    OnMatrices(
        "matrix_norm",
        (matrices.general, matrices.graded, matrices.rank_deficient),
        square=False,
        options=[{"keepdims": True}, *_MATRIX_OPTIONS, {"keepdims": True, "ord": -2}],
        quick_options=9,
        usual=({}, {"ord": "nuc"}, {"ord": -2}),
        more=_special_matrices,
    ).record(matrix_norm, finite=False),
)
