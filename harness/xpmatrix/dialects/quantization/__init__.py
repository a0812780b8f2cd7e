"""Quantized operators, which no Array API namespace has. Each library has its own `Route`."""

import functools
import importlib
from collections.abc import Callable
from typing import Any

from xpmatrix.backends.base import Backend
from xpmatrix.dialects.quantization.route import Route

_ROUTES = {"numpy": "numpy", "ndonnx": "onnx", "onert_tracer": "circle"}


def resolve(name: str, backend: Backend) -> Callable[..., Any]:
    route = _route(backend)
    conversions: dict[str, Callable[..., Any]] = {
        "quantize": route.quantize,
        "dequantize": route.dequantize,
        "requantize": route.requantize,
        "tie_rule": lambda: route.tie_rule,
    }
    return conversions.get(name) or functools.partial(route.compute, name)


def _route(backend: Backend) -> Route:
    """The backend's own `quantization_route`, else that of its library."""
    route: Route | None = getattr(backend, "quantization_route", None)
    if route:
        return route
    library = getattr(backend.xp, "__name__", type(backend).__name__)
    if library not in _ROUTES:
        raise NotImplementedError(
            f"the Array API has no quantization, and the harness knows no route to it in {library}"
        )
    found: Route = importlib.import_module(f"{__name__}.{_ROUTES[library]}").ROUTE
    return found
