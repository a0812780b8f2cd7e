"""Finding a backend by name."""

import functools
import importlib.metadata
import os
from collections.abc import Mapping
from typing import Any

from xpmatrix.backends.base import Backend
from xpmatrix.backends.built_in import BUILT_IN
from xpmatrix.model.errors import NotInstalled, is_absence

ENTRY_POINT_GROUP = "xpmatrix.backends"


def entry_points() -> dict[str, str]:
    return {p.name: p.value for p in importlib.metadata.entry_points(group=ENTRY_POINT_GROUP)}


def target_of(name: str) -> str:
    """What a name stands for: a module, or ``module:adapter``."""
    return BUILT_IN[name].target if name in BUILT_IN else entry_points().get(name, name)


def load_backend(name: str, offered: Mapping[str, str] | None = None) -> Backend:
    """A built-in backend, an entry point, a module, or ``module:adapter``.

    It takes those of the `offered` options that it knows. Raises `BadOption`.
    """
    # onnxruntime's telemetry would report every model, and its thread would rule out forking.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    offered = offered or {}
    try:
        backend = _backend_at(target_of(name))
        known = backend.option_keys(offered)
        backend.taken_options = {key: value for key, value in offered.items() if key in known}
        backend.take_options(backend.taken_options)
    except ModuleNotFoundError as error:
        if is_absence(error):
            raise NotInstalled(str(error)) from error
        raise
    return backend


def _backend_at(target: str) -> Backend:
    # Not pkgutil.resolve_name, which would take a missing submodule for a missing attribute.
    module, _, attribute = target.partition(":")
    names = filter(None, attribute.split("."))
    found: Any = functools.reduce(getattr, names, importlib.import_module(module))
    if callable(found):
        found = found()
    if isinstance(found, Backend):
        return found
    if not hasattr(found, "asarray"):
        raise TypeError(f"{target} is neither an xpmatrix.Backend nor a namespace with asarray")
    return Backend(found)
