"""Constants, attributes, conversions and signatures."""

from typing import Any

import numpy as np


def attribute(xp: Any, name: str) -> Any:
    value = getattr(xp, name)
    return float(value) if isinstance(value, float) else value


def declared_version(xp: Any) -> list[str]:
    import re

    version = xp.__array_api_version__
    right = isinstance(version, str) and re.fullmatch(r"\d{4}\.(0[1-9]|1[0-2])", version)
    return [] if right else [f"{version!r} is not of the form yyyy.mm"]


def extent(xp: Any, x: Any, name: str) -> tuple[Any, bool]:
    """An attribute in Python's own types, and whether a dimension of the array is unknown."""

    def plain(n: Any) -> Any:
        return int(n) if isinstance(n, np.integer) else n

    shape = tuple(plain(x.shape[axis]) for axis in range(len(x.shape)))
    return shape if name == "shape" else plain(getattr(x, name)), None in shape


def frozen_shape(xp: Any, x: Any) -> list[str]:
    shape = x.shape
    try:
        shape[0] = shape[0]
    except Exception:
        return []
    return [f"the shape is a {type(shape).__name__}, which can be changed"]


def dtype_equality(xp: Any, x: Any, own: str, names: tuple[str, ...]) -> list[tuple[str, str]]:
    dtypes = {name: getattr(xp, name) for name in names if hasattr(xp, name)}
    return [
        (f"{own} == {name}", f"{own} == {name} is {x.dtype == dtype}, and != is {x.dtype != dtype}")
        for name, dtype in dtypes.items()
        if (x.dtype == dtype, x.dtype != dtype) != (name == own, name != own)
    ]


def limit_types(xp: Any, name: str, dtype: Any, types: dict[str, str]) -> list[tuple[str, str]]:
    import builtins

    found = {key: getattr(getattr(xp, name)(dtype), key) for key in types}
    return [
        (key, f"{key} is a {type(value).__name__}, not a Python {types[key]}")
        for key, value in found.items()
        if not isinstance(value, getattr(builtins, types[key]))
    ]


def own_namespace(xp: Any, x: Any, *, version: str = "") -> list[str]:
    versions = {"declared": getattr(xp, "__array_api_version__", None), "invalid": "1.0"}
    asked = {"api_version": versions.get(version)} if version else {}
    made = x.__array_namespace__(**asked).asarray(x)
    return [] if type(made) is type(xp.asarray(x)) else [f"its arrays are of {type(made)}"]


def conversion_error(xp: Any, name: str, valid: Any, invalid: Any, error: str) -> list[str]:
    import builtins
    import operator

    convert: Any = {"__int__": int, "__float__": float, "__index__": operator.index}[name]
    convert(valid)  # A lazy library refuses every conversion.
    try:
        return [f"{convert(invalid)!r} in place of {error}"]
    except Exception as raised:
        right = isinstance(raised, getattr(builtins, error))
        return [] if right else [f"{type(raised).__name__} in place of {error}"]


def lazy_errors(xp: Any, truth: Any, number: Any) -> list[str]:
    """The types of ValueError with which arrays refuse to be read. An eager library has none."""
    names = []
    for convert, x in ((bool, truth), (float, number)):
        try:
            convert(x)
        except ValueError as error:
            names.append(type(error).__name__)
        else:
            return []
    return names


def signature(
    xp: Any, owner: Any, name: str, forms: list[Any], defaults: dict[str, Any]
) -> list[tuple[str, str]] | None:
    """Each form of call is the names passed by position, and those passed by keyword."""
    import inspect

    function = xp if owner is None else owner
    for part in name.split("."):
        function = getattr(function, part.removesuffix("()"), None)
        function = function() if function and part.endswith("()") else function
    if function is None:
        return None
    try:
        found = inspect.signature(function)
        if inspect.isfunction(function):
            # A wrapper that spells out its parameters need not take those of what it wraps.
            own = inspect.signature(function, follow_wrapped=False)
            if not any(p.kind is p.VAR_POSITIONAL for p in own.parameters.values()):
                found = own
                if any(p.kind is p.VAR_KEYWORD for p in own.parameters.values()):
                    defaults = {}
    except (TypeError, ValueError):
        return None
    amiss: dict[str, tuple[str, str]] = {}
    for positional, keywords in forms:
        try:
            found.bind(*positional, **dict.fromkeys(keywords))
        except TypeError as error:
            shown = ", ".join([*positional, *(f"{key}=..." for key in keywords)])
            amiss.setdefault(str(error), (f"{name}({shown})", f"{name}({shown}): {error}"))
    for key, right in defaults.items():
        default = getattr(found.parameters.get(key), "default", None)
        # None, or any other marker, may stand for the right default.
        if isinstance(default, bool | int | float | str) and default != right:
            amiss[key] = f"{name}: {key}", f"{name}: {key} defaults to {default!r}, not {right!r}"
    return list(amiss.values())
