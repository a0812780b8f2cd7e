"""The Array API namespace whose functions build a Circle graph."""

import inspect
import math
import re
from importlib import import_module
from types import ModuleType
from typing import Any

from xpmatrix.backends.onert.array import DataType, xp
from xpmatrix.backends.onert.errors import guarded
from xpmatrix.dtypes._standard import ALL

__all__ = ["NO_ROUTE", "xp"]

_DATA_DEPENDENT = "the shape of its result depends on the data, and onert has no kernel for it"
_NO_COMPLEX = "onert has no complex dtype"
_ITERATIVE = "it iterates until it converges, and onert has no kernel for it"

NO_ROUTE = {
    "imag": _NO_COMPLEX,
    "nonzero": _DATA_DEPENDENT,
    **{f"unique_{kind}": _DATA_DEPENDENT for kind in ("all", "counts", "inverse", "values")},
    **{
        f"linalg.{name}": _ITERATIVE
        for name in ("eig", "eigh", "eigvals", "eigvalsh", "matrix_rank", "pinv", "svd", "svdvals")
    },
    **{
        f"fft.{inverse}{name}": _NO_COMPLEX
        for name in ("fft", "fftn", "rfft", "rfftn", "hfft")
        for inverse in ("", "i")
    },
}


def _fill(module: ModuleType, sources: str, **members: Any) -> ModuleType:
    prefix = f"{module.__name__}.".partition(".")[2]

    def absent(name: str) -> Any:
        reason = NO_ROUTE.get(prefix + name, "it is not in the standard")
        raise AttributeError(f"no route for {prefix}{name} on onert: {reason}")

    for source in (import_module(f"{__package__}.lowerings.{name}") for name in sources.split()):
        for name, lowering in inspect.getmembers(source, inspect.isfunction):
            if lowering.__module__ == source.__name__ and not re.match("_[a-z]", name):
                members[name] = function = guarded(lowering)
                function.__name__ = function.__qualname__ = name
    vars(module).update(members, __getattr__=absent)
    return module


_fill(
    xp,
    "bitwise creation dtypes elementwise indexing manipulation products reductions searching"
    " transcendental",
    linalg=_fill(ModuleType(f"{xp.__name__}.linalg"), "linalg factorisations products"),
    fft=_fill(ModuleType(f"{xp.__name__}.fft"), "fft"),
    **{name: DataType(name) for name in (*ALL, "float16")},
    __array_api_version__="2025.12",
    e=math.e,
    inf=math.inf,
    nan=math.nan,
    newaxis=None,
    pi=math.pi,
)
