"""Shapes and keywords for each family of arithmetic operators.

Nothing is empty, and ranks end at 4: beyond that the math suite judges the same kernels.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from xpmatrix.inputs.draw import Draw
from xpmatrix.model.call import Shape

QUICK = 3
"""How many of the fixed forms the quick profile takes."""


class Form:
    def __init__(self, *shapes: Shape, **options: Any) -> None:
        self.shapes = shapes
        self.options = options


@dataclass(frozen=True, eq=False)
class Forms:
    draw: Callable[[Draw], Form]
    fixed: tuple[Form, ...]


def _shape(draw: Draw) -> Shape:
    return draw.shape(1, 4, min_side=1)


def _binary(draw: Draw) -> Form:
    shape = _shape(draw)
    pair = (shape, draw.broadcastable(shape) if draw.boolean() else shape)
    return Form(*(pair if draw.boolean() else pair[::-1]))


def _product(draw: Draw) -> Form:
    batch = (2,) * draw.integer(0, 1)
    rows, inner, columns = (draw.integer(1, 17) for _ in range(3))
    return Form((*batch, rows, inner), (*batch, inner, columns))


def _reduction(draw: Draw) -> Form:
    shape = _shape(draw)
    return Form(shape, axis=draw.axes(len(shape)))


def _search(draw: Draw) -> Form:
    shape = _shape(draw)
    return Form(shape, axis=draw.axis(len(shape)))


def _join(draw: Draw) -> Form:
    shape = _shape(draw)
    axis = draw.axis(len(shape))
    other = list(shape)
    other[axis] = draw.integer(1, 2)
    return Form(shape, tuple(other), axis=axis)


def _padding(draw: Draw) -> Form:
    shape = _shape(draw)
    return Form(shape, pad_width=[[draw.integer(0, 1), draw.integer(0, 2)] for _ in shape])


UNARY = Forms(lambda draw: Form(_shape(draw)), (Form((8193,)), Form((2, 3, 4, 5)), Form(())))
BINARY = Forms(
    _binary,
    (
        Form((8193,), (8193,)),
        Form((9, 1, 17), (7, 1)),
        Form((), (65,)),
        Form((2, 3, 4, 5), (2, 3, 4, 5)),
        Form((2, 3, 4, 5), (5,)),
        Form((65,), (1,)),
        Form((), ()),
    ),
)
PRODUCT = Forms(
    _product,
    (Form((9, 33), (33, 17)), Form((2, 5, 3), (2, 3, 7)), Form((3, 1025), (1025, 5))),
)
REDUCTION = Forms(
    _reduction,
    (
        Form((65, 7), axis=(-1,)),
        Form((3, 4, 5, 17), axis=(1, 2)),
        Form((4097, 2), axis=(0,)),
        Form((5, 3, 9), axis=(0, -1)),
        Form((2, 3, 4, 5), axis=(0,)),
        Form((2, 3, 4, 5), axis=(3, 1, 2, 0)),
        Form((33,), axis=(0,)),
    ),
)
SEARCH = Forms(
    _search,
    (Form((33, 9), axis=0), Form((2, 4097), axis=-1), Form((3, 4, 5, 2), axis=2)),
)
JOIN = Forms(
    _join,
    (
        Form((33, 9), (17, 9), axis=0),
        Form((2, 3, 4, 5), (2, 3, 1, 5), axis=-2),
        Form((8193,), (3,), axis=-1),
    ),
)
PADDING = Forms(
    _padding,
    (
        Form((5, 9), pad_width=[[1, 2], [0, 3]]),
        Form((2, 3, 4, 5), pad_width=[[0, 1], [1, 0], [2, 1], [1, 1]]),
        Form((8193,), pad_width=[[2, 1]]),
        Form((3, 2, 4), pad_width=[[1, 0], [0, 2], [1, 1]]),
    ),
)
