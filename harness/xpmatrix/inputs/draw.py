"""Random cases: Hypothesis draws shapes, axes and keywords, and `Fill` supplies the values."""

import contextlib
import math
import random
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from xpmatrix.inputs.fill import BLOCK_SIZES, Fill, seed_of
from xpmatrix.model.call import Array

if TYPE_CHECKING:
    from hypothesis.internal.conjecture.data import ConjectureData
    from hypothesis.strategies import SearchStrategy

T = TypeVar("T")


class Draw(Fill):
    """The source of one random case."""

    def __init__(self, data: "ConjectureData", dtype: str, seed: int, depth: int) -> None:
        super().__init__(dtype, seed, depth)
        self._data = data

    def __call__(self, strategy: "SearchStrategy[T]") -> T:
        from hypothesis.control import BuildContext

        with BuildContext(self._data, wrapped_test=draw_batch):
            return self._data.draw(strategy)

    def integer(self, low: int, high: int) -> int:
        """From `low` to `high`, both included."""
        return low + self._data.draw_integer(0, int(high - low), observe=False)

    def choice(self, options: Sequence[T]) -> T:
        return options[self.integer(0, len(options) - 1)]

    def boolean(self) -> bool:
        return bool(self.integer(0, 1))

    def shape(self, min_rank: int = 0, max_rank: int = 6, min_side: int = 0) -> tuple[int, ...]:
        """Mostly ranks 1 to 3 with short sides; now and then an empty or a long axis."""
        ranks = [r for r in (1, 2, 3, 2, 1, 2, 3, 4, 4, 0, 5, 6) if min_rank <= r <= max_rank]
        rank = self.choice(ranks)
        sides = [
            self.integer(max(min_side, 1), max(min_side, 5 if rank < 4 else 3)) for _ in range(rank)
        ]
        twist = self.integer(0, 9) if rank else 0
        if twist == 9 and min_side == 0:
            sides[self.axis(rank)] = 0
        elif twist in (7, 8):
            fitting = [n for n in BLOCK_SIZES if n >= min_side and n * math.prod(sides) <= 20_000]
            sides[self.axis(rank)] = self.choice(fitting or [max(min_side, 1)])
        return tuple(sides)

    def axis(self, rank: int) -> int:
        """An axis, counted from either end."""
        return self.integer(-rank, rank - 1)

    def permutation(self, count: int) -> tuple[int, ...]:
        left = list(range(count))
        return tuple(left.pop(self.integer(0, len(left) - 1)) for _ in range(count))

    def axes(self, rank: int, at_least: int = 1) -> tuple[int, ...]:
        """Distinct axes in any order, each counted from either end."""
        chosen = self.permutation(rank)[: self.integer(min(at_least, rank), rank)]
        return tuple(axis - rank * self.integer(0, 1) for axis in chosen)

    def broadcastable(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        """A shape that broadcasts to `shape`."""
        kept = shape[self.choice([0, *range(len(shape) + 1)]) :]
        return tuple(side if self.integer(0, 2) else 1 for side in kept)

    def values(self, shape: tuple[int, ...], dtype: str = "") -> Array:
        """Ordinary, tied, special or extreme values."""
        kinds = (self.ordinary, self.ordinary, self.tied, self.special, self.extreme)
        return self.choice(kinds)(shape, dtype)


def draw_batch(
    build: Callable[[Draw], T], dtype: str, seed: int, depth: int, count: int
) -> list[T]:
    """`count` results of `build`, the same for the same arguments in any process."""
    # Not through @given: its engine starts from the simplest cases and mutates them, which the
    # fixed sweep has covered, and it costs more than a quick cell does.
    from hypothesis.internal.conjecture.data import ConjectureData

    seeds = [seed_of(seed, index) for index in range(count)]
    with _no_local_constants():
        return [
            build(Draw(ConjectureData(random=random.Random(own)), dtype, own, depth))
            for own in seeds
        ]


@contextlib.contextmanager
def _no_local_constants() -> Iterator[None]:
    """Stop Hypothesis from mixing in literals of whichever local modules are imported."""
    from hypothesis.internal.conjecture import providers
    from hypothesis.internal.constants_ast import Constants

    module: Any = providers
    original = module._get_local_constants
    module._get_local_constants = Constants
    module.CONSTANTS_CACHE.cache.clear()
    try:
        yield
    finally:
        module._get_local_constants = original
        module.CONSTANTS_CACHE.cache.clear()
