"""A Python integer among its neighbours, where a float could not tell them apart."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from xpmatrix.model import dtype_info, map_leaves
from xpmatrix.ops.argument import Argument, bind, spell
from xpmatrix.ops.case import Case

_SCALAR_FEATURES = ("scalar", "scalar first")


def has_scalar(case: Case) -> bool:
    return any(feature in _SCALAR_FEATURES for feature in case.features.values())


def among_neighbours(case: Case, arguments: Sequence[Argument], dtype: str) -> Iterator[list[Case]]:
    """A case that `has_scalar`, with wide integers. Of each list, the first specified is wanted."""
    info = dtype_info(dtype)
    if not info.integer or info.limits.bits < 32:
        return
    given = bind(arguments, case.call)
    scalars = [
        each.name for each in arguments if each.operand and type(given.get(each.name)) is int
    ]
    # Past 2**53, or past 2**24 for 32 bits; then where the other signedness ends.
    start = 2 ** (info.limits.bits - 4)

    def made(scalar: int, run: tuple[int, int]) -> Case:
        arrays = map_leaves(given, functools.partial(_ascending, dtype, *run))
        wide = arrays | dict.fromkeys(scalars, scalar)
        return Case(spell(case.call.op, arguments, wide, set(case.call.kwargs)))

    for least in (start, -start if info.signed else 8 * start):
        # A difference fits only on one side of the scalar, and a product beside small numbers.
        for runs in (((least, 8), (least + 5, 4), (least + 2, 4)), ((1, 7), (0, 2))):
            yield [made(least + 5, run) for run in runs]


def _ascending(dtype: str, least: int, count: int, leaf: Any) -> Any:
    if not isinstance(leaf, np.ndarray) or leaf.dtype != dtype:
        return leaf
    steps = np.arange(leaf.size) * count // max(leaf.size, 1)
    return (np.array(least, dtype) + steps.astype(dtype)).reshape(leaf.shape)
