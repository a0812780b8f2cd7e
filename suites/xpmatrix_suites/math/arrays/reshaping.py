"""`reshape`: the same elements in the same order, in another shape."""

import math
from collections.abc import Iterator

from xpmatrix.inputs.draw import Draw
from xpmatrix.inputs.fill import Fill
from xpmatrix.model.call import Array, Call, Shape
from xpmatrix.ops.case import Case
from xpmatrix.ops.reference import refusable, require
from xpmatrix.oracle.arrays import Exactly
from xpmatrix.oracle.expectation import Expectation
from xpmatrix_suites.math.arrays.axes import SECTION
from xpmatrix_suites.math.arrays.copies import COPY_VOCABULARY, or_written, written
from xpmatrix_suites.math.arrays.records import Function, OnArray, record, reference_of
from xpmatrix_suites.math.arrays.rules import reshaped
from xpmatrix_suites.math.arrays.shrink import refitting, with_args


def reshape(x: Array, /, shape: Shape, *, copy: bool | None = None) -> Expectation:
    known = math.prod(side for side in shape if side != -1)
    require(shape.count(-1) <= (known > 0), "a side cannot be inferred")
    result = reshaped(x, tuple(x.size // known if side == -1 else side for side in shape))
    # Only the library knows whether it would have to copy.
    return refusable(Exactly(result), copy is False)


def _reshape_forms(f: Function, x: Array, fill: Fill) -> Iterator[Call]:
    yield f(x, (-1,))
    yield f(x, x.shape[1:] + x.shape[:1])
    yield f(x, shape=(x.shape[-1] or 1, -1) if x.ndim else (1, -1), copy=True)
    yield f(x, (1, *x.shape), copy=False)


def _reshape_extras(f: Function, fill: Fill) -> Iterator[Call | Case]:
    yield written(f(fill.ordinary((2, 3)), (3, 2), copy=True), fill)
    if fill.depth:
        yield f(fill.ordinary((1, 1)), (), copy=None)


def _factored(size: int, like: Shape) -> Shape:
    """A shape of this size that shares as many factors as it can with `like`."""
    sides = []
    for side in like[:-1]:
        sides.append(math.gcd(size, side))
        size //= sides[-1] or 1
    return (*sides, size)


def _reshape_drawn(f: Function, x: Array, draw: Draw) -> Call:
    shape = list(_factored(x.size, draw.shape(1, 4, 1)))
    if draw.boolean():
        shape[draw.axis(len(shape))] = -1
    return f(x, tuple(shape), **draw.choice([{}, {"copy": True}]))


def _refit_reshape(node: Call) -> Call:
    x, *rest = node.args
    old = node.kwargs.get("shape") or rest[0]
    new = tuple(-1 if n == -1 else m for n, m in zip(old, _factored(x.size, old), strict=True))
    return with_args(node, x, new) if rest else Call(node.op, (x,), {**node.kwargs, "shape": new})


_RESHAPE = OnArray(_reshape_forms, _reshape_drawn, [_reshape_extras])

OPS = (
    record(
        "reshape",
        SECTION,
        or_written(reference_of(reshape)),
        _RESHAPE.sweep,
        _RESHAPE.draw,
        candidates=refitting(_refit_reshape),
        vocabulary=COPY_VOCABULARY,
    ),
)
