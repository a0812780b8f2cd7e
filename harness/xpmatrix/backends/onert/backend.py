"""Tracing a call into a Circle model, and running that on onert."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from xpmatrix.backends.base import Backend
from xpmatrix.backends.onert.array import DataType, Tracer
from xpmatrix.backends.onert.blame import assign_blame
from xpmatrix.backends.onert.errors import NoRoute, OnertError
from xpmatrix.backends.onert.graph import Graph, Tensor
from xpmatrix.backends.onert.interpreter import Undefined, interpret
from xpmatrix.backends.onert.lowerings.dtypes import DEFAULT_DTYPES
from xpmatrix.backends.onert.namespace import xp
from xpmatrix.backends.onert.runtime import FILLER, MAX_RANK, Runtime
from xpmatrix.backends.onert.writer import write
from xpmatrix.backends.program import Program, Refused, Traced
from xpmatrix.dtypes._standard import DEFAULT_INT, DEFAULT_UINT
from xpmatrix.model.call import Array, Call, Case, walk
from xpmatrix.model.outcome import Answer, Blame, Refusal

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

    def default_dtypes(self) -> dict[str, str]:
        return {**DEFAULT_DTYPES, DEFAULT_UINT: f"u{DEFAULT_DTYPES[DEFAULT_INT]}"}

    def model_of(self, case: Case) -> tuple[bytes, list[Array], Traced]:
        """Trace without running: the model, its inputs, and how its outputs make up the result.

        Output ``i`` is ``traced.arrays[i]``; any further ones are inputs that the call changed.
        Raises `Refused` where the call has no model.
        """
        program = Program(case, self)
        trace = self._trace(program)
        return _serialised(trace.graph), program.inputs, trace.result

    def execute(self, program: Program) -> Answer:
        trace = self._trace(program)
        outputs: list[Array] = []
        if trace.graph.outputs:
            run = interpret if INTERPRETER in program.variant else self._run
            try:
                outputs = run(_serialised(trace.graph), program.inputs)
            except OnertError as error:
                raise _refused(error, error.stage) from error
            except Undefined as error:
                raise _refused(error, "run") from error
        after = dict(zip(trace.rebound, outputs[len(trace.result.arrays) :], strict=True))
        return Answer(trace.result.rebuild(outputs), after, route=trace.graph.route())

    def blame(self, program: Program, right_on: dict[str, bool | None]) -> Blame | None:
        graph = self._trace(program).graph
        blame = assign_blame(self.runtime, graph, program.inputs, right_on[INTERPRETER])
        foreign = any(isinstance(node, Call) and node.dialect for node in walk(program.call))
        # Where another library shaped the graph, a wrong graph may be its doing and not ours.
        return None if foreign and blame.ours and not right_on[INTERPRETER] else blame

    def _trace(self, program: Program) -> _Trace:
        inputs = [Tensor(array.shape, array.dtype.name) for array in program.inputs]
        handed = [Tracer(tensor) for tensor in inputs]
        result = program.apply(handed)
        rebound = [i for i, array in enumerate(handed) if array.tensor is not inputs[i]]
        outputs = [array.tensor for array in (*result.arrays, *(handed[i] for i in rebound))]
        return _Trace(Graph(inputs, outputs), result, rebound)

    def _run(self, model: bytes, inputs: list[Array]) -> list[Array]:
        outputs = self.runtime.run(model, inputs)
        for position, output in enumerate(outputs):
            if output.dtype == bool and (unwritten := output.view(np.uint8) == FILLER).any():
                # The filler reads as True, which may be right by luck; its stand-in never is.
                right = interpret(model, inputs)[position]
                if right.shape == output.shape:
                    outputs[position] = np.where(unwritten, ~right, output)
        return outputs


def _serialised(graph: Graph) -> bytes:
    try:
        if any(len(tensor.shape) > MAX_RANK for tensor in (*graph.inputs, *graph.outputs)):
            raise NoRoute(f"onert's C API holds at most {MAX_RANK} dimensions")
        return write(graph)
    except NoRoute as error:
        raise _refused(error, "build") from error


def _refused(error: Exception, stage: str) -> Refused:
    return Refused(Refusal(type(error).__name__, str(error), stage))
