"""Each idiom with one change, which a pattern that skips a check still takes for the idiom."""

import functools
from collections.abc import Iterator
from dataclasses import replace

from xpmatrix.inputs import Fill
from xpmatrix.inputs.fill import DEFAULT
from xpmatrix.model import Call, call
from xpmatrix.model.calls import calls_in
from .build import Build, Sketch, Value, family, replaced, together
from .idioms import IDIOMS
from .steps import STEPS, chain

_DTYPE = "float32"
_ALIKE = (
    ("add", "subtract", "multiply", "divide", "maximum"),
    ("sum", "mean", "max", "min"),
    ("exp", "tanh", "sqrt", "abs"),
)
_BEFORE = [
    chain(*map(STEPS.__getitem__, names))
    for names in (("add",), ("add a bias",), ("add", "add a bias"), ("scale",), ("transpose",))
] + [chain(STEPS["matmul from the left"], STEPS[name]) for name in ("scale", "add", "add a bias")]
"""What runtimes fuse with an idiom that follows: a residual, a bias, the scores of attention."""


def _other_operands(b: Build, operand: Value | float) -> list[Value | float]:
    if isinstance(operand, float):
        return [-operand, 100 * operand]
    return [b.beside(operand), call("multiply", operand, 0.5)]


def _changes(b: Build, node: Call) -> Iterator[Call]:
    alike = next((names for names in _ALIKE if node.op in names), ())
    yield from (replace(node, op=name) for name in alike if name != node.op)
    if len(node.args) == 2:
        yield replace(node, args=node.args[::-1])
    for place, operand in enumerate(node.args):
        for other in _other_operands(b, operand):
            yield replace(node, args=(*node.args[:place], other, *node.args[place + 1 :]))
    yield call("positive", next(each for each in node.args if not isinstance(each, float)))


def _near_misses(usual: Sketch, b: Build) -> Iterator[Call]:
    graph = usual(b).args[0]
    # The first and the last node only keep the idiom from the ends of the graph.
    first, *nodes, _ = calls_in(graph)
    yield from (replaced(graph, node, new) for node in nodes for new in _changes(b, node))
    yield from (together(graph, node) for node in nodes)
    x = first.args[0]
    for before in _BEFORE:
        start = before(b, x)
        assert isinstance(start, Call)
        fed = replaced(graph, first, start)
        yield from (fed, together(fed, start))


def _sketches() -> Iterator[Sketch]:
    for number, sketches in enumerate(IDIOMS.values()):
        for graph in _near_misses(next(sketches()), Build(Fill(_DTYPE, number, DEFAULT))):
            yield functools.partial(lambda graph, b: graph, graph)


OPS = (family("near_misses", _sketches, (_DTYPE,), section="idioms"),)
