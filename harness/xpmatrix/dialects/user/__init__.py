"""A user's function as it is written, on the backend's own arrays.

``call``   takes the function's folder, module and name, each input's unit, and the inputs
"""

import contextlib
import dataclasses
import importlib
import sys
from collections.abc import Callable
from typing import Any

from xpmatrix.dialects.units.names import library
from xpmatrix.dialects.units.portable import make_unit
from xpmatrix.model.errors import NotInstalled


def resolve(name: str, backend: Any) -> Callable[..., Any]:
    def call(folder: str, module: str, function: str, units: list[Any], *inputs: Any) -> Any:
        sys.path[:0] = [folder] * (folder not in sys.path)
        try:
            compute = getattr(importlib.import_module(module), function)
        except Exception as error:
            raise NotInstalled(f"the backend's process cannot import it: {error}") from error
        given = [with_unit(x, *unit) for x, unit in zip(inputs, units, strict=True)]
        has_units = any(text for text, _ in units)
        hosted = (
            backend.units_host.active(creating=False) if has_units else contextlib.nullcontext()
        )
        with hosted:
            results = results_in(compute(*given))
        return tuple(x for x, _ in results if hasattr(x, "shape"))

    return call


def uses_units() -> bool:
    return "saiunit" in sys.modules


def with_unit(mantissa: Any, text: str, shift: int) -> Any:
    """In a unit that is `shift` powers of ten larger than that of the `text`."""
    if not text:
        return mantissa
    unit = make_unit(u := library(), text)
    if shift:
        unit = u.Unit(unit.dim, scale=unit.scale + shift, base=unit.base, factor=unit.factor)
    return u.Quantity(mantissa, unit=unit)


def results_in(value: Any) -> list[tuple[Any, Any]]:
    """Each leaf of what a function returns, with its unit or None."""
    if uses_units() and isinstance(value, library().Quantity):
        return [(value.mantissa, value.unit)]
    if dataclasses.is_dataclass(value) and not hasattr(value, "shape"):
        value = [getattr(value, field.name) for field in dataclasses.fields(value)]
    if isinstance(value, tuple | list | dict):
        items = value.values() if isinstance(value, dict) else value
        return [leaf for item in items for leaf in results_in(item)]
    return [(value, None)]
