"""A program as an optimiser sees it: each op in one spelling, and what is known of each node."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from xpmatrix.model import Array, Call, Shape, map_leaves, walk
from xpmatrix.model.operators import function_of

_POSITIONAL = {
    "__getitem__": ("key",),
    "astype": ("dtype",),
    "broadcast_to": ("shape",),
    "clip": ("min", "max"),
    "expand_dims": ("axis",),
    "moveaxis": ("source", "destination"),
    "permute_dims": ("axes",),
    "reshape": ("shape",),
    "roll": ("shift",),
    "squeeze": ("axis",),
}
"""The parameters that may follow the array without their names."""
_SYNONYMS = {
    **dict.fromkeys((".T", ".mT", "matrix_transpose", "moveaxis", "permute_dims"), "transpose"),
    **dict.fromkeys(("expand_dims", "squeeze"), "reshape"),
    "__getitem__": "index",
}
_ON_BOOLEANS = {"bitwise_invert": "logical_not", "bitwise_and": "logical_and"}


@dataclass(eq=False)
class Node:
    """An input, a constant or the result of an op."""

    value: Any
    number: int
    """Equal expressions have equal numbers."""
    constant: bool = False
    """No input reaches it."""
    op: str = ""
    operands: tuple["Node", ...] = ()
    keywords: dict[str, Any] = field(default_factory=dict)
    consumers: int = 0
    output: bool = False
    earlier: tuple["Node", ...] = ()
    unrounded: Any = None
    """What a rewrite computed, before it was stored in the node's dtype."""

    @property
    def is_array(self) -> bool:
        return isinstance(self.value, np.ndarray | np.generic)

    @property
    def axes(self) -> Shape:
        """Those of its operand that it works along."""
        rank, axis = np.ndim(self.operands[0].value), self.keywords.get("axis")
        return tuple(range(rank) if axis is None else sorted(normalize_axis_tuple(axis, rank)))


class Graph:
    """Makes the nodes of one run of a program."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self._numbers: dict[Hashable, int] = {}

    def input(self, value: Any) -> Node:
        return Node(value, self._number(object()))

    def constant(self, value: Array) -> Node:
        return Node(value, self._number((value.dtype, value.shape, value.tobytes())), constant=True)

    def _plain(self, tree: Any) -> Node:
        """A scalar, or a list or a dict that may hold nodes."""
        text = repr(map_leaves(tree, lambda x: {x.number} if isinstance(x, Node) else x))
        constant = all(x.constant for x in walk(tree) if isinstance(x, Node))
        return Node(values_of(tree), self._number(text), constant)

    def add(self, call: Call, value: Any) -> Node:
        """The node of a call whose arrays are nodes, and which returned `value`."""
        op, args, keywords = function_of(call.op), call.args, dict(call.kwargs)
        if call.op.startswith("__r") and call.op != "__rshift__":
            args = args[::-1]
        if op in _POSITIONAL:
            keywords |= zip(_POSITIONAL[op], args[1:], strict=False)
            args = args[:1]
        operands = tuple(x if isinstance(x, Node) else self._plain(x) for x in args)
        settings = self._plain(keywords)
        constant = all(x.constant for x in (*operands, settings))
        number = self._number((op, *(x.number for x in (*operands, settings))))
        keywords = settings.value
        if op == "__getitem__" and not operands[0].is_array:
            op = "part"
        if _SYNONYMS.get(op) == "transpose":
            keywords = {"axes": _permutation(op, np.ndim(value), keywords)}
        if getattr(value, "dtype", None) == np.bool_:
            op = _ON_BOOLEANS.get(op, op)
        # Bounds or indices that come at run time are of no use to an optimiser.
        op = _SYNONYMS.get(op, op) if settings.constant else f"dynamic {op}"
        node = Node(value, number, constant, op, operands, keywords, earlier=tuple(self.nodes))
        self.nodes.append(node)
        return node

    def _number(self, key: Hashable) -> int:
        return self._numbers.setdefault(key, len(self._numbers))


def values_of(tree: Any) -> Any:
    return map_leaves(tree, lambda leaf: leaf.value if isinstance(leaf, Node) else leaf)


def _permutation(op: str, rank: int, keywords: dict[str, Any]) -> Shape:
    """Read off an empty array in which the length of each axis is its number."""
    probe = np.empty(range(rank))
    if op == "moveaxis":
        return np.moveaxis(probe, **keywords).shape
    return (
        probe.mT if op in (".mT", "matrix_transpose") else probe.transpose(*keywords.values())
    ).shape
