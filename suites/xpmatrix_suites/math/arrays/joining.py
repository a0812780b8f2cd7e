"""Ops that join, split or repeat arrays."""

from collections.abc import Iterator, Sequence

import numpy as np

from xpmatrix.inputs.draw import Draw
from xpmatrix.inputs.fill import Fill
from xpmatrix.inputs.values import shuffled
from xpmatrix.model.call import Array, Call, Shape
from xpmatrix.ops.case import Case
from xpmatrix.ops.reference import require
from xpmatrix.oracle.arrays import Exactly
from xpmatrix.oracle.expectation import Expectation, Parts
from xpmatrix_suites.math.arrays.axes import SECTION
from xpmatrix_suites.math.arrays.records import (
    BAD_AXIS,
    INDEX_DTYPES,
    Checks,
    Function,
    OnArray,
    array_record,
    bad_axes,
    inner,
)
from xpmatrix_suites.math.arrays.rules import (
    axis_of,
    flattened,
    gather,
    permuted,
    picked,
    promoted,
    replaced,
    reshaped,
    stretched,
)
from xpmatrix_suites.math.arrays.shrink import refitting, smaller_arrays, with_args
from xpmatrix_suites.math.arrays.values import mixed_pairs

_MOST_PIECES = 9


def _joined(arrays: Sequence[Array], axis: int) -> Array:
    require(len({replaced(a.shape, axis) for a in arrays}) == 1, "the shapes differ")
    require(len({array.ndim for array in arrays}) == 1, "the ranks differ")
    rest = list(replaced(range(arrays[0].ndim), axis))
    data = b"".join(permuted(array, [axis, *rest]).tobytes() for array in arrays)
    shape = (sum(array.shape[axis] for array in arrays), *replaced(arrays[0].shape, axis))
    leading = np.ndarray(shape, arrays[0].dtype, bytearray(data))
    return permuted(leading, [*range(1, axis + 1), 0, *range(axis + 1, leading.ndim)])


def concat(arrays: Sequence[Array], /, *, axis: int | None = 0) -> Expectation:
    alike = promoted(*arrays)
    if axis is None:
        return Exactly(_joined([flattened(array) for array in alike], 0))
    return Exactly(_joined(alike, axis_of(axis, alike[0].ndim)))


def _beside(x: Array, axis: int, length: int, fill: Fill) -> Array:
    return shuffled(fill, x, replaced(x.shape, axis % x.ndim, length))


def _concat_forms(f: Function, x: Array, fill: Fill) -> Iterator[Call]:
    if x.ndim:
        yield f([x, _beside(x, 0, 2, fill)])
        yield f((x, _beside(x, inner(x), 1, fill), _beside(x, inner(x), 3, fill)), axis=inner(x))
        yield f([x, shuffled(fill, x, x.shape)], axis=-1)
    yield f([x, shuffled(fill, x, x.shape[1:])], axis=None)
    yield f((x,), axis=-1 if x.ndim else None)


def _concat_drawn(f: Function, x: Array, draw: Draw) -> Call:
    axis = draw.axis(x.ndim)
    others = [_beside(x, axis, draw.integer(1, 4), draw) for _ in range(draw.integer(0, 3))]
    return f([x, *others], axis=draw.choice([axis, axis, axis, None]))


def _joining_extras(f: Function, fill: Fill) -> Iterator[Call]:
    yield from (f(list(pair), axis=1) for pair in mixed_pairs(fill))
    if fill.depth:
        yield f([fill.ordinary((2,)) for _ in range(_MOST_PIECES)])


def stack(arrays: Sequence[Array], /, *, axis: int = 0) -> Expectation:
    axis = axis_of(axis, arrays[0].ndim + 1, checked_since="")
    alike = promoted(*arrays)
    return Exactly(
        _joined([reshaped(a, (*a.shape[:axis], 1, *a.shape[axis:])) for a in alike], axis)
    )


def _stack_forms(f: Function, x: Array, fill: Fill) -> Iterator[Call]:
    second, third = shuffled(fill, x, x.shape), shuffled(fill, x, x.shape)
    yield f([x, second])
    yield f((x, second, third), axis=inner(x) or -1)
    yield f([x, second], axis=x.ndim)
    yield f((x,), axis=-1)


def _stack_drawn(f: Function, x: Array, draw: Draw) -> Call:
    others = [shuffled(draw, x, x.shape) for _ in range(draw.integer(0, 3))]
    return f([x, *others], axis=draw.axis(x.ndim + 1))


def _fewer_pieces(node: Call) -> Iterator[Call]:
    pieces = node.args[0]
    for position in range(1, len(pieces)):
        yield with_args(node, list(replaced(pieces, position)))
    yield from smaller_arrays(node)


def unstack(x: Array, /, *, axis: int = 0) -> Expectation:
    axis = axis_of(axis, x.ndim, checked_since="")
    shape = replaced(x.shape, axis)
    return Parts([Exactly(reshaped(picked(x, axis, [i]), shape)) for i in range(x.shape[axis])])


def _few_along(x: Array, axis: int) -> Array:
    """Each piece is an output of its own, and thousands of them make a slow graph."""
    return picked(x, axis % x.ndim, range(min(x.shape[axis], _MOST_PIECES)))


