"""The array's operators as plain functions, and an array type that takes them back as methods."""

from typing import Any

import numpy as np

from benchmarks.mutants.formulas import Function

_ARITHMETIC = {
    "add": "add",
    "sub": "subtract",
    "mul": "multiply",
    "truediv": "divide",
    "floordiv": "floor_divide",
    "mod": "remainder",
    "pow": "pow",
    "matmul": "matmul",
    "and": "bitwise_and",
    "or": "bitwise_or",
    "xor": "bitwise_xor",
    "lshift": "bitwise_left_shift",
    "rshift": "bitwise_right_shift",
}
FUNCTION_OF = {
    **{f"__{side}{name}__": f for name, f in _ARITHMETIC.items() for side in ("", "r", "i")},
    "__abs__": "abs",
    "__neg__": "negative",
    "__pos__": "positive",
    "__invert__": "bitwise_invert",
    "__eq__": "equal",
    "__ne__": "not_equal",
    "__lt__": "less",
    "__le__": "less_equal",
    "__gt__": "greater",
    "__ge__": "greater_equal",
}
"""The function of the standard that an operator must agree with."""
REFLECTED = {f"__r{name}__" for name in _ARITHMETIC}
IN_PLACE = {"__setitem__", *(f"__i{name}__" for name in _ARITHMETIC)}


def is_operator(op: str) -> bool:
    return op.startswith("__")


def function_name(op: str) -> str:
    """``add`` for ``__radd__``, and ``matmul`` for ``linalg.matmul``."""
    return FUNCTION_OF.get(op, op).rpartition(".")[2]


def as_function(op: str, xp: Any = np) -> Function:
    """One that works in place does so on a copy, and returns that."""

    def apply(x: Any, *others: Any) -> Any:
        x = xp.asarray(x, copy=op in IN_PLACE or None)
        result = getattr(x, op)(*others)
        return x if op == "__setitem__" else result

    return apply


def in_operand_order(op: str, function: Function) -> Function:
    """`function` of the standard, with its operands as `op` receives them."""
    return (lambda x, y: function(y, x)) if op in REFLECTED else function


def asarray_with(operators: dict[str, Function]) -> Function:
    """NumPy's `asarray`, for a subclass whose `operators` are replaced."""
    return asarray_of({op: _as_method(op, function) for op, function in operators.items()})


def asarray_of(methods: dict[str, Function]) -> Function:
    subclass = type("ndarray", (np.ndarray,), methods)
    return lambda *args, **kwargs: np.asarray(*args, **kwargs).view(subclass)


def _as_method(op: str, function: Function) -> Function:
    def method(self: Any, *others: Any) -> Any:
        # On plain arrays, or the function would call this method again.
        x, *rest = (np.asarray(a) if isinstance(a, np.ndarray) else a for a in (self, *others))
        result = function(x, *rest)
        if op in IN_PLACE and (result.dtype, result.shape) == (x.dtype, x.shape):
            x[...] = result
            return self
        return result

    return method
