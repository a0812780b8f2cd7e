"""ndonnx: as a model built and run on onnxruntime, and as constants evaluated at once."""

import collections
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import ndonnx
import numpy as np
import onnxruntime

from xpmatrix.backends.base import Backend
from xpmatrix.backends.layouts import LAYOUTS, NAMED_DIMS, argument_shapes
from xpmatrix.backends.program import BoundProgram, Traced, refusing
from xpmatrix.backends.spox_cache import remember_nodes
from xpmatrix.dtypes._standard import DEFAULT_COMPLEX
from xpmatrix.model.call import Array
from xpmatrix.model.outcome import Answer, Blame
from xpmatrix.model.traits import Variant

_CACHED_MODELS = 32


class _Ndonnx(Backend):
    distributions = ("ndonnx", "spox", "onnx", "onnxruntime")
    costly_shapes = True
    calls_per_process = 20_000

    def __init__(self) -> None:
        super().__init__(ndonnx)
        if not hasattr(ndonnx, "argument"):
            _add_later_names(ndonnx)
        remember_nodes()
        onnxruntime.set_default_logger_severity(4)

    def is_array(self, value: Any) -> bool:
        return isinstance(value, self.xp.Array)

    def from_numpy(self, array: Array) -> Any:
        return self.xp.asarray(array)

    def to_numpy(self, array: Any) -> Array:
        return np.asarray(array.unwrap_numpy())

    def api_version(self) -> str:
        if declared := super().api_version():
            return declared
        # Releases before 0.13 declare none; of those, only 0.12 follows 2024.12.
        return "2024.12" if self.xp.__version__.startswith("0.12.") else "2023.12"

    def default_dtypes(self) -> dict[str, str]:
        return {**super().default_dtypes(), DEFAULT_COMPLEX: "complex128"}


class ConstantBackend(_Ndonnx):
    variants = tuple(replace(layout, costly=True) for layout in LAYOUTS[:2])


@dataclass
class _Model:
    traced: Traced
    rebound: list[int]
    """Inputs that the call changed; their final values follow the results."""
    declared: tuple[tuple[str, tuple[int | None, ...]], ...]
    run: Callable[[dict[str, Array]], list[Any]]


class GraphBackend(_Ndonnx):
    variants = (*LAYOUTS[:2], Variant(NAMED_DIMS, NAMED_DIMS, costly=True))
    second_opinions = ("unoptimised", "reference")

    def __init__(self) -> None:
        super().__init__()
        self._models: collections.OrderedDict[Any, _Model] = collections.OrderedDict()

    def execute(self, program: BoundProgram) -> Answer:
        shapes = argument_shapes(program.inputs, NAMED_DIMS in program.variant)
        executor = next((e for e in self.second_opinions if e in program.variant), "")
        key = (program.structure(), *(a.dtype for a in program.inputs), *shapes, executor)
        model = self._models.pop(key, None) or self._build(program, shapes, executor)
        self._models[key] = model
        if len(self._models) > _CACHED_MODELS:
            self._models.popitem(last=False)
        feed = {f"x{i}": array for i, array in enumerate(program.laid_out())}
        with refusing("run"):
            outputs = [np.asarray(output) for output in model.run(feed)]
        after = dict(zip(model.rebound, outputs[len(model.declared) :], strict=True))
        return Answer(model.traced.rebuild(outputs), after, declared=model.declared)

    def _build(self, program: BoundProgram, shapes: list[Any], executor: str) -> _Model:
        xp = self.xp
        with refusing("input"):
            arguments = [
                xp.argument(shape=shape, dtype=xp.from_numpy_dtype(array.dtype))
                for shape, array in zip(shapes, program.inputs, strict=True)
            ]
            handed = [array.copy() for array in arguments]
            before = [array.unwrap_spox() for array in handed]
        traced = program.apply(handed)
        with refusing("build"):
            rebound = [i for i, a in enumerate(handed) if a.unwrap_spox() is not before[i]]
            outputs = [*traced.arrays, *(handed[i] for i in rebound)]
            declared = tuple(self._declared(array) for array in traced.arrays)
            if not outputs:
                return _Model(traced, rebound, declared, lambda feed: [])
            proto = xp.build(
                {f"x{i}": array for i, array in enumerate(arguments)},
                {f"y{i}": array for i, array in enumerate(outputs)},
            )
        with refusing("session"):
            session = _open_session(proto, executor)
        return _Model(traced, rebound, declared, lambda feed: session.run(None, feed))

    def _declared(self, array: Any) -> tuple[str, tuple[int | None, ...]]:
        # Before 0.8 the shape of a lazy array was itself an array.
        shape = array.shape
        sides = shape if isinstance(shape, tuple) else (None,) * array.ndim
        name = self.dtype_name(array.dtype) or ""
        return name, tuple(side if isinstance(side, int) else None for side in sides)

    def blame(self, program: BoundProgram, right_on: dict[str, bool | None]) -> Blame:
        if right_on["unoptimised"]:
            return Blame("onnxruntime's optimiser: the same model is right unoptimised")
        if right_on["reference"]:
            return Blame("onnxruntime's kernel: the same model is right on ONNX's evaluator")
        if right_on["reference"] is None:
            return Blame("the graph or onnxruntime: ONNX's evaluator cannot run the model")
        return Blame("ndonnx's graph: the model is wrong on ONNX's evaluator too")


def _add_later_names(xp: Any) -> None:
    """Give a release before 0.10 today's names for the ways in and out. No op is touched."""

    def unwrap_numpy(array: Any) -> Any:
        if (value := array.to_numpy()) is None:
            raise ValueError("no propagated value available")
        return value

    xp.argument = xp.array
    xp.Array.unwrap_spox = xp.Array.spox_var
    xp.Array.unwrap_numpy = unwrap_numpy


def _open_session(proto: Any, executor: str) -> Any:
    if executor == "reference":
        from onnx.reference import ReferenceEvaluator

        return ReferenceEvaluator(proto)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    if executor == "unoptimised":
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(
        proto.SerializeToString(), options, providers=["CPUExecutionProvider"]
    )
