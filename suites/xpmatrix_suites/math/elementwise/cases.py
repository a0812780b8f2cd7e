"""The operands of a function's cases, in the function's own order."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import partners
from xpmatrix.inputs import Fill, Values, large, special_values
from xpmatrix.inputs.fill import BLOCK_SIZES, QUICK
from xpmatrix.model import Array, Shape, dtype_info
from xpmatrix.ops import Cost, LeftOpen
from xpmatrix.ops.kinds import LARGE, SHAPES, is_array, python_scalars
from .function import Function
from .hard_values import by_check, every_value, hard_values, mixed_integers, saturating
from .operands import Operands, Spread, with_elements

OPERAND_SHAPES = {
    **SHAPES,
    "block": [(2, 3, 4), (3, 5), (2, 3, 2, 4)],
    "rank 5": [(2, 1, 3, 1, 2, 2), (2, 3, 1, 2, 2)],
    LARGE: [(8193,), (3, 11, 31)],
}
_HARD_BROADCASTS = (((0,), (1,)), ((2, 3, 2, 2, 2), (3, 1, 2, 1)))
_APART = 12


def values_of(function: Function, position: int) -> Values:
    return Values(functools.partial(function.ordinary, position), zero_is_special=True)


def hard_operands(function: Function, fill: Fill) -> Iterator[tuple[Cost, Operands]]:
    """In order of cost."""
    info = dtype_info(fill.dtype)
    groups = [*hard_values(fill.dtype, function.arity, fill.samples).values()]
    if function.hard and info.real_floating:
        groups += by_check([x.astype(fill.dtype) for x in function.hard(fill)]).values()
    yield from ((Cost.BASIC, operands) for operands in _set_apart(function, groups))
    if function.arity == 1 and info.real_floating:
        yield Cost.BASIC, (saturating(fill, BLOCK_SIZES[-1]),)
    if function.arity == 2:
        for shapes in _HARD_BROADCASTS:
            yield Cost.BASIC, _ordinary(function, fill, *shapes)
        others = partners(fill.dtype, function.dtypes) if info.integer else ()
        # Only beside 64 bits can the result of small integers outgrow a double.
        widest = [other for other in others if dtype_info(other).limits.bits == 64]
        yield from ((Cost.VALUES, each) for each in _corners(function, fill.dtype, widest))
        # No two of these axes merge into one.
        yield Cost.EXTRA, _ordinary(function, fill, (2, 1, 2, 1, 2, 1), (2, 1, 2, 1, 2))
        rest = [other for other in others if other not in widest]
        yield from ((Cost.EXTRA, each) for each in _corners(function, fill.dtype, rest))
    if function.arity == 2 and info.real_floating:
        # A broadcasting kernel is often a separate one, with special cases of its own.
        values = np.append(special_values(fill.dtype), fill.ordinary(3))
        yield Cost.EXTRA, made_safe(function, (values[:, None].copy(), values))
    if fill.depth > QUICK:
        groups = every_value(fill.dtype, function.arity)
        yield from ((Cost.EXTRA, operands) for operands in _set_apart(function, groups))
    for size in BLOCK_SIZES[:-1]:
        yield Cost.THOROUGH, _ordinary(function, fill, *[(size,)] * function.arity)


def _corners(function: Function, dtype: str, others: list[str]) -> Iterator[Operands]:
    """Of mixed integers. In calls of their own, or a refused corner would hide a wrong value."""
    for other in others:
        for corners in (mixed_integers(dtype, other), mixed_integers(other, dtype)):
            safe = ~function.unsafe(Spread.of(corners))
            yield tuple(x[safe] for x in corners)


def large_operands(function: Function, fill: Fill, size: int) -> Iterator[Operands]:
    """Along one axis; beside a row, a scalar and a column; and with hard values."""
    line, shape = large.line(size), large.matrix(size)
    periods = _ordinary(function, fill, *[(large.PERIOD,)] * function.arity)
    if function.predicate and function.arity == 2:
        periods[1][::3] = periods[0][::3]
    yield tuple(large.cycled(period, line) for period in periods)
    if function.arity == 2:
        rows = np.resize(periods[0], (large.PERIODIC_ROWS, shape[1]))

        def beside(second: Any) -> Operands:
            first, second = made_safe(function, (rows, second))
            if np.ndim(second) == 2:
                second = large.cycled(second, (shape[0], 1))
            return large.cycled(periods[0] if first is rows else first, shape), second

        yield beside(function.ordinary(1, fill, shape[1:]))
        yield beside(python_scalars(fill.dtype, ())[0])
        yield beside(function.ordinary(1, fill, (large.PERIODIC_ROWS, 1)))
    # In a call of their own, or a fault that they always show would hide one of large arrays.
    groups = hard_values(fill.dtype, function.arity, fill.samples).values()
    hard = [np.concatenate(column) for column in zip(*groups, strict=True)]
    special = np.resize(special_values(fill.dtype), 32)
    hard = [np.append(special, fill.rng.permutation(x)[: 2 * large.PERIOD]) for x in hard]
    chosen = np.resize(np.flatnonzero(~function.unsafe(Spread.of(hard))), large.PERIOD)
    yield tuple(large.cycled(x[chosen], shape) for x in hard)


def _ordinary(function: Function, fill: Fill, *shapes: Shape) -> Operands:
    arrays = tuple(function.ordinary(i, fill, shape) for i, shape in enumerate(shapes))
    return made_safe(function, arrays)


def _set_apart(function: Function, groups: list[list[Array]]) -> Iterator[Operands]:
    """The safe elements of each group, and then a call for each reason to leave one out."""
    apart: dict[str, list[list[Array]]] = {}
    for operands in groups:
        reasons = [*function.left_open(operands), ("", function.hazardous(operands))]
        safe = np.ones(len(operands[0]), bool)
        for why, marks in reasons:
            if (marks & safe).any():
                apart.setdefault(why, []).append([x[marks & safe][:_APART] for x in operands])
            safe &= ~marks
        if safe.any():
            yield tuple(x[safe] for x in operands)
    for pieces in apart.values():
        yield tuple(np.concatenate(column) for column in zip(*pieces, strict=True))


def related(fill: Fill, operands: Operands) -> Operands:
    """Two operands with elements that are equal, or that only the narrower dtype takes for so."""
    arrays = [x.copy() for x in operands if is_array(x)]
    if len(arrays) == 1 and arrays[0].size > 8:
        (array,), (scalar,) = arrays, (x for x in operands if not is_array(x))
        planted = [scalar if dtype_info(array).complex else scalar.real]
        planted += [scalar - 1] if dtype_info(array).integer and scalar > 0 else []
        # A shortcut for a simple scalar, such as a root for the power 0.5, fails at these.
        if dtype_info(array).real_floating and not scalar.imag and not 2 * scalar % 1 > 0:
            planted += list(special_values(array.dtype.name))
        array.flat[-len(planted) :] = planted
        return tuple(array if is_array(x) else x for x in operands)
    if len({x.dtype for x in arrays}) == 2 and len({x.shape for x in arrays}) == 1:
        # Some results need the wider dtype.
        for x in (x for x in arrays if dtype_info(x).integer):
            np.copyto(x, fill.extreme(x.shape, x.dtype.name), where=fill.rng.random(x.shape) < 0.4)
        narrow, wide = sorted(arrays, key=lambda array: array.real.itemsize)
        np.copyto(narrow, wide.real, casting="unsafe", where=fill.rng.random(wide.shape) < 0.25)
        return tuple(arrays)
    return operands


def made_safe(function: Function, operands: Operands) -> Operands:
    """With plain values in place of those that would leave the call open, where there are such."""
    changed = operands
    positions = [i for i in reversed(range(len(operands))) if is_array(operands[i])]
    positions = [i for i in positions if operands[i].size]
    for plain, position in ((value, i) for value in (1, 0, 0) for i in positions):
        try:
            spread = with_elements(changed)
        except LeftOpen:
            break
        if not (marks := function.unsafe(spread)).any():
            return changed
        old, array = changed[position], changed[position].copy()
        sources = np.broadcast_to(np.arange(array.size).reshape(array.shape), spread.shape)
        array.flat[sources.ravel()[marks]] = plain
        changed = tuple(array if x is old else x for x in changed)
    return operands
