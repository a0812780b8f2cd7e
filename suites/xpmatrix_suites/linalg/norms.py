"""The norms of matrices, of every order."""

import math
from collections.abc import Iterator

import numpy as np

from xpmatrix.dtypes._standard import real_of
from xpmatrix.inputs import Fill, Maker, holding, matrices
from xpmatrix.model import Array, call, eps_of
from xpmatrix.ops import Case, Cost
from xpmatrix.ops.argument import Features
from xpmatrix.ops.kinds import keyword
from xpmatrix.oracle import Expectation, Unspecified, wide_linalg
from xpmatrix.oracle.sums import Estimate
from xpmatrix_suites.math.statistics.values import SQUARED_TERMS
from .cases import RANK_DEFICIENT, Matrices, on_matrices
from .limits import singular_value_error
from .vector_norm import NO_ELEMENTS, lane_norms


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


def _special_patterns(fill: Fill) -> Iterator[Case]:
    for number, order in enumerate(("fro", 1, math.inf, -1, -math.inf)):
        x = SQUARED_TERMS.special[0](fill, (18, 6)).reshape(18, 3, 2)
        cost = Cost.BASIC if number < 2 else Cost.EXTRA
        yield Case(call("linalg.matrix_norm", x, ord=order), cost=cost)


_VALUES: Features[Maker] = {
    "ordinary": [matrices.general],
    "graded": [matrices.graded],
    RANK_DEFICIENT: [matrices.rank_deficient],
    "special": [holding(matrices.general, value) for value in (np.nan, np.inf, -np.inf)],
}

OPS = (
    on_matrices(
        matrix_norm,
        Matrices("x", _VALUES, square=False, iterative=True),
        keyword("keepdims", False, True),
        keyword("ord", "fro", "nuc", 1, 2, math.inf, -1, -2, -math.inf),
        sweep=_special_patterns,
    ),
)
