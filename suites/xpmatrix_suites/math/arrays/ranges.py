"""Evenly spaced values: `arange` and `linspace`."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import FLOATING, REAL
from xpmatrix.inputs import Draw, Fill, large
from xpmatrix.model import Array, Call, DType, call, dtype_info, eps_of
from xpmatrix.ops import LeftOpen, require
from xpmatrix.ops.argument import Argument, Chooser, Features, Given
from xpmatrix.ops.checks import value_class
from xpmatrix.ops.kinds import LARGE, keyword
from xpmatrix.oracle import Close, Exactly, Expectation
from .scalars import DEVICE, CellDType, Size, creation, held, in_dtype

# In eps times the larger end M. `start + i * step` rounds both ends (M/2 each), their
# difference, the quotient and the product (M each) and the sum (M/2): 4.5, and 6.4 by modulus.
_LINSPACE_BUDGET = 8


_LONG = 8200
_LONGEST = 2**25


def _counting(count: int) -> Array:
    """Without NumPy's `arange`, which is under test."""
    return np.fromiter(range(count), np.int64, count).astype(np.longdouble)


def arange(
    start: float, /, stop: float | None = None, step: float = 1, *, dtype: DType | None = None
) -> Expectation:
    first, end = (0, start) if stop is None else (start, stop)
    steps = (Fraction(end) - Fraction(first)) / Fraction(step)
    require(steps <= _LONGEST, "too long to judge")

    def right(name: str) -> Expectation:
        if dtype_info(name).floating:
            return _floating_range(first, end, step, steps, name)
        held([first, end, abs(step)], name)
        return Exactly(np.array(range(int(first), int(end), int(step)), name))

    return in_dtype(dtype, [first, end, step], right)


def _floating_range(
    first: float, end: float, step: float, steps: Fraction, dtype: str
) -> Expectation:
    index = _counting(max(0, math.ceil(steps)))
    values = first + index * step
    eps, largest = eps_of(dtype), max(abs(first), abs(end), abs(step))
    # Whole numbers, or multiples of 1/16, that are small enough leave no formula anything to round.
    if any(
        all(float(parts * given).is_integer() for given in (first, end, step))
        and 2 * parts * largest * eps < 1
        for parts in (16, 1)
    ):
        return Exactly(values.astype(dtype), zero_sign=False)
    if abs(steps - round(steps)) <= 8 * eps * largest / abs(step):
        raise LeftOpen("rounding decides the length")
    # A running sum, or a step taken as `(start + step) - start`, rounds once for each element.
    return Close(values, 2 * (index + 2) * eps * largest, dtype, scale=largest)


