"""An ONNX model as steps."""

import copy
import functools
import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import onnx
from onnx import helper, numpy_helper

from xpmatrix.backends.dissection.network import Accuracy, Network, Step, Values
from xpmatrix.backends.ndonnx import reference
from xpmatrix.model import Array

_Conditions: TypeAlias = tuple[tuple[Hashable, bool], ...]
_GLUE = ("Cast", "Identity", "Reshape", "Squeeze", "Unsqueeze")
_WITH_BODIES = ("If", "Loop", "Scan", "SequenceMap")
_TYPED_BY_OUTPUT = ("ConstantOfShape", "OneHot", "QuantizeLinear", "Where")


class OnnxNetwork(Network):
    """A runtime cannot be fed a type that NumPy lacks, so nodes that pass one are one step."""

    format = "onnx"

    def __init__(self, model: Any, *, opened: bool = False) -> None:
        self._model = model
        main = onnx.shape_inference.infer_shapes(model).graph
        self._declared = {each.name: each for each in main.input}
        graphs = list(_graphs(main))
        self._types = _types_in(graphs)
        self._constants: dict[str, Any] = {}
        for graph in graphs:
            stored = (
                helper.make_node("Constant", [], [t.name], value=t) for t in graph.initializer
            )
            self._constants |= {n.output[0]: n for n in (*stored, *graph.node) if _is_constant(n)}
        self._nodes: dict[Step, list[Any]] = {}
        inner: dict[str, list[Any]] = {}
        for node, conditions in _in_order(main, opened):
            nodes = [each for name in _reads(node) for each in inner.get(name, ())] + [node]
            if any(self._is_inner(name) for name in node.output):
                inner |= dict.fromkeys(node.output, nodes)
            else:
                self._nodes[replace(self._step(nodes), conditions=conditions)] = nodes
        self.steps = list(self._nodes)
        self.outputs = [each.name for each in main.output]

    def opened(self) -> Network:
        return OnnxNetwork(self._model, opened=True)

    def _dtype(self, name: str) -> np.dtype[Any] | None:
        code = self._types.get(name)
        return helper.tensor_dtype_to_np_dtype(code) if code else None

    def _is_inner(self, name: str) -> bool:
        dtype = self._dtype(name)
        return dtype is not None and dtype.type.__module__ != "numpy"

    def _step(self, nodes: list[Any]) -> Step:
        made = {name for node in nodes for name in node.output}
        read = dict.fromkeys(name for node in nodes for name in _reads(node) if name not in made)
        node = next((each for each in nodes if each.op_type not in _GLUE), nodes[-1])
        target = self._dtype(node.output[0]) if [n.op_type for n in nodes] == ["Cast"] else None
        return Step(
            node.op_type,
            _type_name(node, self._types),
            tuple(name for name in read if not self._is_inner(name)),
            tuple(filter(None, nodes[-1].output)),
            glue=node.op_type in _GLUE,
            family="reduce" if node.op_type.startswith("Reduce") else "",
            casts_to="" if target is None else target.name,
        )

    def declares(self, name: Hashable, array: Array) -> bool:
        return array.dtype.kind not in "OU" and self._types.get(str(name)) == _code(array)

    def known(self, inputs: Sequence[Array]) -> dict[Hashable, Array]:
        values: dict[Hashable, Array] = {f"x{i}": array for i, array in enumerate(inputs)}
        for name, node in self._constants.items():
            values[name] = numpy_helper.to_array(node.attribute[0].t)
        return values

    def cut(
        self, steps: Sequence[Step], outputs: Sequence[Hashable], values: Values
    ) -> tuple[Any, list[Array]]:
        """Inputs are named x0, x1, ..., constants c0, ..., and the rest t0, ..."""
        nodes = list({id(node): node for step in steps for node in self._nodes[step]}.values())
        made = [name for node in nodes for name in node.output if name]
        read = dict.fromkeys(name for node in nodes for name in _reads(node) if name not in made)
        read |= dict.fromkeys(str(name) for name in outputs if name not in made)
        # A constant that was given other values is fed, like any input.
        held = [name for name in read if name in self._constants and self._holds(name, values)]
        fed = [name for name in read if name not in held]
        groups = {"x": fed, "c": held, "t": made}
        new = {n: f"{key}{i}" for key, names in groups.items() for i, n in enumerate(names)}
        graph = helper.make_graph(
            [_renamed(node, new) for node in (*map(self._constants.get, held), *nodes)],
            "model",
            [self._input(name, new[name], values[name]) for name in fed],
            [self._output(str(name), new[str(name)]) for name in outputs],
        )
        domains = {"", *(node.domain for node in nodes)}
        opsets = [each for each in self._model.opset_import if each.domain in domains]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=self._model.ir_version)
        return model, [values[name] for name in fed]

    def _holds(self, name: str, values: Values) -> bool:
        own = numpy_helper.to_array(self._constants[name].attribute[0].t)
        return own.dtype.hasobject or values.get(name, own).tobytes() == own.tobytes()

    def _input(self, name: str, new: str, array: Array) -> Any:
        info = helper.make_tensor_value_info(new, _code(array), array.shape)
        # Named dimensions stay, since an optimiser's fault may depend on them.
        if name in self._declared and self._types[name] == _code(array):
            info.type.CopyFrom(self._declared[name].type)
        return info

    def _output(self, name: str, new: str) -> Any:
        if code := self._types.get(name):
            return helper.make_tensor_value_info(new, code, None)
        return helper.make_empty_tensor_value_info(new)

    def text(self, model: Any) -> str:
        text = str(onnx.printer.to_text(onnx.shape_inference.infer_shapes(model)))
        # The printer elides a constant of fewer than 8 bits, though the parser reads its bytes.
        for node in filter(_is_constant, model.graph.node):
            tensor = node.attribute[0].t
            packed = ",".join(map(str, tensor.int32_data or tensor.raw_data))
            elided = rf"(\b{node.output[0]} = Constant <.*)\.\.\.>"
            text = re.sub(elided, rf"\1 {{{packed}}}>", text)
        return text

    def right(self, step: Step, values: Values) -> list[Array]:
        known = {str(name): values[name] for name in step.inputs}
        for node in self._nodes[step]:
            for name in set(_reads(node)) - known.keys():
                known[name] = numpy_helper.to_array(self._constants[name].attribute[0].t)
            outputs = reference.evaluate(node, known, self._model.opset_import)
            known.update(zip(node.output, outputs, strict=False))
        return [known[str(name)] for name in step.outputs]

    def accuracy(self, step: Step, values: Values) -> Accuracy:
        return reference.accuracy(step.kernel, [values[name] for name in step.inputs])


