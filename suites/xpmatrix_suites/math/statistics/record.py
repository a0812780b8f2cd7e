"""The record of an op that works along axes."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import COMPLEX, complex_of
from xpmatrix.inputs import Axis as Axes
from xpmatrix.inputs import Fill, Lanes, Maker, Values, out_of_range
from xpmatrix.inputs.fill import BLOCK_SIZES
from xpmatrix.model import Array, Call, DType, Shape, call, dtype_info
from xpmatrix.ops import Case, Cost, MustRaise, Op, declare, require
from xpmatrix.ops.argument import ABSENT, Argument, Features, Given
from xpmatrix.ops.checks import value_class
from xpmatrix.ops.kinds import Axis, Choice, Data, keyword
from xpmatrix.oracle import Expectation
from .large import SUMMED, LaneMaker, along_axes
from .values import SPECIAL_PATTERNS

ANY_AXES = Axis(none=True, several=True)
KEEPDIMS = keyword("keepdims", False, True)


def _result_dtypes(dtype: str, given: Given) -> Features[Any]:
    info = dtype_info(dtype)
    family: tuple[str, ...]
    if info.floating:
        family = COMPLEX if info.complex else ("float32", "float64", complex_of(dtype))
    else:
        prefix = "int" if info.signed else "uint"
        family = (f"{prefix}32", f"{prefix}64", "float64", "float32")
    others = [DType(name) for name in family if name != dtype]
    return {"default": [ABSENT, None], "another": others, "its own": [DType(dtype)]}


RESULT_DTYPE = Choice("dtype", _result_dtypes)


def lanes_of(x: Array, axis: Axes, strict_since: str = "2025.12") -> Lanes:
    """`strict_since` is the version that first says that an invalid axis must be refused."""
    if out_of_range(axis, x.ndim):
        require(x.ndim, "a 0-d array has no axis")
        raise MustRaise("the axis is out of range", strict_since)
    return Lanes(x.shape, axis)


def rows_of(
    x: Array, axis: Axes, keepdims: bool, strict_since: str = "2025.12"
) -> tuple[Array, Callable[[Array], Array]]:
    """The lanes of `x`, and what puts one result for each into the right shape."""
    lanes = lanes_of(x, axis, strict_since)
    return lanes.gather(x), lambda results: results.reshape(lanes.reduced(keepdims))


def _fitting(fill: Fill, made: Call) -> Call:
    """Ordinary integers would overflow a narrow `dtype`, and leave the call open."""
    (x,), dtype = made.args, made.kwargs.get("dtype")
    if not dtype or dtype.name not in ("int8", "uint8", "int16", "uint16") or value_class([x]):
        return made
    return Call(made.op, (np.asarray(np.sign(x) * (1 + (x % 16 == 0)), x.dtype),), made.kwargs)


def reduction(
    name: str,
    right: Callable[..., Expectation],
    values: Values,
    *options: Argument,
    axis: Axis = ANY_AXES,
    flag: Choice = KEEPDIMS,
    extreme_lanes: int = 24,
    large_values: Sequence[LaneMaker] = SUMMED,
    **fields: Any,
) -> Op:
    """`options` are its keywords beside `axis` and the `flag` that changes the result's shape."""

    def hard_inputs(fill: Fill) -> Iterator[Case]:
        def case(make: Maker, shape: Shape, axis: Axes, cost: Cost, **keywords: Any) -> Case:
            lanes = Lanes(shape, axis)
            x = lanes.scatter(make(fill, (lanes.count, lanes.length)))
            return Case(call(name, x, axis=axis, **keywords), cost=cost)

        flagged: Given = {flag.name: True}
        yield case(values.ordinary, (0, 2), 0, Cost.BASIC)
        yield case(values.ordinary, (0, 2), -1, Cost.BASIC, **flagged)
        yield case(values.ordinary, (2, 3, 1, 2, 2, 3), (1, -1) if axis.several else 1, Cost.BASIC)
        features = values.of(fill.dtype)
        # Enough lanes for every pattern, along the last axis and along the first.
        shapes = {"extreme": (extreme_lanes, 9), "special": (17 + SPECIAL_PATTERNS, 17)}
        for make, shape in ((make, shapes[sort]) for sort in shapes for make in features[sort]):
            yield case(make, shape, -1, Cost.BASIC)
            yield case(make, (3, 4, 5), -2, Cost.BASIC)
            yield case(make, shape[::-1], 0, Cost.EXTRA)
        if RESULT_DTYPE in options:
            small = fill.between((3, 4, 5), 1, 5)
            yield Case(call(name, small, axis=0, dtype=DType(fill.dtype), **flagged))
        yield from (case(values.ordinary, (2, n), -1, Cost.THOROUGH) for n in BLOCK_SIZES)

    x = Data("x", values, along=lambda given: given.get("axis"))
    fields = {"section": "statistics", "sweep": hard_inputs, "constrain": _fitting} | fields
    large = along_axes(name, large_values, several=axis.several)
    return declare(name, right, x, axis, flag, *options, large=large, **fields)
