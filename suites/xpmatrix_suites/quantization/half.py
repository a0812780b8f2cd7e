"""Conversions from and to half precision. Its values travel as float32, through a cast."""

import functools
from collections.abc import Iterator

import numpy as np

from xpmatrix.dtypes._standard import HALF
from xpmatrix.inputs import Draw, Fill
from xpmatrix.model import Array, Call, call, dtype_info
from xpmatrix.ops import Case, Cost, Op, require
from xpmatrix.oracle import Expectation
from xpmatrix.oracle.quantization import GRIDS, TIE_RULES, Affine, Between, Scheme, quotient
from . import inputs
from .conversions import conversion
from .inputs import Granularity
from .references import DEQUANTIZE, QUANTIZE, real_values

_STORAGES = ("int8", "uint8", "int16", "uint16")
_EXPONENTS = (-10, -2)
"""Of scales. With any code the value is a normal float16."""
_GRANULARITIES = (Granularity((33,)), Granularity((5, 5, 5), -2), Granularity((4, 64), 1, 16))


def _rounded(values: Array, real: str) -> Array:
    """To the digits of the type, in one step, whatever the size."""
    digits = dtype_info(real).limits.nmant + 1
    fraction, exponent = np.frexp(np.asarray(values, np.float64))
    return np.asarray(np.ldexp(np.rint(np.ldexp(fraction, digits)), exponent - digits))


def _reference(asked: Call) -> Expectation:
    """ONNX computes in the scale's own type; computing in single is lawful too."""
    x, scheme, real = asked.args
    affine = Affine(scheme, x.shape)
    require((affine.scale.astype(real) == affine.scale).all(), f"the scale is no {real}")
    if asked.op == DEQUANTIZE:
        exact, steps = real_values(x, scheme), _rounded(x - affine.zero_point, real)
        ways = [_rounded(each, real) for each in (exact, exact.astype("f4"), steps * affine.scale)]
        return Between((np.min(ways, axis=0), np.max(ways, axis=0)), "float32")
    require(x.dtype == "float32" and (x.astype(real) == x).all(), f"the values are no {real}")
    require(np.isfinite(x).all(), "the cells of float32 try those")
    grid, values = affine.grid, x.astype(np.float64)
    narrow = _rounded(quotient(values, affine.scale), real)
    own = [grid.nearest(narrow, rule) + affine.zero_point for rule in TIE_RULES]
    codes = np.clip([*affine.codes(values, tuple(TIE_RULES)), *own], grid.low, grid.high)
    return Between((codes.min(axis=0), codes.max(axis=0)), grid.carrier)


def _with_rounded_scale(scheme: Scheme, real: str) -> Scheme:
    return {**scheme, "scale": _rounded(scheme["scale"], real).tolist()}


def _ask(op: str, real: str, fill: Fill, where: Granularity) -> Call:
    scheme = _with_rounded_scale(inputs.make_scheme(fill, where, exponents=_EXPONENTS), real)
    if op == DEQUANTIZE:
        return call(op, inputs.any_codes(fill, scheme, where.shape), scheme, real)
    return call(
        op, inputs.in_range(fill, scheme, where.shape).astype(real).astype("f4"), scheme, real
    )


def _sweep(op: str, real: str, fill: Fill) -> Iterator[Call | Case]:
    yield from (_ask(op, real, fill, where) for where in _GRANULARITIES)
    scheme = _ask(op, real, fill, _GRANULARITIES[0]).args[1]
    if op == DEQUANTIZE:
        yield Case(call(op, inputs.all_codes(fill.dtype), scheme, real), "all-codes")
        return
    every = np.arange(2**16, dtype="uint16").view(real).astype("float32")
    steps = abs(every.astype(np.float64)) / scheme["scale"]
    inside = steps <= GRIDS[fill.dtype].high - GRIDS[fill.dtype].low
    yield call(op, every[inside], scheme, real)
    yield Case(call(op, every[~inside & np.isfinite(every)], scheme, real), cost=Cost.EXTRA)


def _draw(op: str, real: str, draw: Draw) -> Call:
    shape = draw.shape(1, min_side=1)
    return _ask(op, real, draw, Granularity(shape, draw.choice((None, draw.axis(len(shape))))))


def _record(op: str, real: str) -> Op:
    sweep, draw = functools.partial(_sweep, op, real), functools.partial(_draw, op, real)
    name = f"{op.partition(':')[2]}.{real}"
    return conversion(name, sweep, draw, op, dtypes=_STORAGES, reference=_reference)


OPS = tuple(_record(op, real) for op in (QUANTIZE, DEQUANTIZE) for real in HALF)
