"""A program: what a backend is asked, as a graph of numbered nodes."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from xpmatrix.model.calls import Array, Call, arrays_in, calls_in, map_arguments, walk

_MAX_TREE_DEPTH = 16


@dataclass(frozen=True)
class Input:
    """An input array by its position in `arrays_in`. Scripts name it x0, x1, ..."""

    position: int


@dataclass(frozen=True)
class Result:
    """What an earlier node returned, by that node's number."""

    node: int


@dataclass(frozen=True, eq=False)
class Program:
    """Each input and each node stands once, however often it is used.

    A node's arguments are `Input`s, `Result`s and constants. The last node gives the output, and
    is a `TOGETHER` where there are several.
    """

    inputs: tuple[Array, ...]
    nodes: tuple[Call, ...]

    @classmethod
    def of(cls, output: Call) -> "Program":
        """The graph behind a call. An array or a call that is used twice is shared."""
        inputs, calls = arrays_in(output), calls_in(output)
        names: dict[int, Any] = {id(array): Input(i) for i, array in enumerate(inputs)}
        names |= {id(node): Result(number) for number, node in enumerate(calls)}

        def named(leaf: Any) -> Any:
            return names[id(leaf)] if isinstance(leaf, np.ndarray | Call) else leaf

        return cls(tuple(inputs), tuple(map_arguments(node, named) for node in calls))

    def evaluate(
        self,
        inputs: Sequence[Any],
        apply: Callable[[Call], Any],
        constant: Callable[[Any], Any] = lambda leaf: leaf,
    ) -> list[Any]:
        """What each node returns. `apply` gets a node with the values of its arguments in place."""
        results: list[Any] = []

        def value(leaf: Any) -> Any:
            if isinstance(leaf, Input):
                return inputs[leaf.position]
            return results[leaf.node] if isinstance(leaf, Result) else constant(leaf)

        for node in self.nodes:
            results.append(apply(map_arguments(node, value)))
        return results

    def shared(self) -> set[Input | Result]:
        """The inputs and results that are used more than once."""
        uses = Counter(leaf for leaf in walk(self.nodes) if isinstance(leaf, Input | Result))
        return {leaf for leaf, count in uses.items() if count > 1}

    def is_small_tree(self) -> bool:
        """Whether nested calls can spell it: nothing is shared, and it is not deep."""
        return self.calls_as_tree(max) <= _MAX_TREE_DEPTH and not self.shared()

    def calls_as_tree(self, join: Callable[[list[int]], int] = sum) -> int:
        """How many calls it has once nothing is shared; with `max`, how deep they nest."""

        def count(node: Call) -> int:
            return 1 + join([0, *(leaf for leaf in walk(node) if isinstance(leaf, int))])

        return int(self.evaluate([0] * len(self.inputs), count, lambda constant: 0)[-1])

    def as_call(self) -> Call:
        """The inverse of `of`."""
        output: Call = self.evaluate(self.inputs, lambda node: node)[-1]
        return output
