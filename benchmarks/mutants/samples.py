"""Valid inputs on which to look for a mutant's witness."""

import contextlib
import functools
import operator
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import array_api_strict
import numpy as np

from benchmarks.mutants.calls import FORMS, Arguments
from benchmarks.mutants.operators import FUNCTION_OF, as_function, is_operator

_DTYPES = ("float64", "float32", "complex128", "int64", "int32", "int8", "bool")
_SHAPES = {"long": (72, 75), "deep": (2, 2, 1, 3, 4)}
_VALUES: dict[str, Callable[[Any], Any]] = {
    "tiny": lambda v: v * 1e-10,
    "large": lambda v: v * 150,
    "huge": lambda v: v * 1e200,
    "offset": lambda v: v + 1e7,
    "near one": lambda v: 1 + abs(v) * 1e-13,
    "wide": lambda v: np.where(np.arange(v.size).reshape(v.shape) == 0, 2**55, 0) + 1,
    "ties": lambda v: np.round(v) + 0.5,
    "equal": lambda v: np.round(v / 3),
    "nan": lambda v: np.where(v > 0, np.nan, v),
    "zeros": lambda v: np.where(v > 0, -0.0, np.where(v < -2, 0.0, v)),
}


def map_arrays(node: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(node, np.ndarray | np.generic):
        return change(node)
    if isinstance(node, dict):
        return {key: map_arrays(value, change) for key, value in node.items()}
    if isinstance(node, tuple | list):
        parts = [map_arrays(part, change) for part in node]
        return type(node)(*parts) if hasattr(node, "_fields") else type(node)(parts)
    return node


def arrays_of(node: Any) -> list[Any]:
    found: list[Any] = []
    map_arrays(node, found.append)
    return found


@functools.lru_cache(maxsize=16)
def samples(op: str, regime: str) -> list[Arguments]:
    """Calls on values of one `regime` that the standard allows and defines."""
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        return list(_samples(op, regime))


def _samples(op: str, regime: str) -> Iterator[Arguments]:
    for dtype in _DTYPES:
        integral = np.dtype(dtype).kind in "ib"
        if regime == "wide" and dtype != "int64":
            continue
        if integral and regime in _VALUES and regime not in ("wide", "equal"):
            continue
        # array-api-strict takes integers here, which the standard does not.
        if integral and op.endswith("vecdot"):
            continue
        x, y = (sample_array(dtype, regime, seed) for seed in (1, 2))
        for form in FORMS[op]:
            # An error here only says that this form does not suit these arrays.
            with contextlib.suppress(Exception):
                arguments = form(x, y)
                if _is_defined(op, arguments, integral):
                    yield arguments


def valid(op: str, makers: Iterable[Callable[[], Arguments]]) -> Iterator[Arguments]:
    """The calls that can be made, and that the standard allows and defines."""
    for make in makers:
        defined = False
        with (
            contextlib.suppress(Exception),
            np.errstate(all="ignore"),
            warnings.catch_warnings(action="ignore"),
        ):
            arguments = make()
            integral = all(a.dtype.kind in "iub" for a in arrays_of(arguments))
            defined = _is_defined(op, arguments, integral) and not (integral and "vecdot" in op)
        if defined:
            yield arguments


def calls_on(op: str, x: Any, y: Any) -> Iterator[Arguments]:
    return valid(op, (functools.partial(form, x, y) for form in FORMS[op]))


def sample_array(dtype: str, regime: str, seed: int, shape: tuple[int, ...] | None = None) -> Any:
    rng = np.random.default_rng(seed)
    shape = _SHAPES.get(regime, (3, 4)) if shape is None else shape
    values = rng.uniform(1, 4, shape) * rng.choice([-1, 1], shape)
    if np.dtype(dtype).kind in "fc":
        values[..., ::2] /= 4
    if regime == "wide" and seed == 2:
        return values.astype(dtype)
    values = _VALUES.get(regime, np.asarray)(values)
    if dtype == "complex128":
        values = values + 1j * np.flip(np.nan_to_num(values))
    array = values > 0 if dtype == "bool" else values.astype(dtype)
    if regime == "strided":
        return np.repeat(array, 2, axis=-1)[..., ::2]
    return np.asfortranarray(array) if regime == "fortran" else array


def _is_defined(op: str, arguments: Arguments, integral: bool) -> bool:
    """array-api-strict accepts the call, and no integer overflows or is divided by zero."""
    with array_api_strict.ArrayAPIStrictFlags(api_version="2025.12"):
        args, kwargs = _strict_dtypes(map_arrays(arguments, array_api_strict.asarray))
        if _function(op, array_api_strict)(*args, **kwargs) is NotImplemented:
            return False
    name = FUNCTION_OF.get(op, op)
    if not integral or name.startswith(("bitwise", "logical", "take")):
        return True
    function = _function(op, np)
    wide = map_arrays(arguments, lambda a: a.astype("float64") if a.dtype.kind == "i" else a)
    exact = arrays_of(function(*arguments[0], **arguments[1]))
    rough = arrays_of(function(*wide[0], **{**wide[1], **_indices(arguments[1])}))
    return all(np.allclose(a, b) for a, b in zip(exact, rough, strict=True)) or "equal" in name


def _function(op: str, xp: Any) -> Any:
    return as_function(op, xp) if is_operator(op) else operator.attrgetter(op)(xp)


def _indices(keywords: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in keywords.items() if key == "sorter"}


def _strict_dtypes(arguments: Arguments) -> Arguments:
    def strict(value: Any) -> Any:
        return getattr(array_api_strict, value.name) if isinstance(value, np.dtype) else value

    return tuple(map(strict, arguments[0])), {k: strict(v) for k, v in arguments[1].items()}
