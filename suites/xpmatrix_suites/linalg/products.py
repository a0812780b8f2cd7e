"""``cross`` and ``outer``, and the products that the main namespace has too."""

from dataclasses import replace

import numpy as np

from xpmatrix.dtypes._standard import INTEGER, NUMERIC, promote
from xpmatrix.inputs import Fill, large
from xpmatrix.model import Array, Call, call, dtype_info
from xpmatrix.ops import declare, require
from xpmatrix.ops.argument import Chooser
from xpmatrix.ops.kinds import LARGE
from xpmatrix.oracle import Expectation
from xpmatrix.oracle.carry import polynomial
from xpmatrix.oracle.integer_sums import Reach
from xpmatrix_suites.math.statistics import contractions
from xpmatrix_suites.math.statistics.factors import Factors, Layout, side
from .cases import SECTION

_NEXT, _LAST = [1, 2, 0], [2, 0, 1]


def cross(x1: Array, x2: Array, /, *, axis: int = -1) -> Expectation:
    a, b = contractions.vectors_along(x1, x2, axis)
    require(a.shape[-1] == 3, "a cross product takes vectors of three elements")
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
    require(x1.ndim == x2.ndim == 1, "an outer product takes two vectors")
    return contractions.contract(x1[:, None], x2[None], lambda product: product)


def _never_negative(fill: Fill, made: Call) -> Call:
    """Two unsigned vectors have an unsigned cross product only if they lie in a plane of axes."""
    first, second = (np.moveaxis(x, made.kwargs.get("axis", -1), 0) for x in made.args)
    if dtype_info(first).unsigned and dtype_info(second).unsigned and len(second) == 3:
        normal = first.size // 3 % 3
        first[normal] = second[normal] = second[_NEXT[normal]] = 0
    return made


def _many_vectors(fill: Fill) -> list[Call]:
    first, second = (fill.between((2731, 3), -7, 7) for _ in range(2))
    few = first[:4].copy()
    return [
        _never_negative(fill, call("linalg.cross", first, second)),
        call("linalg.cross", few, few),
    ]


def _large_crosses(fill: Fill, size: int) -> list[Call]:
    pair = (fill.between((large.PERIODIC_ROWS, 3), -7, 7) for _ in range(2))
    periods = _never_negative(fill, call("linalg.cross", *pair)).args
    return [call("linalg.cross", *(large.cycled(x, (*large.line(size // 3), 3)) for x in periods))]


def _large_outers(fill: Fill, size: int) -> list[Call]:
    return [call("linalg.outer", *(np.round(fill.between(n, -11, 11)) for n in large.matrix(size)))]


def _outer_square(fill: Fill) -> list[Call]:
    x = fill.between(5, -11, 11)
    return [call("linalg.outer", x, x)]


def _outer_sides(chooser: Chooser) -> Layout:
    sides = {
        "oblong": [(4, 5), (48, 2)],
        "square": [(3, 3), (1, 1)],
        "empty": [(0, 3), (3, 0)],
        LARGE: [(1025, 2), (2, 8193), (8193, 1), (91, 93)],
    }
    rows, columns = chooser.choose("sides", sides, lambda draw: (side(draw, 257), side(draw, 257)))
    return Layout((rows,), (columns,), 1)


_OUTER = (contractions.FIRST, Factors("x2", _outer_sides))
_CROSS = contractions.vector_factors(
    lambda chooser: replace(contractions.choose_vectors(chooser, 3), terms=2)
)
OPS = (
    *contractions.products("linalg.", SECTION),
    declare(
        "linalg.outer",
        outer,
        *_OUTER,
        dtypes=NUMERIC,
        section=SECTION,
        sweep=_outer_square,
        large=_large_outers,
        carry=polynomial,
    ),
    declare(
        "linalg.cross",
        cross,
        *_CROSS,
        dtypes=NUMERIC,
        section=SECTION,
        constrain=_never_negative,
        sweep=_many_vectors,
        large=_large_crosses,
        batched=True,
    ),
)
