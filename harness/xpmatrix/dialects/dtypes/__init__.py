"""Dtypes that no array of a call can carry, and what an ONNX model says of a dtype."""

import functools
from collections.abc import Callable
from typing import Any

from xpmatrix.dialects import probes_in
from xpmatrix.dialects.dtypes import probes
from xpmatrix.model import Interface

PROBES = probes_in(probes) | {"carry": probes.through_array}


def needs_runtime(name: str, interfaces: Interface) -> bool:
    """Where a backend builds models, data is carried by `through_model`."""
    return name == "carry" and Interface.ONNX_MODELS in interfaces


def resolve(name: str, backend: Any) -> Callable[..., Any]:
    def run(model: Any, feed: Any) -> Any:
        return backend.runtime.load(model)(feed)

    if needs_runtime(name, backend.interfaces):
        return functools.partial(probes.through_model, backend.xp, run)
    return functools.partial(PROBES[name], backend.xp)
