"""Changes to an ONNX graph that change its meaning, as a frontend or an optimiser might make."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper


@dataclass(frozen=True)
class Rewrite:
    operator: str
    change: Callable[[Any], list[Any]]
    """From a node of `operator`, which it may alter, to the nodes in its place."""
    adds: tuple[str, ...] = ()

    def __call__(self, model: Any) -> Any:
        changed = onnx.ModelProto()
        changed.CopyFrom(model)
        self._apply(changed.graph)
        return changed

    def _apply(self, graph: Any) -> None:
        nodes = []
        for node in graph.node:
            for inner in subgraphs(node):
                self._apply(inner)
            nodes += self.change(node) if node.op_type == self.operator else [node]
        graph.ClearField("node")
        graph.node.extend(nodes)


def subgraphs(node: Any) -> Iterator[Any]:
    return (each.g for each in node.attribute if each.type == onnx.AttributeProto.GRAPH)


def operator(old: str, new: str) -> Rewrite:
    def change(node: Any) -> list[Any]:
        node.op_type = new
        return [node]

    return Rewrite(old, change, (new,))


def attribute(name: str, key: str, new: Callable[[Any], Any]) -> Rewrite:
    def change(node: Any) -> list[Any]:
        for each in node.attribute:
            if each.name == key:
                each.CopyFrom(helper.make_attribute(key, new(helper.get_attribute_value(each))))
        return [node]

    return Rewrite(name, change)


def constant(kind: str, new: Callable[[Any], Any]) -> Rewrite:
    """Changes each 0-d constant of a kind of dtype."""

    def changed(tensor: Any) -> Any:
        value = numpy_helper.to_array(tensor)
        if value.ndim or value.dtype.kind != kind:
            return tensor
        return numpy_helper.from_array(np.asarray(new(value)).astype(value.dtype))

    return attribute("Constant", "value", changed)


def swapped(name: str) -> Rewrite:
    """The last two operands change places."""

    def change(node: Any) -> list[Any]:
        node.input[-2], node.input[-1] = node.input[-1], node.input[-2]
        return [node]

    return Rewrite(name, change)


def dropped(name: str) -> Rewrite:
    return Rewrite(name, lambda node: [helper.make_node("Identity", node.input[:1], node.output)])


def cast_through(name: str, own: str, other: str) -> Rewrite:
    """The first operand goes to the dtype `other`, and back to its `own`."""

    def cast(source: str, target: str, dtype: str) -> Any:
        to = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        return helper.make_node("Cast", [source], [target], to=to)

    def change(node: Any) -> list[Any]:
        x, there, back = node.input[0], f"{node.output[0]}_there", f"{node.output[0]}_back"
        node.input[0] = back
        return [cast(x, there, other), cast(there, back, own), node]

    return Rewrite(name, change, ("Cast",))
