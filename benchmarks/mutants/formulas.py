"""Tempting but faulty ways to write a function."""

from collections.abc import Callable
from typing import Any

import numpy as np

Function = Callable[..., Any]


def _variance(x: Any, *, correction: float = 0, **where: Any) -> Any:
    count = np.sum(np.ones_like(x), **where)
    spread = np.sum(x * x, **where) - np.sum(x, **where) ** 2 / count
    return spread / (count - correction)


def _real(formula: Function, usual: Function) -> Function:
    return lambda *a: formula(*a) if all(np.asarray(x).dtype.kind == "f" for x in a) else usual(*a)


def _complex(formula: Function, usual: Function) -> Function:
    return lambda *a: formula(*a) if all(np.iscomplexobj(x) for x in a) else usual(*a)


def _last(find: Function) -> Function:
    def last(x: Any, *, axis: int | None = None, keepdims: bool = False) -> Any:
        length = x.size if axis is None else x.shape[axis]
        return length - 1 - find(np.flip(x, axis), axis=axis, keepdims=keepdims)

    return last


def _later_ties_first(x: Any, *, axis: int = -1, **keywords: Any) -> Any:
    return x.shape[axis] - 1 - argsort(np.flip(x, axis), axis=axis, **keywords)


def _flipped_for_descending(x: Any, *, axis: int = -1, descending: bool = False, **k: Any) -> Any:
    ascending = argsort(x, axis=axis, **k)
    return np.flip(ascending, axis) if descending else ascending


def _last_indices(x: Any) -> Any:
    found = np.unique_all(x)
    return found._replace(indices=x.size - 1 - np.unique_all(np.flip(x)).indices)


def _replaced(function: Function, field: str) -> Function:
    def unconjugated(*args: Any, **kwargs: Any) -> Any:
        result = function(*args, **kwargs)
        return result._replace(**{field: getattr(result, field).conj()})

    return unconjugated


def argsort(x: Any, /, *, axis: int = -1, descending: bool = False, stable: bool = True) -> Any:
    """NumPy's own lacks `descending`."""
    if not descending:
        return np.argsort(x, axis, stable=True)
    return np.flip(x.shape[axis] - 1 - np.argsort(np.flip(x, axis), axis, stable=True), axis)


def sort(x: Any, /, *, axis: int = -1, descending: bool = False, stable: bool = True) -> Any:
    return np.take_along_axis(x, argsort(x, axis=axis, descending=descending), axis)


def eig(x: Any, /) -> Any:
    """NumPy's own gives real arrays where it can."""
    found: Any = np.linalg.eig(x)
    return found._make(part.astype(np.result_type(x, 1j)) for part in found)


def eigvals(x: Any, /) -> Any:
    return np.linalg.eigvals(x).astype(np.result_type(x, 1j))


TEXTBOOK: dict[str, Function] = {
    "expm1": _real(lambda x: np.exp(x) - 1, np.expm1),
    "log1p": _real(lambda x: np.log(1 + x), np.log1p),
    "sinh": _real(lambda x: (np.exp(x) - np.exp(-x)) / 2, np.sinh),
    "tanh": _real(lambda x: np.sinh(x) / np.cosh(x), np.tanh),
    "asinh": _real(lambda x: np.log(x + np.sqrt(x * x + 1)), np.asinh),
    "acosh": _real(lambda x: np.log(x + np.sqrt(x * x - 1)), np.acosh),
    "atanh": _real(lambda x: np.log((1 + x) / (1 - x)) / 2, np.atanh),
    "acos": _real(lambda x: np.pi / 2 - np.asin(x), np.acos),
    "atan": _real(lambda x: np.asin(x / np.sqrt(1 + x * x)), np.atan),
    "cos": _real(lambda x: np.sin(x + np.pi / 2), np.cos),
    "sin": _real(lambda x: np.sin(np.fmod(x, 2 * np.pi)), np.sin),
    "atan2": lambda x, y: np.atan(x / y),
    "hypot": lambda x, y: np.sqrt(x * x + y * y),
    "logaddexp": lambda x, y: np.log(np.exp(x) + np.exp(y)),
    "remainder": _real(lambda x, y: x - y * np.floor(x / y), np.remainder),
    "abs": _complex(lambda z: np.sqrt(z.real**2 + z.imag**2), np.abs),
    "var": _variance,
    "std": lambda x, **keywords: np.sqrt(_variance(x, **keywords)),
    "linalg.slogdet": lambda x: np.linalg.slogdet(x)._replace(
        logabsdet=np.log(abs(np.linalg.det(x)))
    ),
    "linalg.svdvals": lambda x: np.sqrt(abs(np.linalg.eigvalsh(x @ x.conj().mT)))[..., ::-1][
        ..., : min(x.shape[-2:])
    ],
}

TIE_RULES: dict[str, dict[str, Function]] = {
    "away from zero": {"round": _real(lambda x: np.trunc(x + np.copysign(0.5, x)), np.round)},
    "upwards": {"round": _real(lambda x: np.copysign(np.floor(x + 0.5), x), np.round)},
    "last one": {
        "argmax": _last(np.argmax),
        "argmin": _last(np.argmin),
        "unique_all": _last_indices,
        "searchsorted": lambda x, y, side="left", sorter=None: np.searchsorted(
            x, y, "right" if side == "left" else "left", sorter
        ),
    },
}

UNSTABLE_SORTS: dict[str, dict[str, Function]] = {
    "later ties first": {"argsort": _later_ties_first},
    "descending by a flip": {"argsort": _flipped_for_descending},
    "only when long": {
        "argsort": lambda x, **k: (_later_ties_first if x.size > 64 else argsort)(x, **k)
    },
}

UNCONJUGATED: dict[str, Function] = {
    "conj": np.positive,
    "vecdot": lambda x, y, **keywords: np.vecdot(x.conj(), y, **keywords),
    "linalg.vecdot": lambda x, y, **keywords: np.vecdot(x.conj(), y, **keywords),
    "linalg.cholesky": lambda x, upper=False: (
        np.linalg.cholesky(x).mT if upper else np.linalg.cholesky(x)
    ),
    "linalg.pinv": lambda x, **keywords: np.linalg.pinv(x, **keywords).conj(),
    "linalg.svd": _replaced(np.linalg.svd, "Vh"),
    "linalg.eigh": _replaced(np.linalg.eigh, "eigenvectors"),
    "linalg.qr": _replaced(np.linalg.qr, "Q"),
    "fft.hfft": lambda x, **keywords: np.fft.hfft(x.conj(), **keywords),
    "fft.ihfft": lambda x, **keywords: np.fft.ihfft(x, **keywords).conj(),
}
