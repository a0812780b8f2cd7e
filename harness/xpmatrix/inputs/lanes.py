"""A lane is the run of elements behind one result. References and inputs both work on lanes."""

import math
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from xpmatrix.model import Array

Axis: TypeAlias = int | tuple[int, ...] | None


def listed(axis: Axis, rank: int) -> tuple[int, ...]:
    if axis is None:
        return tuple(range(rank))
    return axis if isinstance(axis, tuple) else (axis,)


def out_of_range(axis: Axis, rank: int) -> bool:
    return any(not -rank <= one < rank for one in listed(axis, rank))


@dataclass(frozen=True)
class Lanes:
    """The lanes of an array of `shape` along `axis`."""

    shape: tuple[int, ...]
    axis: Axis

    def __post_init__(self) -> None:
        if out_of_range(self.axis, len(self.shape)) or len(set(self.along)) < len(self.along):
            raise ValueError(f"axis {self.axis} does not suit the shape {self.shape}")

    @property
    def along(self) -> list[int]:
        return sorted(one % len(self.shape) for one in listed(self.axis, len(self.shape)))

    @property
    def across(self) -> list[int]:
        along = self.along
        return [one for one in range(len(self.shape)) if one not in along]

    @property
    def count(self) -> int:
        return math.prod(self.shape[one] for one in self.across)

    @property
    def length(self) -> int:
        return math.prod(self.shape[one] for one in self.along)

    def gather(self, array: Array) -> Array:
        """One lane in each row."""
        return array.transpose(self.across + self.along).reshape(self.count, self.length)

    def scatter(self, rows: Array) -> Array:
        """The inverse of `gather`."""
        order = self.across + self.along
        stacked = rows.reshape([self.shape[one] for one in order])
        return stacked.transpose(np.argsort(order)).copy()

    def reduced(self, keepdims: bool) -> tuple[int, ...]:
        """The shape of the result with one element for each lane."""
        across = self.across
        sides = [(side, one in across) for one, side in enumerate(self.shape)]
        return tuple(side if kept else 1 for side, kept in sides if kept or keepdims)

    def resized(self, length: int) -> "Lanes":
        """The same lanes at another length, where they run along one axis."""
        (along,) = self.along
        return Lanes((*self.shape[:along], length, *self.shape[along + 1 :]), along)
