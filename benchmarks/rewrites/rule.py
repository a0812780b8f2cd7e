"""A rewrite: what it matches, where in the graph, and what it computes instead."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks.rewrites.graph import Node
from benchmarks.rewrites.patterns import Match, matches
from xpmatrix.model import Call


def anywhere(node: Node) -> bool:
    return True


def follows(node: Node) -> bool:
    return any(operand.op for operand in node.operands)


def linked(node: Node) -> bool:
    """An op that stands alone is left as it is."""
    return bool(node.consumers) or follows(node)


def inside(node: Node) -> bool:
    return bool(node.consumers) and not node.output


def middle(node: Node) -> bool:
    return inside(node) and follows(node)


def end(node: Node) -> bool:
    return node.output and follows(node)


@dataclass(frozen=True, eq=False)
class Rule:
    name: str
    pattern: str
    rewrite: Callable[[Match], Any]
    """The new value of the match's root, or None to leave it."""
    witness: Call
    """A program on which it fires and, if it is wrong, changes the answer."""
    when: Callable[[Match], Any] = lambda m: True
    place: Callable[[Node], bool] = linked
    kinds: str = "fiu"
    """Of the root's dtype."""
    retypes: bool = False
    """The new value keeps its own shape and dtype, and does not take the root's."""
    swallows: str = ""
    """A node of the pattern whose other readers get the new value too."""

    def apply(self, node: Node) -> Match | None:
        """Rewrites the node, if the rule fits it."""
        # What no input reaches is folded before any rule sees it.
        if node.constant or not node.is_array:
            return None
        if node.value.dtype.kind not in self.kinds or not self.place(node):
            return None
        for m in matches(self.pattern, node):
            # A compiler checks the types of what it builds, and keeps the old node if they fail.
            with contextlib.suppress(ValueError, TypeError, IndexError, OverflowError):
                if self.when(m) and (new := self.rewrite(m)) is not None:
                    fitted = new if self.retypes else np.broadcast_to(new, m.shape).astype(m.dtype)
                    node.value, node.unrounded, node.op = np.array(fitted), new, "rewritten"
                    return m
        return None
