"""Quantized operators, which no Array API namespace has. Each backend brings its `Route`."""

import functools
from collections.abc import Callable
from typing import Any

from xpmatrix.dialects.quantization.route import PRODUCTS, Route


def resolve(name: str, backend: Any) -> Callable[..., Any]:
    route: Route = backend.quantization_route
    if name == "tie_rule":
        return lambda: route.tie_rule
    if name in PRODUCTS:
        return functools.partial(route.product, name)
    converts = name in ("quantize", "dequantize", "requantize")
    return getattr(route, name) if converts else functools.partial(route.compute, name)
