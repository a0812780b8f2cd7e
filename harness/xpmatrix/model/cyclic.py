"""Large arrays that repeat a short period. Files, scripts and the wire hold only their recipe."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from xpmatrix.model.calls import Array, Shape

THREADED_SIZE = 2**18
"""A call with a larger input gets several threads."""
THREADS = 3
"""Odd, so that their shares are uneven."""


class Recipe(NamedTuple):
    period: Array
    shape: Shape
    step: int
    """What each period adds to the one before."""
    places: list[int]
    """In row-major order, of the elements that are `planted`."""
    planted: Array


def cycle(period: Array, shape: Shape, step: int, places: list[int], planted: Array) -> Array:
    count = int(np.prod(shape))
    rows = np.tile(period, (-(-count // period.size), 1))
    if step:
        rows += (np.arange(len(rows))[:, None] * step).astype(rows.dtype)
    flat = rows.reshape(-1)[:count]
    flat[places] = planted
    return flat.reshape(shape)


class _Cyclic(np.ndarray[Any, Any]):
    recipe: Recipe | None = None
    """A view or a copy has none."""

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)


def from_recipe(recipe: Recipe) -> Array:
    """Read-only, so that its recipe stays true."""
    return _with_recipe(cycle(*recipe), recipe)


def unexpanded(recipe: Recipe) -> Array:
    """Its dtype, shape and recipe without its elements: all that a script needs of a file's."""
    return _with_recipe(np.broadcast_to(recipe.period[0], recipe.shape), recipe)


def _with_recipe(elements: Array, recipe: Recipe) -> Array:
    array = elements.view(_Cyclic)
    array.recipe, array.flags.writeable = recipe, False
    return array


def recipe_of(array: Array) -> Recipe | None:
    return array.recipe if isinstance(array, _Cyclic) else None


def is_threaded(shapes: Sequence[Shape]) -> bool:
    return any(math.prod(shape) > THREADED_SIZE for shape in shapes)
