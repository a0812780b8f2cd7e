"""The two backends on ndonnx."""

import collections
import functools
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from xpmatrix.backends.base import Backend, installed_versions
from xpmatrix.backends.built_in import BUILT_IN
from xpmatrix.backends.evaluation import resolve
from xpmatrix.backends.layouts import LAYOUTS, NAMED_DIMS, argument_shapes
from xpmatrix.backends.models import Model, ModelBackend, Runtime, Session
from xpmatrix.backends.ndonnx.frontend import build_model
from xpmatrix.backends.ndonnx.options import keys_of, load_runtime
from xpmatrix.backends.ndonnx.reference import ReferenceEvaluator
from xpmatrix.backends.ndonnx.runtimes import OnnxRuntime
from xpmatrix.backends.ndonnx.spox_cache import remember_nodes
from xpmatrix.backends.ndonnx.traces import TESTED_NDONNX, resolve_traced
from xpmatrix.dtypes._standard import DEFAULT_COMPLEX
from xpmatrix.model import Array, Variant
from xpmatrix.model.calls import map_arguments
from xpmatrix.model.program import Program
from xpmatrix.model.traits import Opinion

_CACHED_MODELS = 32


class _Ndonnx(Backend):
    distributions = ("ndonnx", "spox", "onnx", "onnxruntime")
    costly_shapes = True
    calls_per_process = 20_000
    _reuses_traces = False

    def __init__(self) -> None:
        import ndonnx
        import onnxruntime

        super().__init__(ndonnx)
        if not hasattr(ndonnx, "argument"):
            _add_later_names(ndonnx)
        onnxruntime.set_default_logger_severity(4)

    def _use_caches(self) -> None:
        remember_nodes()
        self._reuses_traces = self.xp.__version__ == TESTED_NDONNX

    def option_keys(self, offered: Mapping[str, str]) -> tuple[str, ...]:
        return ()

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
    interfaces = BUILT_IN["ndonnx-constant"].interfaces

    @functools.cached_property
    def _modelled(self) -> "GraphBackend":
        return GraphBackend()

    def second_opinions(self) -> Mapping[Opinion, Backend]:
        return {Opinion.MODEL: self._modelled, **self._modelled.second_opinions()}


class GraphBackend(_Ndonnx, ModelBackend):
    variants = (*LAYOUTS[:2], Variant(NAMED_DIMS, NAMED_DIMS, costly=True))
    interfaces = BUILT_IN["ndonnx"].interfaces
    runtime: Runtime = OnnxRuntime()
    frontend = "ndonnx"
    reference = ReferenceEvaluator()

    def __init__(self) -> None:
        super().__init__()
        self._prepared = collections.OrderedDict[Any, tuple[Runtime, Model, Session]]()

    def option_keys(self, offered: Mapping[str, str]) -> tuple[str, ...]:
        return keys_of(offered)

    def take_options(self, options: Mapping[str, str]) -> None:
        if options:
            self.runtime = load_runtime(options)
            # A script needs a provider's full name, and is written without asking onnxruntime.
            self.taken_options = {
                key: str(getattr(self.runtime, key, options[key])) for key in options
            }

    def versions(self) -> dict[str, str]:
        return super().versions() | installed_versions((self.runtime.name,))

    def build(self, program: Program, variant: str = "") -> Model:
        # An op's own cell always calls it.
        reuses = self._reuses_traces and len(program.nodes) > 1
        return build_model(program, variant, self, resolve_traced if reuses else resolve)

    def prepare(self, program: Program, variant: str) -> tuple[Model, Session]:
        """One model serves all programs that differ only in the values of their inputs."""
        nodes = repr([map_arguments(node, _with_sign) for node in program.nodes])
        key = (nodes, *(x.dtype for x in program.inputs), *argument_shapes(program.inputs, variant))
        known = self._prepared.pop(key, None)
        if known is None or known[0] != self.runtime:
            model = known[1] if known else self.build(program, variant)
            known = self.runtime, model, self.load(model)
        self._prepared[key] = known
        if len(self._prepared) > _CACHED_MODELS:
            self._prepared.popitem(last=False)
        return known[1:]


def _with_sign(leaf: Any) -> Any:
    """The text of a nan does not show its sign."""
    return (leaf, np.signbit(leaf)) if isinstance(leaf, float) else leaf


def _add_later_names(xp: Any) -> None:
    """Give a release before 0.10 today's names for the ways in and out. No op is touched."""

    def unwrap_numpy(array: Any) -> Any:
        if (value := array.to_numpy()) is None:
            raise ValueError("no propagated value available")
        return value

    xp.argument = xp.array
    xp.Array.unwrap_spox = xp.Array.spox_var
    xp.Array.unwrap_numpy = unwrap_numpy
