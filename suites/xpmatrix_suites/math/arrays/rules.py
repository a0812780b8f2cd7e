"""The standard's rules for axes, broadcasting and promotion, and moving data by index."""

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import partners, promote, promote_all
from xpmatrix.model import Array, Shape
from xpmatrix.ops import LeftOpen, MustRaise, require

Axes = int | tuple[int, ...]


def as_tuple(items: Any) -> tuple[Any, ...]:
    return items if isinstance(items, tuple) else (items,)


def axis_of(axis: int, rank: int, checked_since: str = "2025.12") -> int:
    if not -rank <= axis < rank:
        raise MustRaise(f"axis {axis} is not one of {rank}", checked_since)
    return axis % rank


def axes_of(axes: Axes, rank: int) -> list[int]:
    resolved = [axis_of(axis, rank) for axis in as_tuple(axes)]
    require(len(set(resolved)) == len(resolved), "an axis is repeated")
    return resolved


def replaced(items: Sequence[Any], position: int, *new: Any) -> tuple[Any, ...]:
    """`items` with the one at `position` replaced by `new`, or left out."""
    return (*items[:position], *new, *items[position + 1 :])


def common_shape(shapes: Iterable[Shape]) -> Shape:
    sides = []
    for aligned in itertools.zip_longest(*(shape[::-1] for shape in shapes), fillvalue=1):
        stretched = set(aligned) - {1}
        require(len(stretched) <= 1, "the shapes do not broadcast")
        sides.append(max(stretched, default=1))
    return tuple(sides[::-1])


def common_dtype(dtypes: Iterable[str], scalars: Iterable[complex] = ()) -> str:
    if not (dtype := promote_all(dtypes, scalars)):
        raise LeftOpen("promotion across kinds")
    return dtype


def promoting_to(dtype: str) -> list[str]:
    return [other for other in partners(dtype) if promote(other, dtype) == dtype]


def promoted(*operands: Any) -> list[Array]:
    """Arrays and Python scalars, as arrays of their common dtype."""
    dtype = common_dtype(
        (operand.dtype.name for operand in operands if isinstance(operand, np.ndarray)),
        (operand for operand in operands if not isinstance(operand, np.ndarray)),
    )
    return [np.array(operand, dtype) for operand in operands]


def grid(shape: Shape) -> tuple[Array, ...]:
    """The coordinates along each axis, shaped to broadcast together."""
    return tuple(np.indices(shape, sparse=True))


def positions(source: Shape, coordinates: Sequence[Any], shape: Shape) -> Array:
    """Row-major positions of `coordinates` within `source`, as an array of this `shape`."""
    position = np.zeros(shape, np.intp)
    for side, coordinate in zip(source, coordinates, strict=True):
        position *= side
        position += coordinate
    return position


def elements(x: Array, at: Array) -> Array:
    """The elements at row-major positions. The flat iterator is no function under test."""
    return np.ndarray(at.shape, x.dtype, bytearray(x.flat[at.ravel()].tobytes()))


def gather(x: Array, shape: Shape, source: Callable[..., Sequence[Any]]) -> Array:
    """The array of this shape that holds ``x[source(*i)]`` at each index `i`."""
    return elements(x, positions(x.shape, source(*grid(shape)), shape))


def reshaped(x: Array, shape: Shape) -> Array:
    require(math.prod(shape) == x.size, "the sizes differ")
    return np.ndarray(shape, x.dtype, bytearray(x.tobytes()))


def flattened(x: Array) -> Array:
    return reshaped(x, (x.size,))


def permuted(x: Array, order: Sequence[int]) -> Array:
    shape = tuple(x.shape[axis] for axis in order)
    return gather(x, shape, lambda *i: [i[order.index(axis)] for axis in range(x.ndim)])


def unstretched(index: Sequence[Any], shape: Shape) -> list[Any]:
    """The index into an operand of this shape that broadcasting pairs with `index`."""
    trailing = index[len(index) - len(shape) :]
    return [0 if side == 1 else i for i, side in zip(trailing, shape, strict=True)]


def stretched(x: Array, shape: Shape) -> Array:
    require(common_shape([x.shape, shape]) == shape, "the array does not broadcast to the shape")
    return gather(x, shape, lambda *i: unstretched(i, x.shape))


def picked(x: Array, axis: int, chosen: Sequence[int] | Array) -> Array:
    """The slices at the `chosen` positions along one axis."""
    lookup = np.asarray(chosen, np.intp)
    shape = replaced(x.shape, axis, len(lookup))
    return gather(x, shape, lambda *i: replaced(i, axis, lookup[i[axis]]))
