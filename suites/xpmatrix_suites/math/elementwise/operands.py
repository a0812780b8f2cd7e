"""Arrays and Python scalars that promote and broadcast together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from xpmatrix.dtypes._standard import promote_all
from xpmatrix.model import Array
from xpmatrix.ops import LeftOpen
from xpmatrix.ops.kinds import is_array

Operands: TypeAlias = tuple[Any, ...]


def common_dtype(operands: Sequence[Any]) -> str | None:
    """The promoted dtype, or None where the standard gives none."""
    names = [operand.dtype.name for operand in operands if is_array(operand)]
    return promote_all(names, (operand for operand in operands if not is_array(operand)))


@dataclass(frozen=True)
class Spread:
    """Operands broadcast against each other and flattened."""

    shape: tuple[int, ...]
    common: str
    flat: list[Array]
    """Each array in its own dtype, and each scalar in the common one."""

    @classmethod
    def of(cls, operands: Sequence[Any]) -> "Spread":
        common = common_dtype(operands)
        if common is None:
            raise LeftOpen("operands that the standard does not promote")
        arrays = [x if is_array(x) else np.array(x, common) for x in operands]
        spread = np.broadcast_arrays(*arrays)
        return cls(spread[0].shape, common, [array.ravel() for array in spread])

    @property
    def promoted(self) -> list[Array]:
        return [array.astype(self.common, copy=False) for array in self.flat]


def with_elements(operands: Sequence[Any]) -> Spread:
    """With 1 for each empty array. A library may refuse a divisor of 0 that meets no element."""
    return Spread.of([np.ones((), x.dtype) if np.size(x) == 0 else x for x in operands])
