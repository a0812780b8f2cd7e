"""The ops quantize, dequantize, round_trip and requantize."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from xpmatrix.inputs import Draw, Fill, rounded
from xpmatrix.model import TOGETHER, Array, Call, call
from xpmatrix.ops import Case, Cost, Op
from xpmatrix.oracle.quantization import GRIDS, Affine, Scheme
from . import carry, features, inputs, references
from .features import OTHER_SIGN
from .inputs import Granularity, Values, make_scheme, per_tensor
from .references import DEQUANTIZE, QUANTIZE, REQUANTIZE, TIE_RULE

Ask: TypeAlias = Callable[[Array, Scheme], Call]

_VALUE_CHECKS: dict[str, Values] = {
    "near-ties": inputs.near_ties,
    "zero": inputs.zeros,
    "saturation": inputs.out_of_range,
    "extreme": inputs.huge,
    "special": inputs.infinities,
}
_ROW = (1025,)
_COSTS = (Cost.BASIC, Cost.EXTRA, Cost.THOROUGH)


def _quantize(x: Array, scheme: Scheme) -> Call:
    return call(QUANTIZE, x, scheme)


def _dequantize(codes: Array | Call, scheme: Scheme) -> Call:
    return call(DEQUANTIZE, codes, scheme)


def _round_trip(x: Array | Call, scheme: Scheme) -> Call:
    return _dequantize(call(QUANTIZE, x, scheme), scheme)


def _on(ask: Ask, values: Values, fill: Fill, where: Granularity) -> Call:
    scheme = make_scheme(fill, where)
    return ask(values(fill, scheme, where.shape), scheme)


def _structures(ask: Ask, values: Values, fill: Fill) -> Iterator[Call | Case]:
    """Each granularity, then the limits of both parameters."""
    storage, grid = fill.dtype, GRIDS[fill.dtype]
    plain = per_tensor(storage, 0.5)
    # First a case whose failure is easy to read.
    yield ask(values(fill, plain, (16,)), plain)
    for cost, granularities in inputs.GRANULARITIES.items():
        yield from (Case(_on(ask, values, fill, where), cost=cost) for where in granularities)
    for exponents in inputs.EXTREME_EXPONENTS:
        scheme = make_scheme(fill, exponents=exponents)
        yield Case(ask(values(fill, scheme, _ROW), scheme), "extreme-scale")
    for end, cost in (
        () if grid.fraction_bits else ((grid.high, Cost.BASIC), (grid.low, Cost.EXTRA))
    ):
        scheme = per_tensor(storage, 0.3, end)
        yield Case(ask(values(fill, scheme, _ROW), scheme), "zero-point", cost)
    if storage == "int16":
        for where in (Granularity((4, 9), 0), Granularity((4, 9), 1, 4)):
            scheme = make_scheme(fill, where, offset=True)
            yield Case(ask(values(fill, scheme, where.shape), scheme), "zero-point", Cost.EXTRA)


def _value_sweep(ask: Ask, fill: Fill) -> Iterator[Call | Case]:
    yield from _structures(ask, inputs.in_range, fill)
    for check, values in _VALUE_CHECKS.items():
        yield from (Case(_on(ask, values, fill, Granularity(_ROW)), check, cost) for cost in _COSTS)
    yield ask(np.array([np.nan, 1], np.float32), make_scheme(fill))


def _draw_values(ask: Ask, draw: Draw) -> Call:
    scheme, shape = inputs.draw_scheme(draw)
    values = draw.choice((*[inputs.in_range] * 4, inputs.halfway, *_VALUE_CHECKS.values()))
    return ask(values(draw, scheme, shape), scheme)


def _draw_codes(ask: Ask, draw: Draw) -> Call:
    scheme, shape = inputs.draw_scheme(draw)
    return ask(inputs.any_codes(draw, scheme, shape), scheme)


def _quantize_sweep(fill: Fill) -> Iterator[Call | Case]:
    yield from _value_sweep(_quantize, fill)
    storage, grid = fill.dtype, GRIDS[fill.dtype]
    # The first tie above an even code of 1 or more, so that the two rules differ on it.
    first = 1 + 0.5 ** (grid.fraction_bits + 1) if grid.fraction_bits else 2.5
    # An odd zero point tells rounding before it is added from rounding after.
    odd = 0 if inputs.is_symmetric(storage) else (grid.low + grid.high) // 2 | 1
    eighths = per_tensor(storage, 1 / 8, odd)
    for x, scheme in (
        (np.array([first], np.float32), per_tensor(storage, 1)),
        (inputs.halfway(fill, eighths, _ROW), eighths),
    ):
        yield Case(call(TOGETHER, _quantize(x, scheme), call(TIE_RULE)), "ties")
    scheme = make_scheme(fill)
    on_grid = Affine(scheme, ()).real(grid.codes()).astype(np.float32)
    yield Case(_quantize(on_grid, scheme), "all-codes", Cost.EXTRA)


def _dequantize_sweep(fill: Fill) -> Iterator[Call | Case]:
    yield from _structures(_dequantize, inputs.any_codes, fill)
    yield Case(_dequantize(inputs.all_codes(fill.dtype), make_scheme(fill)), "all-codes")
    # The zero point and the code above it show both parameters as the model holds them.
    scheme = make_scheme(fill)
    pair = np.array([0, 1]) + scheme["zero_point"]
    yield Case(_dequantize(pair.astype(GRIDS[fill.dtype].carrier), scheme), "parameters")


def _round_trip_sweep(fill: Fill) -> Iterator[Call | Case]:
    yield from _value_sweep(_round_trip, fill)
    for cost in _COSTS:
        scheme = make_scheme(fill)
        returned = call(QUANTIZE, _dequantize(inputs.all_codes(fill.dtype), scheme), scheme)
        yield Case(returned, "all-codes", cost)
        yield Case(
            _round_trip(np.sort(inputs.near_ties(fill, scheme, _ROW), stable=True), scheme),
            "order",
            cost,
        )
    coarse, fine = per_tensor(fill.dtype, 1), per_tensor(fill.dtype, 0.1)
    for first, second in ((coarse, fine), (fine, coarse)):
        x = inputs.in_range(fill, fine, _ROW)
        yield Case(_round_trip(_round_trip(x, first), second), "chained")


def _requantize(fill: Fill, storage: str, codes: Array, source: Scheme) -> Call:
    """To about the same range in `storage`, so that only some of the codes saturate."""
    old, new = GRIDS[source["storage"]], GRIDS[storage]
    factor = float(rounded.exp2(fill.rng.uniform(-1, 2)))
    stretch = factor * (old.high - old.low) / (new.high - new.low)
    zero_point = make_scheme(fill, storage=storage)["zero_point"]
    target = per_tensor(storage, np.mean(source["scale"]) * stretch, zero_point)
    return call(REQUANTIZE, codes, source, target)


def _requantize_sweep(fill: Fill) -> Iterator[Call | Case]:
    storage, other = fill.dtype, OTHER_SIGN[fill.dtype]
    yield from _structures(partial(_requantize, fill, other), inputs.any_codes, fill)
    codes, source = inputs.all_codes(storage), make_scheme(fill)
    yield Case(_requantize(fill, other, codes, source), "all-codes")
    yield Case(_requantize(fill, storage, codes, source), "same-storage")
    resized = "int8" if storage.endswith("16") else "int16"
    yield Case(_requantize(fill, resized, codes, source), "other-width")
    if not inputs.is_symmetric(storage):
        shifted = source["zero_point"] + GRIDS[other].low - GRIDS[storage].low
        yield call(REQUANTIZE, codes, source, per_tensor(other, source["scale"], shifted))


def _draw_requantize(draw: Draw) -> Call:
    target = draw.choice([OTHER_SIGN[draw.dtype]] * len(GRIDS) + list(GRIDS))
    return _draw_codes(partial(_requantize, draw, target), draw)


FIELDS: dict[str, Any] = {
    "since": "",
    "tests_transport": True,
    "own_route": True,
    "random_share": 0.5,
    "varies_all": False,
}
"""Of every record of the suite."""


def conversion(name: str, sweep: Any, draw: Callable[[Draw], Call], *ops: str, **own: Any) -> Op:
    """`ops` are those that its calls hold."""
    fields = {"dtypes": tuple(GRIDS), "reference": references.chained, **FIELDS, **own}
    fields |= {"classify": features.check_of, "shrink": features.simpler}
    fields |= {"section": "conversions", "vocabulary": frozenset(ops)}
    return Op(name, sweep=sweep, draw=draw, **fields)


NODES = (
    conversion(
        "quantize",
        _quantize_sweep,
        partial(_draw_values, _quantize),
        QUANTIZE,
        TIE_RULE,
        carry=carry.quantized,
    ),
    conversion(
        "dequantize",
        _dequantize_sweep,
        partial(_draw_codes, _dequantize),
        DEQUANTIZE,
        carry=carry.dequantized,
    ),
)
"""Those that can stand in a graph of the standard's ops."""
OPS = (
    *NODES,
    conversion(
        "round_trip", _round_trip_sweep, partial(_draw_values, _round_trip), QUANTIZE, DEQUANTIZE
    ),
    conversion("requantize", _requantize_sweep, _draw_requantize, REQUANTIZE),
)
