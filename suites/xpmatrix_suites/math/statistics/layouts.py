"""The shapes and keywords that each product of two arrays is tried on."""

import math

from xpmatrix.inputs.draw import Draw
from xpmatrix.inputs.fill import THOROUGH
from xpmatrix_suites.math.statistics.pairs import Layout, side, stacks


def _matrices(*shapes: tuple[tuple[int, ...], tuple[int, ...]]) -> list[Layout]:
    return [Layout(first, second, first[-1]) for first, second in shapes]


def matmul_layouts(depth: int) -> list[Layout]:
    layouts = _matrices(
        ((4, 3), (3, 5)),
        ((3,), (2, 3, 3)),
        ((2, 1, 2, 3), (3, 3, 2)),
        ((8193,), (8193,)),
        ((2, 1, 2, 2, 3), (2, 1, 2, 3, 2)),
        ((2, 0), (0, 3)),
    )
    if depth:
        layouts += _matrices(
            ((3,), (3,)),
            ((3, 3), (3, 3)),
            ((4, 3), (3,)),
            ((2, 4, 3), (3,)),
            ((2, 4, 3), (2, 3, 5)),
            ((2, 4, 3), (3, 5)),
            ((4, 3), (2, 3, 5)),
            ((17, 33), (33, 18)),
            ((2, 1025), (1025, 3)),
            ((91, 2), (2, 93)),
            ((2, 1, 2, 1, 2, 3), (2, 1, 2, 3, 2)),
            ((0, 3), (3, 2)),
            ((2, 3), (3, 0)),
            ((0,), (0,)),
            ((0, 2, 3), (1, 3, 2)),
        )
    return layouts + (_matrices(((65, 129), (129, 67))) if depth == THOROUGH else [])


def in_place_layouts(depth: int) -> list[Layout]:
    layouts = _matrices(
        ((4, 3), (3, 3)),
        ((2, 2, 3), (1, 3, 3)),
        ((2731, 3), (3, 3)),
        ((2, 1, 2, 2, 3), (2, 1, 2, 3, 3)),
        ((0, 3), (3, 3)),
    )
    if depth:
        layouts += _matrices(
            ((3,), (3, 3)),
            ((3, 3), (3, 3)),
            ((2, 4, 3), (2, 3, 3)),
            ((2, 4, 3), (3, 3)),
            ((5, 65), (65, 65)),
            ((2, 0), (0, 0)),
            ((0, 2, 3), (1, 3, 3)),
        )
    return layouts


def random_matmul(draw: Draw) -> Layout:
    first, second = stacks(draw)
    rows, terms, columns = side(draw, 17), side(draw, 9 if first or second else 257), side(draw, 9)
    vector = draw.integer(0, 7)
    return Layout(
        (terms,) if vector in (5, 7) else (*first, rows, terms),
        (terms,) if vector in (6, 7) else (*second, terms, columns),
        terms,
    )


def random_in_place(draw: Draw) -> Layout:
    stack, terms = stacks(draw)[0], side(draw, 17)
    return Layout(
        (*stack, side(draw, 17), terms), (*draw.broadcastable(stack), terms, terms), terms
    )


def tensordot_layouts(depth: int) -> list[Layout]:
    layouts = [
        Layout((4, 2, 3), (2, 3, 5), 6),
        Layout((2, 3, 3), (3, 3, 2), 3, {"axes": 1}),
        Layout((3, 2, 3), (3, 4, 3), 9, {"axes": ((2, 0), (0, 2))}),
        Layout((3, 3, 2), (2, 3, 3), 3, {"axes": ([-2], [-1])}),
        Layout((3, 2731), (3, 2731), 8193),
        Layout((2, 1, 2, 2, 3), (2, 3, 2), 6),
        Layout((2, 0), (0, 3), 0, {"axes": 1}),
        Layout((), (), 1, {"axes": 0}),
    ]
    if depth:
        layouts += [
            Layout((2, 3), (2, 3), 6),
            Layout((2, 3), (4,), 1, {"axes": 0}),
            Layout((2, 3), (4,), 1, {"axes": ((), ())}),
            Layout((2, 3, 4), (2, 3, 4), 24, {"axes": 3}),
            Layout((2, 3, 4), (4, 2, 3), 24, {"axes": ((0, -2, 2), (-2, 2, 0))}),
            Layout((17, 33), (18, 33), 33, {"axes": ((1,), (1,))}),
            Layout((2, 3, 2), (3, 2, 2), 1, {"axes": 0}),
            Layout((0, 2, 3), (2, 3, 2), 6),
            Layout((2, 3), (3, 0), 3, {"axes": 1}),
            Layout((0, 3, 2), (0, 2, 2), 0, {"axes": ((0, 2), (0, 2))}),
        ]
    return layouts


def random_tensordot(draw: Draw) -> Layout:
    shared = [side(draw, 9) for _ in range(draw.integer(0, 2))]
    left, right = ([draw.integer(1, 4) for _ in range(draw.integer(0, 2))] for _ in range(2))
    first, second, count = left + shared, shared + right, len(shared)
    if draw.boolean():
        return Layout(tuple(first), tuple(second), math.prod(shared), {"axes": count})
    shapes, axes = [], []
    for sides, start in ((first, len(left)), (second, 0)):
        order, back = draw.permutation(len(sides)), len(sides) * draw.integer(0, 1)
        shapes.append(tuple(sides[axis] for axis in order))
        axes.append(tuple(order.index(start + step) - back for step in range(count)))
    return Layout(shapes[0], shapes[1], math.prod(shared), {"axes": tuple(axes)})


def vecdot_layouts(depth: int) -> list[Layout]:
    layouts = [
        Layout((6, 3), (6, 3), 3),
        Layout((3, 4), (3, 4), 3, {"axis": -2}),
        Layout((2, 1, 3), (4, 3), 3),
        Layout((8193,), (8193,), 8193),
        Layout((2, 1, 2, 2, 3), (2, 1, 2, 2, 3), 3),
        Layout((2, 0), (2, 0), 0),
    ]
    if depth:
        layouts += [
            Layout((3,), (3,), 3),
            Layout((3, 3, 3), (3, 3, 3), 3, {"axis": -3}),
            Layout((6, 3), (6, 3), 3, {"axis": -1}),
            Layout((2, 3, 4), (3, 1), 3, {"axis": -2}),
            Layout((3,), (2, 4, 3), 3),
            Layout((129, 65), (129, 65), 129, {"axis": -2}),
            Layout((2, 1, 2, 1, 3, 2), (2, 1, 2, 3, 1), 3, {"axis": -2}),
            Layout((0, 3), (1, 3), 3),
            Layout((0, 2), (0, 2), 0, {"axis": -2}),
            Layout((0,), (0,), 0),
        ]
    return layouts


def random_vectors(draw: Draw, terms: int) -> Layout:
    """Stacks of vectors of this length, along any axis that both have."""
    first, second = stacks(draw)
    behind = draw.integer(0, min(len(first), len(second)))
    shapes = [(*s[: len(s) - behind], terms, *s[len(s) - behind :]) for s in (first, second)]
    return Layout(shapes[0], shapes[1], terms, {"axis": -1 - behind} if behind else {})
