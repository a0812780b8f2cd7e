"""Quantized operators, which no Array API namespace has. Each backend brings its `Route`."""

import functools
from collections.abc import Callable
from typing import Any

from xpmatrix.dialects.quantization.route import Route


def resolve(name: str, backend: Any) -> Callable[..., Any]:
    route: Route = backend.quantization_route
    conversions: dict[str, Callable[..., Any]] = {
        "quantize": route.quantize,
        "dequantize": route.dequantize,
        "requantize": route.requantize,
        "tie_rule": lambda: route.tie_rule,
    }
    return conversions.get(name) or functools.partial(route.compute, name)
