"""Faulty quantization routes, each with a witness on which its codes or values differ."""

import dataclasses
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from xpmatrix import dtypes
from xpmatrix.dialects.quantization.numpy import ROUTE, dequantize, operate, quantize
from xpmatrix.dialects.quantization.route import Route, Scheme, through_floats

_STORAGES = ("int8", "uint8", "int16", "uint16")
_ARITHMETIC = ("add", "subtract", "multiply", "matmul", "less", "greater")


def _input(change: Callable[[Any], Any]) -> Route:
    return through_floats(lambda x, scheme: quantize(change(x), scheme), dequantize, operate)


def _codes(change: Callable[[Any, Any], Any]) -> Route:
    def changed(x: Any, scheme: Scheme) -> Any:
        codes = quantize(x, scheme)
        return np.asarray(change(codes, x), codes.dtype)

    return through_floats(changed, dequantize, operate)


def _rounding(mode: Any) -> Route:
    def rounded(x: Any, scheme: Scheme) -> Any:
        return dtypes.quantize(x, dtypes.QuantizedDType(**scheme), rounding=mode)

    return through_floats(rounded, dequantize, operate)


def _parameter(key: str, change: Callable[[Any], Any]) -> Route:
    """Both directions share the fault, so that a round trip alone would not show it."""

    def sharing(convert: Any) -> Any:
        return lambda x, s: convert(x, s | {key: change(s[key])} if key in s else s)

    return through_floats(sharing(quantize), sharing(dequantize), operate)


def _first(values: Any) -> Any:
    return np.full(np.shape(values), np.ravel(values)[0]).tolist()


def _halved(x: Any, scheme: Scheme) -> Any:
    return dequantize(x, scheme).astype("float16").astype("float32")


def _ignoring_output(
    name: str, *codes: Any, inputs: Any, output: Any = None, **options: Any
) -> Any:
    return ROUTE.compute(name, *codes, inputs=inputs, output=output and inputs[0], **options)


def _sharing_input(name: str, *codes: Any, inputs: Any, **options: Any) -> Any:
    return ROUTE.compute(name, *codes, inputs=inputs[:1] * len(inputs), **options)


_CONVERSIONS = {
    "ties away from zero": _rounding("half_away"),
    "input through float16": _input(lambda x: x.astype("float16").astype(x.dtype)),
    "infinity to zero": _input(lambda x: np.where(np.isinf(x), np.zeros_like(x), x)),
    "large values change sign": _input(lambda x: np.where(abs(x) > 2.0**31, -x, x)),
    "lowest code unused": _codes(lambda q, x: np.maximum(q, np.iinfo(q.dtype).min + 1)),
    "highest code unused": _codes(lambda q, x: np.minimum(q, np.iinfo(q.dtype).max - 1)),
    "negative codes clamped": _codes(lambda q, x: np.maximum(q, 0)),
    "past a size": _codes(lambda q, x: np.flip(q) if q.size > 1000 else q),
    "past a rank": _codes(lambda q, x: np.flip(q) if q.ndim > 3 else q),
    "Fortran order": _input(lambda x: x.ravel("K").reshape(x.shape)),
    "first scale only": _parameter("scale", _first),
    "first zero point only": _parameter("zero_point", _first),
    "zero point dropped": _parameter("zero_point", lambda z: np.zeros_like(z).tolist()),
    "values through float16": dataclasses.replace(ROUTE, dequantize=_halved),
}
_OPERATORS = {
    "output parameters ignored": dataclasses.replace(ROUTE, compute=_ignoring_output),
    "one scale for both inputs": dataclasses.replace(ROUTE, compute=_sharing_input),
}


def _results(route: Route, op: str, storage: str) -> Iterator[Any]:
    plain = {"storage": storage, "scale": 0.25, "zero_point": 3}
    other = {"storage": storage, "scale": 0.7, "zero_point": 9}
    per_axis = {"storage": storage, "scale": [0.25, 3.3], "zero_point": [3, 20], "axis": 0}
    steps = np.linspace(-600, 600, 9600, endpoint=False, dtype="float32") * np.float32(1.0001)
    edges = np.array([[0.125, 0.625, np.inf], [-np.inf, 3e9, 7000.3]], "float32")
    if op in _ARITHMETIC:
        codes = np.arange(16, dtype=storage).reshape(4, 4)
        output = None if op in ("less", "greater") else other
        yield route.compute(op, codes, codes.T, inputs=[plain, other], output=output)
        return
    for x in (steps.reshape(2, -1), steps[4790:4806].reshape(2, 2, 2, 2), edges, edges.copy("F")):
        for scheme in (plain, per_axis):
            quantizing = op == "quantize"
            yield (
                route.quantize(x, scheme)
                if quantizing
                else route.dequantize(quantize(x, scheme), scheme)
            )


def quantization_mutants() -> Iterator[tuple[str, str, str, Route]]:
    """Name, op, storage type and route."""
    families = ((("quantize", "dequantize"), _CONVERSIONS), (_ARITHMETIC, _OPERATORS))
    for ops, routes in families:
        storages = _STORAGES[:2] if ops is _ARITHMETIC else _STORAGES
        for op, storage in ((op, storage) for op in ops for storage in storages):
            for name, route in routes.items():
                with np.errstate(all="ignore"):
                    pairs = zip(*(_results(r, op, storage) for r in (ROUTE, route)), strict=True)
                    witnessed = not all(np.allclose(a, b, rtol=1e-4, atol=0) for a, b in pairs)
                if witnessed:
                    yield name, op, storage, route
