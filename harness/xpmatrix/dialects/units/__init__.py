"""brainunit's array functions, on any backend that it can reach.

``math.add``, ``Quantity.sum``   an array function; see `names.array_functions`
``quantity``, ``unit``           a mantissa with the text of a unit, and that text alone
``numpy``                        a NumPy operand, from nested lists and a dtype's name
``value``, ``dimension``, ...    results as records of mantissa, exponents, scale and holder
``bare.hstack``                  a function of the namespace that brainunit is given
``on_numpy.math.add``            any of the above on NumPy, whatever the backend
``Unit.__mul__``                 a way to make or combine units; see `objects`
``claim.evaluation``             a probe of `claims`
``public_names``                 the installed release's array functions
"""

import contextlib
import functools
import importlib.util
import operator
from collections.abc import Callable, Container
from typing import Any

import numpy as np

from xpmatrix.dialects import probes_in
from xpmatrix.dialects.units import claims
from xpmatrix.dialects.units.hosts import Host
from xpmatrix.dialects.units.names import (
    CHECKS,
    DEFAULT_BACKEND,
    ON_NUMPY,
    OPERATORS,
    array_functions,
    library,
)
from xpmatrix.dialects.units.objects import unit_member
from xpmatrix.dialects.units.portable import make_unit, take_apart
from xpmatrix.model import walk
from xpmatrix.model.errors import NotInstalled
from xpmatrix.model.operators import operator_named

PROBES = probes_in(claims)
_BUILT_IN: dict[str, Callable[..., Any]] = {
    "__divmod__": divmod,
    "__rdivmod__": lambda q, other: q.__rdivmod__(other),
    "__round__": round,
    "__iter__": list,
    "__len__": len,
    "__array__": np.asarray,
    "flat": lambda q: list(q.flat),
}
_unit = functools.lru_cache(maxsize=1024)(make_unit)


def preload() -> None:
    array_functions()
    # The first call imports each array library that saiunit knows, which every fork would repeat.
    with contextlib.suppress(Exception), library().using_backend(DEFAULT_BACKEND):
        library().math.negative(np.zeros(1))


def unused(installed: Container[str]) -> list[str]:
    """Without jax, `library` takes saiunit."""
    return [] if "jax" in installed else ["brainunit"]


def resolve(name: str, backend: Any) -> Callable[..., Any]:
    u = library()
    if not hasattr(u, "using_backend"):
        raise LookupError("this release of saiunit computes on jax alone")
    host: Host = backend.units_host
    if name.startswith(f"{ON_NUMPY}."):
        name, host = name.partition(".")[2], Host(DEFAULT_BACKEND, np, lambda value: False)
    if name in CHECKS:
        return lambda *results: take_apart(u, host.is_own, results)
    if name == "unit":
        return lambda text: _unit(u, text)
    if name == "quantity":
        return _on_backend(host, lambda mantissa, text: u.Quantity(mantissa, unit=_unit(u, text)))
    if name == "numpy":
        return lambda values, dtype: host.foreign(np.array(values, dtype))
    if name == "public_names":
        return lambda: sorted(array_functions())
    if name == "Quantity.to_ndonnx" and importlib.util.find_spec("ndonnx") is None:
        raise NotInstalled('converting to ndonnx needs it: pip install ".[ndonnx]"')
    space, _, rest = name.partition(".")
    if space == "Unit":
        return _on_backend(host, functools.partial(unit_member, u, rest))
    if space == "claim":
        return _on_backend(host, functools.partial(PROBES[rest], u, backend.xp))
    if space == "bare" and array_functions() & {rest, f"math.{rest}"}:
        function: Callable[..., Any] = operator.attrgetter(rest)(host.namespace)
        return function
    # Python has a fallback for some operators that a class lacks: truth comes from the length.
    if name not in array_functions() and not (space == "Quantity" and rest in OPERATORS):
        raise AttributeError(f"{u.__name__} has no array function {name}")
    return _on_backend(host, _member(rest) if space == "Quantity" else operator.attrgetter(name)(u))


def _member(name: str) -> Callable[..., Any]:
    if name in _BUILT_IN:
        return _BUILT_IN[name]
    if name.startswith("__"):
        return operator_named(name)
    if name.startswith("at."):
        return lambda q, index, /, *args, **kw: getattr(q.at[index], name[3:])(*args, **kw)
    if isinstance(getattr(library().Quantity, name), property):
        return operator.attrgetter(name)
    return lambda q, /, *args, **kwargs: getattr(q, name)(*args, **kwargs)


def _on_backend(host: Host, function: Callable[..., Any]) -> Callable[..., Any]:
    def hosted(*args: Any, **kwargs: Any) -> Any:
        quantity = library().Quantity
        leaves = (n.mantissa if isinstance(n, quantity) else n for n in walk((args, kwargs)))
        with host.active(creating=not any(map(host.is_own, leaves))):
            return function(*args, **kwargs)

    return hosted
