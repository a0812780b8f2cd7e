"""The calls of an op that multiplies two arrays and sums the products."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from xpmatrix.dtypes._standard import FLOATING, partners, promote
from xpmatrix.inputs.draw import Draw
from xpmatrix.inputs.fill import Fill, extreme_values
from xpmatrix.model.call import Array, Call, Shape, call
from xpmatrix.ops.checks import shape_class, value_class
from xpmatrix_suites.math.statistics.cases import Keywords, is_plain, may_be_empty
from xpmatrix_suites.math.statistics.values import LONG, is_single


@dataclass(frozen=True)
class Layout:
    first: Shape
    second: Shape
    terms: int
    """How many products each result sums."""
    keywords: Keywords = field(default_factory=dict)


Operands = Callable[[Fill, Layout, str, str], tuple[Array, Array]]


def _integers(fill: Fill, layout: Layout, first: str, second: str, cap: int) -> tuple[Array, Array]:
    """As large as `cap` allows while no order of summation overflows."""
    room = np.iinfo(promote(first, second) or first).max
    size = min(math.isqrt(room // max(layout.terms, 1)), cap)
    left = fill.between(layout.first, -max(size, 1), max(size, 1), first)
    right = fill.between(layout.second, -max(size, 1), max(size, 1), second)
    if not size:
        left = left * (fill.rng.random(layout.first) < room / 2 / layout.terms)
    return np.asarray(left), right


def ordinary(fill: Fill, layout: Layout, first: str, second: str) -> tuple[Array, Array]:
    if first not in FLOATING:
        return _integers(fill, layout, first, second, 100)
    left, right = fill.ordinary(layout.first, first), fill.ordinary(layout.second, second)
    if layout.terms > LONG and is_single(first):
        # Whole numbers add up exactly, so that no term can hide in the error bound.
        return np.round(left + np.sign(left)) + 0, np.round(right + np.sign(right)) + 0
    return left, right


def extreme(fill: Fill, layout: Layout, first: str, second: str) -> tuple[Array, Array]:
    if first not in FLOATING:
        if layout.terms == 1:
            edges = fill.rng.permutation(extreme_values(first))
            return np.resize(edges, layout.first), np.ones(layout.second, second)
        return _integers(fill, layout, first, second, 2**32)
    left, right = ordinary(fill, layout, first, second)
    top = min(np.finfo(first).maxexp, np.finfo(second).maxexp) - 28
    # One huge and one tiny factor, or else a huge product.
    return left * 2.0**top, right * 2.0 ** (0 if layout.terms == 1 else -top)


def lopsided(fill: Fill, layout: Layout, first: str, second: str) -> tuple[Array, Array]:
    """Integers too wide for any float, against factors of one at most."""
    size = np.iinfo(first).max // layout.terms
    left = fill.between(layout.first, -size, size, first)
    return left, fill.between(layout.second, -1, 1, second)


def special(fill: Fill, layout: Layout, first: str, second: str) -> tuple[Array, Array]:
    """So few nans and infinities that most results meet one at most."""
    left, right = ordinary(fill, layout, first, second)
    # In unlike places: a nan that meets an infinity would be nan even if taken for zero.
    for array, inset in ((left, 0), (right, right.size // 3)):
        if array.size:
            array.flat[inset], array.flat[-1 - inset] = np.nan, np.inf if inset else -np.inf
    return left, right


@dataclass(frozen=True)
class Pairs:
    name: str
    dtypes: tuple[str, ...]
    layouts: Callable[[int], Sequence[Layout]]
    """By depth. The first is the plain one, which odd values and other dtypes are tried on."""
    random_layout: Callable[[Draw], Layout]
    single_terms: Layout | None = None
    """Each result is one product, so the operands can hold the limits of their dtype."""
    refused: tuple[Layout, ...] = ()
    reflected: bool = False
    in_place: bool = False
    adapt: Callable[[Call], Call] = lambda case: case
    """Changes the operands where the op needs more of them than their shapes."""

    def _case(self, fill: Fill, operands: Operands, layout: Layout, other: str = "") -> Call:
        own, other = fill.dtype, other or fill.dtype
        if self.reflected:
            return call(self.name, *operands(fill, layout, other, own)[::-1], **layout.keywords)
        return self.adapt(call(self.name, *operands(fill, layout, own, other), **layout.keywords))

    def _partners(self, fill: Fill) -> list[str]:
        """The quick profile takes the first and the last."""
        others = list(partners(fill.dtype, self.dtypes))
        if self.in_place:
            others = [other for other in others if promote(fill.dtype, other) == fill.dtype]
        return others if fill.depth else others[:1] + others[1:][-1:]

    def sweep(self, fill: Fill) -> Iterator[Call]:
        layouts = self.layouts(fill.depth)
        for layout in layouts:
            yield self._case(fill, ordinary, layout)
        yield self._case(fill, extreme, layouts[0])
        if self.single_terms:
            yield self._case(fill, extreme, self.single_terms)
        elif fill.dtype not in FLOATING:
            yield self._case(fill, lopsided, layouts[0])
        if fill.dtype in FLOATING:
            yield self._case(fill, special, layouts[0])
        for other in self._partners(fill):
            yield self._case(fill, ordinary, layouts[0], other)
        for layout in self.refused:
            yield self._case(fill, ordinary, layout)
        if fill.depth and fill.dtype in FLOATING:
            # Kernels that broadcast or walk an inner axis may treat infinities in their own way.
            for layout in (each for each in layouts[1:] if 0 < np.prod(each.first) < 100):
                yield self._case(fill, special, layout)

    def draw(self, draw: Draw) -> Call:
        layout = self.random_layout(draw)
        if not may_be_empty(draw, max(len(layout.first), len(layout.second))):
            first, second = (tuple(n or 1 for n in s) for s in (layout.first, layout.second))
            layout = Layout(first, second, layout.terms or 1, layout.keywords)
        if not is_plain(layout.first) or not is_plain(layout.second):
            return self._case(draw, ordinary, layout)
        if (others := self._partners(draw)) and draw.integer(0, 5) == 5:
            return self._case(draw, ordinary, layout, draw.choice(others))
        kinds = [ordinary, ordinary, extreme, special if draw.dtype in FLOATING else ordinary]
        return self._case(draw, draw.choice(kinds), layout)


def classifier(broadcasts: Callable[[Call], bool]) -> Callable[[Call], str]:
    """As `Features`, where operands of unlike shapes need not be broadcast."""

    def classify(call: Call) -> str:
        first, second = call.args
        return (
            shape_class([first, second])
            or ("promotion" if first.dtype != second.dtype else "")
            or value_class([first, second])
            or ("broadcast" if broadcasts(call) else "")
            or ("keywords" if call.kwargs else "ordinary")
        )

    return classify


def side(draw: Draw, longest: int = 65) -> int:
    """Mostly short; now and then empty, or beside a block size."""
    rare = [length for length in (0, 8, 9, 17, 33, 65, 257, 1025) if length <= longest]
    return draw.choice(rare) if draw.integer(0, 7) == 7 else draw.integer(1, 5)


def stacks(draw: Draw, most: int = 3) -> tuple[Shape, Shape]:
    """The leading dimensions of two operands, which broadcast together."""
    stack = tuple(draw.integer(1, 3) for _ in range(min(draw.choice((0, 0, 1, 1, 2, 3)), most)))
    if draw.boolean():
        return stack, stack
    return draw.broadcastable(stack), draw.broadcastable(stack)
