"""The attributes of an array, and its namespace."""

from collections.abc import Iterable, Iterator
from typing import Any

from xpmatrix.dtypes._standard import ALL
from xpmatrix.inputs import MAX_RANK, Fill
from xpmatrix.inputs.large import matrix
from xpmatrix.model import Array, Call, DType, Kind, Shape, Traits, call
from xpmatrix.ops import Case, Op, Right, ShouldRaise
from xpmatrix.ops.argument import ABSENT, Features
from xpmatrix.ops.kinds import LARGE, Choice, Data
from xpmatrix.oracle import Equals, Expectation, Holds, Remark
from xpmatrix.oracle.expectation import within
from ..arrays.axes import matrix_transpose
from ..arrays.large import form, moving
from ..arrays.probed import probe, sample
from .record import ANY_ARRAY, NoProblems, no_problems, surface_op

_MATRICES: Features[Shape] = {
    "oblong": [(2, 3)],
    "square": [(3, 3)],
    "stack": [(2, 3, 4), (2, 3, 3), (2, 3, 2, 4)],
    "empty": [(2, 0), (0, 3)],
    "empty stack": [(0, 2, 3), (2, 0, 3), (2, 3, 0), (2, 0, 2, 3)],
    "rank 5": [(2, 1, 3, 1, 2, 2)],
    LARGE: [(91, 92)],
}


def _extent(x: Array, name: str) -> Expectation:
    def rule(value: Any, traits: Traits) -> Iterable[Remark]:
        (got, unknown), right = value, getattr(x, name)
        # A lazy array may have dimensions that are unknown, and then has no size either.
        if unknown and name == "size" and got is None:
            return ()
        if unknown and name == "shape" and len(got) == x.ndim:
            right = tuple(None if g is None else r for g, r in zip(got, right, strict=True))
        return within(0, "", Equals(right, Kind.SHAPE).judge(got, traits))

    return Holds(rule)


def _extent_op(name: str) -> Op:
    attribute = Choice("name", {name: [name]}, passed="position")
    rights: dict[str, Right] = {":extent": _extent, ":frozen_shape": no_problems}

    def sweep(fill: Fill) -> list[Case]:
        return [Case(probe("frozen_shape", sample(fill.dtype)), "tuple")] * (name == "shape")

    return surface_op(name, rights, ANY_ARRAY, attribute, sweep=sweep)


def _dtype(x: Array) -> Expectation:
    return Equals(DType(x.dtype.name), Kind.DTYPE)


def _compared_dtypes(fill: Fill) -> Iterator[Case]:
    yield Case(probe("dtype_equality", sample(fill.dtype), fill.dtype, ALL), "equality")


def _transpose_op(name: str, max_rank: int) -> Op:
    def right(x: Array) -> Expectation:
        if not 2 <= x.ndim <= max_rank:
            raise ShouldRaise(f"the array has {x.ndim} dimensions")
        return matrix_transpose(x)

    def other_ranks(fill: Fill) -> Iterator[Call]:
        for shape in ((), (8193,), (2, 3, 4), (2, 1, 3, 1, 2, 2)):
            if not 2 <= len(shape) <= max_rank:
                yield call(f".{name}", fill.ordinary(shape))

    x = Data(shapes=_MATRICES, min_rank=2, max_rank=max_rank)
    return surface_op(
        name, {f".{name}": right}, x, sweep=other_ranks, large=moving(f".{name}", form(matrix))
    )


def _own_namespace(x: Array, *, version: str = "") -> Expectation:
    if version == "invalid":
        raise ShouldRaise("the version does not exist")
    return NoProblems()


_VERSIONS = {"default": [ABSENT], "None": ["none"], "declared": ["declared"]}

OPS = (
    surface_op(
        "dtype",
        {
            ".dtype": _dtype,
            ":dtype_equality": no_problems,
        },
        ANY_ARRAY,
        sweep=_compared_dtypes,
    ),
    *map(_extent_op, ("ndim", "shape", "size")),
    _transpose_op("T", 2),
    _transpose_op("mT", MAX_RANK),
    surface_op(
        "__array_namespace__",
        {":own_namespace": _own_namespace},
        ANY_ARRAY,
        Choice("version", _VERSIONS),
        sweep=lambda fill: [probe("own_namespace", fill.ordinary(1), version="invalid")],
    ),
)
