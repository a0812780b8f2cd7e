"""Making units and taking results apart. Scripts copy these functions, so each stands alone.

`u` is brainunit or saiunit.
"""

from typing import Any

import numpy as np


def make_unit(u: Any, text: str) -> Any:
    unit = None
    for factor in text.split():
        name, _, power = factor.partition("^")
        named = getattr(u, name)
        if not isinstance(named, u.Unit):
            raise TypeError(f"{name} is no unit")
        above, _, below = power.partition("/")
        if power:
            named = named ** (int(above) / int(below) if below else int(above))
        unit = named if unit is None else unit * named
    return u.UNITLESS if unit is None else unit


def take_apart(u: Any, is_own: Any, value: Any) -> list[dict[str, Any]]:
    """One record for each array or number in a result. `is_own` knows the backend's arrays."""
    if isinstance(value, tuple | list | dict):
        items = value.values() if isinstance(value, dict) else value
        return [part for item in items for part in take_apart(u, is_own, item)]
    unit, holder = u.UNITLESS, "backend"
    if isinstance(value, u.Quantity):
        unit, value = value.unit, value.mantissa
    if isinstance(dtype := getattr(value, "dtype", None), np.dtype) and dtype.hasobject:
        holder, value = "a numpy array of objects", None
    elif not is_own(value):
        holder = type(value).__module__.partition(".")[0].replace("jaxlib", "jax")
        value = value.unwrap_numpy() if holder == "ndonnx" else value
        readable = holder in ("numpy", "jax", "ndonnx") or isinstance(value, int | float | complex)
        value = np.asarray(value).tolist() if readable else None
    bases = ("m", "kg", "s", "A", "K", "mol", "cd")
    exponents = tuple(float(unit.dim.get_dimension(base)) for base in bases)
    scale = float(unit.magnitude)
    return [{"mantissa": value, "exponents": exponents, "scale": scale, "holder": holder}]
