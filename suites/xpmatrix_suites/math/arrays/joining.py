"""Ops that join, split or repeat arrays."""

import functools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from xpmatrix.inputs import Draw, Fill, Lanes, large, out_of_range
from xpmatrix.model import Array, Call, Shape, call
from xpmatrix.ops import Capability, require
from xpmatrix.ops.argument import Argument, Chooser, Features, Given
from xpmatrix.ops.kinds import Axis, Choice, Data
from xpmatrix.oracle import Exactly, Expectation, Parts
from . import rules
from .axes import manipulation
from .large import along_both, form, moving
from .pieces import Pieces
from .probed import as_a_tuple, tupled

_MOST_PIECES = 9
_MOST_TILED = 200_000


def _joined(arrays: Sequence[Array], axis: int) -> Array:
    require(len({rules.replaced(a.shape, axis) for a in arrays}) == 1, "the shapes differ")
    require(len({array.ndim for array in arrays}) == 1, "the ranks differ")
    rest = list(rules.replaced(range(arrays[0].ndim), axis))
    data = b"".join(rules.permuted(array, [axis, *rest]).tobytes() for array in arrays)
    shape = (sum(array.shape[axis] for array in arrays), *rules.replaced(arrays[0].shape, axis))
    leading = np.ndarray(shape, arrays[0].dtype, bytearray(data))
    return rules.permuted(leading, [*range(1, axis + 1), 0, *range(axis + 1, leading.ndim)])


def concat(arrays: Sequence[Array], /, *, axis: int | None = 0) -> Expectation:
    alike = rules.promoted(*arrays)
    if axis is None:
        return Exactly(_joined([rules.flattened(array) for array in alike], 0), sources=arrays)
    require(alike[0].ndim, "a 0-d array has no axis")
    return Exactly(_joined(alike, rules.axis_of(axis, alike[0].ndim)), sources=arrays)


def _beside(chooser: Chooser, given: Given, shape: Shape) -> tuple[Shape, Shape]:
    axis = given.get("axis", 0)
    lengths = {"unlike": [2, 1], "alike": [-1], "empty": [0]}
    length = chooser.choose("length", lengths, lambda draw: draw.integer(0, 5))
    if length < 0 or out_of_range(axis, len(shape)):
        return shape, shape
    return shape, (length,) if axis is None else rules.replaced(shape, axis % len(shape), length)


def _squares(fill: Fill) -> list[Call]:
    """The wrong axis then gives a wrong answer, and not a refusal."""
    return [call("concat", list(fill.ordinary((2, 4, 4))), axis=-1)]


def stack(arrays: Sequence[Array], /, *, axis: int = 0) -> Expectation:
    axis = rules.axis_of(axis, arrays[0].ndim + 1, checked_since="")
    alike = rules.promoted(*arrays)
    raised = [rules.reshaped(a, (*a.shape[:axis], 1, *a.shape[axis:])) for a in alike]
    return Exactly(_joined(raised, axis), sources=arrays)


def unstack(x: Array, /, *, axis: int = 0) -> Expectation:
    axis = rules.axis_of(axis, x.ndim, checked_since="")
    shape = rules.replaced(x.shape, axis)
    return Parts(
        [Exactly(rules.reshaped(rules.picked(x, axis, [i]), shape)) for i in range(x.shape[axis])]
    )


def _few_pieces(fill: Fill, made: Call) -> Call:
    """Each piece is an output of its own, and thousands of them make a slow graph."""
    (x,), axis = made.args, made.kwargs.get("axis", 0)
    if not out_of_range(axis, x.ndim):
        x = x.take(range(min(x.shape[axis], _MOST_PIECES)), axis)
    return Call(made.op, (x,), made.kwargs)


