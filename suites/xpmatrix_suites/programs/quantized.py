"""Steps between quantize and dequantize nodes, which runtimes move, drop or fuse."""

import functools
import itertools
from collections.abc import Iterator

from xpmatrix.model import Call, call
from xpmatrix.ops import require
from xpmatrix.oracle.quantization import GRIDS, Scheme
from xpmatrix_suites.quantization.inputs import per_tensor
from xpmatrix_suites.quantization.references import DEQUANTIZE, QUANTIZE
from .build import Build, Chain, Sketch, Value, dtype_of, family, placed, shape_of, together
from .pairs import CUBE, SQUARE
from .steps import MOVES, STEPS, applying, chain

_STORAGES = ("uint8", "int8", "int16")
_OF_TWO = ("add", "subtract", "multiply", "maximum", "matmul", "concat", "where")


def _scheme(storage: str, low: float, high: float) -> Scheme:
    """For values between these; int16 is symmetric, as converters make it."""
    grid = GRIDS[storage]
    if storage == "int16":
        return per_tensor(storage, max(-low, high) / grid.high)
    scale = (high - low) / (grid.high - grid.low)
    return per_tensor(storage, scale, round(grid.low - low / scale))


def _round_trip(scheme: Scheme, b: Build, y: Value) -> Call:
    require(dtype_of(y) == "float32", "only float32 is quantized here")
    return call(DEQUANTIZE, call(QUANTIZE, y, scheme), scheme)


def within(storage: str, low: float, high: float) -> Chain:
    return functools.partial(_round_trip, _scheme(storage, low, high))


def _per_axis(storage: str, axis: int) -> Chain:
    def step(b: Build, y: Value) -> Call:
        require(-len(shape_of(y)) <= axis < len(shape_of(y)), "it has no such axis")
        each = [_scheme(storage, -4.5 - at, 4.5 + at / 2) for at in range(shape_of(y)[axis])]
        lists = {key: [one[key] for one in each] for key in ("scale", "zero_point")}
        return _round_trip({"storage": storage, **lists, "axis": axis}, b, y)

    return step


def _with_another(name: str, other: Chain) -> Chain:
    def step(b: Build, y: Value) -> Call:
        second = other(b, b.beside(y))
        if name == "where":
            return call(name, b.input(shape_of(y), "bool"), y, second)
        return call(name, [y, second], axis=0) if name == "concat" else call(name, y, second)

    return step


def _logistic(b: Build, y: Value) -> Call:
    return call("divide", 1.0, call("add", call("exp", call("negative", y)), 1.0))


def _shared(first: Chain, second: Chain) -> Sketch:
    """One dequantized result has several users, and is an output too."""

    def sketch(b: Build) -> Call:
        y = first(b, b.input(SQUARE))
        return together(y, *(second(b, STEPS[name](b, y)) for name in ("relu", "transpose")))

    return sketch


def _chains(storage: str) -> Iterator[Chain]:
    usual, wide, narrow, positive = (
        within(storage, *ends) for ends in ((-4.2, 4.6), (-9, 7), (-1, 2), (0, 6))
    )
    for step in (*STEPS.values(), _logistic):
        yield from (chain(usual, step, last) for last in (usual, wide))
        yield from (chain(usual, step), chain(step, usual))
    # A clip may be dropped only where the codes saturate at its bounds.
    bounds = ((0.0, None), (0.0, 6.0), (0.0, 3.0), (-1.0, 2.0), (-0.9, 2.0), (-1.0, 1.9))
    for ends, last in itertools.product(bounds, (usual, narrow, positive)):
        yield chain(applying("clip", *ends), last)
    for name, other, last in itertools.product(_OF_TWO, (usual, wide), (usual, wide)):
        yield chain(usual, _with_another(name, other), last)
    for pair in itertools.product((usual, wide, narrow), repeat=2):
        yield chain(*pair)
    yield from (chain(usual, within(other, -4.2, 4.6)) for other in _STORAGES)
    for axis, move in itertools.product((0, 1, -1), MOVES.values()):
        along = _per_axis(storage, axis)
        yield from (chain(along, move), chain(move, along), chain(move, along, move))


def _sketches() -> Iterator[Sketch]:
    for storage in _STORAGES:
        yield from (placed(each, CUBE, SQUARE) for each in _chains(storage))
        yield _shared(within(storage, -4.2, 4.6), within(storage, -9, 7))


ROUND_TRIPS = tuple(within(storage, -9, 7) for storage in _STORAGES)
OPS = (family("quantized", _sketches, ("float32",), section="rewrites"),)
