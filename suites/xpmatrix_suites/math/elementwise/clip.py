"""`clip`, the one elementwise function with keywords."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import REAL
from xpmatrix.inputs import Fill, extreme_values, special_values
from xpmatrix.model import Array, Call, call, dtype_info, map_leaves
from xpmatrix.ops import Case, Cost, LeftOpen, declare
from xpmatrix.ops.argument import bind
from xpmatrix.ops.kinds import Data, Operand
from xpmatrix.oracle import Expectation
from xpmatrix.oracle.carry import Elementwise
from xpmatrix.oracle.formula import Formula
from xpmatrix.oracle.special_cases import Table
from . import cases
from .function import Function
from .operands import common_dtype
from .rounding import MAXIMUM, MINIMUM
from .spellings import Spelling

_NAN_SINCE = "2024.12"


class _Ternary(Function):
    arity = 3


def _clamp(x: Any, low: Any, high: Any) -> Any:
    return max(min(x, high), low)


BETWEEN = _Ternary(
    "clip",
    Formula(
        lambda x, low, high: np.maximum(np.minimum(x, high), low),
        _clamp,
        table=Table.of("nan any any -> nan;  any nan any -> nan;  any any nan -> nan"),
    ),
    exact=_clamp,
    spans=lambda top, info: [(-top, top), (-top // 2, top // 4), (top // 4, top)],
    unspecified=lambda x, low, high: [("min is above max", low > high)],
)


def _clip(x: Array, /, min: Any = None, max: Any = None) -> Expectation:
    bounds = [bound for bound in (min, max) if bound is not None]
    arrays_agree = all(getattr(bound, "dtype", x.dtype) == x.dtype for bound in bounds)
    if not arrays_agree or common_dtype((x, *bounds)) != x.dtype.name:
        raise LeftOpen("a bound that is not of the dtype of x")
    function = BETWEEN if len(bounds) == 2 else MINIMUM if min is None else MAXIMUM
    has_nan = any(np.isnan(operand).any() for operand in (x, *bounds))
    return function.expect((x, *(bounds or [x]))).needing(_NAN_SINCE if has_nan else "")


def _bound(name: str, position: int) -> Operand:
    values = cases.values_of(BETWEEN, position)

    def ordinary(fill: Fill, shape: tuple[int, ...]) -> Array:
        bound = values.ordinary(fill, shape)
        return np.asarray(abs(bound) * (2 * position - 3)) if dtype_info(bound).floating else bound

    return Operand(
        name,
        replace(values, ordinary=ordinary),
        like="x",
        passed="either",
        promotes=False,
        scalars="second",
        optional=True,
    )


_ARGUMENTS = (
    Data("x", cases.values_of(BETWEEN, 0), shapes=cases.OPERAND_SHAPES),
    *(_bound("min", 1), _bound("max", 2)),
)


def _operands(made: Call) -> tuple[Any, ...]:
    """As `_clip` hands them to a formula."""
    given = bind(_ARGUMENTS, made)
    bounds = [given[name] for name in ("min", "max") if given.get(name) is not None]
    return given["x"], *(bounds or [given["x"]])


def _in_order(fill: Fill, made: Call) -> Call:
    operands = tuple(x for x in bind(_ARGUMENTS, made).values() if x is not None)
    if len(operands) < 3:
        return made
    mended = dict(zip(map(id, operands), cases.made_safe(BETWEEN, operands), strict=True))
    in_order: Call = map_leaves(made, lambda leaf: mended.get(id(leaf), leaf))
    return in_order


def _hard_inputs(fill: Fill) -> Iterator[Call | Case]:
    yield from Spelling(BETWEEN).sweep(fill)
    info, x = dtype_info(fill.dtype), BETWEEN.ordinary(0, fill, (33,))
    yield call("clip", x, *((20, 100) if info.integer else (-0.1, 2)))
    yield call("clip", x, min=x[::-1].copy())
    yield call("clip", x)
    edges = np.concatenate([special_values(fill.dtype), extreme_values(fill.dtype)])
    # A bound of zero is falsy, and must not be taken for an absent one.
    extra = [call("clip", x, 0, None), call("clip", x, None, 0), call("clip", edges, None, None)]
    extra += [call("clip", edges, **{name: edges[::-1].copy()}) for name in ("min", "max")]
    if info.integer:
        low, high = info.limits.min, info.limits.max
        extra += [call("clip", edges, low + 1, high - 1), call("clip", x, low - 1, high + 1)]
    yield from (Case(each, cost=Cost.EXTRA) for each in extra)


_CLIP = declare(
    "clip",
    _clip,
    *_ARGUMENTS,
    dtypes=REAL,
    section="elementwise",
    since="2023.12",
    constrain=_in_order,
    sweep=_hard_inputs,
    large=Spelling(BETWEEN).large,
    batched=True,
    carry=Elementwise(_operands),
    # NumPy takes both bounds by position or neither, which must hide no other fault.
    classify=lambda made: "positional-min" if len(made.args) == 2 else "",
)


OPS = (_CLIP,)