def repeat(x: Array, repeats: int | Array, /, *, axis: int | None = None) -> Expectation:
    x, axis = (rules.flattened(x), 0) if axis is None else (x, rules.axis_of(axis, x.ndim))
    counts = rules.stretched(np.asarray(repeats), (x.shape[axis],)).tolist()
    require(min(counts, default=0) >= 0, "a negative count")
    if isinstance(repeats, int):
        return Exactly(rules.picked(x, axis, np.arange(len(counts) * repeats) // max(repeats, 1)))
    return Exactly(
        rules.picked(x, axis, [i for i, count in enumerate(counts) for _ in range(count)])
    )


def _counted_by_an_array(made: Call) -> Capability | None:
    return None if isinstance(made.args[1], int) else Capability.DATA_DEPENDENT_SHAPES


class _Repeats(Argument):
    @staticmethod
    def _length(given: Given) -> int:
        x, axis = given["x"], given.get("axis")
        return 1 if out_of_range(axis, x.ndim) else Lanes(x.shape, axis).length

    def choose(self, chooser: Chooser, given: Given) -> Any:
        length = self._length(given)
        each = [np.resize(np.array([2, 0, 1, 3], t), length) for t in ("int64", "int32", "uint8")]
        features: Features[Any] = {
            "one count": [2, 3, 1],
            "one for each": [each[0], np.array([2])],
            "another dtype": each[1:],
            "zero": [0],
        }
        return chooser.choose(self.name, features, lambda draw: draw.between(length, 0, 3, "int64"))

    def fit(self, given: Given) -> Any:
        repeats = given[self.name]
        return repeats if np.size(repeats) == 1 else np.resize(repeats, self._length(given))


def tile(x: Array, repetitions: Shape, /) -> Expectation:
    rank = max(x.ndim, len(repetitions))
    sides, counts = ((1,) * (rank - len(given)) + given for given in (x.shape, repetitions))
    shape = tuple(side * count for side, count in zip(sides, counts, strict=True))

    def source(*index: Array) -> list[Array]:
        return [i % max(side, 1) for i, side in zip(index, sides, strict=True)]

    return Exactly(rules.gather(rules.reshaped(x, sides), shape, source))


def _repetitions(dtype: str, given: Given) -> Features[Shape]:
    rank = given["x"].ndim
    return {
        "one for each axis": [(2, 1, 3, 1, 1, 2)[:rank]],
        "fewer": [(2,), ()],
        "more": [(2, *(1,) * rank)],
        "zero": [(0, 2)],
    }


def _any_repetitions(draw: Draw, given: Given) -> Shape:
    counts = draw.shape()
    require(given["x"].size * math.prod(counts) <= _MOST_TILED, "the result is too large")
    return counts


def _large_pieces(name: str, fill: Fill, size: int) -> Iterator[Call]:
    for shape, axis in ((large.line(size), 0), (large.matrix(size), 0), (large.matrix(size), -1)):
        yield call(name, [large.ordinary(fill, shape) for _ in range(2)], axis=axis)


def _three_columns(size: int) -> Shape:
    return *large.line(size // 3), 3


OPS = (
    manipulation(
        "concat",
        concat,
        Pieces(fitting=_beside),
        Axis(of="arrays", none=True),
        sweep=_squares,
        large=functools.partial(_large_pieces, "concat"),
    ),
    manipulation(
        "repeat",
        repeat,
        Data(),
        Axis(none=True),
        _Repeats("repeats"),
        since="2023.12",
        capability=_counted_by_an_array,
        large=moving("repeat", form(large.line, 2), *along_both(2)),
    ),
    manipulation(
        "stack",
        stack,
        Pieces(),
        Axis(of="arrays", added=1),
        large=functools.partial(_large_pieces, "stack"),
    ),
    manipulation(
        "tile",
        tile,
        Data(),
        Choice("repetitions", _repetitions, _any_repetitions, passed="position"),
        since="2023.12",
        large=moving("tile", form(large.line, (2,)), form(large.matrix, (2, 2))),
    ),
    manipulation(
        "unstack",
        {"unstack": unstack, **as_a_tuple()},
        Data(min_rank=1),
        Axis(),
        since="2023.12",
        constrain=_few_pieces,
        sweep=tupled("unstack"),
        large=moving(
            "unstack", form(_three_columns, axis=1), form(lambda size: _three_columns(size)[::-1])
        ),
    ),
)
