"""Finding a backend by name."""

import importlib
import importlib.metadata
import os
from typing import Any

from xpmatrix.backends.base import Backend
from xpmatrix.backends.program import NotInstalled

ENTRY_POINT_GROUP = "xpmatrix.backends"

BUILT_IN = {
    "numpy": "numpy",
    "ndonnx": "xpmatrix.backends.ndonnx:GraphBackend",
    "ndonnx-constant": "xpmatrix.backends.ndonnx:ConstantBackend",
    "onert": "xpmatrix.backends.onert:OnertBackend",
}


def entry_points() -> dict[str, str]:
    return {p.name: p.value for p in importlib.metadata.entry_points(group=ENTRY_POINT_GROUP)}


def load_backend(name: str) -> Backend:
    """A built-in backend, an entry point, a module, or ``module:adapter``."""
    # onnxruntime's telemetry would report every model, and its thread would rule out forking.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    target = BUILT_IN.get(name) or entry_points().get(name) or name
    module, _, attribute = target.partition(":")
    try:
        found: Any = importlib.import_module(module)
        for part in filter(None, attribute.split(".")):
            found = getattr(found, part)
        if callable(found):
            found = found()
    except ModuleNotFoundError as error:
        raise NotInstalled(str(error)) from error
    if isinstance(found, Backend):
        return found
    if not hasattr(found, "asarray"):
        raise TypeError(f"{target} is neither an xpmatrix.Backend nor a namespace with asarray")
    return Backend(found)
