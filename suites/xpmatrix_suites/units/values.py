"""Values for operands, before they are given a unit.

They are of order 1, so that no power of a mantissa leaves the range of float32.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from xpmatrix.inputs import rounded
from xpmatrix.model import Array, Shape

Values: TypeAlias = Callable[[np.random.Generator, Shape], Array]


def between(low: float, high: float) -> Values:
    return lambda rng, shape: np.asarray(rng.uniform(low, high, shape))


def whole(low: int, high: int) -> Values:
    return lambda rng, shape: np.asarray(rng.integers(low, high, shape, endpoint=True), float)


def given(values: Any) -> Values:
    return lambda rng, shape: np.array(values, float)


positive = between(0.25, 4)
inside = between(-0.9, 0.9)


def signed(rng: np.random.Generator, shape: Shape) -> Array:
    """Both signs, wherever there is room for both."""
    size = int(np.prod(shape))
    signs = rng.permutation(np.resize(rng.permutation([-1.0, 1.0]), size)).reshape(shape)
    return np.asarray(positive(rng, shape) * signs)


def starting_with(*first: float) -> Values:
    def make(rng: np.random.Generator, shape: Shape) -> Array:
        array = signed(rng, shape)
        array.flat[: len(first)] = first
        return array

    return make


with_nan = starting_with(np.nan)
with_zeros = starting_with(0, 0)
special = starting_with(np.nan, np.inf, -np.inf, 0)


def tied(rng: np.random.Generator, shape: Shape) -> Array:
    array = signed(rng, shape)
    array.flat[-1] = array.flat[0]
    return array


def increasing(rng: np.random.Generator, shape: Shape) -> Array:
    """From about -2 to 2, in steps that are never small."""
    return np.asarray(np.linspace(-2, 2, shape[0]) + rng.uniform(-1, 1, shape) / shape[0])


def regular(rng: np.random.Generator, shape: Shape) -> Array:
    """Matrices with a dominant, graded diagonal: their singular values lie well apart."""
    graded = np.eye(shape[-2], shape[-1]) * np.linspace(4, 1.5, shape[-1])
    return np.asarray(graded + rng.uniform(-0.2, 0.2, shape))


def definite(rng: np.random.Generator, shape: Shape) -> Array:
    array = regular(rng, shape)
    return np.asarray((array + array.mT) / 2)


def regular_tensor(rng: np.random.Generator, shape: Shape) -> Array:
    side = round(float(np.prod(shape)) ** 0.5)
    return regular(rng, (side, side)).reshape(shape)


def graded(rng: np.random.Generator, shape: Shape) -> Array:
    """Matrices whose singular values fall about thirtyfold from each to the next."""
    return np.asarray(regular(rng, shape) * rounded.power(30, -np.arange(shape[-1])))
