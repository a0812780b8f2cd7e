"""What each builtin means, in NumPy. A kernel takes its node, then its operands."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from xpmatrix.backends.onert.graph import Node
from xpmatrix.model.call import Array

Kernel: TypeAlias = Callable[..., Any]


class Undefined(Exception):
    """A model has no meaning that the interpreter knows on these inputs."""


def _wide(x: Array) -> Array:
    return x.astype(np.float64) if x.dtype.kind == "f" else x


def _plain(function: Callable[..., Any]) -> Kernel:
    return lambda node, *operands: function(*operands)


def _rounded_once(function: Callable[..., Any]) -> Kernel:
    return lambda node, *operands: function(*map(_wide, operands))


def _reduction(function: Callable[..., Any]) -> Kernel:
    def kernel(node: Node, x: Array, axes: Array) -> Any:
        keepdims = bool(node.options.get("keepDims"))
        return function(_wide(x), axis=tuple(axes.ravel()), keepdims=keepdims)

    return kernel


def _mean(x: Array, axis: tuple[int, ...], keepdims: bool) -> Any:
    return np.sum(x, axis, keepdims=keepdims) / np.float64(math.prod(x.shape[at] for at in axis))


def _choosing(function: Callable[..., Any]) -> Callable[..., Any]:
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


def _floor_div(x1: Array, x2: Array) -> Any:
    return np.floor(x1 / x2) if x1.dtype.kind == "f" else x1 // x2


def _pow(x1: Array, x2: Array) -> Any:
    if x1.dtype.kind == "i" and (x2 < 0).any():
        raise Undefined("a negative power of an integer")
    # With a lone exponent of 0.5 NumPy takes a root, which differs at -0 and -inf.
    return np.power(*(np.array(x, ndmin=1) for x in np.broadcast_arrays(x1, x2))).reshape(
        np.broadcast_shapes(x1.shape, x2.shape)
    )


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
    descending = -x if x.dtype.kind == "f" else ~x
    indices = np.argsort(descending, axis=-1, kind="stable")[..., :k]
    return [np.take_along_axis(x, indices, -1), indices]


KERNELS: dict[str, Kernel] = {
    "ABS": _plain(np.abs),
    "ADD": _plain(np.add),
    "ARG_MAX": _plain(lambda x, axis: _choosing(np.argmax)(x, axis.item())),
    "ARG_MIN": _plain(lambda x, axis: _choosing(np.argmin)(x, axis.item())),
    "BATCH_MATMUL": _rounded_once(np.matmul),
    "BROADCAST_TO": _plain(np.broadcast_to),
    "CAST": _plain(np.asarray),
    "CONCATENATION": lambda node, *parts: np.concatenate(parts, node.options["axis"]),
    "COS": _rounded_once(np.cos),
    "DEQUANTIZE": _plain(np.asarray),
    "DIV": _plain(np.divide),
    "EQUAL": _plain(np.equal),
    "EXP": _rounded_once(np.exp),
    "EXPAND_DIMS": _plain(lambda x, axis: np.expand_dims(x, axis.item())),
    "FILL": _plain(np.full),
    "FLOOR": _plain(np.floor),
    "FLOOR_DIV": _plain(_floor_div),
    "FLOOR_MOD": _plain(np.remainder),
    "GATHER": _gather,
    "GREATER": _plain(np.greater),
    "GREATER_EQUAL": _plain(np.greater_equal),
    "LESS": _plain(np.less),
    "LESS_EQUAL": _plain(np.less_equal),
    "LOG": _rounded_once(np.log),
    "LOGICAL_AND": _plain(np.logical_and),
    "LOGICAL_NOT": _plain(np.logical_not),
    "LOGICAL_OR": _plain(np.logical_or),
    "LOGISTIC": _rounded_once(lambda x: 1 / (1 + np.exp(-x))),
    "MAXIMUM": _plain(np.maximum),
    "MEAN": _reduction(_mean),
    "MINIMUM": _plain(np.minimum),
    "MUL": _plain(np.multiply),
    "NEG": _plain(np.negative),
    "NOT_EQUAL": _plain(np.not_equal),
    "ONE_HOT": _one_hot,
    "PACK": lambda node, *parts: np.stack(parts, node.options["axis"]),
    "POW": _rounded_once(_pow),
    "QUANTIZE": _plain(np.asarray),
    "RANGE": _range,
    "REDUCE_ALL": _reduction(np.all),
    "REDUCE_ANY": _reduction(np.any),
    "REDUCE_MAX": _reduction(_choosing(np.max)),
    "REDUCE_PROD": _reduction(np.prod),
    "RESHAPE": _plain(np.reshape),
    "ROUND": _plain(np.rint),
    "SELECT_V2": _plain(np.where),
    "SIN": _rounded_once(np.sin),
    "SQRT": _plain(np.sqrt),
    "SQUARE": _plain(np.square),
    "SQUEEZE": lambda node, x: np.squeeze(x, tuple(node.options["squeezeDims"])),
    "STRIDED_SLICE": _strided_slice,
    "SUB": _plain(np.subtract),
    "SUM": _reduction(np.sum),
    "TANH": _rounded_once(np.tanh),
    "TILE": _plain(np.tile),
    "TOPK_V2": _top_k,
    "TRANSPOSE": _plain(np.transpose),
    "UNPACK": lambda node, x: list(np.moveaxis(x, node.options["axis"], 0)),
    "ZEROS_LIKE": _plain(np.zeros_like),
}
