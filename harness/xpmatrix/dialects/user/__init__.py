"""A user's function as it is written, on the backend's own arrays.

``call``   takes the function's `Address`, each input's unit, the places of the arrays among its
           results, and the inputs
"""

import contextlib
import dataclasses
import hashlib
import importlib
import operator
import sys
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from xpmatrix.dialects.units.names import library
from xpmatrix.dialects.units.portable import make_unit
from xpmatrix.model.dtype import storage_dtype
from xpmatrix.model.errors import NotInstalled

Address: TypeAlias = tuple[str, str, str]
"""A function's folder, module and dotted name."""
Packed: TypeAlias = tuple[str, tuple[int, ...], str]
"""An array's dtype, shape and bytes in hex, which reach the worker as they are."""


class Returned(NamedTuple):
    name: str
    value: Any
    unit: Any


def resolve(name: str, backend: Any) -> Callable[..., Any]:
    def call(
        address: Address,
        units: list[Any],
        places: list[int],
        *inputs: Any,
        same_as: tuple[list[Packed], str] | None = None,
    ) -> Any:
        if same_as and digest(address, units, same_as[0]) != same_as[1]:
            why = "as where its module draws random numbers, or its state is set after import"
            raise NotInstalled(f"another process gets another function by its name, {why}")
        has_units = any(text for text, _ in units)
        hosted = (
            backend.units_host.active(creating=False) if has_units else contextlib.nullcontext()
        )
        compute = _imported(*address)
        with hosted:
            results = _results(compute, units, inputs)
        return tuple(each.value for place, each in enumerate(results) if place in places)

    return call


def digest(address: Address, units: list[Any], inputs: list[Packed]) -> str:
    """Of what the function of this process gives on NumPy's arrays."""
    arrays = [
        np.frombuffer(bytearray.fromhex(data), storage_dtype(dtype)).reshape(shape)
        for dtype, shape, data in inputs
    ]
    try:
        with np.errstate(all="ignore"):
            values = [each.value for each in _results(_imported(*address), units, arrays)]
    except Exception as error:
        return type(error).__name__
    data = (x.tobytes() for x in values if isinstance(x, np.ndarray | np.generic))
    return hashlib.sha256(b"".join(data)).hexdigest()


def _imported(folder: str, module: str, name: str) -> Any:
    if folder not in sys.path:
        sys.path.insert(0, folder)
    try:
        return operator.attrgetter(name)(importlib.import_module(module))
    except Exception as error:
        raise NotInstalled(f"the backend's process cannot import it: {error}") from error


def _results(compute: Callable[..., Any], units: list[Any], inputs: Any) -> list[Returned]:
    given = [with_unit(x, *unit) for x, unit in zip(inputs, units, strict=True)]
    return results_in(compute(*given))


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


def results_in(value: Any, name: str = "") -> list[Returned]:
    """Each leaf of what a function returns, named by its keys, fields or positions."""
    if uses_units() and isinstance(value, library().Quantity):
        return [Returned(name, value.mantissa, value.unit)]
    if dataclasses.is_dataclass(value) and not hasattr(value, "shape"):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, tuple | list):
        value = dict(zip(getattr(value, "_fields", range(len(value))), value, strict=True))
    if not isinstance(value, Mapping):
        return [Returned(name, value, None)]
    prefix = f"{name}." if name else ""
    return [leaf for key, item in value.items() for leaf in results_in(item, f"{prefix}{key}")]
