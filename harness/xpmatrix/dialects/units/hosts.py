"""How brainunit is made to compute on each backend."""

import contextlib
import functools
import importlib
import sys
import types
from collections.abc import Iterator
from typing import Any

import numpy as np

from xpmatrix.backends.base import Backend
from xpmatrix.dialects.units.names import library
from xpmatrix.dialects.units.numpy_names import NumpyNamed
from xpmatrix.model.call import Array


class Host:
    """A backend that brainunit dispatches to under `name`."""

    def __init__(self, backend: Backend, name: str) -> None:
        self.backend, self.name = backend, name
        self.namespace = backend.xp

    def is_own(self, value: Any) -> bool:
        if self.name == "numpy":
            return isinstance(value, np.ndarray | np.generic)
        return self.backend.is_array(value)

    def foreign(self, array: Array) -> Any:
        """A NumPy operand, as a user would hand it over beside the backend's arrays."""
        return array

    @contextlib.contextmanager
    def active(self, *, creating: bool) -> Iterator[None]:
        """Inputs must carry a call to their backend; only one with none relies on the default."""
        with library().using_backend(self.name if creating else "numpy"):
            yield


class BorrowedHost(Host):
    """brainunit has no way to register a backend, so this one takes the place of cupy."""

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend, "cupy")
        self.namespace = NumpyNamed(backend.xp)
        self._dispatch: Any = importlib.import_module("saiunit._backend")
        if not all(hasattr(self._dispatch, name) for name in ("_XP_CACHE", "_try_import")):
            raise LookupError("this release of saiunit has no place for a backend of ours")
        self._cupy = types.SimpleNamespace(ndarray=_ArrayType("ndarray", (), {"host": self}))

    def foreign(self, array: Array) -> Any:
        return self.backend.xp.asarray(array)

    @contextlib.contextmanager
    def active(self, *, creating: bool) -> Iterator[None]:
        from xpmatrix.dialects.units.gaps import owning_gaps  # It needs the extra onert.

        dispatch, original = self._dispatch, self._dispatch._try_import
        # No other library's array can occur, and each cell's new process would import them anew.
        dispatch._try_import = {self.name: self._cupy}.get
        dispatch._XP_CACHE[self.name] = self.namespace
        try:
            with super().active(creating=creating), owning_gaps():
                yield
        finally:
            dispatch._try_import = original
            del dispatch._XP_CACHE[self.name]


class _ArrayType(type):
    host: Host

    def __instancecheck__(cls, value: Any) -> bool:
        return not isinstance(value, np.ndarray | np.generic) and cls.host.is_own(value)


@functools.lru_cache(maxsize=8)
def host_of(backend: Backend) -> Host:
    """Raises LookupError where brainunit would compute on some other library than `backend`."""
    if not hasattr(library(), "using_backend"):
        raise LookupError("this release of saiunit computes on jax alone")
    for name in ("numpy", "ndonnx"):
        if backend.xp is sys.modules.get(name):
            return Host(backend, name)
    if type(backend).__module__.startswith("xpmatrix.backends.onert"):
        return BorrowedHost(backend)
    raise LookupError("brainunit cannot be reached on this backend; use numpy, ndonnx or onert")
