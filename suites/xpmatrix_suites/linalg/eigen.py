"""Eigenproblems. The order of the eigenvalues and the choice of eigenvectors are free."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import complex_of, real_of
from xpmatrix.inputs import matrices
from xpmatrix.model import Array, Kind, Traits, arrays_in
from xpmatrix.model.cases import REAL_SPECTRUM
from xpmatrix.model.outcome import unnamed
from xpmatrix.oracle import Expectation, Fault, Form, Parts, Remark, Unspecified, wide_linalg
from xpmatrix.oracle.residuals import Residual, Satisfies, Term, known
from .cases import Matrices, on_matrices
from .factors import is_hermitian, off_diagonal, orthonormal, rebuilds, rescaled, vanishes
from .limits import EIGEN, working_eps

_FIELDS = ("eigenvalues", "eigenvectors")
_NOT_HERMITIAN = "the matrix is not Hermitian"
_MOST_POWERS = 12
"""Higher powers of eigenvalues that are scaled below one add nothing but time."""


def eigh(x: Array, /) -> Expectation:
    if not is_hermitian(x):
        return Unspecified(_NOT_HERMITIAN)
    unit = x.shape[-1] * working_eps(x)

    def rebuilt(values: Term, vectors: Term) -> Residual:
        product = (vectors * values.as_row()) @ vectors.adjoint
        return rebuilds("Q diag(w) Q^H", product, x, unit, EIGEN)

    def residuals(values: Term, vectors: Term) -> Iterator[Residual]:
        yield orthonormal("Q", vectors, working_eps(x), EIGEN)
        yield rebuilt(values, vectors)

    def implied(values: Term, vectors: Term) -> Iterator[Residual]:
        yield _near(x, values, _eigenvalues(x))
        q = vectors.unit_columns()
        yield vanishes("|off(Q^H A Q)|", off_diagonal(q.adjoint @ known(x) @ q), x, unit, EIGEN)
        yield rescaled(rebuilt(values, q))

    forms = [Form(x.shape[:-1], real_of(x.dtype.name)), Form(x.shape, x.dtype.name)]
    return Satisfies(Parts(forms, _FIELDS), residuals, implied)


def eigvalsh(x: Array, /) -> Expectation:
    if not is_hermitian(x):
        return Unspecified(_NOT_HERMITIAN)
    form, right = Form(x.shape[:-1], real_of(x.dtype.name)), _eigenvalues(x)
    return Satisfies(form, lambda values: [_near(x, values, right)])


def _eigenvalues(x: Array) -> Term:
    return known(wide_linalg.hermitian_eigenvalues(x).astype(np.float64))


def _near(x: Array, values: Term, right: Term) -> Residual:
    """By Weyl's inequality, no eigenvalue moves further than the backward error."""
    error = (values.apply("sort") - right).largest().over(right.largest())
    unit = x.shape[-1] * working_eps(x)
    return Residual("|sort(w) - true eigenvalues|", error, unit, EIGEN, part="values")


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
        error = (total - trace).apply("abs")
        yield Residual(text, error, exponent * size * working_eps(x), EIGEN, part="values")
        power = power @ scaled


class _Spectral(Satisfies):
    """Some libraries drop imaginary parts that are all zero, which may hang on a last digit."""

    def judge(self, value: Any, traits: Traits) -> Iterator[Remark]:
        is_real = not any(map(np.iscomplexobj, arrays_in(unnamed(value))))
        for remark in super().judge(value, traits):
            if is_real and isinstance(remark, Fault) and remark.kind is Kind.DTYPE:
                yield replace(remark, part=REAL_SPECTRUM)
            else:
                yield remark


def eigvals(x: Array, /) -> Expectation:
    form = Form(x.shape[:-1], complex_of(x.dtype.name))
    return _Spectral(form, lambda values: _spectrum(x, values))


def eig(x: Array, /) -> Expectation:
    """After LAPACK's dget22. A matrix that is not normal has no orthogonal eigenvectors."""

    def residuals(values: Term, vectors: Term) -> Iterator[Residual]:
        original, lengths = known(x), vectors.column_norms()
        zeros = lengths.apply("equal", 0).apply("sum", axis=-1)
        yield Residual("an eigenvector is zero", zeros, part="zero vector")
        misses = (original @ vectors - vectors * values.as_row()).column_norms().over(lengths)
        relative = misses.largest().over(original.norm())
        yield Residual("|A v - w v|", relative, x.shape[-1] * working_eps(x), EIGEN, part="pairs")
        yield from _spectrum(x, values)

    def implied(values: Term, vectors: Term) -> Iterator[Residual]:
        """No w makes the 2-norm of A v - w v less than v^H A v does; the 1-norm may add sqrt(n)."""
        original, v = known(x), vectors.unit_columns()
        images = original @ v
        quotients = (v.apply("conj") * images).apply("sum", axis=-2)
        misses = (images - v * quotients.as_row()).column_norms().over(v.column_norms())
        relative, unit = misses.largest().over(original.norm()), x.shape[-1] ** 1.5 * working_eps(x)
        yield Residual("|A v - (v^H A v) v|", relative, unit, EIGEN, part="vectors")

    forms = [Form(shape, complex_of(x.dtype.name)) for shape in (x.shape[:-1], x.shape)]
    return _Spectral(Parts(forms, _FIELDS), residuals, implied)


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
