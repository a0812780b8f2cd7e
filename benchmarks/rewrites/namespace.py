"""The backend: NumPy, with rules that rewrite each program as it is evaluated."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from benchmarks.rewrites.graph import Graph, Node, values_of
from benchmarks.rewrites.rule import Rule
from xpmatrix.backends.base import Backend
from xpmatrix.backends.evaluation import Flattened
from xpmatrix.model import TOGETHER, Array, Call, walk
from xpmatrix.model.calls import map_arguments
from xpmatrix.model.errors import Refused
from xpmatrix.model.operators import SYMBOLS
from xpmatrix.model.program import Program, Result
from xpmatrix.model.traits import Opinion

_WRITES = {"__setitem__", *(f"__i{name}__" for name in SYMBOLS)}
_ROUNDING = 16
"""In units of a dtype's epsilon."""


@dataclass
class Tally:
    """Counts of programs. Each holds those after it."""

    ran: int = 0
    fired: int = 0
    changed: int = 0
    """The answer is not NumPy's, in more than the sign of a zero."""
    beyond_rounding: int = 0
    """A shape, a dtype or a refusal differs, or an element by more than 16 epsilons of itself."""


class Rewriting(Backend):
    """NumPy behind an optimiser that has these rules. The first that fits a node rewrites it."""

    def __init__(self, *rules: Rule) -> None:
        super().__init__(np)
        self.rules = rules
        self.tally = Tally()

    @property
    def _compiler_package(self) -> str:
        """The party that is blamed for what is right without the rules."""
        return "rewriting"

    def second_opinions(self) -> Mapping[Opinion, Backend]:
        return {Opinion.UNOPTIMISED: Backend(np)}

    def _evaluate_program(self, program: Program, inputs: list[Any], variant: str) -> Flattened:
        self.tally.ran += 1
        with np.errstate(all="ignore"):
            plain = super()._evaluate_program(program, inputs, variant)
            # The rules take a node to have one value for good.
            if not self.rules or any(n.dialect or n.op in _WRITES for n in program.nodes):
                return plain
            optimised = _Optimised(program.inputs, program.nodes, self.rules)
            try:
                result = super()._evaluate_program(optimised, inputs, variant)
            except Refused:
                self._count(plain.arrays, None)
                raise
            if optimised.fired:
                self._count(plain.arrays, result.arrays)
            return result

    def _count(self, right: list[Array], got: list[Array] | None) -> None:
        self.tally.fired += 1
        self.tally.changed += got is None or not _agree(right, got, 0)
        self.tally.beyond_rounding += got is None or not _agree(right, got, _ROUNDING)


@dataclass(frozen=True, eq=False)
class _Optimised(Program):
    rules: Sequence[Rule]
    fired: list[Rule] = field(default_factory=list)

    def evaluate(
        self,
        inputs: Sequence[Any],
        apply: Callable[[Call], Any],
        constant: Callable[[Any], Any] = lambda leaf: leaf,
    ) -> list[Any]:
        graph = Graph()
        calls: dict[Node, Call] = {}
        reads = [(n.op, {x.node for x in walk(n) if isinstance(x, Result)}) for n in self.nodes]

        def leaf(argument: Any) -> Any:
            value = constant(argument)
            return graph.constant(value) if isinstance(value, np.ndarray) else value

        def run(call: Call) -> Any:
            return apply(map_arguments(call, values_of))

        def optimise(call: Call) -> Node:
            readers = [op for op, read in reads if len(calls) in read]
            node = graph.add(call, run(call))
            node.consumers = len(readers) - readers.count(TOGETHER)
            node.output = TOGETHER in readers or not readers
            calls[node] = call
            for rule in self.rules:
                if m := rule.apply(node):
                    self.fired.append(rule)
                    if rule.swallows:
                        swallow(m[rule.swallows], node)
                    break
            return node

        def swallow(lost: Node, fused: Node) -> None:
            lost.value, lost.op = fused.value, fused.op
            for node in fused.earlier[len(lost.earlier) :]:
                if node.op != fused.op:
                    node.value = run(calls[node])

        nodes = super().evaluate([graph.input(x) for x in inputs], optimise, leaf)
        return [node.value for node in nodes]


def _agree(right: list[Array], got: list[Array], epsilons: int) -> bool:
    if [(x.shape, x.dtype) for x in right] != [(x.shape, x.dtype) for x in got]:
        return False
    return all(
        np.allclose(y, x, epsilons * float(np.finfo(x.dtype).eps), 0, equal_nan=True)
        if x.dtype.kind in "fc"
        else x.tobytes() == y.tobytes()
        for x, y in zip(right, got, strict=True)
    )
