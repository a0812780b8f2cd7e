"""The runtimes of ONNX models."""

import functools
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from xpmatrix.backends.models import Runtime, Session
from xpmatrix.backends.ndonnx.passes import PASSES
from xpmatrix.backends.options import BadOption, count, one_of
from xpmatrix.model import Shape
from xpmatrix.model.cyclic import THREADS, is_threaded
from xpmatrix.script import Script

_LEVELS = {
    "none": "ORT_DISABLE_ALL",
    "basic": "ORT_ENABLE_BASIC",
    "extended": "ORT_ENABLE_EXTENDED",
    "all": "ORT_ENABLE_ALL",
}
_CPU = "CPUExecutionProvider"
_NO_FALLBACK = ("session.disable_cpu_ep_fallback", "1")
"""Without it, the CPU runs each node that another provider declines."""
_RUN = """
def run(model, feed):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.{level}
    options.intra_op_num_threads = {threads}
{confined}    content, providers = model.SerializeToString(), [{provider!a}]
    session = onnxruntime.InferenceSession(content, options, providers, enable_fallback=0)
    return session.run(None, feed)
"""


@dataclass(frozen=True)
class OnnxRuntime(Runtime):
    name = "onnxruntime"

    optimisation: str = "all"
    provider: str = _CPU
    threads: int = 0
    """With 0, large inputs get several, and others one."""
    disabled: tuple[str, ...] = ()
    """Passes of its optimiser."""

    @classmethod
    def of(cls, options: Mapping[str, str]) -> "OnnxRuntime":
        return cls(
            one_of("optimisation", options.get("optimisation", cls.optimisation), _LEVELS),
            options.get("provider", cls.provider),
            count("threads", options["threads"]) if "threads" in options else 0,
        )

    def load(self, model: Any) -> Session:
        return functools.partial(self._session(model).run, None)

    def optimised(self, model: Any) -> Any:
        import onnx

        with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
            self._session(model, file.name)
            return onnx.load(file.name)

    def _session(self, model: Any, save_to: str = "") -> Any:
        import onnxruntime

        options, levels = onnxruntime.SessionOptions(), onnxruntime.GraphOptimizationLevel
        options.graph_optimization_level = getattr(levels, _LEVELS[self.optimisation])
        shapes = [[n.dim_value for n in x.type.tensor_type.shape.dim] for x in model.graph.input]
        options.intra_op_num_threads = self._threads_for(list(map(tuple, shapes)))
        # Idle threads would keep a core from the other jobs.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.optimized_model_filepath = save_to
        if self.provider != _CPU:
            options.add_session_config_entry(*_NO_FALLBACK)
        content, providers = model.SerializeToString(), [self.provider]
        return onnxruntime.InferenceSession(
            content, options, providers, enable_fallback=0, disabled_optimizers=set(self.disabled)
        )

    def _threads_for(self, shapes: list[Shape]) -> int:
        return self.threads or (THREADS if is_threaded(shapes) else 1)

    def checked(self, model: Any) -> "OnnxRuntime":
        """With its provider's full name, once that provider has started for the `model`."""
        import onnxruntime

        short = self.provider.casefold().removesuffix("executionprovider")
        available = onnxruntime.get_available_providers()
        found = [name for name in available if name.casefold() == f"{short}executionprovider"]
        if not found:
            has = ", ".join(available)
            raise BadOption(f"onnxruntime has no provider {self.provider!r}; it has {has}")
        # One that is built in may still lack its driver, and is then dropped with a warning.
        if found != [_CPU]:
            session = onnxruntime.InferenceSession(model.SerializeToString(), providers=found)
            if found[0] not in session.get_providers():
                raise BadOption(f"the provider {found[0]} does not start on this machine")
        return replace(self, provider=found[0])

    def unoptimised(self) -> Runtime:
        return replace(self, optimisation="none")

    def without_each_pass(self) -> Mapping[str, Runtime]:
        return {name: replace(self, disabled=(name,)) for name in PASSES}

    def write(self, script: Script) -> None:
        """Define ``run(model, feed)``."""
        level = _LEVELS[self.optimisation]
        script.need("import onnxruntime")
        entry = f"    options.add_session_config_entry{_NO_FALLBACK}\n"
        confined = "" if self.provider == _CPU else entry
        threads = self._threads_for([x.shape for x in script.program.inputs])
        script.need(
            _RUN.format(level=level, confined=confined, threads=threads, provider=self.provider)
        )
