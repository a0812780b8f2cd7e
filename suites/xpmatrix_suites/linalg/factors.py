"""Cholesky, QR and singular value decompositions, judged by residuals and structure."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from xpmatrix.dtypes._standard import real_of
from xpmatrix.inputs import Fill, matrices
from xpmatrix.model import Array, Call, call, dtype_info
from xpmatrix.ops import Case, Op, refusable, require
from xpmatrix.ops.kinds import keyword
from xpmatrix.oracle import Close, Expectation, Form, Parts, Unspecified, wide_linalg
from xpmatrix.oracle.residuals import Residual, Satisfies, Term, known
from .cases import RANK_DEFICIENT, Matrices, on_matrices
from .limits import LINEAR, SINGULAR, elimination_error, singular_value_error, working_eps

FULL_RANK = {
    "ordinary": [matrices.general],
    "ill conditioned": [matrices.ill_conditioned],
    "graded": [matrices.graded],
    "needing pivots": [matrices.needing_pivots],
    "triangular": [matrices.triangular],
}
ANY_RANK = {
    "ordinary": [matrices.general],
    "ill conditioned": [matrices.ill_conditioned],
    "graded": [matrices.graded],
    "repeated": [matrices.clustered],
    RANK_DEFICIENT: [matrices.rank_deficient],
    "zero": [matrices.zero],
}


def is_hermitian(x: Array) -> bool:
    return bool((x == wide_linalg.adjoint(x)).all())


def orthonormal(name: str, columns: Term, unit: float, limit: float) -> Residual:
    defect = (columns.adjoint @ columns).less_identity().norm()
    unit *= columns.value.shape[-2]
    return Residual(f"|I - {name}^H {name}|", defect, unit, limit, part=f"orthonormal {name}")


def rebuilds(text: str, product: Term, x: Array, unit: float, limit: float) -> Residual:
    original = known(x)
    relative = (product - original).norm().over(original.norm())
    return Residual(f"|{text} - A|", relative, unit, limit, part="product")


def rescaled(product: Residual) -> Residual:
    """For factors whose columns were scaled to length one, which adds the defects of two."""
    return replace(product, unit=3 * product.unit, part="rescaled product")


def vanishes(text: str, rest: Term, x: Array, unit: float, limit: float) -> Residual:
    """What the vectors alone must make zero. It holds the product's residual and two defects."""
    return Residual(text, rest.norm().over(known(x).norm()), 3 * unit, limit, part="vectors")


def off_diagonal(matrix: Term) -> Term:
    return matrix * (1 - np.eye(*matrix.value.shape[-2:]))


def _upper_triangular(text: str, factor: Term) -> Residual:
    return Residual(text, factor.apply("tril", -1).norm(), part="triangle")


def _descending(values: Term) -> Iterator[Residual]:
    rises = values.apply("diff").apply("maximum", 0).largest()
    yield Residual("the singular values are not in descending order", rises, part="order")
    yield Residual(
        "a singular value is negative", values.apply("minimum", 0).largest(), part="sign"
    )


def cholesky(x: Array, /, *, upper: bool = False) -> Expectation:
    floor = elimination_error(x) * np.diagonal(x, 0, -2, -1).real
    if not is_hermitian(x) or not (wide_linalg.definite_pivots(x) > abs(floor)).all():
        return Unspecified("the matrix is not Hermitian and clearly positive definite")

    def residuals(factor: Term) -> Iterator[Residual]:
        right = factor if upper else factor.adjoint
        side, text = ("upper", "U^H U") if upper else ("lower", "L L^H")
        yield _upper_triangular(f"the factor is not {side} triangular", right)
        yield rebuilds(text, right.adjoint @ right, x, x.shape[-1] * working_eps(x) / 2, LINEAR)

    return Satisfies(Form(x.shape, x.dtype.name), residuals)


def qr(x: Array, /, *, mode: str = "reduced") -> Expectation:
    *stack, rows, columns = x.shape
    inner = {"reduced": min(rows, columns), "complete": rows}[mode]
    floor = LINEAR * working_eps(x) * wide_linalg.one_norm(x)[..., None]
    if not (wide_linalg.column_heights(x) > floor).all():
        return Unspecified("the leading columns are not clearly independent")

    def residuals(q: Term, r: Term) -> Iterator[Residual]:
        unit = working_eps(x) / 2
        yield _upper_triangular("R is not upper triangular", r)
        yield orthonormal("Q", q, unit, LINEAR)
        yield rebuilds("Q R", q @ r, x, rows * unit, LINEAR)

    def implied(q: Term, r: Term) -> Iterator[Residual]:
        q, unit = q.unit_columns(), rows * working_eps(x) / 2
        yield vanishes("|tril(Q^H A)|", (q.adjoint @ known(x)).apply("tril", -1), x, unit, LINEAR)
        yield rescaled(rebuilds("Q R", q @ r, x, unit, LINEAR))

    forms = [Form((*stack, *shape), x.dtype.name) for shape in ((rows, inner), (inner, columns))]
    return Satisfies(Parts(forms, ("Q", "R")), residuals, implied)


