"""The real runtimes, with one kernel or the optimiser spoilt.

A model is cut at each use of the kernel. The real runtime computes every piece, and the kernel's
output is changed on its way to the next.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import onnx
from onnx import helper, numpy_helper

from benchmarks.planted.effects import WrongKernel
from benchmarks.planted.rewrites import Rewrite, subgraphs
from xpmatrix.backends.models import Session
from xpmatrix.backends.ndonnx.runtimes import OnnxRuntime
from xpmatrix.backends.onert.graph import Graph
from xpmatrix.backends.onert.interpreter import known_values, read
from xpmatrix.backends.onert.runtime import Onert
from xpmatrix.backends.onert.writer import write
from xpmatrix.model import Array


@dataclass(frozen=True)
class WrongOptimiser(OnnxRuntime):
    rewrite: Rewrite | None = None

    def load(self, model: Any) -> Session:
        return super().load(self._rewritten(model))

    def optimised(self, model: Any) -> Any:
        return super().optimised(self._rewritten(model))

    def _rewritten(self, model: Any) -> Any:
        return self.rewrite(model) if self.rewrite and self.optimisation != "none" else model


@dataclass(frozen=True)
class WrongOnnxKernel(OnnxRuntime):
    kernel: WrongKernel | None = None

    def load(self, model: Any) -> Session:
        real = super().load(model)
        # Kernels run what the optimiser leaves.
        left = model if self.optimisation == "none" else self.optimised(model)
        if self.kernel is None or not _holds(left.graph, self.kernel.name):
            return real
        pieces = _Pieces(left, self.kernel, OnnxRuntime(optimisation="none").load)
        return lambda feed: pieces.run(left.graph, feed)


class _Pieces:
    def __init__(self, model: Any, kernel: WrongKernel, load: Callable[[Any], Session]) -> None:
        self._model, self._kernel, self._load = model, kernel, load
        self._sessions: dict[tuple[str, ...], Session] = {}

    def run(self, graph: Any, outer: dict[str, Array]) -> list[Array]:
        values = {each.name: numpy_helper.to_array(each) for each in graph.initializer} | outer
        waiting: list[Any] = []
        for node in graph.node:
            if node.op_type == self._kernel.name:
                self._compute([*waiting, node], values)
                right, operands = ([values[n] for n in s if n] for s in (node.output, node.input))
                outputs = self._kernel.outputs(right, operands)
            elif node.op_type == "If" and any(
                _holds(g, self._kernel.name) for g in subgraphs(node)
            ):
                self._compute(waiting, values)
                taken = "then_branch" if values[node.input[0]].item() else "else_branch"
                outputs = self.run(helper.get_node_attr_value(node, taken), values)
            else:
                waiting.append(node)
                continue
            values.update(zip(filter(None, node.output), outputs, strict=True))
            waiting = []
        self._compute(waiting, values)
        return [values[output.name] for output in graph.output]

    def _compute(self, nodes: list[Any], values: dict[str, Array]) -> None:
        if not nodes:
            return
        made = tuple(name for node in nodes for name in node.output if name)
        feed = {name: values[name] for name in _read(nodes) if name in values}
        if made not in self._sessions:
            inputs = [
                helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), None)
                for name, x in feed.items()
            ]
            outputs = [onnx.ValueInfoProto(name=name) for name in made]
            piece = helper.make_model(
                helper.make_graph(nodes, "piece", inputs, outputs),
                opset_imports=self._model.opset_import,
                ir_version=self._model.ir_version,
            )
            self._sessions[made] = self._load(piece)
        values.update(zip(made, self._sessions[made](feed), strict=True))


def _holds(graph: Any, operator: str) -> bool:
    return any(
        node.op_type == operator or any(_holds(inner, operator) for inner in subgraphs(node))
        for node in graph.node
    )


def _read(nodes: Sequence[Any]) -> Iterator[str]:
    for node in nodes:
        yield from node.input
        for inner in subgraphs(node):
            yield from _read(inner.node)


@dataclass(frozen=True)
class WrongCircleKernel(Onert):
    kernel: WrongKernel | None = None

    def run(self, model: bytes, inputs: Sequence[Array]) -> list[Array]:
        graph, real = read(model), super().run
        cuts = [node for node in graph.nodes if self.kernel and node.builtin == self.kernel.name]
        if self.kernel is None or not cuts:
            return real(model, inputs)
        given = dict(zip(graph.inputs, inputs, strict=True))

        def computed(tensors: Sequence[Any]) -> list[Array]:
            values = known_values(graph, inputs) | given
            if missing := list(dict.fromkeys(t for t in tensors if t not in values)):
                outputs = real(write(Graph(list(given), missing)), list(given.values()))
                values.update(zip(missing, outputs, strict=True))
            return [values[tensor] for tensor in tensors]

        for node in cuts:
            outputs = self.kernel.outputs(computed(node.outputs), computed(node.inputs))
            for tensor, output in zip(node.outputs, outputs, strict=True):
                tensor.shape, given[tensor] = output.shape, output
        return computed(graph.outputs)
