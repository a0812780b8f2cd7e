"""Creation functions whose elements follow from their coordinates."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import NUMERIC
from xpmatrix.inputs import Draw, large
from xpmatrix.model import Array, DType, call
from xpmatrix.ops import Op, require
from xpmatrix.ops.argument import ABSENT, Chooser, Features, Given
from xpmatrix.ops.kinds import LARGE, SHAPES, Choice, Data, blank, keyword
from xpmatrix.oracle import Exactly, Expectation, Parts
from .large import form, moving, stack_of_matrices
from .probed import as_a_tuple, tupled
from .rules import gather, grid, stretched
from .scalars import DEVICE, CellDType, Size, creation, in_dtype


def eye(
    n_rows: int, n_cols: int | None = None, /, *, k: int = 0, dtype: DType | None = None
) -> Expectation:
    row, column = grid((n_rows, n_rows if n_cols is None else n_cols))
    return in_dtype(dtype, [1.0], lambda name: Exactly(np.array(column - row == k, name)))


def _diagonal(sides: Callable[[Given], Sequence[int]]) -> Choice:
    def features(dtype: str, given: Given) -> Features[Any]:
        beyond = max(sides(given)) + 1
        return {"default": [ABSENT, 0], "above": [1], "below": [-2], "outside": [beyond, -beyond]}

    def anywhere(draw: Draw, given: Given) -> int:
        return draw.integer(-max(sides(given)) - 1, max(sides(given)) + 1)

    return Choice("k", features, anywhere)


def _triangle(name: str, side: int) -> Op:
    """`side` is 1 where the elements above the diagonal are kept, and -1 for those below."""

    def right(x: Array, /, *, k: int = 0) -> Expectation:
        require(x.ndim >= 2, "not a matrix")
        row, column = grid(x.shape[-2:])
        kept = np.zeros_like(x)
        np.copyto(kept, x, where=stretched(side * (column - row - k) >= 0, x.shape))
        return Exactly(kept)

    x = Data(shapes={**SHAPES, "block": [(6, 4, 5), (4, 4)], "tall": [(5, 3)]}, min_rank=2)
    return creation(
        name,
        right,
        x,
        _diagonal(lambda given: given["x"].shape[-2:]),
        large=moving(name, form(large.matrix, k=1), form(stack_of_matrices)),
    )


def meshgrid(*arrays: Array, indexing: str = "xy") -> Expectation:
    require(all(array.ndim == 1 for array in arrays), "each array has one axis")
    axes = list(range(len(arrays)))
    if indexing == "xy":
        axes[:2] = axes[:2][::-1]
    shape = tuple(len(arrays[axis]) for axis in axes)

    def spread(array: Array, axis: int) -> Expectation:
        return Exactly(gather(array, shape, lambda *index: [index[axis]]))

    return Parts(list(map(spread, arrays, axes)))


class _Vectors(Data):
    """Its shape holds their lengths."""

    def fill(self, chooser: Chooser, given: Given) -> Any:
        vectors = [blank((length,), chooser.dtype) for length in given[self.name].shape]
        return [Data.fill(self, chooser, {self.name: vector}) for vector in vectors]

    def seen(self, value: Any) -> Any:
        return [*value, np.zeros([len(vector) for vector in value] or 0, bool)]


def _any_side(draw: Draw, given: Given) -> int:
    return draw.side(0, 130) if draw.integer(0, 3) == 3 else draw.integer(1, 6)


OPS = (
    creation(
        "eye",
        eye,
        Size("n_rows", {"few": [4, 1], "none": [0], LARGE: [91]}, _any_side),
        Size(
            "n_cols",
            {"default": [ABSENT, None], "fewer": [3], "more": [92], "none": [0]},
            _any_side,
        ),
        _diagonal(lambda given: (given["n_rows"], given.get("n_cols") or 0)),
        CellDType(inferred=("float64",)),
        DEVICE,
        large=lambda fill, size: [call("eye", *large.matrix(size), k=1, dtype=DType(fill.dtype))],
    ),
    creation(
        "meshgrid",
        meshgrid,
        _Vectors(
            "arrays",
            shapes={"two": [(50, 7), (3, 3)], **SHAPES, "one and none": [(1, 0)]},
            passed="spread",
        ),
        keyword("indexing", ABSENT, "xy", "ij"),
        dtypes=NUMERIC,
        sweep=tupled("meshgrid", 2),
        rules=as_a_tuple("2025.12"),
        large=lambda fill, size: [call("meshgrid", *map(fill.ordinary, large.matrix(size)))],
    ),
    _triangle("tril", -1),
    _triangle("triu", 1),
)
