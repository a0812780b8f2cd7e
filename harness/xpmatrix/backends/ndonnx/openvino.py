"""OpenVINO as a runtime of ONNX models."""

import sys
from dataclasses import dataclass
from typing import Any

from xpmatrix.backends.models import Runtime, Session
from xpmatrix.script import Script

_IMPORT = """
# Without this package, OpenVINO reports nothing to its makers.
sys.modules.setdefault("openvino_telemetry", None)
import openvino
"""


def load_openvino(openvino: Any, model: Any, device: str) -> Session:
    core = openvino.Core()
    # By default it computes in 16 bits wherever the hardware has them.
    exact = {"EXECUTION_MODE_HINT": "ACCURACY"}
    compiled = core.compile_model(core.read_model(model.SerializeToString()), device, exact)

    def session(feed: dict[str, Any]) -> list[Any]:
        # It drops the inputs that no node reads, and gives an input the names of its copies too.
        ports = enumerate(compiled.inputs)
        read = {i: feed[name].copy() for i, port in ports for name in port.names & set(feed)}
        return list(compiled(read).to_tuple())

    return session


@dataclass(frozen=True)
class OpenVino(Runtime):
    name = "openvino"

    provider: str = "CPU"
    """OpenVINO's name of a device."""

    def load(self, model: Any) -> Session:
        sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]
        import openvino

        return load_openvino(openvino, model, self.provider)

    def write(self, script: Script) -> None:
        """Define ``run(model, feed)``."""
        script.need("import sys")
        script.need(_IMPORT)
        loaded = f"{script.copy(load_openvino)}(openvino, model, {self.provider!a})"
        script.need(f"def run(model, feed):\n    return {loaded}(feed)")
