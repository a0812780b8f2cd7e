"""Python's types in and out of a call. Each probe gives its problems, then a call's result."""

from typing import Any


def error_type(xp: Any, name: str, valid: Any, invalid: Any, error: str) -> tuple[list[str], Any]:
    """Each call is its arguments and its keywords. That one must raise at all is checked apart."""
    import builtins
    import operator

    function = getattr(operator if name.startswith("__") else xp, name)
    result = function(*valid[0], **valid[1])
    result = valid[0][0] if result is None else result
    try:
        function(*invalid[0], **invalid[1])
    except Exception as raised:
        if not isinstance(raised, getattr(builtins, error)):
            return [f"{type(raised).__name__} in place of {error}"], result
    return [], result


def in_a_tuple(xp: Any, name: str, *arrays: Any) -> tuple[list[str], Any]:
    result = getattr(xp, name)(*arrays)
    problem = f"{name} gives a {type(result).__name__} in place of a tuple"
    return [] if isinstance(result, tuple) else [problem], result


def index_objects(xp: Any, x: Any, key: Any, *value: Any) -> tuple[list[str], Any]:
    """Read, or assign the `value`, with each integer of `key` in an object that has `__index__`."""

    class Index:
        def __init__(self, number: int) -> None:
            self.number = number

        def __index__(self) -> int:
            return self.number

    def wrapped(part: Any) -> Any:
        if isinstance(part, tuple):
            return tuple(map(wrapped, part))
        if isinstance(part, slice):
            return slice(wrapped(part.start), wrapped(part.stop), part.step)
        return Index(part) if isinstance(part, int) else part

    def subscript(key: Any) -> Any:
        if not value:
            return x[key]
        x[key] = value[0]
        return x

    try:
        return [], subscript(wrapped(key))
    except Exception as error:
        # Where plain integers are refused too, this raises.
        index = "an index object that has __index__, and so stands for an integer"
        return [f"{type(error).__name__} for {index}"], subscript(key)


def kept_form(xp: Any, x: Any, value: Any) -> tuple[list[str], Any]:
    """Assign a `value` that does not fit. It may be refused, but `x` must stay what it is."""
    x[...] = x[0, 0]
    shape, dtype = x.shape, x.dtype
    try:
        x[...] = value
    except Exception:
        return [], x
    # A side that a lazy array does not know may be any.
    resized = len(x.shape) != len(shape) or x.dtype != dtype
    return [f"the array became {x.dtype} of shape {x.shape}"] if resized else [], x
