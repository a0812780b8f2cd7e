"""Which builtin made a model's result wrong, found by running each one alone."""

import contextlib
import multiprocessing
import signal
from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np

from xpmatrix.backends.forking import can_fork
from xpmatrix.backends.onert.errors import OnertError, Undefined
from xpmatrix.backends.onert.graph import Graph, Node, Tensor
from xpmatrix.backends.onert.interpreter import evaluate, known_values
from xpmatrix.backends.onert.kernels import KERNELS
from xpmatrix.backends.onert.runtime import CircleRuntime, Onert, unwritten
from xpmatrix.backends.onert.writer import write
from xpmatrix.model import Array, Blame, Layer, dtype_info
from xpmatrix.model.errors import HarnessBug
from xpmatrix.model.outcome import HARNESS

_Values: TypeAlias = dict[Tensor, Array]

_COPIES = ("QUANTIZE", "DEQUANTIZE", "RESHAPE")
_SYMPTOMS = {
    "crash": "ends the process",
    "wrong-shape": "gives a wrong shape, or writes past its output",
    "unwritten-output": "leaves output unwritten",
    "wrong-value": "is wrong on its own inputs",
}


def assign_blame(
    runtime: CircleRuntime, graph: Graph, inputs: Sequence[Array], interpreter_right: bool | None
) -> Blame:
    values = known_values(graph, inputs)
    steps, survived = _isolated(_each_builtin(runtime, graph, dict(values)))
    for node, outputs in zip(graph.nodes, steps, strict=False):
        values.update(zip(node.outputs, outputs, strict=True))
    if not survived:
        if len(steps) < len(graph.nodes) and _well_formed(graph.nodes[: len(steps)], values):
            return _charged(graph.nodes[len(steps)], "crash")
        cause = "onert ends the process on this model, outside any one builtin"
        return _culprit(graph, len(steps), values) or Blame(cause, Onert.name, symptom="crash")
    if interpreter_right is False:
        return _ours(graph)
    if blame := _culprit(graph, len(steps), values):
        return blame
    if len(steps) > len(graph.nodes) and not _same(steps[-1], [values[t] for t in graph.outputs]):
        cause = "onert's executor: the model is wrong, though each builtin is right alone"
        return Blame(cause, Onert.name, symptom="wrong-value")
    working = [node for node in graph.nodes if not node.glue]
    if len(working) == 1 and interpreter_right:
        return _charged(working[0], "wrong-value")
    return _ours(graph)


def _charged(node: Node, symptom: str) -> Blame:
    cause = f"onert's {node.builtin} {_SYMPTOMS[symptom]}"
    return Blame(cause, Onert.name, Layer.KERNEL, node.builtin, symptom=symptom)


def _ours(graph: Graph) -> Blame:
    part, symptom = ("lowering", "") if graph.nodes else ("tracing array", "tracing")
    cause = f"the harness's {part} is the limit, not a builtin of onert"
    return Blame(cause, HARNESS, Layer.FRONTEND, symptom=symptom)


def _each_builtin(runtime: CircleRuntime, graph: Graph, values: _Values) -> Iterator[list[Array]]:
    """The outputs of each node as a model of its own, fed by those before; then of the whole."""
    for node in graph.nodes:
        fed = [tensor for tensor in dict.fromkeys(node.inputs) if tensor.data is None]
        try:
            outputs = runtime.run(write(Graph(fed, node.outputs)), [values[t] for t in fed])
        except OnertError:
            outputs = evaluate(node, values)
        values.update(zip(node.outputs, outputs, strict=True))
        yield outputs
        if not _well_formed([node], values):
            return
    if graph.outputs:
        with contextlib.suppress(OnertError):
            yield runtime.run(write(graph), [values[tensor] for tensor in graph.inputs])


