"""Cholesky, QR and singular value decompositions, judged by residuals and structure."""

from collections.abc import Iterator

import numpy as np

from xpmatrix.dtypes._standard import real_of
from xpmatrix.inputs import matrices
from xpmatrix.model.call import Array
from xpmatrix.oracle import wide_linalg
from xpmatrix.oracle.arrays import Close, Form
from xpmatrix.oracle.expectation import Expectation, Parts, Unspecified
from xpmatrix.oracle.residuals import Residual, Satisfies, Term, known
from xpmatrix_suites.linalg.cases import OnMatrices
from xpmatrix_suites.linalg.limits import (
    LINEAR,
    SINGULAR,
    elimination_error,
    eps_of,
    singular_value_error,
)

ANY_RANK = (
    matrices.general,
    matrices.ill_conditioned,
    matrices.rank_deficient,
    matrices.clustered,
    matrices.graded,
    matrices.zero,
)


def is_hermitian(x: Array) -> bool:
    return bool((x == wide_linalg.adjoint(x)).all())


def orthonormal(name: str, columns: Term, unit: float, limit: float) -> Residual:
    defect = (columns.adjoint @ columns).less_identity().norm()
    return Residual(f"|I - {name}^H {name}|", defect, columns.value.shape[-2] * unit, limit)


def rebuilds(text: str, product: Term, x: Array, unit: float, limit: float) -> Residual:
    original = known(x)
    return Residual(f"|{text} - A|", (product - original).norm().over(original.norm()), unit, limit)


def _upper_triangular(text: str, factor: Term) -> Residual:
    return Residual(text, factor.apply("tril", -1).norm())


def _descending(values: Term) -> Iterator[Residual]:
    rises = values.apply("diff").apply("maximum", 0).largest()
    yield Residual("the singular values are not in descending order", rises)
    yield Residual("a singular value is negative", values.apply("minimum", 0).largest())


def cholesky(x: Array, /, *, upper: bool = False) -> Expectation:
    floor = elimination_error(x) * np.diagonal(x, 0, -2, -1).real
    if not is_hermitian(x) or not (wide_linalg.definite_pivots(x) > abs(floor)).all():
        return Unspecified("the matrix is not Hermitian and clearly positive definite")

    def residuals(factor: Term) -> Iterator[Residual]:
        right = factor if upper else factor.adjoint
        side, text = ("upper", "U^H U") if upper else ("lower", "L L^H")
        yield _upper_triangular(f"the factor is not {side} triangular", right)
        yield rebuilds(text, right.adjoint @ right, x, x.shape[-1] * eps_of(x) / 2, LINEAR)

    return Satisfies(Form(x.shape, x.dtype.name), residuals)


def qr(x: Array, /, *, mode: str = "reduced") -> Expectation:
    *stack, rows, columns = x.shape
    inner = {"reduced": min(rows, columns), "complete": rows}[mode]
    floor = LINEAR * eps_of(x) * wide_linalg.one_norm(x)[..., None]
    if not (wide_linalg.column_heights(x) > floor).all():
        return Unspecified("the leading columns are not clearly independent")

    def residuals(q: Term, r: Term) -> Iterator[Residual]:
        unit = eps_of(x) / 2
        yield _upper_triangular("R is not upper triangular", r)
        yield orthonormal("Q", q, unit, LINEAR)
        yield rebuilds("Q R", q @ r, x, rows * unit, LINEAR)

    shapes = ((*stack, rows, inner), (*stack, inner, columns))
    return Satisfies(Parts([Form(shape, x.dtype.name) for shape in shapes], ("Q", "R")), residuals)


def svd(x: Array, /, *, full_matrices: bool = True) -> Expectation:
    *stack, rows, columns = x.shape
    count, dtype, eps = min(rows, columns), x.dtype.name, eps_of(x)

    def residuals(u: Term, s: Term, vh: Term) -> Iterator[Residual]:
        yield from _descending(s)
        yield orthonormal("U", u, eps, SINGULAR)
        yield orthonormal("V", vh.adjoint, eps, SINGULAR)
        leading = np.arange(count)
        product = (u.apply("take", leading, -1) * s.as_row()) @ vh.apply("take", leading, -2)
        yield rebuilds("U S Vh", product, x, max(rows, columns) * eps, SINGULAR)

    forms = [
        Form((*stack, rows, rows if full_matrices else count), dtype),
        Form((*stack, count), real_of(dtype)),
        Form((*stack, columns if full_matrices else count, columns), dtype),
    ]
    return Satisfies(Parts(forms, ("U", "S", "Vh")), residuals)


def svdvals(x: Array, /) -> Expectation:
    """By Weyl's inequality, no singular value moves further than the backward error."""
    values = wide_linalg.singular_values(x)
    largest = values[..., :1]
    close = Close(values, singular_value_error(x) * largest, real_of(x.dtype.name), largest)
    return Satisfies(close, _descending)


OPS = (
    OnMatrices(
        "cholesky",
        (
            matrices.definite,
            matrices.barely_definite,
            matrices.graded_definite,
            matrices.indefinite,
        ),
        options=({"upper": True}, {"upper": False}),
        usual=({}, {"upper": True}),
    ).record(cholesky),
    OnMatrices(
        "qr",
        (
            matrices.general,
            matrices.ill_conditioned,
            matrices.needing_pivots,
            matrices.graded,
            matrices.triangular,
        ),
        square=False,
        options=({"mode": "complete"}, {"mode": "reduced"}),
        usual=({}, {"mode": "complete"}),
    ).record(qr),
    OnMatrices(
        "svd",
        ANY_RANK,
        square=False,
        options=({"full_matrices": False}, {"full_matrices": True}),
        usual=({}, {"full_matrices": False}),
    ).record(svd),
    OnMatrices("svdvals", ANY_RANK, square=False, iterative=True).record(svdvals),
)
