"""Elimination and Jacobi rotations on stacks of matrices, in a type wider than the input's."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from xpmatrix.model import Array, dtype_info
from xpmatrix.oracle.ulp import wide_type

_MOST_SWEEPS = 60


def wider(array: Array) -> Array:
    return array.astype(wide_type(array.dtype))


def adjoint(matrices: Array) -> Array:
    return matrices.conj().swapaxes(-1, -2)


def one_norm(matrices: Array) -> Array:
    return np.asarray(abs(matrices).sum(-2).max(-1, initial=0))


@dataclass(frozen=True, eq=False)
class Elimination:
    determinant_sign: Array
    log_determinant: Array
    inverse: Array
    """Not finite where a matrix is singular."""


def eliminate(matrices: Array) -> Elimination:
    """Gauss-Jordan elimination with partial pivoting."""
    stack, size = matrices.shape[:-2], matrices.shape[-1]
    flat = wider(matrices).reshape(np.prod(stack, dtype=int), size, size)
    work = np.concatenate([flat, np.broadcast_to(np.eye(size), flat.shape)], axis=-1)
    each = np.arange(len(work))
    sign, logs = np.ones(len(work), work.dtype), np.zeros(len(work), work.real.dtype)
    for step in range(size):
        best = step + abs(work[:, step:, step]).argmax(-1)
        row = work[each, best]
        work[each, best] = work[:, step]
        pivot = row[:, step].copy()
        singular = ~(abs(pivot) > 0) | (sign == 0)
        sign = np.where(singular, 0, sign * np.where(best == step, 1, -1) * pivot / abs(pivot))
        logs = np.where(singular, -np.inf, logs + np.log(abs(pivot)))
        row /= pivot[:, None]
        work[:, :, step:] -= work[:, :, step, None] * row[:, None, step:]
        work[:, step] = row
    inverse = work[:, :, size:].reshape(matrices.shape)
    return Elimination(sign.reshape(stack), logs.reshape(stack), inverse)


def definite_pivots(hermitian: Array) -> Array:
    """The squares of the Cholesky factor's diagonal; all positive only for a definite matrix."""
    work = wider(hermitian)
    for step in range(work.shape[-1]):
        column = work[..., step + 1 :, step, None] / work[..., step, step, None, None]
        work[..., step + 1 :, step + 1 :] -= column * work[..., step, None, step + 1 :]
    return np.diagonal(work, 0, -2, -1).real


def column_heights(matrices: Array) -> Array:
    """How far each of the first min(M, N) columns stands from the span of those before it."""
    work = wider(matrices)[..., : min(matrices.shape[-2:])]
    for step in range(work.shape[-1]):
        column, later = work[..., step, None], work[..., step + 1 :]
        later -= column * (adjoint(column) @ later) / (adjoint(column) @ column)
    return np.asarray(np.sqrt(_squares(work.swapaxes(-1, -2))))


def _squares(rows: Array) -> Any:
    return np.einsum("...i,...i", rows.conj(), rows).real


def _rounds(count: int) -> list[tuple[Array, Array]]:
    """Every pair of indices once, in rounds of disjoint pairs."""
    first, second = np.triu_indices(count, 1)
    turn = (first + second) % max(count, 1)
    return [(first[turn == t], second[turn == t]) for t in np.unique(turn)]


def _orthogonalise(rows: Array, length: int) -> None:
    """One-sided Jacobi: rotate `rows` until their first `length` elements are orthogonal."""
    eps = dtype_info(rows).limits.eps
    negligible = eps**2 * _squares(rows[..., :length]).sum(-1, keepdims=True)
    rounds = _rounds(rows.shape[-2])
    for _ in range(_MOST_SWEEPS):
        worst = 0.0
        for first, second in rounds:
            p, q = rows[..., first, :], rows[..., second, :]
            alpha, beta = _squares(p[..., :length]), _squares(q[..., :length])
            gamma = np.einsum("...i,...i", p[..., :length].conj(), q[..., :length])
            size = abs(gamma)
            turns = (size > 0) & (np.minimum(alpha, beta) > negligible)
            worst = max(worst, np.where(turns, size / np.sqrt(alpha * beta), 0).max(initial=0))
            half = (beta - alpha) / 2
            tangent = np.where(turns, gamma / (half + np.copysign(np.hypot(half, size), half)), 0)
            cosine = 1 / np.sqrt(1 + abs(tangent[..., None]) ** 2)
            sine = cosine * tangent[..., None]
            rows[..., first, :] = cosine * p - sine.conj() * q
            rows[..., second, :] = sine * p + cosine * q
        if worst <= 16 * eps * np.sqrt(length):
            return
    raise ArithmeticError("the Jacobi rotations did not converge")


def _short_rows(wide: Array) -> tuple[Array, Array]:
    """The side with fewer vectors as rows, scaled so that no square overflows; and the scale."""
    rows = adjoint(wide) if wide.shape[-2] > wide.shape[-1] else wide
    scale = abs(rows).max((-2, -1), initial=0, keepdims=True)
    scale = np.where(scale > 0, scale, 1)
    return np.ascontiguousarray(rows / scale), scale


def _singular_values(wide: Array) -> Array:
    rows, scale = _short_rows(wide)
    _orthogonalise(rows, rows.shape[-1])
    return np.asarray(-np.sort(-np.sqrt(_squares(rows))) * scale[..., 0])


def singular_values(matrices: Array) -> Array:
    """In descending order."""
    return _singular_values(wider(matrices))


def hermitian_eigenvalues(matrices: Array) -> Array:
    """In ascending order: the singular values of a matrix shifted to be definite."""
    wide = wider(matrices)
    shift = 1.125 * one_norm(wide)[..., None]
    shifted = wide + shift[..., None] * np.eye(wide.shape[-1])
    return np.asarray(_singular_values(shifted)[..., ::-1] - shift)


def pseudo_inverse(matrices: Array, ranks: Array) -> Array:
    """From the `ranks` largest singular values of each matrix."""
    rows, scale = _short_rows(wider(matrices))
    count, length = rows.shape[-2:]
    identity = np.broadcast_to(np.eye(count), (*rows.shape[:-1], count))
    work = np.concatenate([rows, identity], axis=-1)
    _orthogonalise(work, length)
    rows, rotation = work[..., :length], work[..., length:]
    squares = _squares(rows)
    kept = np.argsort(np.argsort(-squares)) < ranks[..., None]
    inverse = adjoint(rows) @ (np.where(kept, 1 / squares, 0)[..., None] * rotation) / scale
    return adjoint(inverse) if matrices.shape[-2] > matrices.shape[-1] else inverse
