"""The two arrays of a product as arguments: their shapes, their dtypes and their values."""

import math
from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import promote
from xpmatrix.inputs import Draw, Fill, extreme_values
from xpmatrix.model import Array, Shape, dtype_info
from xpmatrix.ops import require
from xpmatrix.ops.argument import Argument, Chooser, Features, Given
from xpmatrix.ops.kinds import partner_dtypes
from .values import few_terms, hides_a_term

_MOST_ELEMENTS = 110_000


@dataclass(frozen=True)
class Layout:
    first: Shape
    second: Shape
    terms: int
    """How many products each result sums."""
    keywords: Given = field(default_factory=dict)


def choose_stacks(chooser: Chooser, layout: Layout) -> Layout:
    """With leading dimensions that broadcast together."""
    stacks: Features[tuple[Shape, Shape]] = {
        "equal": [((3,), (3,)), ((2, 3), (2, 3))],
        "none": [((), ())],
        "first alone": [((2,), ())],
        "second alone": [((), (2,)), ((), (2, 4))],
        "stretched": [((2,), (1,)), ((2, 3), (3,))],
        "stretching": [((2, 1), (3,))],
        "empty": [((0,), (1,)), ((0,), (0,))],
        "rank 5": [((2, 1, 2, 1), (2, 1, 2, 1)), ((2, 1, 2), (2, 1, 2)), ((2, 1, 2, 1), (2, 1, 2))],
    }

    def anywhere(draw: Draw) -> tuple[Shape, Shape]:
        stack = draw.shape(0, 4)
        return draw.broadcastable(stack), draw.broadcastable(stack)

    first, second = chooser.choose("stacks", stacks, anywhere)
    return replace(layout, first=first + layout.first, second=second + layout.second)


def side(draw: Draw, longest: int = 65) -> int:
    return draw.side(0, longest) if draw.integer(0, 5) == 5 else draw.integer(1, 5)


def _integers(fill: Fill, layout: Layout, other: str, cap: int) -> tuple[Array, Array]:
    """As large as `cap` allows while no order of summation overflows."""
    room = dtype_info(promote(fill.dtype, other)).limits.max
    size = min(math.isqrt(room // max(layout.terms, 1)), cap)
    left = fill.between(layout.first, -max(size, 1), max(size, 1))
    right = fill.between(layout.second, -max(size, 1), max(size, 1), other)
    if not size:
        left = left * (fill.rng.random(layout.first) < room / 2 / layout.terms)
    return np.asarray(left), right


def _ordinary(fill: Fill, layout: Layout, other: str) -> tuple[Array, Array]:
    if dtype_info(other).integer:
        return _integers(fill, layout, other, 100)
    left, right = fill.ordinary(layout.first), fill.ordinary(layout.second, other)
    if dtype_info(fill.dtype).half:
        return few_terms(fill, layout.first, layout.terms), right
    if hides_a_term(fill.dtype, layout.terms):
        # Whole numbers add up exactly.
        return np.round(left + np.sign(left)) + 0, np.round(right + np.sign(right)) + 0
    return left, right


def _extreme(fill: Fill, layout: Layout, other: str) -> tuple[Array, Array]:
    if dtype_info(other).integer:
        if layout.terms == 1:
            edges = fill.rng.permutation(extreme_values(fill.dtype))
            return np.resize(edges, layout.first), np.ones(layout.second, other)
        return _integers(fill, layout, other, 2**32)
    left, right = _ordinary(fill, layout, other)
    top = max(min(dtype_info(x).limits.maxexp for x in (left, right)) - 28, 6)
    # One huge and one tiny factor, or else a huge product.
    scaled = left * 2.0**top, right * 2.0 ** (0 if layout.terms == 1 else -top)
    return np.asarray(scaled[0], fill.dtype), np.asarray(scaled[1], other)


def _lopsided(fill: Fill, layout: Layout, other: str) -> tuple[Array, Array]:
    """Integers too wide for any float, against factors of one at most."""
    size = dtype_info(fill.dtype).limits.max // max(layout.terms, 1)
    return fill.between(layout.first, -size, size), fill.between(layout.second, -1, 1, other)


def _special(fill: Fill, layout: Layout, other: str) -> tuple[Array, Array]:
    """So few nans and infinities that most results meet one at most."""
    left, right = _ordinary(fill, layout, other)
    # In unlike places: a nan that meets an infinity would be nan even if taken for zero.
    for array, inset in ((left, 0), (right, right.size // 3)):
        if array.size:
            array.flat[inset], array.flat[-1 - inset] = np.nan, np.inf if inset else -np.inf
    return left, right


@dataclass(frozen=True, eq=False)
class Factors(Argument):
    """The second array of a product. It settles the first, ``x1``, and the keywords too."""

    name: str
    layout: Callable[[Chooser], Layout]
    _: KW_ONLY
    stack_of: Callable[[Shape], Shape] = lambda shape: ()
    """The dimensions that broadcast."""
    reflected: bool = False

    def choose(self, chooser: Chooser, given: Given) -> Any:
        layout = self.layout(chooser)
        require(max(map(math.prod, (layout.first, layout.second))) <= _MOST_ELEMENTS, "too large")
        if self.reflected:
            layout = replace(layout, first=layout.second, second=layout.first)
        other = chooser.choose(self.name, partner_dtypes(chooser.dtype, chooser.dtypes))
        hard = ("lopsided", _lopsided) if dtype_info(other).integer else ("special", _special)
        makers = {"ordinary": [_ordinary], "extreme": [_extreme], hard[0]: [hard[1]]}
        first, second = chooser.choose("values", makers)(chooser.fill, layout, other)
        given.update(layout.keywords, x1=np.asarray(first))
        return np.asarray(second)

    def check(self, given: Given) -> str:
        first, second = given["x1"], given[self.name]
        if first.dtype != second.dtype:
            return "promotion"
        differ = self.stack_of(first.shape) != self.stack_of(second.shape)
        return "broadcast" if differ else ""

    def simpler(self, given: Given) -> Iterator[Given]:
        first, second = given["x1"], given[self.name]
        if first.dtype != second.dtype:
            real = second if dtype_info(first).complex else second.real
            yield given | {self.name: real.astype(first.dtype)}
        if first.ndim != second.ndim:
            lower = "x1" if first.ndim < second.ndim else self.name
            yield given | {lower: given[lower][None].copy()}
        # One of a stack, where the other array has none.
        for name in (name for name in ("x1", self.name) if given[name].ndim > 1):
            yield given | {name: given[name][0].copy()}
