"""The wide references agree with mpmath, and the matrices have the spectra that they claim."""

import mpmath
import numpy as np
import pytest

from xpmatrix.inputs import matrices
from xpmatrix.inputs.fill import Fill
from xpmatrix.oracle import wide_linalg

DTYPES = pytest.mark.parametrize("dtype", ["float64", "complex128"])
WIDE = 100 * float(np.finfo(np.longdouble).eps)


@pytest.fixture(autouse=True)
def _forty_digits():
    with mpmath.workdps(40), np.errstate(all="ignore"):
        yield


def distance(wide, exact):
    """Each wide value is taken as the sum of two doubles."""
    high = np.ravel(wide).astype(complex)
    low = (np.ravel(wide) - high).astype(complex)
    return max(abs(mpmath.mpc(a) + b - c) for a, b, c in zip(high, low, exact, strict=True))


def flat(matrix):
    return [element for row in matrix.tolist() for element in row]


@DTYPES
@pytest.mark.parametrize("shape", [(5, 3), (3, 6), (4, 4), (1, 1)])
@pytest.mark.parametrize("maker", [matrices.ill_conditioned, matrices.clustered])
def test_singular_values(maker, shape, dtype):
    x = maker(Fill(dtype, 0, 0), shape)
    exact = mpmath.svd(mpmath.matrix(x.tolist()), compute_uv=False)
    assert distance(wide_linalg.singular_values(x), flat(exact)) < WIDE


@DTYPES
def test_hermitian_eigenvalues(dtype):
    x = matrices.repeated_eigenvalues(Fill(dtype, 0, 0), (5, 5))
    exact = mpmath.eigh(mpmath.matrix(x.tolist()), eigvals_only=True)
    assert distance(wide_linalg.hermitian_eigenvalues(x), flat(exact)) < WIDE
    assert np.allclose([float(value) for value in exact], [-2, 0, 0, 2, 2])


@DTYPES
def test_elimination(dtype):
    x = matrices.needing_pivots(Fill(dtype, 0, 0), (4, 4))
    exact, found = mpmath.matrix(x.tolist()), wide_linalg.eliminate(x)
    determinant = found.determinant_sign * np.exp(found.log_determinant)
    assert distance(found.inverse, flat(exact**-1)) < WIDE
    assert distance(determinant, [mpmath.det(exact)]) < WIDE * float(abs(determinant))


@DTYPES
def test_pseudo_inverse(dtype):
    x = matrices.general(Fill(dtype, 0, 0), (5, 3))
    exact = mpmath.matrix(x.tolist())
    right = (exact.H * exact) ** -1 * exact.H
    assert distance(wide_linalg.pseudo_inverse(x, np.array(3)), flat(right)) < WIDE
    assert distance(wide_linalg.pseudo_inverse(x.T, np.array(3)), flat(right.T)) < WIDE


def test_a_singular_matrix_has_no_sign_and_no_inverse():
    found = wide_linalg.eliminate(np.ones((3, 3)))
    assert (found.determinant_sign, found.log_determinant) == (0, -np.inf)
    assert not np.isfinite(found.inverse).all()


@DTYPES
def test_matrices_have_the_chosen_condition_and_rank(dtype):
    fill = Fill(dtype, 0, 0)
    assert np.allclose(np.linalg.cond(matrices.general(fill, (3, 6, 4))), 4)
    assert (np.linalg.cond(matrices.ill_conditioned(fill, (3, 4, 4))) > 1e6).all()
    assert (np.linalg.matrix_rank(matrices.rank_deficient(fill, (3, 6, 4))) <= 2).all()
