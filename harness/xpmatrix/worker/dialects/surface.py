"""Probes of what a plain call cannot show: signatures, devices, DLPack and the inspection API.

A repro script holds a probe's source, so each uses only its parameters, `np` and its own imports.
Those that return a list of strings name what is amiss, and so return none for a right library.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from xpmatrix.backends.base import Backend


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


def limit_types(xp: Any, name: str, dtype: Any, types: dict[str, str]) -> list[str]:
    import builtins

    found = {key: getattr(getattr(xp, name)(dtype), key) for key in types}
    return [
        f"{key} is a {type(value).__name__}, not a Python {types[key]}"
        for key, value in found.items()
        if not isinstance(value, getattr(builtins, types[key]))
    ]


def own_namespace(xp: Any, x: Any, *, version: str = "") -> list[str]:
    asked = {"": {}, "none": {"api_version": None}}.get(version)
    if asked is None:
        asked = {"api_version": getattr(xp, "__array_api_version__", None)}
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


def signature(
    xp: Any, owner: Any, name: str, forms: list[Any], defaults: dict[str, Any]
) -> list[str] | None:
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
    amiss: dict[str, str] = {}
    for positional, keywords in forms:
        try:
            found.bind(*positional, **dict.fromkeys(keywords))
        except TypeError as error:
            shown = ", ".join([*positional, *(f"{key}=..." for key in keywords)])
            amiss.setdefault(str(error), f"{name}({shown}): {error}")
    for key, right in defaults.items():
        default = getattr(found.parameters.get(key), "default", None)
        # None, or any other marker, may stand for the right default.
        if isinstance(default, bool | int | float | str) and default != right:
            amiss[key] = f"{name}: {key} defaults to {default!r}, not {right!r}"
    return list(amiss.values())


def device_equality(xp: Any, x: Any, y: Any) -> tuple[bool, bool]:
    return bool(x.device == y.device), bool(x.device != y.device)


def placement(xp: Any, x: Any, name: str, args: tuple[Any, ...]) -> list[str] | None:
    """Whether a function puts its result on each device that it is asked to."""
    function = xp
    for part in name.split("."):
        function = getattr(function, part, None)
    if function is None:
        return None
    info = getattr(xp, "__array_namespace_info__", None)
    devices = [x.device, *(device for device in (info().devices() if info else ()) if device)]
    placed = [(device, function(*args, device=device).device) for device in devices]
    return [f"on {got} in place of {asked}" for asked, got in placed if got != asked]


def tour(xp: Any, x: Any, dtype: str) -> tuple[list[str], Any]:
    """`x` after a visit to each device that has its dtype."""
    info = getattr(xp, "__array_namespace_info__", None)
    known = [device for device in (info().devices() if info else ()) if device]
    stops = [
        device for device in known if info and dtype in info().dtypes(device=device, kind=None)
    ]
    amiss = []
    for device in [*stops, x.device]:
        x = x.to_device(device)
        if x.device != device:
            amiss.append(f"on {x.device} in place of {device}")
    return amiss, x


def buffered(xp: Any, elements: list[Any], dtype: str, **keywords: Any) -> Any:
    """From a NumPy array, which offers the buffer protocol."""
    return xp.asarray(np.array(elements, dtype), **keywords)


def imported(xp: Any, elements: list[Any], dtype: str, **keywords: Any) -> Any:
    """From NumPy. With `copy` set, the source is then reversed, which only a view shows."""
    source = np.array(elements, dtype)
    try:
        result = xp.from_dlpack(source, **keywords)
    except (BufferError, ValueError):
        if keywords.get("copy") is not False:
            raise
        xp.from_dlpack(source)  # Unless this fails too, the library needs a copy, and may say so.
        return None
    if keywords.get("copy") is not None:
        source[...] = source[::-1].copy()
    return result


def exported(xp: Any, x: Any, **keywords: Any) -> tuple[str, tuple[int, ...], Any]:
    """What NumPy reads from the array's capsule."""

    class Producer:
        def __dlpack__(self, **asked: Any) -> Any:
            return x.__dlpack__(**{**asked, **keywords})

    array = np.from_dlpack(Producer())
    return array.dtype.name, array.shape, array.tolist()


def export_copies(xp: Any, x: Any, copy: bool) -> list[str]:
    class Producer:
        def __dlpack__(self, **asked: Any) -> Any:
            return x.__dlpack__(**{**asked, "copy": copy})

    plain = np.from_dlpack(x)
    try:
        shared = np.shares_memory(plain, np.from_dlpack(Producer()))
    except BufferError:
        if copy:
            raise
        return []
    return [f"copy={copy} made {'no' if copy else 'a'} copy"] if shared == copy else []


