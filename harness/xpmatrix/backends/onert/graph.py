"""Circle tensors, the builtins between them, and the graph that some outputs need."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from xpmatrix.model import Array, Shape


@dataclass(frozen=True)
class Quantization:
    """One scale and zero point for the tensor, or one for each index along `axis`."""

    scales: tuple[float, ...]
    zero_points: tuple[int, ...]
    axis: int = 0


QUANTIZED = ("int8", "uint8", "int16")
"""onert takes every tensor of these types for codes, and a missing scale for 0."""
INTEGERS = Quantization((1.0,), (0,))
"""Each code stands for itself, so the tensor holds integers that saturate."""
NO_SCALE = Quantization((), ())


@dataclass(eq=False)
class Tensor:
    """A constant if it has `data`, a result if it has a `producer`, else an input of the model."""

    shape: Shape
    dtype: str
    quantization: Quantization | None = None
    data: Array | None = None
    producer: "Node | None" = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if self.quantization is None and self.dtype in QUANTIZED:
            self.quantization = INTEGERS


@dataclass(eq=False)
class Node:
    """One use of a builtin. `options` are fields of its options table, in the schema's spelling."""

    builtin: str
    inputs: Sequence[Tensor]
    outputs: Sequence[Tensor]
    options: Mapping[str, Any] = field(default_factory=dict)
    glue: bool = False
    """It only fits a shape or a dtype to another builtin, so it does not make a route composed."""

    def __post_init__(self) -> None:
        for tensor in self.outputs:
            tensor.producer = self


class Graph:
    """The nodes that lead from `inputs` to `outputs`, each after those that it reads."""

    def __init__(self, inputs: Sequence[Tensor], outputs: Sequence[Tensor]) -> None:
        self.inputs = inputs
        self.outputs = outputs
        self.nodes = _ancestors(outputs, frozenset(inputs))

    def tensors(self) -> list[Tensor]:
        inner = (tensor for node in self.nodes for tensor in (*node.inputs, *node.outputs))
        return list(dict.fromkeys((*self.inputs, *inner, *self.outputs)))

    def route(self) -> str:
        """``native`` if no output needs more than one builtin, glue aside."""
        if not self.nodes:
            return ""
        given = frozenset(self.inputs)
        counts = (sum(not n.glue for n in _ancestors([out], given)) for out in self.outputs)
        return "composed" if any(count > 1 for count in counts) else "native"


def _ancestors(outputs: Sequence[Tensor], given: frozenset[Tensor]) -> list[Node]:
    # Unrolled factorisations are deeper than Python's recursion limit.
    ordered: dict[Node, None] = {}
    pending = [(tensor, False) for tensor in reversed(outputs)]
    while pending:
        tensor, ready = pending.pop()
        node = tensor.producer
        if node is None or node in ordered or tensor in given:
            continue
        if ready:
            ordered[node] = None
        else:
            pending.append((tensor, True))
            pending.extend((operand, False) for operand in reversed(node.inputs))
    return list(ordered)
