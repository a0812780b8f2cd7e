"""The Python binding of a runtime with the interface `NNFW`, which its backend goes around."""

import functools
import importlib
from collections.abc import Callable
from typing import Any

from xpmatrix.dialects import probes_in
from xpmatrix.dialects.binding import probes
from xpmatrix.model import Shape

PACKAGE = "onert"
PROBES = probes_in(probes)
OF_MODELS = ("infer", "without_scale", "tensorinfo", "reassigned_dtype", "reported_object")
"""In a call of these, a tensor type and a shape stand for the model."""


def resolve(name: str, backend: Any) -> Callable[..., Any]:
    def nnfw_types(tensor_type: str, shape: Shape) -> list[int]:
        """What the C API reports for the model's input and output."""
        sides = backend.runtime.tensorinfo(backend.identity_model(tensor_type, shape))
        return [info.type for side in sides for info in side]

    def on_model(tensor_type: str, shape: Shape, *args: Any) -> Any:
        return PROBES[name](package, backend.identity_model(tensor_type, shape), *args)

    if name == "nnfw_types":
        return nnfw_types
    package = importlib.import_module(PACKAGE)
    return on_model if name in OF_MODELS else functools.partial(PROBES[name], package)
