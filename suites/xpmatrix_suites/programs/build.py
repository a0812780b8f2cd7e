"""Writing graphs, and the record of a family of them."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from xpmatrix.inputs import Fill, seed_of
from xpmatrix.inputs.fill import QUICK
from xpmatrix.model import TOGETHER, Array, Call, Constant, DType, Shape, call, dtype_info
from xpmatrix.model.calls import calls_in, map_arguments
from xpmatrix.ops import Index, require
from xpmatrix.ops.checks import shape_class
from xpmatrix.ops.graph import GraphOp, Graphs, operands_of
from xpmatrix.ops.reference import Invalid
from xpmatrix.oracle.enclosure import Enclosure, each_of
from xpmatrix_suites import linalg, math
from xpmatrix_suites.quantization import conversions

GRAPHS = Graphs((*math.OPS, *linalg.OPS, *conversions.NODES))
FLOATS = ("float32", "float64", "float16")
NUMBERS = (*FLOATS, "int32", "int64")
_AT_QUICK = 16
"""Graphs of each cell, spread evenly over those of the default profile."""

Value: TypeAlias = Call | Array | Constant
"""What an op can take as an array."""


@dataclass(frozen=True)
class Build:
    """The inputs and constants of one graph."""

    fill: Fill
    special: bool = False
    """Its inputs hold zeros, infinities and nan."""

    @property
    def dtype(self) -> str:
        return self.fill.dtype

    @property
    def floating(self) -> bool:
        return dtype_info(self.dtype).floating

    def _plain(self, shape: Shape, dtype: str) -> Array:
        """Of both signs, and so near to 1 that a few ops in a row seldom overflow."""
        if dtype_info(dtype).boolean:
            return self.fill.ordinary(shape, dtype)
        low, high = (0.25, 4) if dtype_info(dtype).floating else (1, 9)
        sizes = self.fill.between(shape, low, high, dtype)
        negative = (self.fill.rng.random(shape) < 0.4) & (not dtype_info(dtype).unsigned)
        return np.where(negative, -sizes, sizes)

    def input(self, shape: Shape, dtype: str = "") -> Array:
        plain = self._plain(shape, dtype or self.dtype)
        if not self.special or not dtype_info(plain).floating:
            return plain
        specials = np.array([np.nan, np.inf, 0, -np.inf, -0.0], plain.dtype)
        places = self.fill.rng.permutation(plain.size)[: min(len(specials), -(-plain.size // 2))]
        plain.flat[places] = specials[: len(places)]
        return plain

    def constant(self, shape: Shape, dtype: str = "") -> Constant:
        return Constant(self._plain(shape, dtype or self.dtype))

    def full(self, shape: Shape, value: float, dtype: str = "") -> Constant:
        return Constant(np.full(shape, value, dtype or self.dtype))

    def beside(self, y: Value) -> Array:
        """A further input of the same form."""
        return self.input(shape_of(y), dtype_of(y))


def value_of(y: Value) -> Array:
    """One lawful result. Raises `Invalid` where the standard fixes none."""
    known = GRAPHS.enclose(y)
    require(isinstance(known, Enclosure), "it is no one array that the standard fixes")
    assert isinstance(known, Enclosure)
    return known.value


def shape_of(y: Value) -> Shape:
    return value_of(y).shape


def dtype_of(y: Value) -> str:
    return value_of(y).dtype.name


def number(y: Value, real: float, whole: int) -> float:
    """The Python scalar that suits the dtype of `y`."""
    return real if dtype_info(value_of(y)).floating else whole


def astype(y: Value, dtype: str) -> Call:
    return call("astype", y, DType(dtype))


def together(*outputs: Value) -> Call:
    return call(TOGETHER, *outputs)


Chain: TypeAlias = Callable[[Build, Value], Value]
"""One or more ops, from one array to the next."""
Sketch: TypeAlias = Callable[[Build], Call]
"""Writes a whole graph. It raises `Invalid` for a dtype that it does not suit."""


def inside(chain: Chain, shape: Shape) -> Sketch:
    """In the middle of a graph, where optimisers rewrite the most."""

    def sketch(b: Build) -> Call:
        inner = chain(b, call("negative", b.input(shape)))
        after = "logical_not" if dtype_of(inner) == "bool" else "negative"
        return call("bitwise_invert" if dtype_info(dtype_of(inner)).unsigned else after, inner)

    return sketch


def placed(chain: Chain, shape: Shape, at_the_end: Shape | None = None) -> Sketch:
    """Once in the middle of a graph and once at its end, since optimisers spare outputs."""
    last = shape if at_the_end is None else at_the_end
    return lambda b: together(inside(chain, shape)(b), chain(b, b.input(last)))


def with_specials(sketch: Sketch) -> Sketch:
    def special(b: Build) -> Call:
        require(b.floating, "integers have no special values")
        return sketch(replace(b, special=True))

    return special


def with_array_constants(sketch: Sketch, shape: Shape) -> Sketch:
    """Each Python float becomes an array of one element, which may add axes to the result."""

    def changed(b: Build) -> Call:
        def array(leaf: Any) -> Any:
            return b.full(shape, leaf) if isinstance(leaf, float) else leaf

        return _rebuilt(sketch(b), lambda node: map_arguments(node, array))

    return changed


def family(
    name: str, sketches: Callable[[], Iterable[Sketch]], dtypes: tuple[str, ...], **fields: Any
) -> GraphOp:
    def sweep(fill: Fill) -> Iterator[Call]:
        numbered = list(enumerate(sketches()))
        if fill.depth == QUICK:
            numbered.sort(key=lambda pair: seed_of(name, fill.dtype, pair[0]))
        made = 0
        for number, sketch in numbered:
            # A sketch need not suit every dtype and shape.
            with contextlib.suppress(Invalid):
                graph = sketch(Build(Fill(fill.dtype, seed_of(name, number), fill.depth)))
                require(all(each_of(GRAPHS.enclose(graph))), "the standard leaves it open")
                yield graph
                if (made := made + 1) == _AT_QUICK and fill.depth == QUICK:
                    return

    return GraphOp(
        name,
        dtypes,
        GRAPHS.reference,
        sweep,
        since="",
        sweep_is_sorted=True,
        classify=_edge_inside,
        shrink=_plainer_nodes,
        vocabulary=GRAPHS.vocabulary,
        graphs=GRAPHS,
        work=30,
        **fields,
    )


def _edge_inside(graph: Call) -> str:
    """Plain inputs may lead to an empty array, or one of high rank."""
    known = (each for node in calls_in(graph) for each in each_of(GRAPHS.enclose(node)))
    return shape_class([each.value for each in known if each and each.value.ndim])


def _plainer_nodes(graph: Call, at: Index) -> Iterator[Call]:
    """With ``negative`` for a node that only has to be there, so that one bug has one example."""
    for old in calls_in(graph):
        operands = [arg for arg in old.args if isinstance(arg, Call | np.ndarray)]
        if operands and old.op not in ("negative", TOGETHER):
            first = min(operands, key=lambda each: not isinstance(each, Call))
            yield replaced(graph, old, call("negative", first))


def replaced(graph: Call, old: Call, new: Call) -> Call:
    """`new` may use what leads to `old`, and nodes that the graph lacks."""
    return _rebuilt(graph, lambda node: new if node is old else node)


def _rebuilt(graph: Call, change: Callable[[Call], Call]) -> Call:
    """With `change` applied to each node. What no change leads to is shared with the `graph`."""
    changed: dict[Call, Call] = {}
    for node in calls_in(graph):
        new = change(node)
        if any(operand in changed for operand in operands_of(new)):
            new = map_arguments(new, lambda x: changed.get(x, x) if isinstance(x, Call) else x)
        if new is not node:
            changed[node] = new
    return changed[graph]
