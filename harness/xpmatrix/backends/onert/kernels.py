"""What each builtin means, in NumPy, and how far onert may differ from that.

The elementwise and the reducing builtins are declared beside their lowerings.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from xpmatrix.backends.dissection.network import Undefined
from xpmatrix.backends.onert.graph import Node
from xpmatrix.model import Array, dtype_info


@dataclass(frozen=True)
class Kernel:
    compute: Callable[..., Any]
    """Takes the node, then its operands."""
    ulps: int = 0
    any_order: bool = False
    """It may add or multiply its terms in any order."""
    any_zero: bool = False
    """The sign of a zero in its result is open."""
    family: str = ""
    """The builtins that share its handling of shapes, and of the range of its output."""


def elementwise_builtin(
    name: str, function: Callable[..., Any], *, ulps: int = 0, any_zero: bool = False
) -> str:
    """Declare a builtin, and give its name. One that may err is computed in double precision."""
    compute = _rounded_once(function) if ulps else _plain(function)
    KERNELS[name] = Kernel(compute, ulps, any_zero=any_zero, family="elementwise")
    return name


def reducing_builtin(name: str, function: Callable[..., Any], *, any_order: bool = False) -> str:
    """Declare a builtin that takes an array and its axes, and give its name."""

    def compute(node: Node, x: Array, axes: Array) -> Any:
        keepdims = bool(node.options.get("keepDims"))
        return function(_wide(x), axis=tuple(axes.ravel()), keepdims=keepdims)

    KERNELS[name] = Kernel(compute, any_order=any_order, any_zero=True, family="reduce")
    return name


def _wide(x: Array) -> Array:
    return x.astype(np.float64) if dtype_info(x).real_floating else x


def _plain(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda node, *operands: function(*operands)


def _rounded_once(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda node, *operands: function(*map(_wide, operands))


def choosing(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function`, which is undefined along an empty axis."""

    def choose(x: Array, axis: Any, **options: Any) -> Any:
        if any(x.shape[at] == 0 for at in np.ravel(axis)):
            raise Undefined("there are no elements to choose from")
        return function(x, axis=axis, **options)

    return choose


def _gather(node: Node, x: Array, indices: Array) -> Any:
    side = x.shape[node.options["axis"]]
    if ((indices < -side) | (indices >= side)).any():
        raise Undefined("an index is out of range")
    return np.take(x, indices, node.options["axis"])


def _strided_slice(node: Node, x: Array, begin: Array, end: Array, strides: Array) -> Any:
    ends = [None if node.options["endMask"] >> axis & 1 else at for axis, at in enumerate(end)]
    return x[tuple(map(slice, begin, ends, strides))]


def _range(node: Node, start: Array, limit: Array, delta: Array) -> Any:
    first, last, step = start.item(), limit.item(), delta.item()
    return first + step * np.arange(math.ceil((last - first) / step))


def _one_hot(node: Node, indices: Array, depth: Array, on: Array, off: Array) -> Any:
    return np.where(indices[..., None] == np.arange(depth.item()), on, off)


def _top_k(node: Node, x: Array, k: Array) -> list[Array]:
    """Of equal elements, the earlier comes first."""
    descending = -x if dtype_info(x).real_floating else ~x
    indices = np.argsort(descending, axis=-1, kind="stable")[..., :k]
    return [np.take_along_axis(x, indices, -1), indices]


_EXACT: dict[str, Callable[..., Any]] = {
    "ARG_MAX": _plain(lambda x, axis: choosing(np.argmax)(x, axis.item())),
    "ARG_MIN": _plain(lambda x, axis: choosing(np.argmin)(x, axis.item())),
    "BROADCAST_TO": _plain(np.broadcast_to),
    "CAST": _plain(np.asarray),
    "CONCATENATION": lambda node, *parts: np.concatenate(parts, node.options["axis"]),
    "DEQUANTIZE": _plain(np.asarray),
    "EXPAND_DIMS": _plain(lambda x, axis: np.expand_dims(x, axis.item())),
    "FILL": _plain(np.full),
    "GATHER": _gather,
    "LOGISTIC": _rounded_once(lambda x: 1 / (1 + np.exp(-x))),
    "ONE_HOT": _one_hot,
    "PACK": lambda node, *parts: np.stack(parts, node.options["axis"]),
    "PAD": _plain(np.pad),
    "QUANTIZE": _plain(np.asarray),
    "RANGE": _range,
    "RESHAPE": _plain(np.reshape),
    "SLICE": _plain(lambda x, begin, sides: x[tuple(map(slice, begin, begin + sides))]),
    "SQUEEZE": lambda node, x: np.squeeze(x, tuple(node.options["squeezeDims"])),
    "STRIDED_SLICE": _strided_slice,
    "TILE": _plain(np.tile),
    "TOPK_V2": _top_k,
    "TRANSPOSE": _plain(np.transpose),
    "UNPACK": lambda node, x: list(np.moveaxis(x, node.options["axis"], 0)),
    "ZEROS_LIKE": _plain(np.zeros_like),
}
KERNELS = {name: Kernel(compute) for name, compute in _EXACT.items()}
KERNELS["SELECT_V2"] = Kernel(_plain(np.where), family="elementwise")
KERNELS["FULLY_CONNECTED"] = Kernel(
    _rounded_once(lambda x, rows, bias: x @ rows.T + bias), any_order=True, any_zero=True
)
KERNELS["BATCH_MATMUL"] = Kernel(_rounded_once(np.matmul), any_order=True, any_zero=True)
