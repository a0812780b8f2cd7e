"""Stacks of matrices of chosen condition and spectrum. Each maker takes the stack's full shape."""

import numpy as np

from xpmatrix.inputs import rounded
from xpmatrix.inputs.fill import Fill
from xpmatrix.inputs.values import Maker
from xpmatrix.model import Array, Shape, dtype_info, eps_of


def _double(fill: Fill) -> str:
    return "complex128" if dtype_info(fill.dtype).complex else "float64"


def _product(first: Array, second: Array) -> Array:
    # Not BLAS, whose last bits follow the CPU.
    return np.asarray(np.einsum("...ij,...jk->...ik", first, second))


def _orthonormal(fill: Fill, stack: Shape, rows: int, columns: int) -> Array:
    """Random vectors, each cleared twice of those before it."""
    basis = fill.between((*stack, columns, rows), -1, 1, _double(fill))
    for step in range(columns):
        vector, earlier = basis[..., step, :], basis[..., :step, :]
        for _ in range(2 if step else 0):
            shares = np.einsum("...ij,...j->...i", earlier.conj(), vector)
            vector -= np.einsum("...i,...ij->...j", shares, earlier)
        vector /= np.sqrt((vector.real**2 + vector.imag**2).sum(-1, keepdims=True))
    return basis.swapaxes(-1, -2)


def with_singular_values(fill: Fill, shape: Shape, values: Array) -> Array:
    stack, count = shape[:-2], min(shape[-2:])
    left, right = (_orthonormal(fill, stack, side, count) for side in shape[-2:])
    return _product(left * values[..., None, :], right.swapaxes(-1, -2)).astype(fill.dtype)


def with_eigenvalues(fill: Fill, shape: Shape, values: Array) -> Array:
    """Hermitian, bit for bit."""
    basis = _orthonormal(fill, shape[:-2], *shape[-2:])
    matrices = _product(basis * values[..., None, :], basis.conj().swapaxes(-1, -2))
    return np.asarray((matrices + matrices.conj().swapaxes(-1, -2)) / 2, fill.dtype)


def _spectrum(fill: Fill, shape: Shape, condition: float) -> Array:
    """Falling evenly in exponent, from another largest value in each matrix."""
    largest = fill.rng.uniform(1, 3, (*shape[:-2], 1))
    return np.asarray(largest * rounded.power(condition, -np.linspace(0, 1, min(shape[-2:]))))


def _signs(fill: Fill, values: Array) -> Array:
    return np.asarray(values * fill.rng.choice([-1, 1], values.shape))


def _high_condition(fill: Fill) -> float:
    """High, yet low enough that a stable method keeps half of its digits."""
    return float(rounded.power(eps_of(fill.dtype), -0.4))


def _grades(fill: Fill, shape: Shape, reach: int) -> Array:
    return np.asarray(np.ldexp(1.0, fill.rng.integers(-reach, reach + 1, shape)))


def general(fill: Fill, shape: Shape) -> Array:
    return with_singular_values(fill, shape, _spectrum(fill, shape, 4))


def ill_conditioned(fill: Fill, shape: Shape) -> Array:
    return with_singular_values(fill, shape, _spectrum(fill, shape, _high_condition(fill)))


def clustered(fill: Fill, shape: Shape) -> Array:
    """Each singular value is repeated."""
    return with_singular_values(fill, shape, 2.0 - np.arange(min(shape[-2:])) // 2 % 2)


def needing_pivots(fill: Fill, shape: Shape) -> Array:
    """Well conditioned, with a diagonal that is tiny or, in every other matrix, zero."""
    rows, columns = shape[-2:]
    matrices = fill.between(shape, -0.5, 0.5) / max(rows, columns, 1)
    if min(rows, columns) > 1:
        steps = np.arange(min(rows, columns))
        matrices[..., steps, steps] *= eps_of(fill.dtype) * 16
        matrices.reshape(-1, rows, columns)[1::2, steps, steps] = 0
        matrices[..., steps, np.roll(steps, 1)] += 2
    return matrices


def graded(fill: Fill, shape: Shape) -> Array:
    """Rows of unlike sizes."""
    grades = _grades(fill, (*shape[:-1], 1), dtype_info(fill.dtype).limits.nmant // 6)
    return np.asarray(general(fill, shape) * grades, fill.dtype)


def triangular(fill: Fill, shape: Shape) -> Array:
    diagonal: Array = np.eye(shape[-2], shape[-1], dtype=fill.dtype) * 2
    return np.triu(general(fill, shape), 1) + diagonal


def defective(fill: Fill, shape: Shape) -> Array:
    """A Jordan block in another basis: one eigenvalue with a single eigenvector."""
    basis = _orthonormal(fill, shape[:-2], *shape[-2:])
    block = np.eye(shape[-1]) * 2 + np.eye(shape[-1], k=1)
    return _product(_product(basis, block), basis.conj().swapaxes(-1, -2)).astype(fill.dtype)


def rank_deficient(fill: Fill, shape: Shape) -> Array:
    """Of half the full rank at most, exactly: products of small whole numbers."""
    rank = min(shape[-2:]) // 2
    left = np.round(fill.between((*shape[:-1], rank), -3, 3))
    right = np.round(fill.between((*shape[:-2], rank, shape[-1]), -3, 3))
    double = _double(fill)
    return (_product(left.astype(double), right.astype(double)) + 0).astype(fill.dtype)


def zero(fill: Fill, shape: Shape) -> Array:
    return np.zeros(shape, fill.dtype)


def definite(fill: Fill, shape: Shape) -> Array:
    return with_eigenvalues(fill, shape, _spectrum(fill, shape, 4))


def barely_definite(fill: Fill, shape: Shape) -> Array:
    return with_eigenvalues(fill, shape, _spectrum(fill, shape, _high_condition(fill)))


def graded_definite(fill: Fill, shape: Shape) -> Array:
    grades = _grades(fill, (*shape[:-1], 1), 5)
    return np.asarray(definite(fill, shape) * grades * grades.swapaxes(-1, -2), fill.dtype)


def indefinite(fill: Fill, shape: Shape) -> Array:
    return with_eigenvalues(fill, shape, _signs(fill, _spectrum(fill, shape, 4)))


def repeated_eigenvalues(fill: Fill, shape: Shape) -> Array:
    """Hermitian and singular."""
    return with_eigenvalues(fill, shape, np.resize([2.0, 2.0, 0.0, -2.0, 0.0], shape[-1]))


def scaled(maker: Maker, share: float) -> Maker:
    """Huge and tiny matrices in turn, at this share of the dtype's range of exponents."""

    def make(fill: Fill, shape: Shape) -> Array:
        exponent = int(dtype_info(fill.dtype).limits.maxexp * share)
        scales = np.ldexp(1.0, np.resize([exponent, -exponent], (*shape[:-2], 1, 1)))
        return np.asarray(maker(fill, shape) * scales, fill.dtype)

    return make
