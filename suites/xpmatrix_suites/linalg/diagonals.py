"""``diagonal`` and ``trace``."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from xpmatrix.dtypes._standard import ALL, FLOATING, NUMERIC
from xpmatrix.inputs.draw import Draw
from xpmatrix.inputs.fill import Fill
from xpmatrix.model.call import Array, Call, DType, Shape, call
from xpmatrix.ops.record import Op
from xpmatrix.ops.reference import by_arguments
from xpmatrix.oracle.arrays import Exactly
from xpmatrix.oracle.expectation import Expectation
from xpmatrix_suites.linalg.cases import SECTION
from xpmatrix_suites.math.statistics.cases import (
    Keywords,
    dtype_options,
    is_plain,
    random_shape,
    small_terms,
)
from xpmatrix_suites.math.statistics.references import accumulate
from xpmatrix_suites.math.statistics.values import TERMS, Maker


def _places(shape: Shape, offset: int) -> tuple[Array, Array]:
    rows = np.array([row for row in range(shape[-2]) if 0 <= row + offset < shape[-1]], int)
    return rows, rows + offset


def diagonal(x: Array, /, *, offset: int = 0) -> Expectation:
    rows, columns = _places(x.shape, offset)
    return Exactly(x[..., rows, columns])


def trace(x: Array, /, *, offset: int = 0, dtype: DType | None = None) -> Expectation:
    rows, columns = _places(x.shape, offset)
    stack = x.shape[:-2]
    lanes = x[..., rows, columns].reshape(math.prod(stack), len(rows))
    return accumulate(lanes, dtype, lambda sums: sums.reshape(stack))


def _case(name: str, fill: Fill, maker: Maker, shape: Shape, keywords: Keywords) -> Call:
    """Ordinary matrices, with lanes from `maker` along the chosen diagonal."""
    x = fill.ordinary(shape)
    rows, columns = _places(shape, keywords.get("offset", 0))
    lanes = maker(fill, math.prod(shape[:-2]), len(rows)) if rows.size else x[..., rows, columns]
    x[..., rows, columns] = lanes.reshape(*shape[:-2], len(rows))
    return call(name, x, **keywords)


def _layouts(depth: int) -> Iterator[tuple[Shape, Keywords]]:
    yield (4, 3), {}
    yield from (((3, 4, 5), {"offset": offset}) for offset in (2, -1))
    yield from ((shape, {}) for shape in ((91, 92), (2, 1, 2, 3, 2), (2, 0, 3)))
    if depth:
        yield from (((3, 4, 5), {"offset": offset}) for offset in (0, 1, 4, 5, -3, -4, 9, -9))
        yield from ((shape, {}) for shape in ((1, 1), (3, 4, 5), (0, 2, 2), (0, 0), (513, 4, 4)))
        yield (2, 2, 1, 2, 4, 2), {"offset": -1}


def _record(name: str, dtypes: tuple[str, ...], summed: bool) -> Op:
    def odd_makers(dtype: str) -> list[Maker]:
        def anything(fill: Fill, count: int, length: int) -> Array:
            return fill.extreme((count, length))

        extreme: Maker = TERMS.extreme if summed else anything
        return [extreme, TERMS.specials] if dtype in FLOATING else [extreme]

    def result_dtypes(fill: Fill) -> Sequence[Keywords]:
        return dtype_options(fill.dtype)[: None if fill.depth else 1]

    def sweep(fill: Fill) -> Iterator[Call]:
        for shape, keywords in _layouts(fill.depth):
            yield _case(name, fill, TERMS.ordinary, shape, keywords)
        for maker in odd_makers(fill.dtype):
            yield _case(name, fill, maker, (17, 5, 5), {})
        if summed:
            for keywords in result_dtypes(fill):
                yield _case(name, fill, TERMS.ordinary, (3, 4, 5), keywords)
            yield _case(name, fill, small_terms, (4, 3), {"dtype": DType(fill.dtype)})

    def draw(draw: Draw) -> Call:
        shape = random_shape(draw, 2)
        keywords: Keywords = {"offset": draw.integer(-4, 4)} if draw.boolean() else {}
        if summed and is_plain(shape) and draw.integer(0, 2) == 2:
            keywords |= draw.choice(result_dtypes(draw))
            return _case(name, draw, TERMS.ordinary, shape, keywords)
        odd = odd_makers(draw.dtype) if is_plain(shape) else []
        return _case(name, draw, draw.choice([TERMS.ordinary] * 2 + odd), shape, keywords)

    return Op(name, dtypes, by_arguments(trace if summed else diagonal), sweep, draw, SECTION)


OPS = (_record("linalg.diagonal", ALL, False), _record("linalg.trace", NUMERIC, True))
