"""A Python integer among its neighbours, where a float could not tell them apart."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from xpmatrix.model import Call, dtype_info, map_leaves
from xpmatrix.ops.argument import Argument, bind, spell
from xpmatrix.ops.case import Case

_SCALAR_FEATURES = ("scalar", "scalar first")
_NEIGHBOURS = 8


def has_scalar(case: Case) -> bool:
    return any(feature in _SCALAR_FEATURES for feature in case.features.values())


def among_neighbours(case: Case, arguments: Sequence[Argument], dtype: str) -> Iterator[Call]:
    """The call of a case that `has_scalar`, with wide integers in the scalar and in the arrays."""
    info = dtype_info(dtype)
    if not info.integer or info.limits.bits < 32:
        return
    given = bind(arguments, case.call)
    scalars = [
        each.name for each in arguments if each.operand and type(given.get(each.name)) is int
    ]
    # Past 2**53, or past 2**24 for 32 bits; then where the other signedness ends.
    start = 2 ** (info.limits.bits - 4)
    for least in (start, -start if info.signed else 8 * start):
        wide = dict.fromkeys(scalars, least + 5)
        # A product or a difference may fit only beside small numbers.
        for arrays_from in (least, 1):
            arrays = map_leaves(given, lambda leaf: _ascending(leaf, dtype, arrays_from))  # noqa: B023
            yield spell(case.call.op, arguments, arrays | wide, set(case.call.kwargs))


def _ascending(leaf: Any, dtype: str, least: int) -> Any:
    if not isinstance(leaf, np.ndarray) or leaf.dtype != dtype:
        return leaf
    steps = np.arange(leaf.size) * (_NEIGHBOURS - (least == 1)) // max(leaf.size, 1)
    return (np.array(least, dtype) + steps.astype(dtype)).reshape(leaf.shape)
