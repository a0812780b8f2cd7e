"""What ``__array_namespace_info__`` says."""

from typing import Any


def capabilities(xp: Any, keys: tuple[str, ...]) -> list[tuple[str, str]]:
    found = xp.__array_namespace_info__().capabilities()
    amiss = [(repr(key), f"no key {key!r}") for key in keys if key not in found]
    for key in (key for key in keys if key in found):
        lawful = (int, type(None)) if key == "max dimensions" else (bool,)
        if type(found[key]) not in lawful:
            amiss.append((repr(key), f"{key!r} is {found[key]!r}"))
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


def default_dtypes(
    xp: Any, lawful: dict[str, tuple[str, ...]], *, placed: bool
) -> list[tuple[str, str]]:
    info = xp.__array_namespace_info__()
    found = info.default_dtypes(device=info.default_device()) if placed else info.default_dtypes()
    samples = {"real floating": 1.0, "complex floating": 1j, "integral": 1}
    amiss = []
    for role, names in lawful.items():
        # That a library lacks a whole kind of dtype shows in the cells of that kind.
        if not (present := [getattr(xp, name) for name in names if hasattr(xp, name)]):
            continue
        if role not in found or found[role] is None or found[role] not in present:
            amiss.append((repr(role), f"{role!r} is {found.get(role)!r}"))
        elif role in samples and (used := xp.asarray(samples[role]).dtype) != found[role]:
            amiss.append((repr(role), f"{role!r} is {found[role]!r}, but asarray makes {used!r}"))
    return amiss


def listed_dtypes(xp: Any, names: tuple[str, ...], **keywords: Any) -> list[tuple[str, str]]:
    """`names` are the standard's dtypes of the kind that is asked for."""
    info = xp.__array_namespace_info__()
    if keywords.pop("placed", False):
        keywords["device"] = info.default_device()
    found = info.dtypes(**keywords)
    amiss = [
        (repr(name), f"{name!r} is listed, though of another kind")
        for name in found
        if name not in names
    ]
    for name in names:
        if name in found:
            if not hasattr(xp, name) or found[name] != getattr(xp, name):
                amiss.append((repr(name), f"{name!r} is {found[name]!r}"))
        elif name in info.dtypes(kind=None):
            amiss.append((repr(name), f"{name!r} is left out"))
    if not keywords:
        for sample in (True, 1, 1.0):
            if (dtype := xp.asarray(sample).dtype) not in found.values():
                amiss.append((type(sample).__name__, f"{dtype!r} is left out"))
    return amiss


def usable_dtypes(xp: Any) -> list[tuple[str, str]]:
    """A dtype that is listed for a device must be no alias of another there."""
    info, amiss = xp.__array_namespace_info__(), []
    for device in info.devices():
        try:
            listed = info.dtypes(device=device, kind=None)
            made = {name: xp.zeros(1, dtype=listed[name], device=device).dtype for name in listed}
        except Exception:
            continue  # Other checks hold these calls.
        amiss += [
            (repr(name), f"{name!r} is listed, but gives {made[name]}")
            for name in made
            if made[name] != listed[name]
        ]
    return list(dict.fromkeys(amiss))
