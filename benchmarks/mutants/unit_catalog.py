"""Faulty unit rules across brainunit's functions, each with a witness."""

import warnings
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.mutants.unit_rules import FAULTS
from xpmatrix.dialects.units.names import library

_KEPT_SHARE = 3
"""One in so many is kept, or these would outnumber all other mutants."""
_NO_ONE_ANSWER = ("empty", "empty_like", "as_numpy")
"""An empty array holds anything; `as_numpy` scales a ratio, but is documented not to."""


def _calls(u: Any) -> list[tuple[Any, ...]]:
    x, y = np.array([[0.7, 0.2], [0.2, 0.9]]), np.array([[300.5, 10.0], [250.25, 2000.0]])
    alone = [(x * u.kmeter,), (x * u.kmeter**0.5,), (u.Quantity(x, unit=u.mvolt / u.volt),)]
    return [*alone, (x * u.kmeter, y * u.meter), (x * u.kmeter, y * u.second)]


def _physical(u: Any, function: Any, args: tuple[Any, ...]) -> Any:
    """Each result's dimension, storage and value in SI units; None for a refusal."""
    try:
        result = function(*args)
        parts = result if isinstance(result, tuple | list) else [result]
        mantissas = [np.asarray(u.get_mantissa(part)) for part in parts]
        sizes = [u.get_unit(part).magnitude for part in parts]
        values = [m.astype(complex) * size for m, size in zip(mantissas, sizes, strict=True)]
    except Exception:
        return None
    return [
        (u.get_dim(p), m.dtype == object) for p, m in zip(parts, mantissas, strict=True)
    ], values


def _differ(good: Any, bad: Any, fault: str) -> bool:
    if good is None or bad is None:
        return good is None and bad is not None and fault == "mismatch accepted"
    pairs = zip(good[1], bad[1], strict=True)
    return good[0] != bad[0] or not all(np.allclose(a, b, 1e-3, 0, True) for a, b in pairs)


def _is_witnessed(u: Any, right: Any, fault: str) -> bool:
    faulty = FAULTS[fault](u, right)
    with warnings.catch_warnings(action="ignore"), u.using_backend("numpy"):
        return any(
            _differ(_physical(u, right, args), _physical(u, faulty, args), fault)
            for args in _calls(u)
        )


def unit_mutants() -> Iterator[tuple[str, str]]:
    """Op and fault."""
    u = library()
    for space in ("math", "linalg", "fft"):
        module = getattr(u, space)
        for name in sorted(set(module.__all__)):
            op, right = name if space == "math" else f"{space}.{name}", getattr(module, name)
            if not callable(right) or name in _NO_ONE_ANSWER:
                continue
            for fault in FAULTS:
                kept = zlib.crc32(f"{op} {fault}".encode()) % _KEPT_SHARE == 0
                if kept and _is_witnessed(u, right, fault):
                    yield op, fault
