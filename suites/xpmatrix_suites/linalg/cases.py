"""The calls of a function of a stack of matrices, and the record made from them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from xpmatrix.dtypes._standard import FLOATING
from xpmatrix.inputs import matrices
from xpmatrix.inputs.draw import Draw
from xpmatrix.inputs.fill import ORDINARY_RANGE, Fill
from xpmatrix.inputs.values import Maker
from xpmatrix.model.call import Array, Call, Shape, arrays_in, call
from xpmatrix.ops.case import Case
from xpmatrix.ops.checks import shape_class
from xpmatrix.ops.record import Op
from xpmatrix.oracle.expectation import Expectation, Unspecified
from xpmatrix_suites.math.statistics.cases import Keywords

SECTION = "linalg"
RANK_DEFICIENT = "rank-deficient"
_DEFICIENT = (matrices.rank_deficient, matrices.zero)
_BLOCKED_SIDES = (9, 33, 65)
"""By depth. LAPACK changes its method at 25, 32 and 64 rows."""


def classify(call: Call) -> str:
    """Magnitude is that of whole matrices: a dense one has small elements by chance."""
    arrays = arrays_in(call.args)
    if shape := shape_class(arrays):
        return shape
    if len({array.dtype for array in arrays}) > 1:
        return "promotion"
    sizes = abs(arrays[0]).max((-2, -1))
    if not np.isfinite(sizes).all():
        return "special"
    if ((sizes > ORDINARY_RANGE[1]) | ((sizes > 0) & (sizes < ORDINARY_RANGE[0]))).any():
        return "extreme"
    if len({array.shape[:-2] for array in arrays}) > 1:
        return "broadcast"
    return "keywords" if call.kwargs else "ordinary"


def _plain_call(name: str, fill: Fill, x: Array, keywords: Keywords) -> Call:
    return call(name, x, **keywords)


@dataclass(frozen=True)
class OnMatrices:
    name: str
    makers: tuple[Maker, ...]
    """The first makes the plain matrices, on which each shape and keyword is tried."""
    square: bool = True
    options: Sequence[Keywords] = ()
    quick_options: int | None = None
    """How many of `options` the quick profile takes; by default, all."""
    usual: Sequence[Keywords] = ({},)
    """Every maker is tried with each of these."""
    build: Callable[[str, Fill, Array, Keywords], Call] = _plain_call
    reach: float = 0.35
    """The share of the exponent range that huge and tiny matrices are scaled by."""
    more: Callable[[Fill], Iterator[Call | Case]] | None = None
    """Further fixed cases."""
    iterative: bool = False
    """Its reference takes Jacobi rotations, so its largest matrices are smaller."""

    def case(self, fill: Fill, maker: Maker, shape: Shape, keywords: Keywords) -> Call | Case:
        if self.square:
            shape = (*shape[:-1], shape[-2])
        made = self.build(f"linalg.{self.name}", fill, maker(fill, shape), keywords)
        return Case(made, RANK_DEFICIENT) if maker in _DEFICIENT else made

    def _shapes(self, depth: int) -> Iterator[Shape]:
        side = _BLOCKED_SIDES[depth] if self.iterative else (17, 91, 129)[depth]
        yield from ((3, 4), (side, side - 2), (2, 1, 3, 3, 4), (0, 3, 2), (257, 2, 2))
        if depth:
            yield from ((1, 1), (2, 2), (2, 3, 3, 3), (2, 1, 1, 2, 2, 2), (2, 0, 0), (0, 0))
            yield from ((513, 4, 4), (17, 17))
        if depth and not self.square:
            yield from ((5, 1), (1, 5), (129, 3), (3, 129), (0, 3), (3, 0))

    def _keywords(self, depth: int) -> tuple[Sequence[Keywords], Sequence[Keywords]]:
        """The `usual` ones and the `options` that this depth takes."""
        if depth:
            return self.usual, self.options
        return self.usual[:1], self.options[: self.quick_options]

    def sweep(self, fill: Fill) -> Iterator[Call | Case]:
        plain, depth = self.makers[0], fill.depth
        usual, options = self._keywords(depth)
        for shape in self._shapes(depth):
            yield self.case(fill, plain, shape, self.usual[0])
        for keywords in options:
            for shape in ((2, 4, 3), (3, 5))[: depth + 1]:
                yield self.case(fill, plain, shape, keywords)
        for maker in (*self.makers[1:], matrices.scaled(plain, self.reach)):
            # Below six rows or columns, rounding alone may lift a zero over the default cutoff.
            shape = (2, 6, 4) if maker in _DEFICIENT else (2, 4, 3)
            for keywords in usual:
                yield self.case(fill, maker, shape, keywords)
            if depth and not self.square:
                yield self.case(fill, maker, (5, 7), self.usual[0])
        yield from self.more(fill) if self.more else ()

    def draw(self, draw: Draw) -> Call | Case:
        stack = tuple(draw.integer(1, 3) for _ in range(draw.choice((0, 0, 1, 1, 2, 3))))
        sides = (2, 3, 4, 5, 6, 1, 7, 8) if stack else (2, 3, 4, 5, 6, 1, 8, 9, 12, 16)
        shape = (*stack, draw.choice(sides), draw.choice(sides))
        makers = (self.makers[0], *self.makers, matrices.scaled(self.makers[0], self.reach))
        maker = draw.choice(makers) if len(stack) < 3 else makers[0]
        usual, options = self._keywords(draw.depth)
        keywords = draw.choice((*usual, *options) if maker is makers[0] else usual)
        return self.case(draw, maker, shape, keywords)

    def record(
        self, reference: Callable[..., Expectation], since: str = "2021.12", finite: bool = True
    ) -> Op:
        """With `finite`, the standard says nothing of a nan or an infinity in the input."""

        def checked(call: Call) -> Expectation:
            x = call.args[0]
            if x.ndim < 2 or (self.square and x.shape[-2] != x.shape[-1]):
                raise ValueError(f"{call.op} takes no array of shape {x.shape}")
            if finite and not all(np.isfinite(array).all() for array in arrays_in(call)):
                return Unspecified("the standard gives no special cases")
            return reference(*call.args, **call.kwargs)

        name = f"linalg.{self.name}"
        return Op(
            name, FLOATING, checked, self.sweep, self.draw, SECTION, since, own_check=classify
        )
