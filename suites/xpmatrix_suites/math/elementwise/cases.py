"""The operands of the fixed sweep and of random cases, in the function's own order."""

import functools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import COMPLEX, FLOATING, INTEGER, REAL_FLOATING, SIGNED, partners
from xpmatrix.inputs.draw import Draw
from xpmatrix.inputs.fill import BLOCK_SIZES, Fill, seed_of, special_values
from xpmatrix.model.call import Array, Shape
from xpmatrix.ops.checks import HIGH_RANK
from xpmatrix_suites.math.elementwise.functions import Function
from xpmatrix_suites.math.elementwise.hard_values import hard_values, mixed_integers, saturating
from xpmatrix_suites.math.elementwise.operands import Operands, Spread, is_array
from xpmatrix_suites.math.elementwise.ordinary import made_safe, ordinary, unsafe
from xpmatrix_suites.math.elementwise.unspecified import hazardous, left_open

_LONG = BLOCK_SIZES[-1]
_MIXED = (33,)
_APART = 12

# By the first depth that runs them.
_SHAPES: tuple[tuple[Shape, ...], ...] = (
    ((3, 5), (), (2, 0), (2, 1, 3, 1, 2, 2)),
    ((0,), (1,), (7,), (2, 3, 2, 4), (2, 3, 1, 2, 2), (3, 11, 31)),
    ((0, 3, 2), (65, 127), *((size,) for size in BLOCK_SIZES[:-1])),
)
_BROADCASTS: tuple[tuple[tuple[Shape, Shape], ...], ...] = (
    (((2, 3, 4), (3, 1)), ((0,), (1,)), ((2, 3, 2, 2, 2), (3, 1, 2, 1))),
    (
        ((3, 1), (1, 17)),
        ((17,), ()),
        ((), (17,)),
        ((2, 1), (2, 0)),
        ((2, 1, 2, 1, 3, 1), (2, 1, 2, 1, 2)),
    ),
    (((1025,), (1,)), ((1,), (1025,)), ((33, 65), (65,)), ((4,), (2, 3, 4)), ((0, 3), ())),
)


@dataclass(frozen=True)
class Entry:
    depth: int
    """The first depth that runs it."""
    operands: Operands
    check: str = ""


@functools.lru_cache(maxsize=16)
def sweep(function: Function, dtype: str, depth: int) -> list[Entry]:
    """A function's operators share its entries, and take those that they can spell."""
    fill = Fill(dtype, seed_of("sweep", function.name, dtype), depth)
    entries = [
        Entry(first, operands)
        for first, raw in _forms(function, fill)
        if (operands := made_safe(function.name, raw))
    ]
    entries[1:1] = _hard(function, fill)
    if function.arity == 1 and dtype in REAL_FLOATING:
        entries.append(Entry(0, (saturating(fill, _LONG),)))
    for array in (x for entry in entries for x in entry.operands if is_array(x)):
        array.flags.writeable = False
    return entries


def _hard(function: Function, fill: Fill) -> Iterator[Entry]:
    name = function.name
    apart: dict[str, list[list[Array]]] = {}
    for check, operands in hard_values(fill.dtype, function.arity, fill.depth).items():
        reasons = dict(left_open(name, operands))
        reasons[""] = hazardous(name, operands)
        for why, marks in reasons.items():
            if marks.any():
                apart.setdefault(why, []).append([x[marks][:_APART] for x in operands])
        safe = ~np.any(list(reasons.values()), axis=0)
        kept = [x[safe] for x in operands]
        if check == "ordinary":
            rest = (max(_LONG - len(kept[0]), 0),)
            more = made_safe(name, _arrays(function, fill, [rest] * function.arity))
            kept = [np.concatenate(pair) for pair in zip(kept, more or (), strict=True)]
        if len(kept[0]):
            yield Entry(0, tuple(kept))
    for why, groups in apart.items():
        joined = tuple(np.concatenate(column) for column in zip(*groups, strict=True))
        yield Entry(0, joined, "" if why else "extreme")


def _forms(function: Function, fill: Fill) -> Iterator[tuple[int, Operands]]:
    for first in range(fill.depth + 1):
        for shape in _SHAPES[first]:
            yield first, _arrays(function, fill, [shape] * function.arity)
        if function.arity == 1:
            continue
        for left, right in _BROADCASTS[first]:
            yield first, _arrays(function, fill, [left, right, right][: function.arity])
        if function.arity == 3:
            continue
        for other in _partners(function, fill.dtype)[first]:
            for dtypes in ((fill.dtype, other), (other, fill.dtype)):
                yield first, _promoting(function, fill, _MIXED, dtypes)
                # In a call of their own, or a refused corner would hide a wrong value.
                if fill.depth and fill.dtype in INTEGER:
                    yield 1, _safe_corners(function, *dtypes)
        if first == 1 and fill.dtype in REAL_FLOATING:
            # A broadcasting kernel is often a separate one, with special cases of its own.
            values = np.append(special_values(fill.dtype), fill.ordinary(3))
            yield first, (values[:, None].copy(), values)
        for scalar in _scalars(function, fill.dtype)[first]:
            for side in (0, 1):
                yield first, _with_scalar(function, fill, _MIXED, scalar, side, hard=first > 0)


