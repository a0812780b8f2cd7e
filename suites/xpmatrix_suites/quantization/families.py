"""Shapes and keywords for each family of arithmetic operators."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from xpmatrix.inputs import Draw
from xpmatrix.model import Shape


class Args:
    def __init__(self, *shapes: Shape, **options: Any) -> None:
        self.shapes = shapes
        self.options = options


@dataclass(frozen=True, eq=False)
class Family:
    draw: Callable[[Draw], Args]
    fixed: tuple[Args, ...]


def _binary(draw: Draw) -> Args:
    shape = draw.shape()
    pair = (shape, draw.broadcastable(shape))
    return Args(*(pair[::-1] if draw.boolean() else pair))


def _product(draw: Draw) -> Args:
    batch = tuple(draw.integer(1, 3) for _ in range(draw.integer(0, 2)))
    rows, inner, columns = (draw.integer(1, 40) for _ in range(3))
    return Args((*batch, rows, inner), (*draw.broadcastable(batch), inner, columns))


def _reduction(draw: Draw) -> Args:
    shape = draw.shape(1, min_side=1)
    return Args(shape, axis=draw.axes(len(shape)))


def _search(draw: Draw) -> Args:
    shape = draw.shape(1, min_side=1)
    return Args(shape, axis=draw.axis(len(shape)))


def _join(draw: Draw) -> Args:
    shape = draw.shape(1)
    axis = draw.axis(len(shape))
    other = list(shape)
    other[axis] = draw.choice((1, 2, 3, 0))
    return Args(shape, tuple(other), axis=axis)


def _padding(draw: Draw) -> Args:
    shape = draw.shape(1)
    return Args(shape, pad_width=[[draw.integer(0, 2), draw.integer(0, 2)] for _ in shape])


UNARY = Family(lambda draw: Args(draw.shape()), (Args((8193,)), Args((2, 3, 4, 5)), Args(())))
BINARY = Family(
    _binary,
    (
        Args((8193,), (8193,)),
        Args((9, 1, 17), (7, 1)),
        Args((), (65,)),
        Args((2, 3, 4, 5), (2, 3, 4, 5)),
        Args((2, 3, 4, 5), (5,)),
        Args((65,), (1,)),
        Args((), ()),
    ),
)
PRODUCT = Family(
    _product,
    (
        Args((9, 33), (33, 17)),
        Args((2, 5, 3), (2, 3, 7)),
        Args((3, 1025), (1025, 5)),
    ),
)
REDUCTION = Family(
    _reduction,
    (
        Args((65, 7), axis=(-1,)),
        Args((3, 4, 5, 17), axis=(1, 2)),
        Args((4097, 2), axis=(0,)),
        Args((5, 3, 9), axis=(0, -1)),
        Args((2, 3, 4, 5), axis=(0,)),
        Args((2, 3, 4, 5), axis=(3, 1, 2, 0)),
        Args((33,), axis=(0,)),
    ),
)
SEARCH = Family(
    _search,
    (Args((33, 9), axis=0), Args((2, 4097), axis=-1), Args((3, 4, 5, 2), axis=2)),
)
JOIN = Family(
    _join,
    (
        Args((33, 9), (17, 9), axis=0),
        Args((2, 3, 4, 5), (2, 3, 1, 5), axis=-2),
        Args((8193,), (3,), axis=-1),
    ),
)
PADDING = Family(
    _padding,
    (
        Args((5, 9), pad_width=[[1, 2], [0, 3]]),
        Args((2, 3, 4, 5), pad_width=[[0, 1], [1, 0], [2, 1], [1, 1]]),
        Args((8193,), pad_width=[[2, 1]]),
        Args((3, 2, 4), pad_width=[[1, 0], [0, 2], [1, 1]]),
    ),
)
