"""The runtimes of ONNX models."""

import functools
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from xpmatrix.backends.models import Runtime, Session
from xpmatrix.backends.options import count, one_of
from xpmatrix.script import Script

_LEVELS = {
    "none": "ORT_DISABLE_ALL",
    "basic": "ORT_ENABLE_BASIC",
    "extended": "ORT_ENABLE_EXTENDED",
    "all": "ORT_ENABLE_ALL",
}
_RUN = """
def run(model, feed):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.{level}
    options.intra_op_num_threads = {threads}
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, [{provider!a}])
    return session.run(None, feed)
"""


@dataclass(frozen=True)
class OnnxRuntime(Runtime):
    name = "onnxruntime"

    optimisation: str = "all"
    provider: str = "CPUExecutionProvider"
    threads: int = 1

    @classmethod
    def of(cls, options: Mapping[str, str]) -> "OnnxRuntime":
        return cls(
            one_of("optimisation", options.get("optimisation", cls.optimisation), _LEVELS),
            options.get("provider", cls.provider),
            count("threads", options.get("threads", str(cls.threads))),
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
        options.intra_op_num_threads = self.threads
        options.optimized_model_filepath = save_to
        return onnxruntime.InferenceSession(model.SerializeToString(), options, [self.provider])

    def unoptimised(self) -> Runtime:
        return replace(self, optimisation="none")

    def write(self, script: Script) -> None:
        """Define ``run(model, feed)``."""
        level = _LEVELS[self.optimisation]
        script.need("import onnxruntime")
        script.need(_RUN.format(level=level, threads=self.threads, provider=self.provider))
