"""The Python binding of a runtime with the interface `NNFW`. Its backend uses the C API."""

import functools
import importlib
from collections.abc import Callable
from typing import Any

from xpmatrix.dialects import probes_in
from xpmatrix.dialects.binding import probes
from xpmatrix.model import Shape

PACKAGE = "onert"
PROBES = probes_in(probes)
_OF_IDENTITY = ("infer", "without_scale", "tensorinfo", "reassigned_dtype", "reported_object")
OF_MODELS = dict.fromkeys(_OF_IDENTITY, "identity_model")
"""In a call of these, a tensor type and a shape stand for the model that this method makes."""
OF_MODELS |= dict.fromkeys(("run_on_zeros", "quantization_of"), "sample_model")
SAMPLE_SCALE = 0.25


def sample_zero_point(tensor_type: str) -> int:
    return 0 if tensor_type.endswith("sym") else 3


def resolve(name: str, backend: Any) -> Callable[..., Any]:
    def nnfw_types(tensor_type: str, shape: Shape) -> list[int]:
        """What the C API reports for the model's input and output."""
        sides = backend.runtime.tensorinfo(backend.identity_model(tensor_type, shape))
        return [info.type for side in sides for info in side]

    def on_model(tensor_type: str, shape: Shape, *args: Any) -> Any:
        return PROBES[name](package, getattr(backend, OF_MODELS[name])(tensor_type, shape), *args)

    if name == "nnfw_types":
        return nnfw_types
    package = importlib.import_module(PACKAGE)
    return on_model if name in OF_MODELS else functools.partial(PROBES[name], package)
