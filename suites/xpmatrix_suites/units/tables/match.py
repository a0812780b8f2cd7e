"""Functions of `math` whose operands must share a dimension, which the result then has."""

import numpy as np

from xpmatrix.oracle.dimensions import ONE
from ..forms import INT, MASK, SINGLE, A, B, form, rows
from ..rules import MATCH, per_output
from ..values import between, increasing, positive, whole, with_nan
from . import plain

BINARY = (form(A, A[3]), form(A, A.scalar))
LOW, HIGH = A(between(-1, -0.25)), A(between(0.25, 1))
TIES = (A.of([60, 7, 120], "second"), A.of([1, 7, 2], "minute"))
"""Equal quantities in unlike units, and unequal ones with equal mantissas."""

_PAIR = [A, A]
_STACKED = (form(_PAIR), form(_PAIR, dtype=SINGLE), form(A))
_JOIN = MATCH.but(optional=lambda g: not isinstance(g.args[0], list))
"""NumPy takes one array as the sequence of its rows; the standard does not."""
_EDGES = A(increasing)[4]
_WHOLE = A(whole(1, 30))

ROWS = (
    *rows("add subtract maximum minimum remainder mod fmod", MATCH, *BINARY),
    *rows("fmax fmin", MATCH, form(A(with_nan), A[3])),
    *rows("nextafter", MATCH.but(own_unit=True), form(A, A)),
    *rows("lcm gcd", MATCH.but(own_unit=True), form(_WHOLE, _WHOLE), dtypes=INT),
    *rows(
        "concatenate",
        _JOIN,
        *(form(_PAIR), form([A, A, A], axis=None), form(_PAIR, axis=1, dtype=SINGLE), form(A)),
    ),
    *rows("stack", _JOIN, *_STACKED, form([A, A, A], axis=-1)),
    *rows("vstack row_stack", _JOIN, *_STACKED, compute=np.vstack),
    *rows("hstack dstack", _JOIN, *_STACKED),
    *rows("column_stack", _JOIN, form([A[3], A[3]]), form(A)),
    *rows("block", MATCH, form([_PAIR, _PAIR])),
    *rows("append", MATCH, form(A, A[3]), form(A, A, axis=1)),
    *rows(
        "clip",
        MATCH,
        *(form(A, LOW, HIGH), form(A, LOW.scalar, None), form(A, None, HIGH.scalar)),
    ),
    *rows(
        "where",
        MATCH,
        *(form(MASK, A, A[3]), form(MASK), form(MASK, size=5, fill_value=1)),
        compute=plain.padded(np.where),
        jax_only=("size", "fill_value"),
    ),
    *rows(
        "select",
        MATCH,
        *(form([MASK, ~MASK], _PAIR), form([MASK, MASK[::-1] & ~MASK[0]], _PAIR, default=A.scalar)),
    ),
    *rows("choose", MATCH, form(MASK * 1, _PAIR), form(MASK * 2, _PAIR, mode="clip")),
    *rows(
        "intersect1d",
        per_output(lambda g: (g.a, ONE, ONE)),
        *(form(A, A), form(*TIES), form(*TIES, assume_unique=True, return_indices=True)),
    ),
    *rows(
        "interp",
        MATCH.but(result=lambda g: g.b),
        form(A, _EDGES, B[4]),
        form(A.of([-3, 0.5, 3]), _EDGES, B[4], left=B.scalar, right=B.scalar),
        form(A, _EDGES, B[4], period=A(between(2.5, 3)).scalar),
    ),
    *rows(
        "histogram",
        per_output(lambda g: (g.a**-1 if g.kwargs.get("density") else g.b, g.a)),
        form(A(between(-1.5, 1.5)), bins=_EDGES(plain=True)),
        form(A, bins=3),
        form(A),
        form(A, bins=2, range=(LOW.scalar, HIGH.scalar)),
        form(A, bins=2, density=True),
        form(A, bins=2, weights=B(positive)),
        compute=plain.histogram,
    ),
)