def kernels_in(model: Any) -> frozenset[tuple[str, str]]:
    """Each operator with its tensors' type, in branches too. Quicker than making the steps."""
    graphs = list(_graphs(onnx.shape_inference.infer_shapes(model).graph))
    types = _types_in(graphs)
    # ndonnx ends every model with an Identity, which computes nothing.
    nodes = (node for graph in graphs for node in graph.node if node.op_type != "Identity")
    return frozenset((n.op_type, _type_name(n, types)) for n in nodes if not _is_constant(n))


def _types_in(graphs: list[Any]) -> dict[str, int]:
    types: dict[str, int] = {}
    for graph in graphs:
        typed = (*graph.input, *graph.value_info, *graph.output)
        types |= {each.name: each.type.tensor_type.elem_type for each in typed}
        types |= {tensor.name: tensor.data_type for tensor in graph.initializer}
    return types


def _type_name(node: Any, types: dict[str, int]) -> str:
    by_output = node.op_type in _TYPED_BY_OUTPUT or not node.input
    return _name_of(types.get(node.output[0] if by_output else node.input[0]))


@functools.cache
def _name_of(code: int | None) -> str:
    if not code:
        return ""
    dtype = helper.tensor_dtype_to_np_dtype(code)
    return "string" if dtype.hasobject else dtype.name


def _code(array: Array) -> int:
    return int(helper.np_dtype_to_tensor_dtype(array.dtype))


def _is_constant(node: Any) -> bool:
    return bool(node.op_type == "Constant" and node.attribute[0].name == "value")


def _subgraphs(node: Any) -> Iterator[Any]:
    return (attribute.g for attribute in node.attribute if attribute.HasField("g"))


def _graphs(graph: Any) -> Iterator[Any]:
    yield graph
    for node in graph.node:
        if node.op_type in _WITH_BODIES:
            yield from (each for sub in _subgraphs(node) for each in _graphs(sub))


def _in_order(
    graph: Any, opened: bool, conditions: _Conditions = ()
) -> Iterator[tuple[Any, _Conditions]]:
    """The nodes that compute, each with the conditions under which it runs."""
    for node in graph.node:
        if opened and node.op_type == "If":
            for branch in node.attribute:
                taken = (*conditions, (node.input[0], branch.name == "then_branch"))
                yield from _in_order(branch.g, opened, taken)
                for result, name in zip(branch.g.output, node.output, strict=True):
                    yield helper.make_node("Identity", [result.name], [name]), taken
        elif not _is_constant(node):
            yield node, conditions


def _reads(node: Any) -> Iterator[str]:
    """Its inputs, and what the bodies of an If or a Loop take from outside."""
    yield from filter(None, node.input)
    for graph in _subgraphs(node):
        own = {each.name for each in (*graph.input, *graph.initializer)}
        own |= {name for inner in graph.node for name in inner.output}
        yield from (name for inner in graph.node for name in _reads(inner) if name not in own)


def _renamed(original: Any, new: dict[str, str]) -> Any:
    node = copy.deepcopy(original)
    pending = [node]
    while pending:
        each = pending.pop()
        each.ClearField("name")
        for names in (each.input, each.output):
            names[:] = [new.get(name, name) for name in names]
        pending += [inner for graph in _subgraphs(each) for inner in graph.node]
    return node
