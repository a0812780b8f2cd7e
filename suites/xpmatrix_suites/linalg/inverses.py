"""Solves, inverses and powers."""

from collections.abc import Iterator

import numpy as np

from xpmatrix.dtypes._standard import FLOATING, partners, promote
from xpmatrix.inputs import matrices
from xpmatrix.inputs.fill import Fill
from xpmatrix.model.call import Array, Call, call
from xpmatrix.oracle import wide_linalg
from xpmatrix.oracle.arrays import Exactly, Form
from xpmatrix.oracle.expectation import Expectation, Unspecified
from xpmatrix.oracle.residuals import Residual, Satisfies, Term, known
from xpmatrix.oracle.sums import COMPLEX_PRODUCT, SPARE_ROUNDINGS, Estimate
from xpmatrix_suites.linalg.cases import OnMatrices
from xpmatrix_suites.linalg.limits import LINEAR, elimination_error, eps_of
from xpmatrix_suites.math.statistics.cases import Keywords

_SINGULAR = "the matrix is singular to working precision"


def _inverse(x: Array) -> Array | None:
    """None if a lawful backward error could make one of the matrices singular."""
    inverse = wide_linalg.eliminate(x).inverse
    condition = wide_linalg.one_norm(x) * wide_linalg.one_norm(inverse)
    return inverse if (condition * elimination_error(x) < 1).all() else None


def inv(x: Array, /) -> Expectation:
    """As LAPACK's dget03. A stable method makes the left or the right residual small, not both."""
    if _inverse(x) is None:
        return Unspecified(_SINGULAR)

    def residuals(inverse: Term) -> Iterator[Residual]:
        original = known(x)
        left, right = (p.less_identity().norm() for p in (inverse @ original, original @ inverse))
        relative = left.apply("minimum", right).over(original.norm() * inverse.norm())
        yield Residual("|I - inv(A) A|", relative, x.shape[-1] * eps_of(x) / 2, LINEAR)

    return Satisfies(Form(x.shape, x.dtype.name), residuals)


def solve(x1: Array, x2: Array, /) -> Expectation:
    """As LAPACK's dget02, column by column."""
    sides = x2[:, None] if x2.ndim == 1 else x2
    if sides.ndim < 2 or sides.shape[-2] != x1.shape[-1]:
        raise ValueError("the right-hand sides do not fit the matrix")
    shape = np.broadcast_shapes(x1.shape[:-2], sides.shape[:-2]) + x2.shape[-2:]
    dtype = promote(x1.dtype.name, x2.dtype.name)
    assert dtype
    matrix = x1.astype(dtype)
    if _inverse(matrix) is None:
        return Unspecified(_SINGULAR)

    def residuals(solution: Term) -> Iterator[Residual]:
        columns = solution.apply("expand_dims", -1) if x2.ndim == 1 else solution
        original = known(matrix)
        misses = (original @ columns - sides).column_norms().over(columns.column_norms())
        relative = misses.largest().over(original.norm())
        yield Residual("|B - A X|", relative, eps_of(matrix) / 2, LINEAR)

    expectation = Satisfies(Form(shape, dtype), residuals)
    # Earlier versions may read such an x2 as a stack of vectors, and do not broadcast it.
    clarified = x1.shape[:-2] != x2.shape[:-2]
    return expectation.needing("2024.12") if clarified else expectation


def _power(matrix: Array, exponent: int) -> Array:
    if exponent == 1:
        return matrix
    half = _power(matrix, exponent // 2)
    return np.asarray(half @ half @ matrix if exponent % 2 else half @ half)


def matrix_power(x: Array, n: int, /) -> Expectation:
    size, dtype, limits = x.shape[-1], x.dtype.name, np.finfo(x.dtype)
    if n == 0:
        return Exactly(np.broadcast_to(np.eye(size, dtype=dtype), x.shape), zero_sign=False)
    base = wide_linalg.wider(x) if n > 0 else _inverse(x)
    if base is None:
        return Unspecified(_SINGULAR)
    values = _power(base, abs(n))
    # Each of the |n| - 1 products errs by size * u * |A||B|, however they are bracketed.
    reach = _power(abs(base), abs(n))
    roundings = (
        (abs(n) - 1) * (size + SPARE_ROUNDINGS) * (COMPLEX_PRODUCT if x.dtype.kind == "c" else 1)
    )
    tolerance = roundings * limits.eps * reach + 4 * size * limits.tiny
    if n < 0:
        norm = wide_linalg.one_norm(base)[..., None, None]
        condition = wide_linalg.one_norm(x)[..., None, None] * norm
        # Each of the |n| factors is off by the condition times the backward error.
        tolerance = tolerance + abs(n) * condition * elimination_error(x) * norm ** abs(n)
    scale = abs(values).max((-2, -1), initial=0, keepdims=True)
    return Estimate(values, tolerance, scale).opened(4 * reach > limits.max).expect(dtype, x.size)


def _power_call(name: str, fill: Fill, x: Array, keywords: Keywords) -> Call:
    return call(name, x, keywords["n"])


def _solve_call(name: str, fill: Fill, x: Array, keywords: Keywords) -> Call:
    """`columns` of None asks for a vector; `stack` changes that of the matrices for the sides."""
    columns, size = keywords.get("columns", 2), x.shape[-1]
    stack = keywords.get("stack", lambda own: own)(x.shape[:-2])
    shape = (size,) if columns is None else (*stack, size, columns)
    return call(name, x, fill.ordinary(shape))


def _mixed_solves(fill: Fill) -> Iterator[Call]:
    for other in partners(fill.dtype, FLOATING):
        yield call("linalg.solve", matrices.general(fill, (3, 3)), fill.ordinary((3, 2), other))
    if fill.depth:
        # A matrix of sides that could be taken for a stack of vectors.
        yield call("linalg.solve", matrices.general(fill, (3, 3, 3)), fill.ordinary((3, 3)))
        yield call("linalg.solve", matrices.general(fill, (2, 1, 3, 3)), fill.ordinary((4, 3, 2)))
        yield call("linalg.solve", matrices.general(fill, (3, 3)), fill.ordinary((3, 0)))
        yield call("linalg.solve", matrices.general(fill, (3, 3)), fill.ordinary((3, 2731)))


INVERTIBLE = (
    matrices.general,
    matrices.needing_pivots,
    matrices.ill_conditioned,
    matrices.graded,
    matrices.triangular,
    matrices.rank_deficient,
)
_SIDES: tuple[Keywords, ...] = (
    {"columns": None},
    {"stack": lambda own: (3, *own)[-2:] if len(own) < 2 else own[1:]},
    {"stack": lambda own: (), "columns": 1},
    {"columns": 4},
)

OPS = (
    OnMatrices("inv", INVERTIBLE).record(inv),
    OnMatrices(
        "matrix_power",
        (matrices.general, matrices.needing_pivots, matrices.triangular),
        options=[{"n": n} for n in (0, -2, 6, 1, -1, 2, -3, 4, 5, 11)],
        quick_options=4,
        usual=({"n": 3}, {"n": -1}),
        build=_power_call,
        reach=0.2,
        iterative=True,
    ).record(matrix_power),
    OnMatrices("solve", INVERTIBLE, options=_SIDES, build=_solve_call, more=_mixed_solves).record(
        solve
    ),
)
