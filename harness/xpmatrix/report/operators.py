"""Which function an operator or an alias stands for."""

_UNARY = {
    "abs": "abs",
    "invert": "bitwise_invert",
    "neg": "negative",
    "pos": "positive",
}
_COMPARISONS = {
    "eq": "equal",
    "ge": "greater_equal",
    "gt": "greater",
    "le": "less_equal",
    "lt": "less",
    "ne": "not_equal",
}
_BINARY = {
    "add": "add",
    "and": "bitwise_and",
    "floordiv": "floor_divide",
    "lshift": "bitwise_left_shift",
    "matmul": "matmul",
    "mod": "remainder",
    "mul": "multiply",
    "or": "bitwise_or",
    "pow": "pow",
    "rshift": "bitwise_right_shift",
    "sub": "subtract",
    "truediv": "divide",
    "xor": "bitwise_xor",
}
_FUNCTIONS = {
    **{f"__{name}__": function for name, function in (_UNARY | _COMPARISONS).items()},
    **{f"__{way}{name}__": f for name, f in _BINARY.items() for way in ("", "r", "i")},
    **{f"linalg.{name}": name for name in ("matmul", "matrix_transpose", "tensordot", "vecdot")},
}


def function_of(op: str) -> str:
    """``add`` for ``__radd__``, ``matmul`` for ``linalg.matmul``; any other op is its own."""
    return _FUNCTIONS.get(op.removeprefix("Quantity."), op)
