"""The thresholds of LAPACK's test programs. The standard sets none, so these are policy."""

from xpmatrix.model import Array, dtype_info, eps_of

LINEAR = 30
"""In units of u = eps / 2, for solves and for the LU, Cholesky and QR factors: dtest.in."""
SINGULAR = 50
"""In units of eps, for the singular value decomposition: svd.in."""
EIGEN = 60
"""In units of eps, for eigenproblems: sep.in."""


def working_eps(x: Array) -> float:
    """The eps in these thresholds. LAPACK has no half precision, which is computed in single.

    The threshold of 30 then leaves three roundings to half: one for each factor, and one to spare.
    """
    return eps_of("float32") + eps_of(x) * 3 / LINEAR if dtype_info(x).half else eps_of(x)


def singular_value_error(x: Array) -> float:
    """How far a lawful singular value may lie from the true one, as a share of the largest."""
    if dtype_info(x).half:
        # Rounding each value once does not grow with the matrix.
        return SINGULAR * int(max(x.shape[-2:])) * eps_of("float32") + 2 * eps_of(x)
    return SINGULAR * int(max(x.shape[-2:])) * eps_of(x)


def elimination_error(x: Array) -> float:
    """The backward error of a lawful LU factorisation (dget01), as a share of the norm."""
    return LINEAR * int(x.shape[-1]) * working_eps(x) / 2
