"""The set functions."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import INTEGER
from xpmatrix.inputs import Fill, large
from xpmatrix.model import Array, Call, call, dtype_info
from xpmatrix.ops import Capability, Op, declare
from xpmatrix.ops.kinds import SHAPES, Data, Operand, is_array, keyword
from xpmatrix.oracle import Exactly, Expectation
from .rules import promoted
from .unique import Unique
from .values import COMPARED, require_comparable, require_few_pairs


def isin(x1: Any, x2: Any, /, *, invert: bool = False) -> Expectation:
    sought, table = promoted(x1, x2)
    members = set(table.ravel().tolist())
    found = [(element in members) != invert for element in sought.ravel().tolist()]
    return Exactly(np.array(found, bool).reshape(sought.shape))


def _half_present(fill: Fill, made: Call) -> Call:
    """Every other value is in the table, so that each absent one has a neighbour that is there."""
    sought, table = made.args
    require_few_pairs(sought, table)
    if not is_array(sought) or not is_array(table) or table is sought:
        return made
    limits = dtype_info(table).limits
    held = [value for value in np.unique(sought).tolist() if limits.min <= value <= limits.max]
    table = fill.sprinkle(table, np.array(held[::2] or [0], table.dtype), 0.9)
    return Call(made.op, (sought, table), made.kwargs)


def _large_members(fill: Fill, size: int) -> Iterator[Call]:
    """A few values in a long table, one of them at its very end; then many in a short one."""
    table = large.cycled(fill.between(large.PERIOD, 2, 100), large.line(size), [0, -1], [0, 1])
    yield call("isin", np.array([0, 1, table[1], 101], fill.dtype), table)
    sought = large.cycled(fill.between(large.PERIOD, 0, 14), large.matrix(size))
    yield call("isin", sought, np.arange(0, 14, 2, dtype=fill.dtype))


def _unique(name: str, *fields: str) -> Op:
    def right(x: Array, /) -> Expectation:
        require_comparable(x)
        return Unique(x, fields)

    def only_nans(fill: Fill) -> Iterator[Call]:
        """Merged nans show here even in a library that loses other elements beside a nan."""
        if dtype_info(fill.dtype).floating:
            yield call(name, np.full(3, np.nan, fill.dtype))

    hard = {
        "distinct": Fill.ordinary,
        "equal": lambda fill, shape: np.full(shape, fill.ordinary(())),
    }
    x = Data("x", replace(COMPARED, hard=hard), shapes={**SHAPES, "block": [(3, 4, 10), (300,)]})
    return declare(
        name,
        right,
        x,
        section="sets",
        sweep=only_nans,
        large=lambda fill, size: [call(name, large.varied(fill, large.matrix(size)))],
        capability=lambda _: Capability.DATA_DEPENDENT_SHAPES,
    )


OPS = (
    declare(
        "isin",
        isin,
        Data("x1", COMPARED),
        Operand(values=COMPARED, broadcasts=False),
        keyword("invert", False, True),
        dtypes=INTEGER,
        section="sets",
        since="2025.12",
        constrain=_half_present,
        large=_large_members,
        batched=True,
    ),
    _unique("unique_all", "values", "indices", "inverse_indices", "counts"),
    _unique("unique_counts", "values", "counts"),
    _unique("unique_inverse", "values", "inverse_indices"),
    _unique("unique_values"),
)
