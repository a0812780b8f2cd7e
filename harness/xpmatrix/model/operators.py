"""Special methods: their symbols, their functions in the standard, and applying them."""

import operator
import re
from collections.abc import Callable
from typing import Any

PLAIN = (bool, int, float, complex, str, type(None))
"""The types of values that belong to no library."""
_TABLE = """
    add + add;  sub - subtract;  mul * multiply;  truediv / divide;  floordiv // floor_divide
    mod % remainder;  pow ** pow;  matmul @ matmul;  and & bitwise_and;  or | bitwise_or
    xor ^ bitwise_xor;  lshift << bitwise_left_shift;  rshift >> bitwise_right_shift
    lt < less;  le <= less_equal;  gt > greater;  ge >= greater_equal;  eq == equal
    ne != not_equal;  neg - negative;  pos + positive;  invert ~ bitwise_invert;  abs abs abs"""
_ROWS = [row.split() for row in re.split("[;\n]", _TABLE.strip())]
SYMBOLS = {name: symbol for name, symbol, _ in _ROWS}
_FUNCTIONS = {
    **{f"__{way}{name}__": function for name, _, function in _ROWS for way in ("", "r", "i")},
    **{f"linalg.{name}": name for name in ("matmul", "matrix_transpose", "tensordot", "vecdot")},
}
_CONVERSIONS = {"__bool__": bool, "__int__": int, "__float__": float, "__complex__": complex}


def function_of(op: str) -> str:
    """``add`` for ``__radd__``, ``matmul`` for ``linalg.matmul``; any other op is its own."""
    return _FUNCTIONS.get(op.removeprefix("Quantity."), op)


def operator_named(name: str) -> Callable[..., Any]:
    if name in _CONVERSIONS:
        return _CONVERSIONS[name]
    if name == "__setitem__":
        return _assign
    if hasattr(operator, name):
        function: Callable[..., Any] = getattr(operator, name)
        return function
    forward = getattr(operator, name.replace("__r", "__", 1))

    def reflected(array: Any, other: Any) -> Any:
        if type(other) in PLAIN or not hasattr(array, name):
            return forward(other, array)
        result = getattr(array, name)(other)
        return forward(other, array) if result is NotImplemented else result

    return reflected


def _assign(array: Any, key: Any, value: Any) -> Any:
    array[key] = value
    return array
