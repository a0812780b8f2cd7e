"""Evenly spaced values: `arange` and `linspace`."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import FLOATING, INTEGER, REAL
from xpmatrix.inputs.draw import Draw
from xpmatrix.inputs.fill import Fill
from xpmatrix.model.call import Array, Call, DType
from xpmatrix.ops.case import Case
from xpmatrix.ops.reference import LeftOpen, require
from xpmatrix.oracle.arrays import Close, Exactly
from xpmatrix.oracle.expectation import Expectation
from xpmatrix_suites.math.arrays.records import (
    DEVICE_VOCABULARY,
    Function,
    on_device,
    record,
    reference_of,
)
from xpmatrix_suites.math.arrays.scalars import (
    INFERRED,
    SECTION,
    by_keywords,
    held,
    in_dtype,
    smaller_sizes,
)
from xpmatrix_suites.math.arrays.shrink import with_args

# In eps times the larger end M. `start + i * step` rounds both ends (M/2 each), their
# difference, the quotient and the product (M each) and the sum (M/2): 4.5, and 6.4 by modulus.
_LINSPACE_BUDGET = 8
_LONG = 8200


def _counting(count: int) -> Array:
    return np.fromiter(range(count), np.int64, count).astype(np.longdouble)


def arange(
    start: float,
    /,
    stop: float | None = None,
    step: float = 1,
    *,
    dtype: DType | None = None,
    device: Any = None,
) -> Expectation:
    first, end = (0, start) if stop is None else (start, stop)
    steps = (Fraction(end) - Fraction(first)) / Fraction(step)
    require(steps <= 10 * _LONG, "too long to judge")

    def right(name: str) -> Expectation:
        if name not in INTEGER:
            return _floating_range(first, end, step, steps, name)
        held([first, end, abs(step)], name)
        return Exactly(np.array(range(int(first), int(end), int(step)), name))

    return in_dtype(dtype, [first, end, step], right)


def _floating_range(
    first: float, end: float, step: float, steps: Fraction, dtype: str
) -> Expectation:
    index = _counting(max(0, math.ceil(steps)))
    values = first + index * step
    eps, largest = float(np.finfo(dtype).eps), max(abs(first), abs(end), abs(step))
    # Multiples of 1/16 that are small enough leave no formula anything to round.
    if (
        all(float(16 * given).is_integer() for given in (first, end, step))
        and 32 * largest * eps < 1
    ):
        return Exactly(values.astype(dtype), zero_sign=False)
    if abs(steps - round(steps)) <= 8 * eps * largest / abs(step):
        raise LeftOpen("rounding decides the length")
    # A running sum, or a step taken as `(start + step) - start`, rounds once for each element.
    return Close(values, 2 * (index + 2) * eps * largest, dtype, scale=largest)


def _arange_cases(f: Function, fill: Fill) -> Iterator[Call | Case]:
    dtype = DType(fill.dtype)
    whole = fill.dtype in INTEGER
    low, high = (np.iinfo(fill.dtype).min, np.iinfo(fill.dtype).max) if whole else (-_LONG, _LONG)
    for given in ((5,), (max(low, -3), 7), (1, 12, 3), (12, 1, -4), (min(high, _LONG),)):
        yield f(*given, dtype=dtype)
    yield f(2, stop=11, step=3, dtype=dtype, **on_device(fill))
    for given in ((3, 3), (5, 1), (1, 5, -1), (0,))[: 2 + 2 * fill.depth]:
        yield Case(f(*given, dtype=dtype), "empty")
    if whole:
        # The wide step leaves the count far from a whole number, even as a float.
        for given in ((high - 5, high), (low, low + 5), (low, high, (high - low) * 2 // 7)):
            yield Case(f(*given, dtype=dtype), "extreme")
    else:
        yield from (f(*given, dtype=dtype) for given in ((-1.5, 2.0, 0.25), (0.1, -2.0, -0.37)))
        for scale in (1e30, 1e-30):
            yield Case(f(scale, 6.5 * scale, scale, dtype=dtype), "extreme")
    if fill.dtype in INFERRED:
        yield from (f(*given) for given in ([(4,)] if whole else [(4.0,), (0, 2, 0.5), (0, 2.5)]))


def _arange_drawn(f: Function, draw: Draw) -> Call:
    step: float = draw.integer(1, 7)
    count, start = draw.integer(1, 12), draw.integer(1, 30)
    if draw.dtype not in INTEGER:
        step = float(draw.rng.uniform(0.1, 3))
    reach = (count - 0.5) * step
    stop = start + (math.ceil(reach) if isinstance(step, int) else reach)
    given = (start, stop, step) if draw.boolean() else (stop, start, -step)
    return f(*given, dtype=DType(draw.dtype))


def _shorter_ranges(node: Call) -> Iterator[Call]:
    if len(node.args) > 1:
        start, stop, step = (*node.args, 1)[:3]
        count = math.ceil((stop - start) / step)
        for fewer in (n for n in (1, 2, count // 2, count - 1) if 0 < n < count):
            reach = fewer * step if isinstance(step, int) else (fewer - 0.5) * step
            yield with_args(node, start, start + reach, *node.args[2:])
    yield from (smaller_sizes(0) if len(node.args) == 1 else smaller_sizes())(node)


def linspace(
    start: complex,
    stop: complex,
    /,
    num: int,
    *,
    dtype: DType | None = None,
    device: Any = None,
    endpoint: bool = True,
) -> Expectation:
    require(num >= 0, "a negative count")
    first, last = np.array([start, stop], np.clongdouble)
    values = first + (last - first) * _counting(num) / max(num - endpoint, 1)
    largest = max(abs(start), abs(stop))

    def right(name: str) -> Expectation:
        is_complex = np.dtype(name).kind == "c"
        require(is_complex or not (first.imag or last.imag), "complex ends of a real result")
        tolerance = _LINSPACE_BUDGET * float(np.finfo(name).eps) * largest
        return Close(values if is_complex else values.real, tolerance, name, scale=largest)

    return in_dtype(dtype, [start, stop, 1.0], right)


def _linspace_cases(f: Function, fill: Fill) -> Iterator[Call | Case]:
    dtype = DType(fill.dtype)
    start, stop = fill.ordinary(2).tolist()
    yield from (f(start, stop, num, dtype=dtype) for num in (7, 1, _LONG))
    yield from (f(*ends, 4, dtype=dtype) for ends in ((3, -2), (start, start)))
    yield f(stop, start, num=6, dtype=dtype, endpoint=False)
    yield f(start, stop, 2, dtype=dtype, endpoint=True, **on_device(fill))
    yield Case(f(start, stop, 0, dtype=dtype), "empty")
    for scale in (2.0**100, 2.0**-100):
        yield Case(f(start * scale, stop * scale, 7, dtype=dtype), "extreme")
    if fill.depth:
        yield f(start, stop, 1, dtype=dtype, endpoint=False)
    if fill.dtype in INFERRED:
        yield from (f(0, end, 4) for end in (stop, 3 if fill.dtype == "float64" else 3j))


def _linspace_drawn(f: Function, draw: Draw) -> Call:
    ends, num = draw.ordinary(2).tolist(), draw.integer(2, 70)
    return f(*ends, num, dtype=DType(draw.dtype), **draw.choice([{}, {"endpoint": False}]))


OPS = (
    record(
        "arange",
        SECTION,
        reference_of(arange),
        _arange_cases,
        _arange_drawn,
        dtypes=REAL,
        candidates=_shorter_ranges,
        own_check=by_keywords,
        vocabulary=DEVICE_VOCABULARY,
    ),
    record(
        "linspace",
        SECTION,
        reference_of(linspace),
        _linspace_cases,
        _linspace_drawn,
        dtypes=FLOATING,
        candidates=smaller_sizes(2),
        own_check=by_keywords,
        vocabulary=DEVICE_VOCABULARY,
    ),
)
