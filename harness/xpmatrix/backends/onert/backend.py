"""Tracing a call into a Circle model, and running that on onert."""

import contextlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from xpmatrix.backends.base import Backend
from xpmatrix.backends.onert.array import DataType, Tracer
from xpmatrix.backends.onert.blame import assign_blame
from xpmatrix.backends.onert.errors import NoRoute, OnertError
from xpmatrix.backends.onert.graph import Graph, Tensor
from xpmatrix.backends.onert.interpreter import interpret
from xpmatrix.backends.onert.kernels import Undefined
from xpmatrix.backends.onert.namespace import xp
from xpmatrix.backends.onert.runtime import MAX_RANK, Runtime, filler_like
from xpmatrix.backends.onert.writer import write
from xpmatrix.backends.program import BoundProgram, Refused, Traced
from xpmatrix.model.call import Array
from xpmatrix.model.outcome import Answer, Blame, Refusal
from xpmatrix.model.program import Program

INTERPRETER = "interpreter"


@dataclass(frozen=True)
class _Trace:
    graph: Graph
    result: Traced
    rebound: list[int]
    """Inputs that the call changed; their final values follow the results."""


class OnertBackend(Backend):
    # A model reads C-ordered buffers alone.
    variants = ()
    second_opinions = (INTERPRETER,)
    # A kernel that writes out of bounds must not spoil the next cell.
    calls_per_process = 1
    distributions = ("onert", "circle-schema")

    def __init__(self) -> None:
        super().__init__(xp)
        self.runtime = Runtime()

    def is_array(self, value: Any) -> bool:
        return isinstance(value, Tracer)

    def dtype_name(self, value: Any) -> str | None:
        return value.name if isinstance(value, DataType) else None

    def model_of(self, asked: Program) -> tuple[bytes, list[Array], Traced]:
        """Trace without running: the model, its inputs, and how its outputs make up the result.

        Output ``i`` is ``traced.arrays[i]``; then come the inputs that the call changed, and the
        conditions computed on the way.
        Raises `Refused` where the call has no model.
        """
        program = BoundProgram(asked, self)
        trace = self._trace(program)
        return _serialised(trace.graph), program.inputs, trace.result

    def execute(self, program: BoundProgram) -> Answer:
        trace = self._trace(program)
        graph, outputs = trace.graph, list[Array]()
        try:
            if graph.outputs and INTERPRETER in program.variant:
                outputs = interpret(_serialised(graph), program.inputs)
            elif graph.outputs:
                outputs = self._run(_serialised(graph), program.inputs, len(graph.outputs))
        except OnertError as error:
            raise _refused(error, error.stage) from error
        except Undefined as error:
            raise _refused(error, "run") from error
        after = dict(zip(trace.rebound, outputs[len(trace.result.arrays) :], strict=False))
        return Answer(trace.result.rebuild(outputs), after, route=graph.route())

    def blame(self, program: BoundProgram, right_on: dict[str, bool | None]) -> Blame | None:
        graph = self._trace(program).graph
        blame = assign_blame(self.runtime, graph, program.inputs, right_on[INTERPRETER])
        foreign = any(node.dialect for node in program.program.nodes)
        # Where another library shaped the graph, a wrong graph may be its doing and not ours.
        return None if foreign and blame.ours and not right_on[INTERPRETER] else blame

    def _trace(self, program: BoundProgram) -> _Trace:
        inputs = [Tensor(array.shape, array.dtype.name) for array in program.inputs]
        handed = [Tracer(tensor) for tensor in inputs]
        result = program.apply(handed)
        rebound = [i for i, array in enumerate(handed) if array.tensor is not inputs[i]]
        outputs = [array.tensor for array in (*result.arrays, *(handed[i] for i in rebound))]
        return _Trace(Graph(inputs, outputs), result, rebound)

    def _run(self, model: bytes, inputs: list[Array], count: int) -> list[Array]:
        """The first `count` outputs, where none can be right by the luck of unwritten memory."""
        outputs = self.runtime.run(model, inputs)
        if not any(output.dtype == bool and _neither(output).any() for output in outputs):
            return outputs[:count]
        if any(_neither(condition).any() for condition in outputs[count:]):
            # What was chosen by an unwritten condition is as good as unwritten itself.
            outputs = [filler_like(output) for output in outputs]
        # The filler reads as True, which may be the answer; the opposite of the answer never is.
        with contextlib.suppress(Undefined):
            for position, right in enumerate(interpret(model, inputs)[:count]):
                if right.dtype == bool and right.shape == (got := outputs[position]).shape:
                    outputs[position] = np.where(_neither(got), ~right, got)
        return outputs[:count]


def _neither(truths: Array) -> Array:
    """Which bools are neither false nor true, and so come from memory that no kernel wrote."""
    return truths.view(np.uint8) > 1


def _serialised(graph: Graph) -> bytes:
    """The model, with the conditions inside it as further outputs, so that they can be checked."""
    inner = (tensor for node in graph.nodes for tensor in node.outputs)
    conditions = [t for t in inner if t.dtype == "bool" and t not in graph.outputs]
    watched = Graph(graph.inputs, [*graph.outputs, *conditions])
    try:
        if any(len(tensor.shape) > MAX_RANK for tensor in (*graph.inputs, *watched.outputs)):
            raise NoRoute(f"onert's C API holds at most {MAX_RANK} dimensions")
        return write(watched)
    except NoRoute as error:
        raise _refused(error, "build") from error


def _refused(error: Exception, stage: str) -> Refused:
    return Refused(Refusal(type(error).__name__, str(error), stage))