def _isolated(steps: Iterator[list[Array]]) -> tuple[list[list[Array]], bool]:
    """What `steps` yields in a child process, and whether that lived to the end."""
    if not can_fork():
        with contextlib.suppress(Undefined):
            return list(steps), True
        return [], True
    source, sink = multiprocessing.Pipe(duplex=False)

    def send() -> None:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(60)
        with contextlib.suppress(Undefined):
            for outputs in steps:
                sink.send(outputs)

    child, results = multiprocessing.get_context("fork").Process(target=send), []
    with sink:
        child.start()
    with source, contextlib.suppress(EOFError):
        while True:
            results.append(source.recv())
    child.join()
    if child.exitcode == 1:
        raise HarnessBug("running the builtins one by one failed")
    return results, child.exitcode == 0


def _well_formed(nodes: Sequence[Node], values: _Values) -> bool:
    return all(values[out].shape == out.shape for node in nodes for out in node.outputs)


def _culprit(graph: Graph, count: int, values: _Values) -> Blame | None:
    """The first of `count` builtins that is wrong in a way that reaches the result."""
    for position, node in enumerate(graph.nodes[:count]):
        if not _well_formed([node], values):
            return _charged(node, "wrong-shape")
        try:
            right = evaluate(node, values)
        except Undefined:
            continue
        got = [values[tensor] for tensor in node.outputs]
        if all(_lawful(node, values, *pair) for pair in zip(got, right, strict=True)):
            continue
        if any(map(_left_unwritten, got, right)):
            return _charged(node, "unwritten-output")
        with contextlib.suppress(Undefined):
            if _same(*(_result_given(graph, position, each, values) for each in (got, right))):
                continue
        return _charged(node, "wrong-value")
    return None


def _result_given(graph: Graph, position: int, outputs: list[Array], seen: _Values) -> list[Array]:
    """The graph's result if one node gave these outputs, and every later one were right."""
    values = seen | dict(zip(graph.nodes[position].outputs, outputs, strict=True))
    for node in graph.nodes[position + 1 :]:
        values.update(zip(node.outputs, evaluate(node, values), strict=True))
    return [values[tensor] for tensor in graph.outputs]


def _left_unwritten(got: Array, right: Array) -> bool:
    missing = unwritten(got) & ~unwritten(right)
    return bool(missing.any() and (missing | (got == right) | (got != got)).all())


def _same(first: Sequence[Array], second: Sequence[Array]) -> bool:
    def bits(array: Array) -> tuple[tuple[int, ...], bytes]:
        if dtype_info(array).real_floating:
            array = np.where(np.isnan(array), np.nan, array)
        return array.shape, array.tobytes()

    return [*map(bits, first)] == [*map(bits, second)]


def _lawful(node: Node, values: _Values, got: Array, right: Array) -> bool:
    if not dtype_info(got).real_floating:
        if node.outputs[0].quantization and node.builtin not in _COPIES:
            # Fixed-point arithmetic may round to the neighbouring code.
            return bool((abs(got.astype(np.int64) - right) <= 1).all())
        return got.tobytes() == right.tobytes()
    close = abs(got.astype(np.float64) - right) <= _tolerance(node, values, right)
    flushed = (got == 0) & (abs(right) < dtype_info(got).limits.tiny)
    fine = close | flushed | (got == right) | (np.isnan(got) & np.isnan(right))
    if not KERNELS[node.builtin].any_zero:
        fine &= (got != 0) | (right != 0) | (np.signbit(got) == np.signbit(right))
    return bool(fine.all())


def _tolerance(node: Node, values: _Values, right: Array) -> Array:
    kernel = KERNELS[node.builtin]
    if not kernel.any_order:
        return np.asarray(np.nan_to_num(kernel.ulps * np.spacing(abs(right))))
    # In any order, n terms err by less than n epsilons of the result on absolute values.
    first = values[node.inputs[0]]
    terms = first.shape[-1] if node.builtin == "BATCH_MATMUL" else first.size // max(right.size, 1)
    sizes = {t: abs(values[t]) if t.dtype == right.dtype else values[t] for t in node.inputs}
    scale, limits = evaluate(node, sizes)[0], dtype_info(right).limits
    return np.asarray((terms + 1) * (limits.eps * scale.astype(np.float64) + limits.tiny))
