"""Special methods, applied the way Python's syntax does."""

import operator
from collections.abc import Callable
from typing import Any

PLAIN = (bool, int, float, complex, str, type(None))
"""The types of values that belong to no library."""
_CONVERSIONS = {"__bool__": bool, "__int__": int, "__float__": float, "__complex__": complex}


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
