"""Vocabularies beyond a backend's namespace, for ops spelt ``dialect:name``.

Each module has ``resolve(name, backend)``, which returns the function to call, and may have
``preload()``, which imports its libraries once before the worker forks. A function returns arrays
of the backend and plain data. Like all of the worker, a dialect needs only NumPy to be imported.
"""

from collections.abc import Callable
from typing import Any


def by_name(*probes: Callable[..., Any]) -> dict[str, Callable[..., Any]]:
    """Stored calls hold these names, so renaming a probe breaks the examples in baselines."""
    return {probe.__name__: probe for probe in probes}
