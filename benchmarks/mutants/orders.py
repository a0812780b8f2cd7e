"""Sums and products in the orders of other libraries: term by term, in blocks, in lanes."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from benchmarks.mutants.formulas import Function
from benchmarks.mutants.namespace import right_function

Split = Callable[[Any, int], Any]
"""Arranges the terms, padded with a neutral one, as a row for each partial result."""
_THREADS = 4


def _blocks(length: Callable[[int], int]) -> Split:
    def split(terms: Any, neutral: int) -> Any:
        count = terms.shape[-1]
        own = max(min(length(count), count), 1)
        padding = np.full((*terms.shape[:-1], -count % own), neutral, terms.dtype)
        return np.concat([terms, padding], -1).reshape(*terms.shape[:-1], -(-count // own), own)

    return split


ORDERS: dict[str, Split] = {
    "left to right": _blocks(lambda count: count),
    "blocks of 64": _blocks(lambda count: 64),
    "blocks of 4,096": _blocks(lambda count: 4096),
    "four threads": _blocks(lambda count: -(-count // _THREADS)),
    "eight lanes": lambda terms, neutral: _blocks(lambda count: 8)(terms, neutral).mT,
}


def _folded(split: Split, ufunc: Any, terms: Any) -> Any:
    """Unlike `reduce`, `accumulate` takes its terms in turn and rounds at each."""
    if terms.shape[-1] < 2:
        return ufunc.reduce(terms, -1, terms.dtype)
    parts = split(terms, ufunc.identity)
    for _ in range(2):
        parts = ufunc.accumulate(parts, -1, terms.dtype)[..., -1]
    return parts


def _reduction(split: Split, usual: Function, ufunc: Any) -> Function:
    def reduced(x: Any, /, *, axis: Any = None, **keywords: Any) -> Any:
        like = np.asarray(usual(x, axis=axis, **keywords))
        if not x.size or not _pads_exactly(ufunc, x):
            return like
        axes = range(x.ndim) if axis is None else normalize_axis_tuple(axis, x.ndim)
        lanes = np.moveaxis(x, tuple(axes), range(-len(axes), 0)).reshape(like.size, -1)
        total = _folded(split, ufunc, lanes.astype(like.dtype)).reshape(like.shape)
        if usual is np.mean:
            count = np.float64(lanes.shape[-1])
            return (total / count).astype(like.dtype) if np.isfinite(x).all() else like
        return total

    return reduced


def _pads_exactly(ufunc: Any, x: Any) -> bool:
    """A complex infinity times 1 is nan."""
    return ufunc is np.add or not np.iscomplexobj(x) or bool(np.isfinite(x).all())


def _scan(split: Split) -> Function:
    """Each block by itself, and then the totals of those before it."""

    def scanned(x: Any, /, *, axis: Any = None, **keywords: Any) -> Any:
        like = np.cumulative_sum(x, axis=axis, **keywords)
        if not x.size or not x.ndim or keywords.get("include_initial"):
            return like
        lanes = np.moveaxis(x.astype(like.dtype), axis or 0, -1)
        own = np.cumulative_sum(split(lanes, 0), axis=-1, dtype=like.dtype)
        own[..., 1:, :] += np.cumulative_sum(own[..., :-1, -1:], axis=-2, dtype=like.dtype)
        whole = own.reshape(*lanes.shape[:-1], -1)[..., : lanes.shape[-1]]
        return np.moveaxis(whole, -1, axis or 0)

    return scanned


def _vecdot(split: Split) -> Function:
    def vecdot(x: Any, y: Any, /, *, axis: int = -1) -> Any:
        right_function("vecdot")(x, y, axis=axis)
        dtype = np.result_type(x, y)
        x, y = (np.moveaxis(a, axis, -1).astype(dtype) for a in (x, y))
        return _folded(split, np.add, (x.conj() if np.iscomplexobj(x) else x) * y)

    return vecdot


def _product(x: Any, y: Any) -> Any:
    """NumPy's gives float32 for bfloat16."""
    return np.matmul(x, y).astype(np.result_type(x, y))


def _matmul(split: Split) -> Function:
    def matmul(x: Any, y: Any, /) -> Any:
        count = x.shape[-1] if x.ndim and y.ndim else 0
        if count < 2 or count != y.shape[max(y.ndim - 2, 0)] or count > 4096:
            return _product(x, y)
        blocks = [block[block >= 0] for block in split(np.arange(count), -1)]
        parts = (_product(x[..., k], y.take(k, max(y.ndim - 2, 0))) for k in blocks)
        return sum(parts, next(parts))

    return matmul


def in_order(name: str) -> dict[str, Function]:
    split = ORDERS[name]
    functions = {
        "sum": _reduction(split, np.sum, np.add),
        "mean": _reduction(split, np.mean, np.add),
        "prod": _reduction(split, np.prod, np.multiply),
        "vecdot": _vecdot(split),
    }
    # With one block these two are NumPy's own, and a scan has no lanes.
    if name not in ("left to right", "eight lanes"):
        functions |= {"cumulative_sum": _scan(split), "matmul": _matmul(split)}
    return functions
