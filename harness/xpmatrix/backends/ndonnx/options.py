"""From the options of the backend `ndonnx` to its runtime."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from xpmatrix.backends.models import Runtime, Session
from xpmatrix.backends.ndonnx.openvino import OpenVino
from xpmatrix.backends.ndonnx.runtimes import OnnxRuntime
from xpmatrix.backends.options import BadOption, import_object, module_and_name, trying
from xpmatrix.script import NoScript, Script

_BUILT_IN = (OnnxRuntime.name, OpenVino.name)
_PROBE = '<ir_version: 8, opset_import: ["": 18]> g (float[1] x) => (float[1] y) {y = Neg(x)}'


@dataclass(frozen=True)
class Adapter(Runtime):
    """A user's runtime as a results file names it: a script loads it, and this process never."""

    name: str
    fields: tuple[tuple[str, str], ...]
    optimising: bool = True

    def load(self, model: Any) -> Session:
        raise NoScript(f"only a script may load {self.name}")

    def unoptimised(self) -> Runtime:
        return dataclasses.replace(self, optimising=False)

    def write(self, script: Script) -> None:
        """Define ``run(model, feed)``."""
        module, attribute = module_and_name("runtime", self.name)
        script.need(f"import {module} as adapter")
        made = f"runtime = adapter.{attribute}(**{dict(self.fields)!a})"
        used = "runtime" if self.optimising else "(runtime.unoptimised() or runtime)"
        script.need(f"def run(model, feed):\n    {made}\n    return {used}.load(model)(feed)")


def runtime_named(options: Mapping[str, str]) -> OnnxRuntime | OpenVino | Adapter:
    """Without loading anything."""
    name = options.get("runtime", OnnxRuntime.name)
    fields = {key: value for key, value in options.items() if key != "runtime"}
    if name.casefold() == OnnxRuntime.name:
        return OnnxRuntime.of(fields)
    if name.casefold() == OpenVino.name:
        return OpenVino(fields.get("provider", OpenVino.provider).upper())
    if ":" not in name:
        raise BadOption(f"runtime takes {', '.join(_BUILT_IN)} or MODULE:CLASS, not {name!r}")
    module_and_name("runtime", name)
    return Adapter(name, tuple(fields.items()))


def keys_of(options: Mapping[str, str]) -> tuple[str, ...]:
    """A runtime's options are its fields."""
    kind: type = _class_of(options.get("runtime", OnnxRuntime.name))
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    return ("runtime", *(field.name for field in fields if field.init and field.name != "name"))


def load_runtime(options: Mapping[str, str]) -> Runtime:
    """The runtime, once it is known to work: else each cell would be `unsupported`."""
    runtime: Runtime = runtime_named(options)
    with trying("runtime", options.get("runtime", runtime.name)):
        if isinstance(runtime, Adapter):
            runtime = _class_of(runtime.name)(**dict(runtime.fields))
        if not isinstance(getattr(runtime, "name", None), str):
            raise BadOption(f"runtime: {type(runtime).__name__} needs a `name`")
        if isinstance(runtime, OnnxRuntime):
            return runtime.checked(_probe())
        runtime.load(_probe())({"x": np.ones(1, "float32")})
    return runtime


def _class_of(name: str) -> type[Runtime]:
    if not isinstance(named := runtime_named({"runtime": name}), Adapter):
        return type(named)
    kind = import_object("runtime", name)
    if not (isinstance(kind, type) and issubclass(kind, Runtime)):
        raise BadOption(f"runtime: {name} is no subclass of xpmatrix.Runtime")
    return kind


def _probe() -> Any:
    import onnx.parser

    return onnx.parser.parse_model(_PROBE)
