"""What a library must offer for the quantization suite to run on it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

Scheme: TypeAlias = dict[str, Any]
"""The arguments of a `QuantizedDType`."""
Conversion: TypeAlias = Callable[[Any, Scheme], Any]

CARRIERS = {"int4": "int8", "uint4": "uint8", "float8_e4m3fn": "float32", "float8_e5m2": "float32"}
"""The dtypes in which codes travel where libraries have no arrays of the storage type."""


@dataclass(frozen=True)
class Route:
    """Functions that take and return arrays of the backend."""

    quantize: Conversion
    dequantize: Conversion
    requantize: Callable[[Any, Scheme, Scheme], Any]
    compute: Callable[..., Any]
    """``(name, *codes, inputs, output=None, **options)``; with no `output` the result is plain."""
    tie_rule: str
    """The one that the library specifies, and is held to."""


def through_floats(
    quantize: Conversion,
    dequantize: Conversion,
    operate: Callable[..., Any],
    tie_rule: str = "half_even",
) -> Route:
    """The route of a library that spells each operator as dequantize, `operate`, quantize."""

    def requantize(codes: Any, source: Scheme, target: Scheme) -> Any:
        return quantize(dequantize(codes, source), target)

    def compute(
        name: str, *codes: Any, inputs: list[Scheme], output: Scheme | None = None, **options: Any
    ) -> Any:
        result = operate(name, *map(dequantize, codes, inputs), **options)
        return quantize(result, output) if output else result

    return Route(quantize, dequantize, requantize, compute, tie_rule)
