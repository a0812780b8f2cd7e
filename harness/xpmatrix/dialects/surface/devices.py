"""Where arrays are put, and moving them."""

from typing import Any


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


def kept_device(xp: Any, name: str, x: Any, args: Any, keywords: Any) -> tuple[list[str], Any]:
    """Whether a result is on the device of its input, wherever that is. Then the result for `x`."""
    function, info = getattr(xp, name), getattr(xp, "__array_namespace_info__", None)
    result, amiss = function(x, *args, **keywords), []
    for device in [x.device, *(device for device in (info().devices() if info else ()) if device)]:
        for unset in ({}, {"device": None}):
            try:
                moved = x.to_device(device) if hasattr(x, "to_device") else x.to(device)
                got = function(moved, *args, **keywords, **unset).device
            except Exception:
                continue  # A device need not have every dtype.
            if got != moved.device:
                given = " with device=None" if unset else ""
                amiss.append(f"on {got}{given}, though its input is on {moved.device}")
    return amiss[:1], result
