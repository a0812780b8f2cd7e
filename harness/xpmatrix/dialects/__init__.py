"""Vocabularies beyond a backend's namespace, for ops spelt ``dialect:name``.

Each is a package with two sides, which need only NumPy to be imported and know no backend by name.

``resolve(name, backend)``, in the package itself
    The function that the worker calls. It returns arrays of the backend and plain data. An
    optional ``preload()`` imports the dialect's libraries once, before the worker forks.
``expression(name, node, script, writer)``, in its module ``script``
    The source of one call, whose value has the structure that the worker's function returns.
``code(name, node)``, in its module ``text``
    What a user would write for one call. An optional ``answer(value)`` words what it returned.
"""

import functools
import importlib
import inspect
from collections.abc import Callable
from types import ModuleType
from typing import Any


@functools.cache
def load_dialect(name: str) -> ModuleType:
    return importlib.import_module(f"{__name__}.{name}")


def probes_in(*modules: ModuleType) -> dict[str, Callable[..., Any]]:
    """Stored calls hold these names, so renaming a probe breaks the examples in baselines."""
    return {
        name: f for module in modules for name, f in inspect.getmembers(module, inspect.isfunction)
    }
