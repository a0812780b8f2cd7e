"""Random graphs. Each node comes from a record's own arguments, or is a commonly fused step."""

import contextlib
import functools
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np

from xpmatrix.inputs import Draw
from xpmatrix.model import Array, Call, Constant, Shape, dtype_info, walk
from xpmatrix.model.calls import arrays_in, calls_in, map_arguments
from xpmatrix.ops import Op, require
from xpmatrix.ops.argument import Features, RandomChooser, bind, build
from xpmatrix.ops.graph import operands_of
from xpmatrix.oracle.enclosure import Enclosure
from .build import GRAPHS, NUMBERS, Build, Value, family, together, value_of
from .quantized import ROUND_TRIPS
from .steps import STEPS

T = TypeVar("T")
FEWEST_NODES, MOST_NODES = 2, 12
_TRIES = 3
_MOST_ELEMENTS = 600
_LARGEST_SCALAR = 2**14
_SHAPES = [(3, 4), (4, 4), (2, 3, 4), (3, 3, 3), (7,), (2, 1, 3), (2, 3, 2, 2), (17, 9)]
_EDGE_SHAPES = [(), (1,), (0, 3), (2, 1, 2, 1, 2)]


class _FixedShapes(RandomChooser):
    """Chooses the arguments that suit the shapes of arrays that exist already."""

    def __init__(self, draw: Draw, record: Op, shapes: Mapping[str, Shape]) -> None:
        super().__init__(draw, tuple(d for d in record.partners(draw.dtype) if d in NUMBERS))
        self._settled = {f"{name} shape": shape for name, shape in shapes.items()}

    def decide(self, name: str, offered: Features[T], anywhere: Callable[[Draw], T] | None) -> Any:
        if name in self._settled:
            return self._settled[name]
        if name in ("values", "device", "copy"):
            return next(iter(offered.values()))[0]
        return super().decide(name, offered, anywhere)


@functools.cache
def records_for(dtype: str, *, opening: bool = False) -> list[Op]:
    """Those that take any array of this dtype; or those that settle their own, to open a graph."""
    records = GRAPHS.records.values()
    usable = (op for op in records if dtype in op.dtypes and not (op.mutates or op.needs))
    usable = (op for op in usable if op.arguments)
    return [op for op in usable if any(argument.operand for argument in op.arguments) != opening]


def _call_of(draw: Draw, record: Op, shapes: Mapping[str, Shape]) -> Call:
    chooser = _FixedShapes(draw, record, shapes)
    made = record.constrain(chooser.fill, build(record.name, record.arguments, chooser))
    plain = GRAPHS.record_of(made) is record and not operands_of(made)
    require(plain and not record.capability(made), "not every backend need take the call")
    # What a huge scalar does is the op's own cell's to find. It may take a backend a minute.
    require(all(abs(x) <= _LARGEST_SCALAR for x in made.args if type(x) is int), "it is huge")
    return made


def from_record(draw: Draw, record: Op, source: Value, earlier: list[Value]) -> Call:
    """A call on `source`. Its other arrays are inputs, constants or `earlier` results."""
    like = value_of(source)
    first = next(argument for argument in record.arguments if argument.operand)
    ranks = range(getattr(first, "min_rank", 0), getattr(first, "max_rank", like.ndim) + 1)
    require(like.ndim in ranks, "the op takes no array of this rank")
    made = _call_of(draw.of(like.dtype.name), record, {first.name: like.shape})
    # Where the record settles both operands at once, the one that it made has to do.
    given = bind(record.arguments, made).get(first.name)
    arrays = [x for x in (*walk(given), *walk(made)) if _same_form(x, like)]
    require(arrays, "the call has no place for the array")
    placed: dict[int, Value] = {id(arrays[0]): source}

    def place(leaf: Any) -> Any:
        if isinstance(leaf, np.ndarray) and id(leaf) not in placed:
            fitting = [each for each in earlier if _same_form(leaf, value_of(each))]
            options: list[Value] = [leaf, Constant(leaf), *fitting[-3:]]
            placed[id(leaf)] = draw.choice(options)
        return placed.get(id(leaf), leaf)

    return map_arguments(made, place)


def _same_form(leaf: Any, like: Array) -> bool:
    return isinstance(leaf, np.ndarray) and (leaf.shape, leaf.dtype) == (like.shape, like.dtype)


def _next(draw: Draw, b: Build, values: list[Value]) -> Value:
    # Mostly the last result, so that the graph is deep.
    source = values[-1 - draw.choice([0, 0, 0, *range(len(values))])]
    dtype = value_of(source).dtype.name
    if len(values) == 1 and draw.integer(0, 3) == 3:
        node: Value = _call_of(draw, draw.choice(records_for(dtype, opening=True)), {})
        require(arrays_in(node), "a runtime would fold all that follows")
    elif dtype == "float32" and draw.integer(0, 11) == 11:
        node = draw.choice(ROUND_TRIPS)(b, source)
    elif draw.boolean() and dtype in NUMBERS:
        node = draw.choice(list(STEPS.values()))(b, source)
    else:
        node = from_record(draw, draw.choice(records_for(dtype)), source, values)
    result, known = value_of(node), GRAPHS.enclose(node)
    assert isinstance(known, Enclosure)
    require(result.size <= _MOST_ELEMENTS and not dtype_info(result).complex, "it is unwieldy")
    # After a node whose result is mostly open or nan, no later one could show a fault.
    telling = known.judged & (b.special | np.isfinite(result))
    require(not result.size or telling.mean() >= 0.5, "it tells too little")
    return node


def _graph(draw: Draw) -> Call:
    b = Build(draw, special=draw.integer(0, 7) == 7)
    values: list[Value] = [b.input(draw.choice(_SHAPES * 3 + _EDGE_SHAPES))]
    wanted = draw.integer(FEWEST_NODES, MOST_NODES)
    for _ in range(_TRIES * wanted):
        # A record may fail in any way on a shape that it would never have chosen.
        with (
            contextlib.suppress(ValueError, IndexError, ArithmeticError),
            np.errstate(all="ignore"),
        ):
            grown = [*values, _next(draw, b, values)]
            values = grown if len(calls_in(grown)) <= wanted else values
        if len(calls_in(values)) == wanted:
            break
    nodes = calls_in(values)
    require(len(nodes) >= FEWEST_NODES, "too few ops go together")
    used = {operand for node in nodes for operand in operands_of(node)}
    return together(*(node for node in nodes if node not in used or draw.integer(0, 7) == 7))


OPS = (family("random", tuple, NUMBERS, draw=_graph, random_share=8, section="random"),)