def _ranges(dtype: str) -> Features[tuple[Any, ...]]:
    info = dtype_info(dtype)
    low, high = (info.limits.min, info.limits.max) if info.integer else (-_LONG, _LONG)
    ranges: Features[tuple[Any, ...]] = {
        "to a stop": [(5,)] if info.integer else [(5.0,), (5,), (2.5,)],
        "from a start": [(max(low, -3), 7)],
        "stepped": [(1, 12, 3)],
        "backwards": [(12, 1, -4)],
        LARGE: [(min(high, _LONG),)],
        "empty": [(3, 3), (0,)],
        "wrong way": [(5, 1), (1, 5, -1)],
    }
    if info.integer:
        # The wide step leaves the count far from a whole number, even as a float.
        wide = (low, high, (high - low) * 2 // 7)
        return {**ranges, "highest": [(high - 5, high)], "lowest": [(low, low + 5)], "wide": [wide]}
    scales = (1e3, 1e-3) if dtype == "float16" else (1e30, 1e-30)
    huge, tiny = ([(scale, 6.5 * scale, scale)] for scale in scales)
    fractions = {"exact fractions": [(-1.5, 2.0, 0.25)], "fractions": [(0.1, -2.0, -0.37)]}
    return {**ranges, **fractions, "huge": huge, "tiny": tiny}


def _any_range(draw: Draw) -> tuple[Any, ...]:
    start, step = draw.values((), draw.dtype).item(), draw.ordinary(()).item()
    require(math.isfinite(start) and step, "a range has a finite start and a step")
    step = -step if draw.boolean() else step
    reach = (draw.side(0, 300) - 0.5) * step
    return start, start + (math.ceil(reach) if isinstance(step, int) else reach), step


class _Range(Argument):
    """The start, which settles the stop and the step too."""

    def choose(self, chooser: Chooser, given: Given) -> Any:
        start, *rest = chooser.choose("range", _ranges(chooser.dtype), _any_range)
        given.update(zip(("stop", "step"), rest, strict=False))
        return start

    def check(self, given: Given) -> str:
        ends = (given["start"], given["stop"]) if "stop" in given else (0, given["start"])
        if (ends[1] - ends[0]) / given.get("step", 1) <= 0:
            return "empty"
        named = given.get("dtype") and "stop" in given
        return value_class([np.array(ends, given["dtype"].name)]) if named else ""

    def simpler(self, given: Given) -> Iterator[Given]:
        start, last = (given["start"], "stop") if "stop" in given else (0, "start")
        step = given.get("step", 1)
        count = math.ceil((given[last] - start) / step)
        for fewer in (n for n in (1, 2, count // 2, count - 1) if 0 < n < count):
            reach = fewer * step if isinstance(given[last], int) else (fewer - 0.5) * step
            yield given | {last: start + reach}


def linspace(
    start: complex, stop: complex, /, num: int, *, dtype: DType | None = None, endpoint: bool = True
) -> Expectation:
    require(num >= 0, "a negative count")
    first, last = np.array([start, stop], np.clongdouble)
    values = first + (last - first) * _counting(num) / max(num - endpoint, 1)
    largest = max(abs(start), abs(stop))

    def right(name: str) -> Expectation:
        is_complex = dtype_info(name).complex
        require(is_complex or not (first.imag or last.imag), "complex ends of a real result")
        tolerance = _LINSPACE_BUDGET * eps_of(name) * largest
        return Close(values if is_complex else values.real, tolerance, name, scale=largest)

    return in_dtype(dtype, [start, stop, 1.0], right)


class _Ends(Argument):
    """The start, which settles the stop too."""

    def choose(self, chooser: Chooser, given: Given) -> Any:
        start, stop = chooser.fill.ordinary(2).tolist()
        powers = (10, -9) if chooser.dtype == "float16" else (100, -100)
        ends = {
            "ordinary": [(start, stop)],
            "integers": [(3, -2), (0, stop)],
            "equal": [(start, start)],
            **{f"2**{power}": [(start * 2.0**power, stop * 2.0**power)] for power in powers},
        }
        start, given["stop"] = chooser.choose("values", ends)
        return start

    def seen(self, value: Any) -> Any:
        return np.array([value])


def _long_range(fill: Fill, size: int) -> Iterator[Call]:
    if large.whole_limit(fill.dtype) > 4 * size:
        yield call("arange", 2, size + 3, dtype=DType(fill.dtype))


def _long_space(fill: Fill, size: int) -> Iterator[Call]:
    yield call("linspace", -1.5, 7.25, size | 1, dtype=DType(fill.dtype))


_COUNTS = {"few": [7, 2], "one": [1], "none": [0], LARGE: [_LONG]}
_STEPS = (Argument("stop", passed="either"), Argument("step", passed="either"))
OPS = (
    creation(
        "arange",
        arange,
        _Range("start"),
        *_STEPS,
        CellDType(),
        DEVICE,
        dtypes=REAL,
        large=_long_range,
    ),
    creation(
        "linspace",
        linspace,
        _Ends("start"),
        Argument("stop"),
        Size("num", _COUNTS, lambda draw, given: draw.side(0, _LONG), passed="either"),
        CellDType(),
        DEVICE,
        keyword("endpoint", True, False),
        dtypes=FLOATING,
        large=_long_space,
    ),
)
