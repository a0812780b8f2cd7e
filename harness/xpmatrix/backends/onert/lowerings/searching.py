"""Sorting, and looking values up."""

import math

from xpmatrix.backends.onert.array import Tracer
from xpmatrix.backends.onert.errors import InvalidValue, NoRoute
from xpmatrix.backends.onert.graph import Node, Tensor
from xpmatrix.dtypes._standard import REAL
from . import reductions
from .checks import Operand, array, axis_of, promoted
from .elementwise import isnan
from .glue import INT, flat, integers, is_floating, order_reversed, reordered, reshaped
from .indexing import take

_MAX_PAIRS = 2**24


def _ranked(x: Tracer, axis: int, descending: bool) -> list[Tracer]:
    """The sorted values, and where they came from. TOPK_V2 gives the largest first."""
    x = array(x, REAL)
    axis = axis_of(axis, x.ndim)
    order = [*(at for at in range(x.ndim) if at != axis), axis]
    moved = reordered(x, order)
    keys = reshaped(moved, (math.prod(moved.shape[:-1]), x.shape[axis]))
    if not descending:
        keys = order_reversed(keys)
    outputs = [Tensor(keys.shape, keys.dtype.name), Tensor(keys.shape, INT)]
    Node("TOPK_V2", [keys.tensor, integers(x.shape[axis]).tensor], outputs)
    values, indices = map(Tracer, outputs)
    values = values if descending else order_reversed(values)
    back = [order.index(at) for at in range(x.ndim)]
    return [reordered(reshaped(rows, moved.shape), back) for rows in (values, indices)]


def sort(x: Tracer, /, *, axis: int = -1, descending: bool = False, stable: bool = True) -> Tracer:
    return _ranked(x, axis, descending)[0]


def argsort(
    x: Tracer, /, *, axis: int = -1, descending: bool = False, stable: bool = True
) -> Tracer:
    return _ranked(x, axis, descending)[1]


def _paired(values: Tracer, table: Tracer) -> tuple[Tracer, Tracer]:
    """A column and a row, which broadcast to every pair."""
    if values.size * table.size > _MAX_PAIRS:
        raise NoRoute(f"the harness's lowering compares every pair, and at most {_MAX_PAIRS}")
    return reshaped(values, (values.size, 1)), flat(table)


def searchsorted(
    x1: Tracer, x2: Operand, /, *, side: str = "left", sorter: Tracer | None = None
) -> Tracer:
    if array(x1).ndim != 1 or side not in ("left", "right"):
        raise InvalidValue("expected a one-dimensional array, and side 'left' or 'right'")
    table, values = promoted(x1 if sorter is None else take(x1, sorter), x2, among=REAL)
    column, row = _paired(values, table)
    before = row < column if side == "left" else row <= column
    if is_floating(table):
        # A nan sorts last.
        before = before | (isnan(column) if side == "right" else isnan(column) & ~isnan(row))
    return reshaped(reductions.count_nonzero(before, axis=1), values.shape)


def isin(x1: Operand, x2: Operand, /, *, invert: bool = False) -> Tracer:
    values, table = promoted(x1, x2)
    column, row = _paired(values, table)
    found = reshaped(reductions.any(column == row, axis=1), values.shape)
    return ~found if invert else found
