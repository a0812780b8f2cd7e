"""Eigenproblems. The order of the eigenvalues and the choice of eigenvectors are free."""

from collections.abc import Iterator

import numpy as np

from xpmatrix.dtypes._standard import complex_of, real_of
from xpmatrix.inputs import matrices
from xpmatrix.model import Array, eps_of
from xpmatrix.oracle import Expectation, Form, Parts, Unspecified, wide_linalg
from xpmatrix.oracle.residuals import Residual, Satisfies, Term, known
from .cases import Matrices, on_matrices
from .factors import is_hermitian, orthonormal, rebuilds
from .limits import EIGEN

_FIELDS = ("eigenvalues", "eigenvectors")
_NOT_HERMITIAN = "the matrix is not Hermitian"
_MOST_POWERS = 12
"""Higher powers of eigenvalues that are scaled below one add nothing but time."""


def eigh(x: Array, /) -> Expectation:
    if not is_hermitian(x):
        return Unspecified(_NOT_HERMITIAN)

    def residuals(values: Term, vectors: Term) -> Iterator[Residual]:
        yield orthonormal("Q", vectors, eps_of(x), EIGEN)
        product = (vectors * values.as_row()) @ vectors.adjoint
        yield rebuilds("Q diag(w) Q^H", product, x, x.shape[-1] * eps_of(x), EIGEN)

    forms = [Form(x.shape[:-1], real_of(x.dtype.name)), Form(x.shape, x.dtype.name)]
    return Satisfies(Parts(forms, _FIELDS), residuals)


def eigvalsh(x: Array, /) -> Expectation:
    """By Weyl's inequality, no eigenvalue moves further than the backward error."""
    if not is_hermitian(x):
        return Unspecified(_NOT_HERMITIAN)
    right = known(wide_linalg.hermitian_eigenvalues(x).astype(np.float64))

    def residuals(values: Term) -> Iterator[Residual]:
        error = (values.apply("sort") - right).largest().over(right.largest())
        yield Residual("|sort(w) - true eigenvalues|", error, x.shape[-1] * eps_of(x), EIGEN)

    return Satisfies(Form(x.shape[:-1], real_of(x.dtype.name)), residuals)


def _spectrum(x: Array, values: Term) -> Iterator[Residual]:
    """Sums of powers of the eigenvalues are traces of powers of the matrix.

    They fix the eigenvalues with their multiplicities, in any order. Unlike the eigenvalues of a
    defective matrix they are well conditioned: a backward error E moves the k-th by at most
    k |A|**(k - 1) |E| in the Frobenius norm for k > 1, and by sqrt(n) |E| for k = 1.
    """
    wide, size = wide_linalg.wider(x), x.shape[-1]
    norm = np.sqrt((abs(wide) ** 2).sum((-2, -1)))[..., None].astype(np.float64)
    norm[norm == 0] = 1
    power = scaled = wide / norm[..., None]
    for exponent in range(1, min(size, _MOST_POWERS) + 1):
        trace = np.asarray(np.trace(power, 0, -2, -1), np.complex128)
        total = values.apply("divide", norm).apply("power", exponent).apply("sum", axis=-1)
        text = f"|sum(w**{exponent}) - trace(A**{exponent})|"
        yield Residual(text, (total - trace).apply("abs"), exponent * size * eps_of(x), EIGEN)
        power = power @ scaled


def eigvals(x: Array, /) -> Expectation:
    form = Form(x.shape[:-1], complex_of(x.dtype.name))
    return Satisfies(form, lambda values: _spectrum(x, values))


def eig(x: Array, /) -> Expectation:
    """After LAPACK's dget22. A matrix that is not normal has no orthogonal eigenvectors."""

    def residuals(values: Term, vectors: Term) -> Iterator[Residual]:
        original, lengths = known(x), vectors.column_norms()
        yield Residual("an eigenvector is zero", lengths.apply("equal", 0).apply("sum", axis=-1))
        misses = (original @ vectors - vectors * values.as_row()).column_norms().over(lengths)
        relative = misses.largest().over(original.norm())
        yield Residual("|A v - w v|", relative, x.shape[-1] * eps_of(x), EIGEN)
        yield from _spectrum(x, values)

    dtype = complex_of(x.dtype.name)
    return Satisfies(Parts([Form(x.shape[:-1], dtype), Form(x.shape, dtype)], _FIELDS), residuals)


_HERMITIAN = {
    "ordinary": [matrices.indefinite],
    "repeated": [matrices.repeated_eigenvalues],
    "ill conditioned": [matrices.barely_definite],
    "graded": [matrices.graded_definite],
    "zero": [matrices.zero],
}
# None is graded: balancing such a matrix lawfully spoils the residuals of its eigenvectors.
_GENERAL = {
    "ordinary": [matrices.general],
    "repeated": [matrices.repeated_eigenvalues, matrices.clustered],
    "defective": [matrices.defective],
    "triangular": [matrices.triangular],
    "zero": [matrices.zero],
}

OPS = (
    on_matrices(eig, Matrices("x", _GENERAL, iterative=True), since="2025.12"),
    on_matrices(eigh, Matrices("x", _HERMITIAN)),
    on_matrices(eigvals, Matrices("x", _GENERAL, iterative=True), since="2025.12"),
    on_matrices(eigvalsh, Matrices("x", _HERMITIAN, iterative=True)),
)
