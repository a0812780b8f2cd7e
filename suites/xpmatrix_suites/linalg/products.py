"""``cross`` and ``outer``, and the products that the main namespace has too."""

from dataclasses import replace

import numpy as np

from xpmatrix.dtypes._standard import INTEGER, NUMERIC, UNSIGNED, promote
from xpmatrix.model.call import Array, Call
from xpmatrix.oracle.expectation import Expectation
from xpmatrix.oracle.integer_sums import Reach
from xpmatrix_suites.linalg.cases import SECTION
from xpmatrix_suites.math.statistics import contractions
from xpmatrix_suites.math.statistics.layouts import random_vectors
from xpmatrix_suites.math.statistics.pairs import Layout, Pairs, side

_NEXT, _LAST = [1, 2, 0], [2, 0, 1]


def cross(x1: Array, x2: Array, /, *, axis: int = -1) -> Expectation:
    a, b = contractions.vectors_along(x1, x2, axis)
    if a.shape[-1] != 3:
        raise ValueError("a cross product takes vectors of three elements")
    dtype = promote(a.dtype.name, b.dtype.name)
    if dtype in INTEGER:
        a, b = a.astype(object), b.astype(object)
        plus, minus = a[..., _NEXT] * b[..., _LAST], a[..., _LAST] * b[..., _NEXT]
        steps = np.stack([plus, minus, plus - minus])
        reach = Reach(steps[2], steps.min(0), steps.max(0))
        expectation = reach.rearranged(lambda part: np.moveaxis(part, -1, axis)).expect(dtype)
    else:
        rows = np.stack([a[..., _NEXT], -a[..., _LAST]], -1)[..., None, :]
        columns = np.stack([b[..., _LAST], b[..., _NEXT]], -1)[..., None]
        expectation = contractions.contract(
            rows, columns, lambda dots: np.moveaxis(dots[..., 0, 0], -1, axis)
        )
        expectation.judged = x1.size + x2.size
    return expectation.needing("2022.12") if x1.shape != x2.shape else expectation


def outer(x1: Array, x2: Array, /) -> Expectation:
    if x1.ndim != 1 or x2.ndim != 1:
        raise ValueError("an outer product takes two vectors")
    return contractions.contract(x1[:, None], x2[None], lambda product: product)


def _never_negative(case: Call) -> Call:
    """Two unsigned vectors have an unsigned cross product only if they lie in a plane of axes."""
    if not all(x.dtype.name in UNSIGNED for x in case.args) or contractions.vector_check(case):
        return case
    first, second = (np.moveaxis(x, case.kwargs.get("axis", -1), 0) for x in case.args)
    normal = first.size // 3 % 3
    first[normal] = second[normal] = second[_NEXT[normal]] = 0
    return case


def _cross_layouts(depth: int) -> list[Layout]:
    layouts = [
        Layout((7, 3), (7, 3), 2),
        Layout((3, 3), (3, 3), 2, {"axis": -2}),
        Layout((2, 1, 3), (4, 3), 2),
        Layout((2731 if depth else 343, 3), (2731 if depth else 343, 3), 2),
        Layout((2, 1, 2, 2, 3), (2, 1, 2, 2, 3), 2),
        Layout((0, 3), (0, 3), 2),
    ]
    if depth:
        layouts += [
            Layout((3,), (3,), 2),
            Layout((3, 2, 4), (3, 2, 4), 2, {"axis": -3}),
            Layout((7, 3), (7, 3), 2, {"axis": -1}),
            Layout((2, 3, 4), (3, 1), 2, {"axis": -2}),
            Layout((3,), (2, 4, 3), 2),
            Layout((3, 0), (3, 1), 2, {"axis": -2}),
        ]
    return layouts


def _outer_layouts(depth: int) -> list[Layout]:
    sides = [(4, 5), (3, 3), (1025, 2), (0, 3), (1, 1), (3, 0), (2, 8193), (8193, 1), (91, 93)]
    return [Layout((rows,), (columns,), 1) for rows, columns in sides[: None if depth else 4]]


_CROSS = contractions.pair_record(
    Pairs(
        "linalg.cross",
        NUMERIC,
        _cross_layouts,
        lambda draw: replace(random_vectors(draw, 3), terms=2),
        refused=(Layout((2, 3), (2, 1), 2),),
        adapt=_never_negative,
    ),
    cross,
    contractions.shapes_differ,
    SECTION,
    contractions.vector_check,
)
_OUTER = Pairs(
    "linalg.outer",
    NUMERIC,
    _outer_layouts,
    lambda draw: Layout((side(draw, 257),), (side(draw, 33),), 1),
    Layout((48,), (2,), 1),
)

OPS = (
    contractions.pair_record(_OUTER, outer, lambda call: False, SECTION),
    *contractions.products("linalg.", SECTION),
    _CROSS,
)
