"""Ordinary operands inside each function's domain."""

import math
from collections.abc import Callable

import numpy as np

from xpmatrix.dtypes._standard import INTEGER, REAL_FLOATING, UNSIGNED, bits
from xpmatrix.inputs.fill import ORDINARY_RANGE, Fill
from xpmatrix.model.call import Array
from xpmatrix_suites.math.elementwise.operands import Operands, Spread, is_array
from xpmatrix_suites.math.elementwise.unspecified import hazardous, left_open

# From magnitudes of 1/16 to 16 into the domain, by function and position of the operand.
_INTO_DOMAIN: dict[tuple[str, int], Callable[[Array], Array]] = {
    **{(name, 0): lambda x: np.fmod(x, 2) / 2 for name in ("acos", "asin", "atanh")},
    **{(name, 0): np.abs for name in ("log", "log2", "log10", "sqrt", "pow")},
    ("acosh", 0): lambda x: abs(x) + 15 / 16,
    ("log1p", 0): lambda x: np.where(x > -1, x, 1 / x),
    ("clip", 1): lambda x: -abs(x),
    ("clip", 2): np.abs,
}


def ordinary(fill: Fill, name: str, position: int, shape: tuple[int, ...], dtype: str) -> Array:
    if dtype in INTEGER:
        return fill.between(shape, *_integer_span(name, position, dtype), dtype)
    if dtype in REAL_FLOATING and (name, position) in _INTO_DOMAIN:
        values = _INTO_DOMAIN[name, position](fill.ordinary(shape, "float64"))
        return np.where(abs(values) < ORDINARY_RANGE[0], 0.5, values).astype(dtype)
    return fill.ordinary(shape, dtype)


def _integer_span(name: str, position: int, dtype: str) -> tuple[int, int]:
    """A range over which the result fits the dtype."""
    top = min(np.iinfo(dtype).max - 2, int(ORDINARY_RANGE[1]))
    match name, position:
        case "subtract", 0 if dtype in UNSIGNED:
            return top // 2, top
        case "negative", _ if dtype in UNSIGNED:
            return 0, 0
        case "add" | "subtract", _:
            top //= 2
        case ("multiply" | "square", _) | ("floor_divide" | "remainder", 1):
            top = math.isqrt(top)
        case "pow", _:
            return (0, 4) if position else (-int(top**0.25), int(top**0.25))
        case "bitwise_left_shift", _:
            top = bits(dtype) // 2 if position else min(top, 2 ** (bits(dtype) // 2 - 1) - 1)
        case "bitwise_right_shift", 1:
            top = bits(dtype) - 1
        case "clip", 1 | 2:
            return (-top // 2, top // 4) if position == 1 else (top // 4, top)
    return (0 if position and name.endswith("shift") else -top), top


def unsafe(name: str, spread: Spread) -> Array:
    """Marks the elements that belong in calls of their own."""
    promoted = spread.promoted
    marks = hazardous(name, promoted)
    for _, more in left_open(name, promoted):
        marks = marks | more
    return marks


def made_safe(name: str, operands: Operands) -> Operands | None:
    """`operands` with plain values in place of `unsafe` ones, or None if a scalar forbids that."""
    changed = list(operands)
    positions = [i for i in reversed(range(len(operands))) if is_array(operands[i])]
    for plain, position in ((value, i) for value in (1, 0, 0) for i in positions):
        spread = Spread.of(changed)
        marks = unsafe(name, spread)
        if not marks.any():
            return tuple(changed)
        array = changed[position].copy()
        sources = np.broadcast_to(np.arange(array.size).reshape(array.shape), spread.shape)
        array.flat[sources.ravel()[marks]] = plain
        changed[position] = array
    return None