def _arrays(
    function: Function, fill: Fill, shapes: Sequence[Shape], dtypes: Sequence[str] = ()
) -> Operands:
    forms = enumerate(zip(shapes, dtypes or [fill.dtype] * len(shapes), strict=True))
    return tuple(ordinary(fill, function.name, i, shape, dtype) for i, (shape, dtype) in forms)


def _partners(function: Function, dtype: str) -> tuple[tuple[str, ...], ...]:
    """By the first depth that runs them."""
    others = partners(dtype, function.dtypes) if function.promotes and function.arity == 2 else ()
    return others[:1] + others[1:][-1:], others[1:-1], ()


def _promoting(function: Function, fill: Fill, shape: Shape, dtypes: Sequence[str]) -> Operands:
    """Some pairs are equal in the narrower dtype alone, and some results need the wider one."""
    arrays = list(_arrays(function, fill, [shape] * 2, dtypes))
    if fill.dtype in INTEGER:
        arrays = [
            np.where(fill.rng.random(shape) < 0.4, fill.extreme(shape, x.dtype.name), x)
            for x in arrays
        ]
    narrow, wide = sorted(arrays, key=lambda array: array.real.itemsize)
    np.copyto(narrow, wide.real, casting="unsafe", where=fill.rng.random(shape) < 0.25)
    return tuple(arrays)


def _safe_corners(function: Function, first: str, second: str) -> Operands:
    corners = mixed_integers(first, second)
    safe = ~unsafe(function.name, Spread.of(corners))
    return tuple(x[safe] for x in corners)


def _scalars(function: Function, dtype: str) -> tuple[tuple[Any, ...], ...]:
    """By the first depth that runs them. Libraries keep shortcuts for 0, 1, 2, -1 and 1/2."""
    if dtype in FLOATING:
        imaginary = (0.3 - 1.7j,) if COMPLEX[0] in function.dtypes else ()
        if dtype in COMPLEX:
            return imaginary, (0.1, 2), (0.5, -1, 1j)
        # An integer past 16 bits widens the result where a scalar's value picks its dtype.
        usual = (2, 0.5, -0.0, 2**17, *imaginary)
        return (0.1,), usual, (0, 1, -1, 3, 1e30, math.inf, math.nan)
    if dtype in INTEGER:
        limits = np.iinfo(dtype)
        negative = (-2,) if dtype in SIGNED else ()
        return (3,), (limits.max, *negative), (1, 2, limits.min)
    return (True,), (False,), ()


def _with_scalar(
    function: Function, fill: Fill, shape: Shape, scalar: Any, side: int, *, hard: bool
) -> Operands:
    array = ordinary(fill, function.name, 1 - side, shape, fill.dtype)
    own = scalar if fill.dtype in COMPLEX else scalar.real
    planted = np.array([own], fill.dtype)
    if hard and fill.dtype not in COMPLEX:
        neighbour = [own - 1] if fill.dtype in INTEGER and own > 0 else []
        planted = np.concatenate([planted, np.array(neighbour, fill.dtype)])
        if not isinstance(scalar, complex):
            planted = np.concatenate([planted, special_values(fill.dtype)])
    if array.size > len(planted):
        array.flat[-len(planted) :] = planted
    return (array, scalar) if side else (scalar, array)


def drawn(function: Function, draw: Draw, *, own: int, widening: bool) -> Operands:
    """A random case whose operand `own` is an array of the cell's dtype.

    A fault that the sweep cannot find would come and go with the seed. So only plain forms get
    special or extreme values, and empty arrays and high ranks, which fail in ways that depend on
    the very shape, are left to the sweep.
    """
    shape = draw.shape(max_rank=HIGH_RANK - 1, min_side=1)
    shapes = [shape] * function.arity
    form = draw.integer(0, 2 if function.arity == 1 else 5)
    others = [name for tier in _partners(function, draw.dtype)[: draw.depth + 1] for name in tier]
    if form == 3:
        shapes[1:] = [draw.broadcastable(shape)] * (function.arity - 1)
        if widening and draw.boolean():
            shapes.reverse()
    operands = _arrays(function, draw, shapes)
    if form in (1, 2) and math.prod(shape) > 1:
        values = draw.special if form == 1 else draw.extreme
        operands = tuple(values(shape) for _ in shapes)
    elif form == 4 and others and shape:
        dtypes = [draw.choice(others)] * 2
        dtypes[own] = draw.dtype
        operands = _promoting(function, draw, shape, dtypes)
    elif form == 5 and function.arity == 2:
        scalar = _scalars(function, draw.dtype)[0][0]
        operands = _with_scalar(function, draw, shape, scalar, 1 - own, hard=False)
    return made_safe(function.name, operands) or operands
