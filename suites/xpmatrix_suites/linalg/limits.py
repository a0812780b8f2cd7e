"""The thresholds of LAPACK's test programs. The standard sets none, so these are policy."""

from xpmatrix.model import Array, eps_of

LINEAR = 30
"""In units of u = eps / 2, for solves and for the LU, Cholesky and QR factors: dtest.in."""
SINGULAR = 50
"""In units of eps, for the singular value decomposition: svd.in."""
EIGEN = 60
"""In units of eps, for eigenproblems: sep.in."""


def singular_value_error(x: Array) -> float:
    """How far a lawful singular value may lie from the true one, as a share of the largest."""
    return SINGULAR * int(max(x.shape[-2:])) * eps_of(x)


def elimination_error(x: Array) -> float:
    """The backward error of a lawful LU factorisation (dget01), as a share of the norm."""
    return LINEAR * int(x.shape[-1]) * eps_of(x) / 2
