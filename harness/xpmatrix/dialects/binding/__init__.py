"""onert's own Python binding, which the backend `onert` otherwise goes around."""

import functools
import importlib
from collections.abc import Callable
from typing import Any

import numpy as np

from xpmatrix.backends.base import Backend
from xpmatrix.dialects.binding.probes import OF_MODELS, OF_PACKAGE
from xpmatrix.dtypes._table import STORAGE_OF


def identity_model(tensor_type: str, shape: tuple[int, ...]) -> bytes:
    """One RESHAPE to the same shape, which is the builtin that runs on every type."""
    from xpmatrix.backends.onert.graph import Graph, Node, Quantization, Tensor
    from xpmatrix.backends.onert.writer import write

    parameters = Quantization((0.5,), (0,)) if tensor_type in STORAGE_OF else None
    x, y = (Tensor(shape, STORAGE_OF.get(tensor_type, tensor_type), parameters) for _ in "xy")
    Node("RESHAPE", [x, Tensor((len(shape),), "int32", data=np.array(shape, np.int32))], [y])
    return write(Graph([x], [y]))


def resolve(name: str, backend: Backend) -> Callable[..., Any]:
    if name == "nnfw_types":
        return functools.partial(_nnfw_types, backend)
    onert = importlib.import_module("onert")
    if name in OF_PACKAGE:
        return functools.partial(OF_PACKAGE[name], onert)

    def on_model(tensor_type: str, shape: tuple[int, ...], *args: Any) -> Any:
        return OF_MODELS[name](onert, identity_model(tensor_type, shape), *args)

    return on_model


def _nnfw_types(backend: Any, tensor_type: str, shape: tuple[int, ...]) -> list[int]:
    """What the C API reports for the model's input and output."""
    sides = backend.runtime.tensorinfo(identity_model(tensor_type, shape))
    return [info.type for side in sides for info in side]
