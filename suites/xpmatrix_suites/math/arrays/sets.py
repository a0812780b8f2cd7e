"""The set functions."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import INTEGER
from xpmatrix.inputs.fill import Fill
from xpmatrix.inputs.values import shuffled
from xpmatrix.model.call import Array, Call
from xpmatrix.ops.record import Op
from xpmatrix.oracle.arrays import Exactly
from xpmatrix.oracle.expectation import Expectation
from xpmatrix_suites.math.arrays.records import (
    Checks,
    Function,
    OnArray,
    array_record,
)
from xpmatrix_suites.math.arrays.rules import promoted
from xpmatrix_suites.math.arrays.unique import Unique
from xpmatrix_suites.math.arrays.values import COMPARED, mixed_pairs, require_comparable

SECTION = "sets"


def isin(x1: Any, x2: Any, /, *, invert: bool = False) -> Expectation:
    sought, table = promoted(x1, x2)
    members = set(table.ravel().tolist())
    found = [(element in members) != invert for element in sought.ravel().tolist()]
    return Exactly(np.array(found, bool).reshape(sought.shape))


def _isin_forms(f: Function, x: Array, fill: Fill) -> Iterator[Call]:
    # Every other value, so that each one that is absent has a neighbour that is present.
    halved = np.array(sorted(set(x.ravel().tolist()))[::2], x.dtype)
    yield f(x, shuffled(fill, halved, (2, 16) if x.ndim else ()))
    yield f(x, shuffled(fill, halved, (3,)), invert=True)
    yield f(x, shuffled(fill, x, ()).item())
    yield f(shuffled(fill, x, ()).item(), x, invert=False)


def _isin_extras(f: Function, fill: Fill) -> Iterator[Call]:
    yield f(fill.ordinary(7), fill.ordinary(0))
    yield f(fill.ordinary(40), np.append(fill.between(8200, 0, 50), fill.ordinary(8)))
    yield from (f(*pair) for pair in mixed_pairs(fill))


def _unique_extras(f: Function, fill: Fill) -> Iterator[Call]:
    yield f(np.repeat(fill.ordinary(1), 7))
    yield f(fill.ordinary(300))


def _unique(name: str, *fields: str) -> Op:
    def right(x: Array, /) -> Expectation:
        require_comparable(x)
        return Unique(x, fields)

    cases = OnArray(
        lambda f, x, fill: [f(x)],
        extras=[_unique_extras],
        values=COMPARED,
        shape=(3, 4, 10),
        computes=True,
    )
    return array_record(name, SECTION, right, cases)


OPS = (
    array_record(
        "isin",
        SECTION,
        isin,
        OnArray(_isin_forms, extras=[_isin_extras], values=COMPARED, computes=True),
        dtypes=INTEGER,
        since="2025.12",
        own_check=Checks(promoting=slice(2)),
    ),
    _unique("unique_all", "values", "indices", "inverse_indices", "counts"),
    _unique("unique_counts", "values", "counts"),
    _unique("unique_inverse", "values", "inverse_indices"),
    _unique("unique_values"),
)
