"""Smaller forms of a call of one array, whose scales are cut along with it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from xpmatrix.model.call import Array, Call, arrays_in, walk, with_arrays
from xpmatrix.ops.record import Index
from xpmatrix.oracle.quantization import Scheme


def schemes_in(asked: Call) -> list[Scheme]:
    return [node for node in walk(asked) if isinstance(node, dict)]


def shrink_conversion(asked: Call, at: Index = None) -> Iterator[Call]:
    (x,) = arrays_in(asked)
    divided = next((scheme for scheme in schemes_in(asked) if "axis" in scheme), None)
    if not divided and x.shape != (1,) and x.size:
        if at is not None:
            yield with_arrays(asked, [np.array([x[at]])])
        if x.ndim != 1:
            yield with_arrays(asked, [x.flatten()])
    for axis, length in enumerate(x.shape):
        own = bool(divided and divided["axis"] % x.ndim == axis)
        block = divided.get("block_size", 1) if divided and own else 1
        groups = np.arange(length) // block
        count = -(-length // block)
        # Two scales stay, so that a call per axis remains one.
        fewest = [0] if own else []
        halves = range(count // 2), range(count // 2, count)
        for kept in ([*fewest, at[axis] // block] if at else [], *halves):
            if len(fewest) < len(set(kept)) < count:
                yield _take(asked, x.ndim, axis, np.flatnonzero(np.isin(groups, kept)))


def _take(node: Any, rank: int, axis: int, indices: Array) -> Any:
    if isinstance(node, Call):
        return Call(node.op, tuple(_take(child, rank, axis, indices) for child in node.args))
    if isinstance(node, np.ndarray):
        return node.take(indices, axis)
    if "axis" not in node:
        return node
    own, blocked = node["axis"] % rank == axis, "block_size" in node
    if not own and not blocked:
        return node
    kept = np.unique(indices // node.get("block_size", 1)) if own else indices
    along = axis if blocked else 0
    return node | {key: np.take(node[key], kept, along).tolist() for key in ("scale", "zero_point")}
