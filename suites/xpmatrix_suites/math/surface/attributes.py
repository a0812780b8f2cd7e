"""The attributes of an array, and its namespace."""

import itertools
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import ALL
from xpmatrix.inputs.draw import Draw
from xpmatrix.inputs.fill import Fill
from xpmatrix.inputs.shrink import shrink_arrays
from xpmatrix.model.call import Call, DType, call
from xpmatrix.model.traits import Traits
from xpmatrix.model.verdict import Kind
from xpmatrix.ops.record import Op
from xpmatrix.oracle.arrays import Exactly
from xpmatrix.oracle.expectation import Equals, Expectation, Holds, Remark, Unspecified, within
from xpmatrix_suites.math.surface.record import probe, samples, surface_op

_SHAPES = ((2, 3), (8193,), (), (2, 0, 3), (2, 1, 3, 1, 2, 2))


def _extent_reference(node: Call) -> Expectation:
    x, name = node.args

    def rule(value: Any, traits: Traits) -> Iterable[Remark]:
        (got, unknown), right = value, getattr(x, name)
        # A lazy array may have dimensions that are unknown, and then has no size either.
        if unknown and name == "size" and got is None:
            return ()
        if unknown and name == "shape" and len(got) == x.ndim:
            right = tuple(None if g is None else r for g, r in zip(got, right, strict=True))
        return within(0, "", Equals(right, Kind.SHAPE).judge(got, traits))

    return Holds(rule)


def _extent_sweep(name: str, fill: Fill) -> Iterator[Call]:
    return (probe("extent", fill.ordinary(shape), name) for shape in _SHAPES)


def _dtype_sweep(fill: Fill) -> Iterator[Call]:
    return (call(".dtype", fill.ordinary(shape)) for shape in _SHAPES)


def _dtype_reference(node: Call) -> Expectation:
    return Equals(DType(node.args[0].dtype.name), Kind.DTYPE)


def _transpose_reference(node: Call) -> Expectation:
    (x,) = node.args
    if x.ndim < 2 or (node.op == ".T" and x.ndim > 2):
        return Unspecified("the standard recommends an error for this rank, but requires none")
    *stack, rows, columns = x.shape
    turned = np.empty((*stack, columns, rows), x.dtype)
    for row in range(rows):
        turned[..., row] = x[..., row, :]
    return Exactly(turned)


def _transpose_sweep(op: str, fill: Fill) -> Iterator[Call]:
    shapes: list[tuple[int, ...]] = [(3, 3), (2, 3, 4), (91, 92), (0, 3)]
    if op == ".mT":
        shapes += [(2, 3, 3), (2, 3, 2, 4), (0, 2, 3), (2, 0, 3), (2, 3, 0), (2, 0, 2, 3)]
    return (call(op, x) for x in itertools.chain(samples(fill), map(fill.ordinary, shapes)))


def _transpose_draw(op: str, draw: Draw) -> Call:
    return call(op, draw.values(draw.shape(2, 2 if op == ".T" else 6)))


def _transpose_op(name: str) -> Op:
    op = f".{name}"
    sweep, draw = partial(_transpose_sweep, op), partial(_transpose_draw, op)
    return surface_op(
        name, sweep, [op], _transpose_reference, ALL, draw=draw, simpler=shrink_arrays
    )


def _namespace_sweep(fill: Fill) -> Iterator[Call]:
    yield probe("own_namespace", fill.ordinary(3))
    yield probe("own_namespace", fill.ordinary(()))
    for version in ("none", "declared"):
        yield probe("own_namespace", fill.ordinary(3), version=version)


OPS = (
    surface_op("dtype", _dtype_sweep, [".dtype"], _dtype_reference, ALL),
    *(
        surface_op(name, partial(_extent_sweep, name), [":extent"], _extent_reference, ALL)
        for name in ("ndim", "shape", "size")
    ),
    *map(_transpose_op, ("T", "mT")),
    surface_op("__array_namespace__", _namespace_sweep, [":own_namespace"], dtypes=ALL),
)
