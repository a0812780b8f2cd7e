"""``diagonal``, ``trace`` and the transpose, which turns a matrix about its diagonal."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import NUMERIC
from xpmatrix.inputs import Fill, large
from xpmatrix.model import Array, Call, DType, Shape, call
from xpmatrix.ops import declare
from xpmatrix.ops.argument import ABSENT, Chooser, Features, Given
from xpmatrix.ops.kinds import LARGE, Choice, Data
from xpmatrix.oracle import Exactly, Expectation
from xpmatrix.oracle.carry import polynomial
from xpmatrix_suites.math.arrays.axes import matrix_transpose_record
from xpmatrix_suites.math.arrays.large import form, moving, stack_of_matrices
from xpmatrix_suites.math.statistics.large import terms
from xpmatrix_suites.math.statistics.record import RESULT_DTYPE
from xpmatrix_suites.math.statistics.reductions import accumulate
from xpmatrix_suites.math.statistics.values import TERMS
from .cases import SECTION


def _places(shape: Shape, offset: int) -> tuple[Array, Array]:
    rows = np.array([row for row in range(shape[-2]) if 0 <= row + offset < shape[-1]], int)
    return rows, rows + offset


def diagonal(x: Array, /, *, offset: int = 0) -> Expectation:
    rows, columns = _places(x.shape, offset)
    return Exactly(x[..., rows, columns])


def trace(x: Array, /, *, offset: int = 0, dtype: DType | None = None) -> Expectation:
    rows, columns = _places(x.shape, offset)
    stack = x.shape[:-2]
    lanes = x[..., rows, columns].reshape(math.prod(stack), len(rows))
    since = "2022.12" if dtype else ""
    return accumulate(lanes, dtype, lambda sums: sums.reshape(stack)).needing(since)


class _Diagonals(Data):
    """Ordinary matrices, with its values along the chosen diagonal."""

    def fill(self, chooser: Chooser, given: Given) -> Any:
        x = chooser.fill.ordinary(given["x"].shape)
        rows, columns = _places(x.shape, given.get("offset", 0))
        if (lanes := x[..., rows, columns]).size:
            make = chooser.choose("values", self.values.of(chooser.dtype))
            shape = (lanes.size // len(rows), len(rows))
            x[..., rows, columns] = make(chooser.fill, shape).reshape(lanes.shape)
        return x


def _large_traces(fill: Fill, size: int) -> Iterator[Call]:
    for shape in (large.matrix(size), (*large.line(size // 16), 4, 4)):
        yield call("linalg.trace", terms(fill, shape, min(shape[-2:])))


_SHAPES: Features[Shape] = {
    "wide": [(17, 4, 5), (3, 4, 5)],
    "tall": [(4, 3)],
    "square": [(5, 5), (1, 1)],
    "empty": [(2, 0, 3), (0, 2, 2), (0, 0)],
    "rank 5": [(2, 1, 2, 3, 2), (2, 2, 1, 2, 4, 2)],
    LARGE: [(91, 92), (513, 4, 4)],
}
_OFFSET = Choice(
    "offset",
    {"default": [ABSENT, 0], "above": [2, 1, 4], "below": [-1, -3], "outside": [5, -4, 9, -9]},
    lambda draw, given: draw.integer(-given["x"].shape[-2] - 1, given["x"].shape[-1] + 1),
)
_MATRICES, _SUMMED = (
    Data(shapes=_SHAPES, min_rank=2),
    _Diagonals("x", TERMS, shapes=_SHAPES, min_rank=2),
)
OPS = (
    matrix_transpose_record("linalg.matrix_transpose", SECTION),
    declare(
        "linalg.diagonal",
        diagonal,
        _MATRICES,
        _OFFSET,
        section=SECTION,
        large=moving("linalg.diagonal", form(large.matrix, offset=1), form(stack_of_matrices)),
    ),
    declare(
        "linalg.trace",
        trace,
        _SUMMED,
        _OFFSET,
        RESULT_DTYPE,
        dtypes=NUMERIC,
        section=SECTION,
        large=_large_traces,
        carry=polynomial,
    ),
)
