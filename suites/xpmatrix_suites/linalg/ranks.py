"""``matrix_rank`` and ``pinv``, which drop the singular values below a cutoff."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from xpmatrix.dtypes._standard import DEFAULT_INT, real_of
from xpmatrix.inputs import matrices
from xpmatrix.inputs.fill import Fill
from xpmatrix.model.call import Array, Call, call
from xpmatrix.ops.case import Case
from xpmatrix.ops.record import Op
from xpmatrix.oracle import wide_linalg
from xpmatrix.oracle.arrays import Exactly
from xpmatrix.oracle.expectation import Expectation, Unspecified
from xpmatrix.oracle.sums import Estimate
from xpmatrix_suites.linalg.cases import RANK_DEFICIENT, OnMatrices
from xpmatrix_suites.linalg.factors import ANY_RANK
from xpmatrix_suites.linalg.limits import eps_of, singular_value_error
from xpmatrix_suites.math.statistics.cases import Keywords

_UNDECIDED = "a singular value is too near the cutoff"
_CLEARANCE = 2
"""The standard's cutoff is approximate, so a singular value must clear it by this factor."""
_NOISE = 2
"""In eps times the largest: twice the error that the LAPACK Users' Guide estimates (4.9)."""

Tolerance = float | Array | None


def _ranks(x: Array, values: Array, rtol: Tolerance) -> Array | None:
    share = max(x.shape[-2:]) * eps_of(x) if rtol is None else rtol
    cutoff = np.broadcast_to(share, x.shape[:-2])[..., None] * values[..., :1]
    noise = _NOISE * eps_of(x) * values[..., :1]
    kept = values - noise > cutoff * _CLEARANCE
    dropped = values + noise <= cutoff / _CLEARANCE
    return np.asarray(kept.sum(-1)) if (kept | dropped).all() else None


def matrix_rank(x: Array, /, *, rtol: Tolerance = None) -> Expectation:
    ranks = _ranks(x, wide_linalg.singular_values(x), rtol)
    return Unspecified(_UNDECIDED) if ranks is None else Exactly(ranks, DEFAULT_INT)


def pinv(x: Array, /, *, rtol: Tolerance = None) -> Expectation:
    """A backward error E moves it by about |E| / (s * gap), for the least kept value s (Wedin)."""
    values = wide_linalg.singular_values(x)
    ranks = _ranks(x, values, rtol)
    if ranks is None:
        return Unspecified(_UNDECIDED)
    edge = np.ones((*x.shape[:-2], 1))
    padded = np.concatenate([edge * np.inf, values, edge * 0], axis=-1)
    least, next_ = (np.take_along_axis(padded, ranks[..., None] + i, -1)[..., None] for i in (0, 1))
    backward = singular_value_error(x) * padded[..., 1:2, None]
    tolerance = backward / (least - next_) / least
    estimate = Estimate(wide_linalg.pseudo_inverse(x, ranks), tolerance, 1 / least)
    return estimate.opened(tolerance > 1 / least).expect(x.dtype.name, x.size)


def _cutoffs(name: str, fill: Fill) -> Iterator[Call | Case]:
    """Singular values 16-fold apart, far from 1 so that an absolute cutoff drops others."""
    stack = matrices.with_singular_values(fill, (3, 4, 3), np.array([256.0, 16.0, 1.0]))
    real = real_of(fill.dtype)
    yield call(name, stack, rtol=1 / 64)
    yield call(name, stack, rtol=np.array([1 / 4, 1 / 64, 1 / 1024], real))
    # Just under the default cutoff, then just over it.
    cutoff = 128 * eps_of(stack)
    for last in (cutoff / 4, cutoff * 4):
        x = matrices.with_singular_values(fill, (128, 2), np.array([8, 8 * last]))
        yield Case(call(name, x), RANK_DEFICIENT)
        if fill.depth:
            yield Case(call(name, x.T.copy(), rtol=None), RANK_DEFICIENT)
    if fill.depth:
        yield call(name, stack, rtol=np.array(1 / 4, real))
        yield call(name, stack[None].repeat(2, 0), rtol=np.array([[1 / 4], [1 / 64]], real))
        yield call(name, stack[0].T.copy(), rtol=1 / 4)


def _record(name: str, reference: Callable[..., Expectation]) -> Op:
    options: list[Keywords] = [{"rtol": None}, {"rtol": 0.0}, {"rtol": 1e-3}]
    cases = OnMatrices(name, ANY_RANK, False, options, quick_options=0, iterative=True)
    return replace(cases, more=lambda fill: _cutoffs(f"linalg.{name}", fill)).record(reference)


OPS = (_record("matrix_rank", matrix_rank), _record("pinv", pinv))
