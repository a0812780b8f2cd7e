"""Which check a call falls under.

The check follows from the call, not from who made it. So a shrunk failure is filed under the
feature that it still needs, whichever case first showed it.
"""

from collections.abc import Sequence

import numpy as np

from xpmatrix.inputs.fill import ORDINARY_RANGE, ordinary_limit
from xpmatrix.model import Array, Call, arrays_in, dtype_info
from xpmatrix.ops.argument import Argument, bind
from xpmatrix.oracle import Exactly, Expectation, Unspecified
from xpmatrix.oracle.expectation import Raises

HIGH_RANK = 5
UNSPECIFIED = "unspecified"
LARGE = "large"
ERRORS = "errors"
"""The check of calls that the standard requires to raise."""

_OF_THE_OP, _OF_AN_ARGUMENT = "<the op's own>", "<an argument's own>"
ORDER = (
    *(UNSPECIFIED, _OF_THE_OP, ERRORS, "empty", "high-rank", "zero-dim"),
    *("scalar", "promotion", "special", "extreme", "broadcast", _OF_AN_ARGUMENT),
    *("keywords", "ordinary"),
)
"""A call falls under the first that fits it."""


def classify(
    call: Call, expectation: Expectation, arguments: Sequence[Argument], own: str
) -> tuple[int, str]:
    """The check with its place in `ORDER`. `own` is one that the op's record names, or ""."""
    if isinstance(expectation, Unspecified):
        return _ranked(UNSPECIFIED)
    if own or isinstance(expectation, Raises):
        return _ranked(own or ERRORS, _OF_THE_OP)
    given = bind(arguments, call)
    seen = [each.seen(given[each.name]) for each in arguments if each.name in given]
    arrays = arrays_in(seen if arguments else call)
    required = {argument.name for argument in arguments if argument.required}
    found = [
        shape_class(arrays),
        value_class(arrays),
        *(argument.check(given) for argument in arguments),
        "keywords" if call.kwargs.keys() - required else "ordinary",
    ]
    # An op that makes an empty or high-rank array needs that feature as one that takes it does.
    if isinstance(expectation, Exactly) and np.ndim(expectation.values):
        found.append(shape_class([np.asarray(expectation.values)]))
    return min(_ranked(check, _OF_AN_ARGUMENT) for check in found if check)


def is_own(rank: int) -> bool:
    """Whether a check of this rank is one that only its op has."""
    return ORDER[rank] == _OF_THE_OP


def _ranked(check: str, otherwise: str = "") -> tuple[int, str]:
    return ORDER.index(check if check in ORDER else otherwise), check


def shape_class(arrays: list[Array]) -> str:
    if any(array.size == 0 for array in arrays):
        return "empty"
    if any(array.ndim >= HIGH_RANK for array in arrays):
        return "high-rank"
    return "zero-dim" if arrays and all(array.ndim == 0 for array in arrays) else ""


def value_class(arrays: list[Array], zero_is_special: bool = False) -> str:
    """``special``, ``extreme``, or "" for ordinary values."""
    found = ""
    for array in arrays:
        info = dtype_info(array)
        if array.size and info.integer:
            limit = ordinary_limit(info)
            if int(array.max()) > limit or int(array.min()) < -limit:
                found = "extreme"
        if not array.size or not info.floating:
            continue
        for part in (array.real, array.imag) if info.complex else (array,):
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
