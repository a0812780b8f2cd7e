"""On plain arrays: functions that NumPy lacks, or whose keywords it spells otherwise."""

from collections.abc import Callable
from typing import Any

import numpy as np


def same(x: Any, *args: Any, **kwargs: Any) -> Any:
    return x


def without(function: Callable[..., Any], *hints: str) -> Callable[..., Any]:
    """`function`, for keywords that only promise something of the input."""
    return lambda *args, **kw: function(*args, **{k: v for k, v in kw.items() if k not in hints})


def padded(function: Callable[..., Any]) -> Callable[..., Any]:
    """With jax's keywords for a result of fixed length."""

    def pad(*args: Any, size: int | None = None, fill_value: Any = 0, **kwargs: Any) -> Any:
        def fit(x: Any) -> Any:
            return np.concatenate([x, np.full((size or 0, *x.shape[1:]), fill_value)])[:size]

        result = function(*args, **kwargs)
        if size is None:
            return result
        return tuple(map(fit, result)) if isinstance(result, tuple) else fit(result)

    return pad


def argsort(x: Any, axis: int = -1, descending: bool = False, **how: Any) -> Any:
    return np.argsort(-x if descending else x, axis, stable=True)


def sort(x: Any, axis: int = -1, **how: Any) -> Any:
    return np.take_along_axis(x, argsort(x, axis, **how), axis)


def repeat(x: Any, repeats: int, axis: int | None = None, total_repeat_length: int = 0) -> Any:
    result = np.repeat(x, repeats, axis)
    if not total_repeat_length:
        return result
    return np.take(result, range(total_repeat_length), axis, mode="clip")


def take(x: Any, indices: Any, axis: Any = None, mode: str = "", **others: Any) -> Any:
    if mode == "fill":
        inside = indices < x.size
        return np.where(inside, np.take(x, indices, mode="clip"), others["fill_value"])
    return np.take(x, indices, axis, mode="clip" if mode == "clip" else "raise")


def flatten(x: Any, start_axis: int = 0, end_axis: int = -1) -> Any:
    return x.reshape(*x.shape[:start_axis], -1, *x.shape[end_axis:][1:])


def unflatten(x: Any, axis: int, sizes: tuple[int, ...]) -> Any:
    return x.reshape(*x.shape[:axis], *sizes, *x.shape[axis:][1:])


def remove_diag(x: Any) -> Any:
    return x[~np.eye(len(x), dtype=bool)].reshape(len(x), len(x) - 1)


def gather(x: Any, axis: int, index: Any) -> Any:
    if index.shape[1 - axis] != x.shape[1 - axis]:
        raise ValueError("the index must span the other axis")
    return np.take_along_axis(x, index, axis)


def updated(function: np.ufunc | None) -> Callable[..., Any]:
    """``x[index] = function(x[index], values)`` on a copy; None assigns."""

    def update(x: Any, index: Any, values: Any, **hints: Any) -> Any:
        result = np.array(x)
        if function:
            function.at(result, index, values)
        else:
            result[index] = values
        return result

    return update


def fill_diagonal(x: Any, value: Any, wrap: bool = False, inplace: bool = False) -> Any:
    result = np.array(x)
    np.fill_diagonal(result, value, wrap)
    return result


def histogram(x: Any, **kwargs: Any) -> Any:
    if np.ptp(x) == 0:
        raise ValueError("NumPy widens an empty range by 0.5, whatever the unit")
    return np.histogram(x, **kwargs)


def einops(x: Any, pattern: str, reduction: str = "", **lengths: int) -> Any:
    """For patterns that name each axis by one letter, and group none."""
    before, after = (side.split() for side in pattern.split("->"))
    if gone := tuple(i for i, name in enumerate(before) if name not in after):
        x = getattr(np, reduction)(x, axis=gone)
    kept = "".join(name for name in before if name in after)
    added = [np.ones(length) for length in lengths.values()]
    return np.einsum(f"{','.join([kept, *lengths])}->{''.join(after)}", x, *added)
