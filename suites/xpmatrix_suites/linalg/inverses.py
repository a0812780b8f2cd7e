"""Solves, inverses and powers."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import promote
from xpmatrix.inputs import Fill, large, matrices
from xpmatrix.model import Array, Shape, call, dtype_info
from xpmatrix.ops import Case, Cost, require
from xpmatrix.ops.argument import Argument, Chooser, Features, Given
from xpmatrix.ops.kinds import LARGE, Choice, blank, choose_broadcast, partner_dtypes
from xpmatrix.oracle import Exactly, Expectation, Form, Unspecified, wide_linalg
from xpmatrix.oracle.residuals import Residual, Satisfies, Term, known
from xpmatrix.oracle.sums import COMPLEX_PRODUCT, SPARE_ROUNDINGS, Estimate
from .cases import RANK_DEFICIENT, Matrices, on_matrices
from .factors import FULL_RANK
from .limits import LINEAR, elimination_error, working_eps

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
        yield Residual(
            "|I - inv(A) A|", relative, x.shape[-1] * working_eps(x) / 2, LINEAR, part="inverse"
        )

    return Satisfies(Form(x.shape, x.dtype.name), residuals)


def solve(x1: Array, x2: Array, /) -> Expectation:
    """As LAPACK's dget02, column by column."""
    sides = x2[:, None] if x2.ndim == 1 else x2
    require(sides.shape[-2:-1] == x1.shape[-1:], "the right-hand sides do not fit the matrix")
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
        yield Residual("|B - A X|", relative, working_eps(matrix) / 2, LINEAR, part="solution")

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
    size, dtype, limits = x.shape[-1], x.dtype.name, dtype_info(x).limits
    if n == 0:
        return Exactly(np.broadcast_to(np.eye(size, dtype=dtype), x.shape), zero_sign=False)
    base = wide_linalg.wider(x) if n > 0 else _inverse(x)
    if base is None:
        return Unspecified(_SINGULAR)
    values = _power(base, abs(n))
    # Each of the |n| - 1 products errs by size * u * |A||B|, however they are bracketed.
    reach = _power(abs(base), abs(n))
    roundings = (abs(n) - 1) * (size + SPARE_ROUNDINGS)
    roundings *= COMPLEX_PRODUCT if dtype_info(x).complex else 1
    tolerance = roundings * limits.eps * reach + 4 * size * limits.tiny
    if n < 0:
        norm = wide_linalg.one_norm(base)[..., None, None]
        condition = wide_linalg.one_norm(x)[..., None, None] * norm
        # Each of the |n| factors is off by the condition times the backward error.
        tolerance = tolerance + abs(n) * condition * elimination_error(x) * norm ** abs(n)
    scale = abs(values).max((-2, -1), initial=0, keepdims=True)
    return Estimate(values, tolerance, scale).opened(4 * reach > limits.max).expect(dtype, x.size)


class _RightSides(Argument):
    """A vector, or a stack of matrices that broadcasts with the stack `x1`."""

    def choose(self, chooser: Chooser, given: Given) -> Any:
        *stack, size, _ = given["x1"].shape
        dtype = chooser.choose("x2", partner_dtypes(chooser.dtype, chooser.dtypes))
        columns: Features[Shape] = {
            "matrix": [(2,), (1,), (4,)],
            "vector": [()],
            "empty": [(0,)],
            LARGE: [(2731,)] if given["x1"].size < 100 else [],
        }
        last = chooser.choose("columns", columns, lambda draw: (draw.integer(1, 9),))
        if not last:
            return blank((size,), dtype)
        first, second = choose_broadcast(chooser, "x2 stack", tuple(stack))
        given["x1"] = blank((*first, size, size), chooser.dtype)
        return blank((*second, size, *last), dtype)

    def fill(self, chooser: Chooser, given: Given) -> Any:
        return chooser.fill.ordinary(given["x2"].shape, given["x2"].dtype.name)

    def check(self, given: Given) -> str:
        if given["x1"].dtype != given["x2"].dtype:
            return "promotion"
        return "broadcast" if given["x1"].shape[:-2] != given["x2"].shape[:-2] else ""


def _hard_solves(fill: Fill) -> Iterator[Case]:
    """Sides that could be taken for a stack of vectors, and stacks that stretch each other."""
    for first, second in (((3, 3, 3), (3, 3)), ((2, 1, 3, 3), (4, 3, 2))):
        x1, x2 = matrices.general(fill, first), fill.ordinary(second)
        yield Case(call("linalg.solve", x1, x2), cost=Cost.EXTRA)


def _large_sides(fill: Fill, shape: Shape) -> list[Array]:
    return [large.cycled(fill.ordinary((large.PERIODIC_ROWS, 4, 1)), (*shape[:-1], 1))]


INVERTIBLE = FULL_RANK | {RANK_DEFICIENT: [matrices.rank_deficient]}
_BASES = {name: FULL_RANK[name] for name in ("ordinary", "needing pivots", "triangular")}
_POWERS = {"odd": [3, 5, 11], "even": [6, 2, 4], "0": [0], "1": [1], "negative": [-2, -1, -3]}

OPS = (
    on_matrices(inv, Matrices("x", INVERTIBLE)),
    on_matrices(
        matrix_power,
        Matrices("x", _BASES, reach=0.2, iterative=True),
        Choice("n", _POWERS, lambda draw, given: draw.integer(-12, 12), passed="position"),
        beside_large=lambda fill, shape: [3],
    ),
    on_matrices(
        solve,
        Matrices("x1", INVERTIBLE),
        _RightSides("x2"),
        sweep=_hard_solves,
        beside_large=_large_sides,
    ),
)
