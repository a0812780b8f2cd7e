"""From a program to a Circle model, by tracing it."""

import contextlib
from dataclasses import dataclass

import numpy as np

from xpmatrix.backends.dissection.network import Network, Undefined
from xpmatrix.backends.evaluation import Flattened, Library, evaluate
from xpmatrix.backends.models import Model
from xpmatrix.backends.onert.array import Tracer
from xpmatrix.backends.onert.errors import NoRoute
from xpmatrix.backends.onert.graph import Graph, Tensor
from xpmatrix.backends.onert.interpreter import interpret
from xpmatrix.backends.onert.network import CircleNetwork
from xpmatrix.backends.onert.runtime import MAX_RANK, filler_like
from xpmatrix.backends.onert.writer import write
from xpmatrix.model import Answer, Array
from xpmatrix.model.errors import Refused
from xpmatrix.model.program import Program


def trace(program: Program, library: Library) -> tuple[Graph, Flattened, list[int]]:
    """The graph, with the `result` and the `changed` inputs of a `Model`."""
    inputs = [Tensor(array.shape, array.dtype.name) for array in program.inputs]
    handed = [Tracer(tensor) for tensor in inputs]
    result = evaluate(program, library, handed)
    changed = [i for i, array in enumerate(handed) if array.tensor is not inputs[i]]
    outputs = [array.tensor for array in (*result.arrays, *(handed[i] for i in changed))]
    return Graph(inputs, outputs), result, changed


@dataclass(frozen=True, kw_only=True)
class CircleModel(Model):
    """Its last outputs are the conditions computed on the way, so that they can be checked."""

    graph: Graph

    def network(self) -> Network:
        return CircleNetwork(self.graph)

    def answer(self, inputs: list[Array], outputs: list[Array]) -> Answer:
        """A bool that no kernel wrote is made wrong, so that it cannot pass by chance."""
        if not any(output.dtype == bool and _unwritten_bools(output).any() for output in outputs):
            return super().answer(inputs, outputs)
        count = len(self.result.arrays) + len(self.changed)
        if any(_unwritten_bools(condition).any() for condition in outputs[count:]):
            # What was chosen by an unwritten condition is as good as unwritten itself.
            outputs = [filler_like(output) for output in outputs]
        # The filler reads as True, which may be the answer; the opposite of the answer never is.
        with contextlib.suppress(Undefined):
            for position, right in enumerate(interpret(self.content, inputs)[:count]):
                if right.dtype == bool and right.shape == (got := outputs[position]).shape:
                    outputs[position] = np.where(_unwritten_bools(got), ~right, got)
        return super().answer(inputs, outputs)


def _unwritten_bools(truths: Array) -> Array:
    """Which bools are neither false nor true, and so come from memory that no kernel wrote."""
    return truths.view(np.uint8) > 1


def build_model(program: Program, library: Library) -> CircleModel:
    graph, result, changed = trace(program, library)
    inner = (tensor for node in graph.nodes for tensor in node.outputs)
    conditions = [t for t in inner if t.dtype == "bool" and t not in graph.outputs]
    with_conditions = Graph(graph.inputs, [*graph.outputs, *conditions])
    content = _write(with_conditions) if graph.outputs else None
    kernels = frozenset((step.kernel, step.dtype) for step in CircleNetwork(graph).steps)
    return CircleModel(content, result, changed, kernels, graph.route(), graph=with_conditions)


def _write(graph: Graph) -> bytes:
    try:
        if any(len(tensor.shape) > MAX_RANK for tensor in (*graph.inputs, *graph.outputs)):
            raise NoRoute(f"onert's C API holds at most {MAX_RANK} dimensions")
        return write(graph)
    except NoRoute as error:
        raise Refused.by(error, "build") from error