def export_elsewhere(xp: Any, x: Any) -> list[str]:
    """To a Verilog simulator, which no array library is expected to serve."""
    import enum

    class Kind(enum.IntEnum):
        VPI = 9

    x.__dlpack__(max_version=(1, 0), dl_device=None)
    try:
        x.__dlpack__(max_version=(1, 0), dl_device=(Kind.VPI, 0))
    except BufferError:
        return []
    except Exception as error:
        return [f"{type(error).__name__} in place of BufferError for a foreign device"]
    return ["no BufferError for a foreign device"]


def export_device(xp: Any, x: Any) -> list[str]:
    pair = x.__dlpack_device__()
    if not isinstance(pair, tuple) or len(pair) != 2:
        return [f"{pair!r} is not a pair"]
    kind = getattr(pair[0], "value", pair[0])
    known = kind in (1, 2, 3, 4, 7, 8, 9, 10, 13, 14) and isinstance(pair[1], int | np.integer)
    return [] if known else [f"{pair!r} is not a type of device and a number"]


def capabilities(xp: Any, keys: tuple[str, ...]) -> list[str]:
    found = xp.__array_namespace_info__().capabilities()
    amiss = [f"no key {key!r}" for key in keys if key not in found]
    for key in (key for key in keys if key in found):
        lawful = (int, type(None)) if key == "max dimensions" else (bool,)
        if type(found[key]) not in lawful:
            amiss.append(f"{key!r} is {found[key]!r}")
    return amiss


def devices(xp: Any, *, as_tuple: bool = False) -> list[str]:
    found = xp.__array_namespace_info__().devices()
    if not isinstance(found, tuple if as_tuple else (tuple, list)):
        return [f"a {type(found).__name__} in place of a tuple"]
    for device in found:
        xp.zeros(1, device=device)
    return []


def default_device(xp: Any) -> list[str]:
    declared, used = xp.__array_namespace_info__().default_device(), xp.zeros(1).device
    return [] if declared is None or declared == used else [f"{declared}, but arrays are on {used}"]


def default_dtypes(xp: Any, lawful: dict[str, tuple[str, ...]], *, placed: bool) -> list[str]:
    info = xp.__array_namespace_info__()
    found = info.default_dtypes(device=info.default_device()) if placed else info.default_dtypes()
    samples = {"real floating": 1.0, "complex floating": 1j, "integral": 1}
    amiss = []
    for role, names in lawful.items():
        # That a library lacks a whole kind of dtype shows in the cells of that kind.
        if not (present := [getattr(xp, name) for name in names if hasattr(xp, name)]):
            continue
        if role not in found or found[role] is None or found[role] not in present:
            amiss.append(f"{role!r} is {found.get(role)!r}")
        elif role in samples and (used := xp.asarray(samples[role]).dtype) != found[role]:
            amiss.append(f"{role!r} is {found[role]!r}, but asarray makes {used!r}")
    return amiss


def listed_dtypes(xp: Any, names: tuple[str, ...], **keywords: Any) -> list[str]:
    """`names` are the standard's dtypes of the kind that is asked for."""
    info = xp.__array_namespace_info__()
    if keywords.pop("placed", False):
        keywords["device"] = info.default_device()
    found = info.dtypes(**keywords)
    amiss = [f"{name!r} is listed" for name in found if name not in names]
    for name in names:
        if name in found:
            if not hasattr(xp, name) or found[name] != getattr(xp, name):
                amiss.append(f"{name!r} is {found[name]!r}")
        elif name in info.dtypes(kind=None):
            amiss.append(f"{name!r} is left out")
    if not keywords:
        made = (xp.asarray(sample).dtype for sample in (True, 1, 1.0))
        amiss += [f"{dtype!r} is left out" for dtype in made if dtype not in found.values()]
    return amiss


_PROBES: tuple[Callable[..., Any], ...] = (
    *(attribute, declared_version, extent, own_namespace, conversion_error, signature),
    *(limit_types, device_equality, placement, tour),
    *(buffered, imported, exported, export_copies, export_elsewhere, export_device),
    *(capabilities, devices, default_device, default_dtypes, listed_dtypes),
)
PROBES = {probe.__name__: probe for probe in _PROBES}


def resolve(name: str, backend: Backend) -> Callable[..., Any]:
    return functools.partial(PROBES[name], backend.xp)
