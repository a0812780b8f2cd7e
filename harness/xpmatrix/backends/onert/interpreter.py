"""The reference runtime: a Circle model read by the schema's own code, and evaluated with NumPy.

It yields no reported result. It shows what a model means, to test lowerings and to assign blame.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from circle_schema import circle

from xpmatrix.backends.dissection.network import Undefined
from xpmatrix.backends.onert.graph import Graph, Node, Quantization, Tensor
from xpmatrix.backends.onert.kernels import KERNELS
from xpmatrix.backends.onert.runtime import CircleRuntime
from xpmatrix.backends.onert.writer import BUILTINS, TENSOR_TYPES
from xpmatrix.model import Array, dtype_info
from xpmatrix.model.dtype import storage_dtype
from xpmatrix.model.errors import HarnessBug
from xpmatrix.model.outcome import HARNESS

_BUILTIN_NAMES = {code: name for name, code in BUILTINS.items()}
_DTYPE_NAMES = {code: name for name, code in TENSOR_TYPES.items()}


class Interpreter(CircleRuntime):
    name = HARNESS

    def run(self, model: bytes, inputs: Sequence[Array]) -> list[Array]:
        return interpret(model, inputs)

    def kernels(self) -> tuple[str, ...]:
        return tuple(sorted(BUILTINS))


def interpret(model: bytes, inputs: Sequence[Array]) -> list[Array]:
    graph = read(model)
    values = known_values(graph, inputs)
    for node in graph.nodes:
        values.update(zip(node.outputs, evaluate(node, values), strict=True))
    return [values[tensor] for tensor in graph.outputs]


def known_values(graph: Graph, inputs: Sequence[Array]) -> dict[Tensor, Array]:
    """The constants and inputs."""
    constants = {tensor: tensor.data for tensor in graph.tensors() if tensor.data is not None}
    return constants | dict(zip(graph.inputs, inputs, strict=True))


def evaluate(node: Node, values: dict[Tensor, Array]) -> list[Array]:
    """What a builtin should give, rounded once to the dtypes of its outputs."""
    if node.builtin not in KERNELS:
        raise Undefined(f"the interpreter has no {node.builtin}")
    with np.errstate(all="ignore"):
        if node.builtin == "CAST":
            # It converts the codes themselves, whatever they stand for.
            return [values[node.inputs[0]].astype(storage_dtype(node.outputs[0].dtype))]
        operands = [_real_values(tensor, values[tensor]) for tensor in node.inputs]
        results = KERNELS[node.builtin].compute(node, *operands)
        results = results if isinstance(results, list) else [results]
        stored = [_stored(*pair) for pair in zip(node.outputs, results, strict=True)]
    for tensor, array in zip(node.outputs, stored, strict=True):
        if array.shape != tensor.shape:
            raise HarnessBug(f"{node.builtin} is declared {tensor.shape} but gives {array.shape}")
    return stored


def _parameters(tensor: Tensor, parameters: Quantization) -> tuple[Array, Array]:
    per_axis = len(parameters.scales) > 1
    shape = (-1,) + (1,) * (len(tensor.shape) - 1 - parameters.axis) if per_axis else ()
    scales = np.array(parameters.scales, np.float32)
    return scales.reshape(shape), np.array(parameters.zero_points).reshape(shape)


def _real_values(tensor: Tensor, array: Array) -> Array:
    if tensor.quantization is None:
        return array
    scale, zero_point = _parameters(tensor, tensor.quantization)
    return np.asarray((array - zero_point).astype(np.float32) * scale)


def _stored(tensor: Tensor, result: Any) -> Array:
    if tensor.quantization is not None:
        scale, zero_point = _parameters(tensor, tensor.quantization)
        steps = np.asarray(result / scale, np.float64)
        limits = dtype_info(tensor.dtype).limits
        away_from_zero = np.trunc(steps + np.copysign(0.5, steps))
        result = np.clip(away_from_zero + zero_point, limits.min, limits.max)
    return np.asarray(result).astype(storage_dtype(tensor.dtype))


def read(model: bytes) -> Graph:
    """The inverse of `write`."""
    root = circle.Model.ModelT.InitFromPackedBuf(model, 0)
    subgraph = root.subgraphs[0]
    tensors = [_tensor(table, root.buffers[table.buffer].data) for table in subgraph.tensors]
    for operator in subgraph.operators:
        code = root.operatorCodes[operator.opcodeIndex]
        Node(
            _BUILTIN_NAMES[max(code.builtinCode, code.deprecatedBuiltinCode)],
            [tensors[i] for i in operator.inputs],
            [tensors[i] for i in operator.outputs],
            vars(operator.builtinOptions) if operator.builtinOptions else {},
        )
    return Graph([tensors[i] for i in subgraph.inputs], [tensors[i] for i in subgraph.outputs])


def _tensor(table: Any, data: Array | None) -> Tensor:
    tensor = Tensor(tuple(map(int, table.shape)), _DTYPE_NAMES[table.type])
    if data is not None:
        tensor.data = data.view(storage_dtype(tensor.dtype)).reshape(tensor.shape)
    if stored := table.quantization:
        scales, zero_points = tuple(stored.scale.tolist()), tuple(stored.zeroPoint.tolist())
        tensor.quantization = Quantization(scales, zero_points, stored.quantizedDimension)
    return tensor
