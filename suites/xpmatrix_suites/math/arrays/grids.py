"""Creation functions whose elements follow from their coordinates."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import NUMERIC
from xpmatrix.inputs.draw import Draw
from xpmatrix.inputs.fill import Fill
from xpmatrix.model.call import Array, Call, DType
from xpmatrix.ops.case import Case
from xpmatrix.ops.record import Op
from xpmatrix.ops.reference import require
from xpmatrix.oracle.arrays import Exactly
from xpmatrix.oracle.expectation import Expectation, Parts
from xpmatrix_suites.math.arrays.records import (
    DEVICE_VOCABULARY,
    Function,
    OnArray,
    array_record,
    on_device,
    record,
    reference_of,
)
from xpmatrix_suites.math.arrays.rules import gather, grid, stretched
from xpmatrix_suites.math.arrays.scalars import SECTION, by_keywords, in_dtype, smaller_sizes
from xpmatrix_suites.math.arrays.values import MOVED


def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    *,
    k: int = 0,
    dtype: DType | None = None,
    device: Any = None,
) -> Expectation:
    row, column = grid((n_rows, n_rows if n_cols is None else n_cols))
    return in_dtype(dtype, [1.0], lambda name: Exactly(np.array(column - row == k, name)))


def _eye_cases(f: Function, fill: Fill) -> Iterator[Call | Case]:
    dtype = DType(fill.dtype)
    yield from (f(*sides, dtype=dtype) for sides in ((3,), (2, 4), (91, 92)))
    yield from (f(4, 3, k=k, dtype=dtype) for k in (1, -2, 3, -5, 0)[: 3 + 2 * fill.depth])
    yield f(2, None, dtype=dtype, **on_device(fill))
    for sides in ((0,), (2, 0), (0, 2))[: 1 + 2 * fill.depth]:
        yield Case(f(*sides, dtype=dtype), "empty")
    if fill.dtype == "float64":
        yield f(2)


def _eye_drawn(f: Function, draw: Draw) -> Call:
    sides = draw.integer(1, 6), draw.integer(1, 6)
    return f(*sides, k=draw.integer(-7, 7), dtype=DType(draw.dtype))


def _triangle(name: str, side: int) -> Op:
    """`side` is 1 where the elements above the diagonal are kept, and -1 for those below."""

    def right(x: Array, /, *, k: int = 0) -> Expectation:
        require(x.ndim >= 2, "not a matrix")
        row, column = grid(x.shape[-2:])
        kept = np.zeros_like(x)
        np.copyto(kept, x, where=stretched(side * (column - row - k) >= 0, x.shape))
        return Exactly(kept)

    def forms(f: Function, x: Array, fill: Fill) -> list[Call]:
        return [f(x), *(f(x, k=k) for k in (1, -2, side * (max(x.shape) + 1), -side * 9))]

    cases = OnArray(
        forms,
        lambda f, x, draw: f(x, k=draw.integer(-6, 6)),
        [lambda f, fill: [f(fill.ordinary((5, 3)))]],
        min_rank=2,
        shape=(6, 4, 5),
    )
    return array_record(name, SECTION, right, cases)


def meshgrid(*arrays: Array, indexing: str = "xy") -> Expectation:
    require(all(array.ndim == 1 for array in arrays), "each array has one axis")
    axes = list(range(len(arrays)))
    if indexing == "xy":
        axes[:2] = axes[:2][::-1]
    shape = tuple(len(arrays[axis]) for axis in axes)

    def spread(array: Array, axis: int) -> Expectation:
        return Exactly(gather(array, shape, lambda *index: [index[axis]]))

    return Parts(list(map(spread, arrays, axes)))


def _mesh_cases(f: Function, fill: Fill) -> Iterator[Call | Case]:
    def vectors(*lengths: int) -> list[Array]:
        return [fill.ordinary(length) for length in lengths]

    yield from (f(source(fill, (50,)), source(fill, (7,))) for source in MOVED(fill.dtype))
    yield from (f(*vectors(*lengths)) for lengths in ((3,), (2, 3, 4), (2, 0), (2, 8200)))
    yield f(*vectors(2, 3, 4), indexing="ij")
    yield f(*vectors(3, 3), indexing="xy")
    yield Case(f(*vectors(2, 3, 1, 2, 2)), "high-rank")
    if fill.depth:
        yield f(*vectors(3), indexing="ij")
        yield Case(f(), "empty")


def _mesh_drawn(f: Function, draw: Draw) -> Call:
    arrays = [draw.ordinary(side) for side in draw.shape(1, 3, 1)]
    return f(*arrays, indexing=draw.choice(["xy", "ij"]))


OPS = (
    record(
        "eye",
        SECTION,
        reference_of(eye),
        _eye_cases,
        _eye_drawn,
        candidates=smaller_sizes(0, 1),
        own_check=by_keywords,
        vocabulary=DEVICE_VOCABULARY,
    ),
    record("meshgrid", SECTION, reference_of(meshgrid), _mesh_cases, _mesh_drawn, dtypes=NUMERIC),
    _triangle("tril", -1),
    _triangle("triu", 1),
)
