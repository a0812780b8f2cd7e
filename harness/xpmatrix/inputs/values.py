"""The features of an array's values: ordinary, extreme, special, and those hard for some op."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from xpmatrix.inputs.fill import Fill, extreme_values, special_values
from xpmatrix.model import Array, Shape, dtype_info

Maker: TypeAlias = Callable[[Fill, Shape], Array]
"""Makes an array of the fill's dtype."""


def shuffled(fill: Fill, pool: Array, shape: Shape) -> Array:
    """The elements of `pool` in random order, each about equally often."""
    if not pool.size:
        return fill.ordinary(shape, pool.dtype.name)
    cycled = np.resize(fill.rng.permutation(pool.ravel()), math.prod(shape))
    return fill.rng.permutation(cycled).reshape(shape)


def extreme(fill: Fill, shape: Shape) -> Array:
    return shuffled(fill, extreme_values(fill.dtype), shape)


def _special(fill: Fill, shape: Shape) -> Array:
    return shuffled(fill, special_values(fill.dtype), shape)


def holding(maker: Maker, value: float, place: float | None = None) -> Maker:
    """With this value among the elements, however few: at a share of the way, or anywhere."""

    def make(fill: Fill, shape: Shape) -> Array:
        x = maker(fill, shape)
        x.flat[fill.rng.integers(x.size) if place is None else int(x.size * place)] = value
        return x

    return make


@dataclass(frozen=True, eq=False)
class Values:
    ordinary: Maker = Fill.ordinary
    extreme: Maker | None = extreme
    special: tuple[Maker, ...] = tuple(
        holding(_special, x) for x in (np.nan, -0.0, -np.inf, np.inf)
    )
    hard: Mapping[str, Maker] = field(default_factory=dict)
    """By name, further values on which a careless implementation fails."""
    zero_is_special: bool = False
    """A floating zero of either sign puts a call under the check ``special``."""

    def of(self, dtype: str) -> dict[str, list[Maker]]:
        """The features that this dtype can have."""
        info = dtype_info(dtype)
        return {
            "ordinary": [self.ordinary],
            "extreme": [self.extreme] if self.extreme and info.numeric else [],
            "special": list(self.special) if info.floating else [],
            **{name: [make] for name, make in self.hard.items()},
        }


MOVED = Values()
"""For an op that hands its elements on unchanged."""
