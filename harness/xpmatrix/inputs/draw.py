"""What a random case is made from: Hypothesis draws its structure, and `Fill` its values."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from xpmatrix.inputs.fill import BLOCK_SIZES, Fill
from xpmatrix.model import Array, Shape

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

T = TypeVar("T")

MAX_RANK = 6
_MAX_SIZE = 20_000
SMALL = 100
"""Hypothesis mixes the literals of local modules into its draws, but none nearer zero than this."""


@functools.cache
def _shapes(rank: int, shortest: int, longest: int) -> "SearchStrategy[Shape]":
    """Kept, since Hypothesis takes longer to check a new strategy than to draw from it."""
    from hypothesis.extra.numpy import array_shapes

    return array_shapes(min_dims=rank, max_dims=rank, min_side=shortest, max_side=longest)


class Draw(Fill):
    """The source of one random case. Hypothesis shrinks each draw towards its first option."""

    def __init__(self, draw: Callable[[Any], Any], dtype: str, seed: int, depth: int) -> None:
        # Imported only here, since it takes a third of a second.
        from hypothesis import strategies
        from hypothesis.extra import numpy as array_strategies

        super().__init__(dtype, seed, depth)
        self._draw, self._st, self._arrays = draw, strategies, array_strategies

    def __call__(self, strategy: "SearchStrategy[T]") -> T:
        drawn: T = self._draw(strategy)
        return drawn

    def integer(self, low: int, high: int) -> int:
        """From `low` to `high`, both included. It is the same in every installation."""
        low, high = int(low), int(high)
        if low > -SMALL and high < SMALL:
            return self(self._st.integers(low, high))
        span = high - low
        hundreds = self.integer(0, span // SMALL) if span >= SMALL else 0
        return low + hundreds * SMALL + self.integer(0, min(span - hundreds * SMALL, SMALL - 1))

    def choice(self, options: Sequence[T]) -> T:
        return options[self.integer(0, len(options) - 1)]

    def boolean(self) -> bool:
        return self(self._st.booleans())

    def shape(self, min_rank: int = 0, max_rank: int = MAX_RANK, min_side: int = 0) -> Shape:
        """Mostly ranks 1 to 3 with short sides; now and then empty or long axes."""
        ranks = [r for r in (1, 2, 3, 2, 1, 2, 3, 4, 4, 0, 5, 6) if min_rank <= r <= max_rank]
        rank = self.choice(ranks)
        shortest = max(min_side, 1)
        longest = max(shortest, 5 if rank < 4 else 3)
        sides = list(self(_shapes(rank, shortest, longest)))
        for _ in range(self.choice((0, 0, 0, 0, 0, 1, 1, 2)) if rank else 0):
            axis = self.axis(rank)
            room = _MAX_SIZE * (sides[axis] or 1) // math.prod(side or 1 for side in sides)
            sides[axis] = self.side(min_side, max(room, shortest))
        return tuple(sides)

    def side(self, shortest: int, longest: int) -> int:
        """Any length, with weight on the shortest and on those beside a block size."""
        beside_blocks = [n for n in BLOCK_SIZES if shortest <= n <= longest]
        sort = self.integer(0, 2)
        if sort == 0 and beside_blocks:
            return self.choice(beside_blocks)
        if sort == 2:
            return shortest
        # Each order of magnitude is about as likely as the next.
        return self.integer(shortest, max(shortest, longest >> self.integer(0, 10)))

    def axis(self, rank: int) -> int:
        """An axis, counted from either end."""
        return self.integer(-rank, rank - 1)

    def permutation(self, count: int) -> tuple[int, ...]:
        return tuple(self(self._st.permutations(range(count))))

    def axes(self, rank: int, at_least: int = 1) -> tuple[int, ...]:
        """Distinct axes in any order, each counted from either end."""
        return tuple(self(self._arrays.valid_tuple_axes(rank, min_size=min(at_least, rank))))

    def broadcastable(self, shape: Shape) -> Shape:
        """A shape that broadcasts to `shape`; as often as not, that one."""
        if not self.boolean():
            return shape
        kept = shape[self.choice([0, *range(len(shape) + 1)]) :]
        return tuple(side if self.integer(0, 2) < 2 else 1 for side in kept)

    def values(self, shape: Shape, dtype: str = "") -> Array:
        """Ordinary, tied, special or extreme values."""
        kinds = (self.ordinary, self.ordinary, self.tied, self.special, self.extreme)
        return self.choice(kinds)(shape, dtype)
