"""Ops that broadcast arrays or shapes."""

from collections.abc import Iterator

import numpy as np

from xpmatrix.dtypes._standard import NONE
from xpmatrix.inputs.draw import Draw
from xpmatrix.inputs.fill import Fill
from xpmatrix.inputs.values import shuffled
from xpmatrix.model.call import Array, Call, Shape
from xpmatrix.model.verdict import Kind
from xpmatrix.ops.case import Case
from xpmatrix.ops.checks import ERRORS
from xpmatrix.ops.reference import LeftOpen, MustRaise
from xpmatrix.oracle.arrays import Exactly
from xpmatrix.oracle.expectation import Equals, Expectation, Parts
from xpmatrix_suites.math.arrays.axes import SECTION
from xpmatrix_suites.math.arrays.records import (
    Checks,
    Function,
    OnArray,
    array_record,
    record,
    reference_of,
)
from xpmatrix_suites.math.arrays.rules import common_shape, stretched
from xpmatrix_suites.math.arrays.shrink import refitting, with_args
from xpmatrix_suites.math.arrays.values import mixed_pairs


def broadcast_to(x: Array, /, shape: Shape) -> Expectation:
    try:
        return Exactly(stretched(x, shape))
    except ValueError as why:
        raise MustRaise(str(why), "2024.12") from why


def _thinned(x: Array, parity: int) -> Array:
    """`x` with every other axis cut to one element."""
    shape = tuple(1 if i % 2 == parity else side for i, side in enumerate(x.shape))
    return np.resize(x, shape)


def _broadcast_to_forms(f: Function, x: Array, fill: Fill) -> Iterator[Call]:
    yield f(x, (2, *x.shape))
    # Stretched and kept axes alternate, so that a kernel cannot merge them into a lower rank.
    yield f(_thinned(x, 1), shape=(2, *(2 if side == 1 else side for side in x.shape)))
    yield f(_thinned(x, 0), x.shape)
    yield f(x, x.shape)


def _broadcast_to_errors(f: Function, fill: Fill) -> Iterator[Case]:
    # Broadcasting both ways would accept the first two.
    for shape in ((2, 1), (3,), (2, 4))[: 1 + 2 * fill.depth]:
        yield Case(f(fill.ordinary((2, 3)), shape), ERRORS)


def _refit_broadcast_to(node: Call) -> Call:
    x, *rest = node.args
    old = rest[0] if rest else node.kwargs["shape"]
    sides = (1,) * (len(old) - x.ndim) + x.shape
    new = tuple(min(n, 2) if side == 1 else side for n, side in zip(old, sides, strict=True))
    return with_args(node, x, new) if rest else Call(node.op, (x,), {"shape": new})


def broadcast_arrays(*arrays: Array) -> Expectation:
    shape = common_shape(array.shape for array in arrays)
    return Parts([Exactly(stretched(array, shape)) for array in arrays])


def _broadcast_arrays_forms(f: Function, x: Array, fill: Fill) -> Iterator[Call]:
    yield f(x, shuffled(fill, x, x.shape))
    yield f(_thinned(x, 0), _thinned(x, 1), shuffled(fill, x, x.shape[-1:]))
    yield f(x, shuffled(fill, x, ()))
    yield f(x)


def _broadcast_arrays_drawn(f: Function, x: Array, draw: Draw) -> Call:
    shapes = [draw.broadcastable(x.shape) for _ in range(draw.integer(1, 3))]
    return f(*(shuffled(draw, x, shape) for shape in [x.shape[-1:], *shapes]))


def _unpromoted(f: Function, fill: Fill) -> Iterator[Call]:
    return (f(first, second[0]) for first, second in mixed_pairs(fill))


def broadcast_shapes(*shapes: Shape) -> Expectation:
    try:
        return Equals(common_shape(shapes), Kind.SHAPE)
    except ValueError as why:
        raise LeftOpen("an error is only recommended for shapes that do not broadcast") from why


def _shape_cases(f: Function, fill: Fill) -> Iterator[Call | Case]:
    yield from (f((2, 3)), f((2, 3), (2, 3)), f((2,), (3,)))
    for shapes in (((3, 1), (4,)), ((1,), (2, 1, 4), (3, 1)), ((8200, 1), (1, 3), ())):
        yield Case(f(*shapes), "broadcast")
    yield from (Case(f(*shapes), "zero-dim") for shapes in ((), ((),), ((), ())))
    yield from (Case(f(*shapes), "empty") for shapes in (((0,), (1,)), ((1, 3), (2, 0, 1))))
    yield Case(f((2, 1, 3, 1, 2, 1), (4, 1, 5, 2, 3)), "high-rank")


def _shapes_drawn(f: Function, draw: Draw) -> Case:
    shape = draw.shape(1, 4, 1)
    return Case(f(*(draw.broadcastable(shape) for _ in range(draw.integer(2, 4)))), "broadcast")


OPS = (
    array_record(
        "broadcast_arrays",
        SECTION,
        broadcast_arrays,
        OnArray(_broadcast_arrays_forms, _broadcast_arrays_drawn, [_unpromoted]),
        own_check=Checks(promoting=slice(None), broadcasting=slice(None)),
    ),
    record(
        "broadcast_shapes",
        SECTION,
        reference_of(broadcast_shapes),
        _shape_cases,
        _shapes_drawn,
        dtypes=NONE,
        since="2025.12",
    ),
    array_record(
        "broadcast_to",
        SECTION,
        broadcast_to,
        OnArray(
            _broadcast_to_forms,
            lambda f, x, draw: f(shuffled(draw, x, draw.broadcastable(x.shape) or (1,)), x.shape),
            [_broadcast_to_errors],
        ),
        candidates=refitting(_refit_broadcast_to),
    ),
)
