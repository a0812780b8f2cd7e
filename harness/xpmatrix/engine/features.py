"""Which check a call falls under.

The check follows from the call, not from who made it. So a shrunk failure is filed under the
feature that it still needs, and the same fault lands in the same check under every seed.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from xpmatrix.inputs.fill import ORDINARY_RANGE
from xpmatrix.model.call import Array, Call, arrays_in
from xpmatrix.oracle.arrays import Exactly
from xpmatrix.oracle.expectation import Expectation

HIGH_RANK = 5
ERRORS = "errors"
"""The check of calls that the standard requires to raise."""
_BELOW_SHAPES = ("ordinary", "keywords", "broadcast", "special", "extreme")


@dataclass(frozen=True)
class Features:
    """The usual classifier: the first feature that a call has, in the order below."""

    operands: tuple[int, ...] = ()
    """Positions of the arguments that promote and broadcast together."""
    zero_is_special: bool = False

    def __call__(self, call: Call) -> str:
        arrays = arrays_in(call)
        if shape := shape_class(arrays):
            return shape
        operands = [call.args[i] for i in self.operands if i < len(call.args)]
        if mixed := _mixture(operands):
            return mixed
        return value_class(arrays, self.zero_is_special) or (
            "keywords" if call.kwargs else "ordinary"
        )


def shape_class(arrays: list[Array]) -> str:
    if any(array.size == 0 for array in arrays):
        return "empty"
    if any(array.ndim >= HIGH_RANK for array in arrays):
        return "high-rank"
    return "zero-dim" if arrays and all(array.ndim == 0 for array in arrays) else ""


def with_result(check: str, expectation: Expectation) -> str:
    """An op that makes an empty or high-rank array needs that feature as one that takes it does."""
    if check not in _BELOW_SHAPES or not isinstance(expectation, Exactly):
        return check
    result = np.asarray(expectation.values)
    return (result.ndim and shape_class([result])) or check


def _mixture(operands: list[Any]) -> str:
    if any(isinstance(operand, int | float | complex) for operand in operands):
        return "scalar"
    arrays = arrays_in(operands)
    if len({array.dtype for array in arrays}) > 1:
        return "promotion"
    return "broadcast" if len({array.shape for array in arrays}) > 1 else ""


def value_class(arrays: list[Array], zero_is_special: bool = False) -> str:
    """``special``, ``extreme``, or "" for ordinary values."""
    found = ""
    for array in arrays:
        if array.size == 0 or array.dtype.kind not in "iufc":
            continue
        if array.dtype.kind in "iu":
            limit = min(ORDINARY_RANGE[1], np.iinfo(array.dtype).max - 2)
            if int(array.max()) > limit or int(array.min()) < -limit:
                found = "extreme"
            continue
        for part in (array.real, array.imag) if array.dtype.kind == "c" else (array,):
            size = abs(part)
            smallest, largest = size.min(), size.max()
            if not np.isfinite(largest):
                return "special"
            if smallest == 0:
                if zero_is_special or np.signbit(part[size == 0]).any():
                    return "special"
                smallest = size.min(where=size > 0, initial=1)
            if largest > ORDINARY_RANGE[1] or smallest < ORDINARY_RANGE[0]:
                found = "extreme"
    return found