def _unstack_forms(f: Function, x: Array, fill: Fill) -> Iterator[Call]:
    yield f(_few_along(x, 0))
    for axis in (inner(x), x.ndim - 1, -x.ndim):
        yield f(_few_along(x, axis), axis=axis)


def _unstack_drawn(f: Function, x: Array, draw: Draw) -> Call:
    axis = draw.axis(x.ndim)
    return f(_few_along(x, axis), axis=axis)


def repeat(x: Array, repeats: int | Array, /, *, axis: int | None = None) -> Expectation:
    x, axis = (flattened(x), 0) if axis is None else (x, axis_of(axis, x.ndim))
    counts = stretched(np.asarray(repeats), (x.shape[axis],)).tolist()
    require(min(counts, default=0) >= 0, "a negative count")
    return Exactly(picked(x, axis, [i for i, count in enumerate(counts) for _ in range(count)]))


def _repeat_forms(f: Function, x: Array, fill: Fill) -> Iterator[Call]:
    yield f(x, 2)
    if x.ndim:
        yield f(x, 3, axis=inner(x))
        for axis, dtype in zip((-1, 0), INDEX_DTYPES, strict=True):
            yield f(x, np.resize(np.array([2, 0, 1, 3], dtype), x.shape[axis]), axis=axis)


def _repeat_extras(f: Function, fill: Fill) -> Iterator[Call | Case]:
    if fill.depth:
        x = fill.ordinary((2, 3))
        yield Case(f(x, 0, axis=1), "empty")
        yield f(x, np.array([2]), axis=1)
        yield f(x, np.array([1, 0, 2, 3, 1, 0]))
        yield f(x, np.array([2, 1], "uint8"), axis=0)


def _repeat_drawn(f: Function, x: Array, draw: Draw) -> Call:
    axis = draw.axis(x.ndim)
    if draw.boolean():
        return f(x, draw.integer(1, 3), axis=draw.choice([axis, None]))
    counts = draw.between(x.shape[axis], 0, 3, draw.choice(INDEX_DTYPES))
    counts[0] += not counts.any()
    return f(x, counts, axis=axis)


def _refit_repeat(node: Call) -> Call:
    x, repeats = node.args
    if isinstance(repeats, int) or repeats.size == 1:
        return node
    axis = node.kwargs.get("axis")
    return with_args(node, x, np.resize(repeats, x.size if axis is None else x.shape[axis]))


def tile(x: Array, repetitions: Shape, /) -> Expectation:
    rank = max(x.ndim, len(repetitions))
    sides, counts = ((1,) * (rank - len(given)) + given for given in (x.shape, repetitions))
    shape = tuple(side * count for side, count in zip(sides, counts, strict=True))

    def source(*index: Array) -> list[Array]:
        return [i % max(side, 1) for i, side in zip(index, sides, strict=True)]

    return Exactly(gather(reshaped(x, sides), shape, source))


def _tile_forms(f: Function, x: Array, fill: Fill) -> Iterator[Call]:
    yield f(x, (2, 1, 3, 1, 1, 2)[: x.ndim])
    yield f(x, (2,))
    yield f(x, (2, *(1,) * x.ndim))
    yield f(x, ())


def _tile_drawn(f: Function, x: Array, draw: Draw) -> Call:
    most = 3 if x.size < 100 else 2
    return f(x, tuple(draw.integer(1, most) for _ in range(draw.integer(1, 4))))


_BAD_CONCAT_AXIS = bad_axes(lambda f, x, axis: f([x, x], axis=axis))
_BAD_STACK_AXIS = bad_axes(lambda f, x, axis: f([x, x], axis=axis), added=1)
_EMPTY_PIECE = [lambda f, fill: [f([fill.ordinary((0, 3)), fill.ordinary((2, 3))])]]

OPS = (
    array_record(
        "concat",
        SECTION,
        concat,
        OnArray(_concat_forms, _concat_drawn, [_joining_extras, _BAD_CONCAT_AXIS, *_EMPTY_PIECE]),
        own_check=Checks(promoting=slice(1)),
        candidates=_fewer_pieces,
    ),
    array_record(
        "repeat",
        SECTION,
        repeat,
        OnArray(
            _repeat_forms,
            _repeat_drawn,
            [_repeat_extras, bad_axes(lambda f, x, axis: f(x, 2, axis=axis))],
        ),
        since="2023.12",
        candidates=refitting(_refit_repeat),
    ),
    array_record(
        "stack",
        SECTION,
        stack,
        OnArray(_stack_forms, _stack_drawn, [_joining_extras, _BAD_STACK_AXIS]),
        own_check=Checks(promoting=slice(1)),
        candidates=_fewer_pieces,
    ),
    array_record(
        "tile",
        SECTION,
        tile,
        OnArray(
            _tile_forms,
            _tile_drawn,
            [lambda f, fill: [Case(f(fill.ordinary((2, 3)), (0, 2)), "empty")]],
        ),
        since="2023.12",
    ),
    array_record(
        "unstack",
        SECTION,
        unstack,
        OnArray(_unstack_forms, _unstack_drawn, [BAD_AXIS], min_rank=1),
        since="2023.12",
    ),
)
