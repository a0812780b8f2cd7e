"""Linear quantization in exact arithmetic. It shares no code with `xpmatrix.dtypes`.

A scheme is a dict of ``storage``, ``scale``, ``zero_point`` and, unless it is per tensor, ``axis``
and perhaps ``block_size``. Values and scales are float32. Here all of them are held in float64,
where the product of a code (17 bits) and a scale (24 bits) is exact.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from xpmatrix.model import Array, Kind, Traits, Verdict
from xpmatrix.model.wanted import Wanted
from xpmatrix.oracle.arrays import Form, position_of
from xpmatrix.oracle.expectation import Expectation, Fault, Remark

Scheme: TypeAlias = Mapping[str, Any]

TIE_RULES = {"half_even": "to even", "half_away": "away from zero"}


@dataclass(frozen=True)
class Grid:
    """The codes of a storage type."""

    carrier: str
    """The dtype in which they travel, since few libraries have arrays of 4-bit or float8 types."""
    low: int
    high: int
    fraction_bits: int = 0
    """Of a floating type; 0 for integers."""
    min_exponent: int = 0

    def spacing(self, steps: Array) -> Array:
        """The distance between the two codes around each value."""
        if not self.fraction_bits:
            return np.ones_like(steps)
        exponent = np.frexp(np.maximum(abs(steps), 2.0**self.min_exponent))[1] - 1
        return np.asarray(2.0 ** (exponent - self.fraction_bits))

    def codes(self) -> Array:
        """All the finite ones, in order."""
        if not self.fraction_bits:
            return np.arange(self.low, self.high + 1.0)
        rising = [0.0]
        while rising[-1] < self.high:
            rising.append(rising[-1] + float(self.spacing(np.array(rising[-1]))))
        return np.array([*(-code for code in rising[:0:-1]), *rising])

    def nearest(self, steps: Array, rule: str) -> Array:
        spacing = self.spacing(steps)
        below, rest = np.divmod(steps / spacing, 1)
        tie_goes_up = {"half_even": below % 2 == 1, "half_away": below >= 0}[rule]
        return np.asarray((below + ((rest > 0.5) | ((rest == 0.5) & tie_goes_up))) * spacing)


GRIDS = {
    "int8": Grid("int8", -(2**7), 2**7 - 1),
    "uint8": Grid("uint8", 0, 2**8 - 1),
    "int16": Grid("int16", -(2**15), 2**15 - 1),
    "uint16": Grid("uint16", 0, 2**16 - 1),
    "int4": Grid("int8", -(2**3), 2**3 - 1),
    "uint4": Grid("uint8", 0, 2**4 - 1),
    "float8_e4m3fn": Grid("float32", -448, 448, fraction_bits=3, min_exponent=-6),
    "float8_e5m2": Grid("float32", -57344, 57344, fraction_bits=2, min_exponent=-14),
}


def quotient(values: Array, scales: Array) -> Array:
    """Finite `values` over `scales`, by long division of their integer significands.

    It keeps 30 bits or more, and sets one further bit if anything remains. So it equals, or lies on
    the same side of, every number of up to 29 bits as the rational quotient does: any rounding of
    it to a code or to float32 is that of the rational.
    """
    (top, top_exponent), (bottom, bottom_exponent) = np.frexp(values), np.frexp(scales)
    numerator, denominator = (np.ldexp(abs(part), 24).astype(np.int64) for part in (top, bottom))
    whole, rest = np.divmod(numerator << 30, denominator)
    size = np.ldexp(2.0 * whole + (rest != 0), top_exponent - bottom_exponent - 31)
    return np.asarray(np.copysign(size, values))


def to_float32(values: Array) -> Array:
    return np.asarray(values).astype(np.float32).astype(np.float64)


class Affine:
    """A scheme laid over an array of one shape. Raises if the two do not fit."""

    def __init__(self, scheme: Scheme, shape: tuple[int, ...]) -> None:
        self.grid = grid = GRIDS[scheme["storage"]]
        self.scale = _spread(scheme, "scale", shape)
        self.zero_point = zero = _spread(scheme, "zero_point", shape)
        held = np.isfinite(self.scale) & (self.scale == to_float32(self.scale))
        if not (held & (self.scale > 0)).all():
            raise ValueError("a scale is no positive float32")
        if (
            (zero < grid.low) | (zero > grid.high) | ((zero != 0) & bool(grid.fraction_bits))
        ).any():
            raise ValueError("a zero point is out of range")

    def real(self, codes: Array) -> Array:
        """What the codes stand for."""
        return np.asarray((codes - self.zero_point) * self.scale)

    def unrounded(self, values: Array) -> Array:
        """Where the values of a wider computation fall among the codes, saturated."""
        return np.clip(values / self.scale + self.zero_point, self.grid.low, self.grid.high)

    def codes(self, values: Array, rules: tuple[str, ...], drift: float = 0.0) -> Array:
        """The lawful codes of each value, stacked on a new first axis.

        ONNX lets the type of the scale set the precision of the division, and onert's kernel also
        divides in float32. So the quotient may be the exact one, or that rounded to float32. It is
        moved by `drift` of its size first.
        """
        grid, infinite = self.grid, np.isinf(values)
        exact = np.where(infinite, values, quotient(np.where(infinite, 0, values), self.scale))
        exact = np.clip(exact, grid.low - self.zero_point, grid.high - self.zero_point)
        exact = exact + abs(exact) * drift
        rounded = [grid.nearest(q, rule) for q in (exact, to_float32(exact)) for rule in rules]
        return np.asarray(np.stack(rounded) + self.zero_point)


def _spread(scheme: Scheme, key: str, shape: tuple[int, ...]) -> Array:
    """The entry of a parameter that applies to each element."""
    given = np.array(scheme[key], np.float64)
    if "axis" not in scheme:
        return np.array(given.item())
    axis = range(len(shape))[scheme["axis"]]
    index = list(np.indices(shape, sparse=True))
    if block := scheme.get("block_size"):
        index[axis] = index[axis] // block
        needed = tuple(math.ceil(n / block) if i == axis else n for i, n in enumerate(shape))
    else:
        index, needed = [index[axis]], (shape[axis],)
    if given.shape != needed:
        raise ValueError(f"{key} has shape {given.shape} in place of {needed}")
    return np.asarray(given[tuple(index)])


@dataclass(eq=False)
class Between(Expectation):
    """Elements within the bounds `lawful`. One outside them is `inexact` within `near`."""

    lawful: tuple[Array, Array]
    dtype: str
    near: tuple[Array, Array] | None = None

    def judge(self, value: Any, traits: Traits) -> Iterator[Remark]:
        low, high = self.lawful
        if misformed := list(Form(low.shape, self.dtype).judge(value, traits)):
            yield from misformed
            return
        missed = ~((value >= low) & (value <= high))
        if not missed.any():
            return
        near_low, near_high = self.near or self.lawful
        wrong = missed & ~((value >= near_low) & (value <= near_high))
        for verdict, marks in ((Verdict.WRONG, wrong), (Verdict.INEXACT, missed & ~wrong)):
            if marks.any():
                yield self._fault(verdict, value, marks)

    def _fault(self, verdict: Verdict, value: Array, marks: Array) -> Fault:
        low, high = self.lawful
        at = position_of(marks)
        right = " to ".join(dict.fromkeys(str(end[at].astype(self.dtype)) for end in (low, high)))
        message = f"{value[at]!s} in place of {right}"
        if verdict is Verdict.INEXACT:
            message += ", which a few more float32 roundings would explain"
        if (low == high).all():
            wanted = Wanted(value=low.astype(self.dtype))
        else:
            wanted = Wanted(
                value=np.asarray((low + high) / 2), tolerance=np.asarray(high - low) / 2
            )
        return Fault(verdict, Kind.VALUE, message, wanted, at, right=right, elements=marks)
