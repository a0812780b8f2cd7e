"""Schemes, and the values and codes to try them on."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from xpmatrix.inputs import Draw, Fill, rounded
from xpmatrix.model import Array, Shape, dtype_info
from xpmatrix.ops import Cost
from xpmatrix.oracle.quantization import GRIDS, Affine, Scheme

Values: TypeAlias = Callable[[Fill, Scheme, Shape], Array]

USUAL_EXPONENTS = (-10, 2)
EXTREME_EXPONENTS = ((-100, -90), (90, 100))
"""Of scales. With any code the value is a normal float32, so flushing changes nothing."""


@dataclass(frozen=True)
class Granularity:
    """The shape of an array, and which of its elements share a scale."""

    shape: Shape
    axis: int | None = None
    block_size: int | None = None

    def parameter_shape(self) -> Shape:
        if self.axis is None:
            return ()
        if self.block_size is None:
            return (self.shape[self.axis],)
        sides = list(self.shape)
        sides[self.axis] = math.ceil(sides[self.axis] / self.block_size)
        return tuple(sides)


GRANULARITIES = {
    Cost.BASIC: (
        *map(Granularity, [(8193,), (), (2, 0), (2, 1, 3, 2, 3)]),
        Granularity((4, 4, 4), axis=0),
        Granularity((5, 5, 5), axis=-2),
        Granularity((7, 7), axis=-1, block_size=3),
        Granularity((5,), axis=0, block_size=5),
    ),
    Cost.EXTRA: (
        *map(Granularity, [(7, 9), (2, 2, 1, 2, 3, 2)]),
        Granularity((3, 65), axis=1),
        Granularity((33, 257), axis=0),
        Granularity((2, 3, 2, 3, 2), axis=3),
        Granularity((8, 3, 5), axis=0, block_size=2),
        Granularity((3, 4, 5), axis=1, block_size=16),
        Granularity((33, 256), axis=1, block_size=32),
    ),
}
"""The fixed ones. Square shapes let a wrong axis show as a wrong value."""


def draw_scheme(draw: Draw) -> tuple[Scheme, Shape]:
    """Any scheme, and the shape of an array that it fits."""
    kind = draw.choice(("tensor", "tensor", "axis", "block"))
    shape = draw.shape() if kind == "tensor" else draw.shape(1, min_side=1)
    axis = None if kind == "tensor" else draw.axis(len(shape))
    where = Granularity(shape, axis, draw.integer(1, 40) if kind == "block" else None)
    exponents = draw.choice((*[USUAL_EXPONENTS] * 3, *EXTREME_EXPONENTS, (-100, 100)))
    scheme = make_scheme(draw, where, exponents=exponents, offset=draw.integer(0, 3) == 3)
    grid = GRIDS[draw.dtype]
    if kind == "tensor" and not grid.fraction_bits and draw.integer(0, 3) == 3:
        scheme = {**scheme, "zero_point": draw.choice((grid.high, grid.low))}
    return scheme, shape


def per_tensor(storage: str, scale: float, zero_point: int = 0) -> Scheme:
    return {"storage": storage, "scale": float(np.float32(scale)), "zero_point": zero_point}


def is_symmetric(storage: str) -> bool:
    """Whether the zero point is usually 0: it is for float8, and onert's int16 takes no other."""
    return storage == "int16" or dtype_info(storage).floating


def calibrated(storage: str, values: Array, finest: float) -> Scheme:
    """A range that holds most of the values, with a step no smaller than the `finest`."""
    grid, symmetric = GRIDS[storage], is_symmetric(storage)
    low, high = 0.9 * values.min(initial=0), 0.9 * values.max(initial=0)
    if symmetric:
        low, high = min(low, -high), max(high, -low)
    scale = max((high - low) / (grid.high - grid.low), finest)
    return per_tensor(storage, scale, 0 if symmetric else round(grid.low - low / scale))


def make_scheme(
    fill: Fill,
    where: Granularity | None = None,
    *,
    storage: str = "",
    exponents: tuple[int, int] = USUAL_EXPONENTS,
    offset: bool = False,
) -> Scheme:
    """Random scales and zero points; an `offset` moves those of int16 off 0 too."""
    storage = storage or fill.dtype
    grid, shape = GRIDS[storage], where.parameter_shape() if where else ()
    scale = np.asarray(rounded.exp2(fill.rng.uniform(*exponents, shape)), np.float32)
    zero_point = fill.between(shape, grid.low * 3 / 4, grid.high * 3 / 4, "int64")
    if grid.fraction_bits or (is_symmetric(storage) and not offset):
        zero_point = np.zeros_like(zero_point)
    scheme = {"storage": storage, "scale": scale.tolist(), "zero_point": zero_point.tolist()}
    placed = {key: getattr(where, key, None) for key in ("axis", "block_size")}
    return scheme | {key: value for key, value in placed.items() if value is not None}


def any_codes(fill: Fill, scheme: Scheme, shape: Shape) -> Array:
    grid = GRIDS[scheme["storage"]]
    return np.asarray(fill.rng.choice(grid.codes(), shape), grid.carrier)


def all_codes(storage: str) -> Array:
    return GRIDS[storage].codes().astype(GRIDS[storage].carrier)


def _among_codes(fill: Fill, scheme: Scheme, shape: Shape, share: Any) -> Array:
    """Values at this share of the way from a random code to the next."""
    affine = Affine(scheme, shape)
    codes = affine.grid.codes()
    below = fill.rng.integers(0, len(codes) - 1, shape)
    place = codes[below] + (codes[below + 1] - codes[below]) * share
    return affine.real(place).astype(np.float32)


def in_range(fill: Fill, scheme: Scheme, shape: Shape) -> Array:
    return _among_codes(fill, scheme, shape, fill.rng.random(shape))


def halfway(fill: Fill, scheme: Scheme, shape: Shape) -> Array:
    """Exact ties, if the scale is a power of two."""
    return _among_codes(fill, scheme, shape, 0.5)


def near_ties(fill: Fill, scheme: Scheme, shape: Shape) -> Array:
    """Within two floats of halfway between two codes."""
    nudges = fill.rng.integers(-2, 3, shape, np.int32)
    return np.asarray(halfway(fill, scheme, shape).view(np.int32) + nudges).view(np.float32)


def _beyond(fill: Fill, scheme: Scheme, shape: Shape, exponents: tuple[int, int]) -> Array:
    """Values past either end of the range, by a power of two of steps."""
    affine = Affine(scheme, shape)
    excess = rounded.exp2(fill.rng.uniform(*exponents, shape))
    above = np.arange(math.prod(shape)).reshape(shape) % 2 == 0
    values = affine.real(np.where(above, affine.grid.high + excess, affine.grid.low - excess))
    largest = dtype_info("float32").limits.max
    return np.asarray(np.clip(values, -largest, largest), np.float32)


def out_of_range(fill: Fill, scheme: Scheme, shape: Shape) -> Array:
    return _beyond(fill, scheme, shape, (-2, 30))


def huge(fill: Fill, scheme: Scheme, shape: Shape) -> Array:
    """More steps than an int32 holds, up to the largest float32."""
    return _beyond(fill, scheme, shape, (31, 140))


def infinities(fill: Fill, scheme: Scheme, shape: Shape) -> Array:
    return np.resize(np.array([np.inf, -np.inf], np.float32), shape)


def zeros(fill: Fill, scheme: Scheme, shape: Shape) -> Array:
    """Both zeros, and values too small for any code to tell from them."""
    return np.resize(np.array([0.0, -0.0, 1e-30, -1e-30, 1e-44], np.float32), shape)