def _with_real_diagonal(op: Op) -> Op:
    """`op` is qr. Its ``R`` alone gets a check, which the other residuals cannot hide."""

    def factor(made: Call) -> Expectation:
        require(made.op == op.name and isinstance(op.reference(made), Satisfies), "no factors")
        (x,), complete = made.args, made.kwargs.get("mode") == "complete"
        *stack, rows, columns = x.shape

        def residuals(r: Term) -> Iterator[Residual]:
            imaginary = r.apply("diagonal", 0, -2, -1).apply("imag").largest()
            relative, unit = imaginary.over(known(x).norm()), rows * working_eps(x) / 2
            yield Residual("|imag(diag R)|", relative, unit, LINEAR, part="diagonal")

        form = Form((*stack, rows if complete else min(rows, columns), columns), x.dtype.name)
        return refusable(Satisfies(form, residuals))

    def sweep(fill: Fill) -> Iterator[Case]:
        own = Fill(fill.dtype, 0, fill.depth)
        shapes = (
            ((1, 1), (3, 3), (4, 2), (2, 4), (2, 3, 3)) if dtype_info(fill.dtype).complex else ()
        )
        for shape, mode in itertools.product(shapes, ({}, {"mode": "complete"})):
            made = call(op.name, matrices.general(own, shape), **mode)
            yield Case(call(".R", made), "real-diagonal")

    return replace(
        op,
        reference=lambda node: factor(*node.args) if node.op == ".R" else op.reference(node),
        sweep=sweep,
        vocabulary=op.vocabulary | {".R"},
    )


def svd(x: Array, /, *, full_matrices: bool = True) -> Expectation:
    *stack, rows, columns = x.shape
    count, dtype, eps = min(rows, columns), x.dtype.name, working_eps(x)
    unit = max(rows, columns) * eps

    def rebuilt(u: Term, s: Term, vh: Term) -> Residual:
        leading = np.arange(count)
        product = (u.apply("take", leading, -1) * s.as_row()) @ vh.apply("take", leading, -2)
        return rebuilds("U S Vh", product, x, unit, SINGULAR)

    def residuals(u: Term, s: Term, vh: Term) -> Iterator[Residual]:
        yield from _descending(s)
        yield orthonormal("U", u, eps, SINGULAR)
        yield orthonormal("V", vh.adjoint, eps, SINGULAR)
        yield rebuilt(u, s, vh)

    def implied(u: Term, s: Term, vh: Term) -> Iterator[Residual]:
        """The values have the bound of `svdvals`."""
        right = known(wide_linalg.singular_values(x).astype(np.float64))
        error = (s.apply("sort") - right.apply("sort")).largest().over(right.largest())
        yield Residual("|S - true singular values|", error, unit, SINGULAR, part="values")
        u, v = u.unit_columns(), vh.adjoint.unit_columns()
        yield vanishes("|off(U^H A V)|", off_diagonal(u.adjoint @ known(x) @ v), x, unit, SINGULAR)
        yield rescaled(rebuilt(u, s, v.adjoint))

    forms = [
        Form((*stack, rows, rows if full_matrices else count), dtype),
        Form((*stack, count), real_of(dtype)),
        Form((*stack, columns if full_matrices else count, columns), dtype),
    ]
    return Satisfies(Parts(forms, ("U", "S", "Vh")), residuals, implied)


def svdvals(x: Array, /) -> Expectation:
    """By Weyl's inequality, no singular value moves further than the backward error."""
    values = wide_linalg.singular_values(x)
    largest = values[..., :1]
    close = Close(values, singular_value_error(x) * largest, real_of(x.dtype.name), largest)
    return Satisfies(close, _descending)


_DEFINITE = {
    "ordinary": [matrices.definite],
    "ill conditioned": [matrices.barely_definite],
    "graded": [matrices.graded_definite],
    "indefinite": [matrices.indefinite],
}

OPS = (
    on_matrices(cholesky, Matrices("x", _DEFINITE), keyword("upper", False, True)),
    _with_real_diagonal(
        on_matrices(
            qr, Matrices("x", FULL_RANK, square=False), keyword("mode", "reduced", "complete")
        )
    ),
    on_matrices(svd, Matrices("x", ANY_RANK, square=False), keyword("full_matrices", True, False)),
    on_matrices(svdvals, Matrices("x", ANY_RANK, square=False, iterative=True)),
)
