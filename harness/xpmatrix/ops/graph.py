"""Records whose calls are graphs of other records' ops."""

import weakref
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np

from xpmatrix.model import TOGETHER, Call, Constant
from xpmatrix.model.calls import arrays_in, calls_in, map_arguments
from xpmatrix.model.results import Advisory, Finding
from xpmatrix.ops.case import Case
from xpmatrix.ops.record import Index, Op
from xpmatrix.ops.reference import Invalid, require
from xpmatrix.oracle import Note
from xpmatrix.oracle.carry import Node
from xpmatrix.oracle.enclosure import Enclosed, Enclosure, Enclosures
from xpmatrix.oracle.expectation import Raises


class Graphs:
    """What is right for graphs of these records' ops."""

    def __init__(self, records: Iterable[Op], *, lenient: bool = False) -> None:
        """If `lenient`, a node that no record can read is unknown, and the graph still valid."""
        self.records, self._lenient = {op.name: op for op in records}, lenient
        self._known = weakref.WeakKeyDictionary[Call, Enclosures]()

    @property
    def vocabulary(self) -> frozenset[str]:
        others = (name for op in self.records.values() for name in op.vocabulary)
        of_dialects = (name for name in others if name.partition(":")[2] in self.records)
        return frozenset([*self.records, *of_dialects, ".T", ".mT"])

    def record_of(self, node: Call) -> Op | None:
        return self.records.get(node.op.rpartition(":")[2].removeprefix("."))

    def reference(self, call: Call) -> Enclosed:
        expectation = Enclosed(self.enclose(call))
        expectation.judged = int(expectation.share_judged * sum(x.size for x in arrays_in(call)))
        return expectation

    def enclose(self, root: Any) -> Enclosures:
        """Of a call, an array or a constant. Raises `Invalid` where a node is no valid call."""
        if not isinstance(root, Call):
            return Enclosure.of(root.values if isinstance(root, Constant) else root)
        with np.errstate(all="ignore"):
            for node in () if root in self._known else calls_in(root):
                if node not in self._known:
                    self._known[node] = self._enclose_node(node)
        return self._known[root]

    def _enclose_node(self, node: Call) -> Enclosures:
        unknown = False

        def enclosed(leaf: Any) -> Any:
            nonlocal unknown
            if not isinstance(leaf, Call | Constant | np.ndarray):
                return leaf
            unknown |= (found := self.enclose(leaf)) is None
            return found

        given = map_arguments(node, enclosed)
        if node.op == TOGETHER:
            return given.args
        if unknown or is_pick(given):
            return None if unknown else given.args[0][given.args[1]]
        try:
            require(record := self.record_of(node), f"{node.op} has no record")
            assert record
            own = Node(given, record.reference)
            require(not isinstance(own.right, Raises), f"{node.op} must raise")
            return record.carry(own)
        except Exception as error:
            if self._lenient:
                return None
            raise Invalid(f"no valid call of {node.op}") from error


def is_pick(node: Call) -> bool:
    """Whether it takes one of several results. Its arguments must have their values in place."""
    return node.op == "__getitem__" and isinstance(node.args[0], tuple)


def operands_of(node: Call) -> list[Call]:
    """The calls among its own arguments."""
    found: list[Call] = []
    map_arguments(node, lambda leaf: found.append(leaf) if isinstance(leaf, Call) else None)
    return found


@dataclass(frozen=True, eq=False)
class GraphOp(Op):
    _: KW_ONLY
    graphs: Graphs


@dataclass(frozen=True)
class Deviation:
    """How far an answer lies from the exact result of a user's function."""

    ulps: float
    ulps_at: str
    absolute: float
    absolute_at: str


@dataclass(eq=False)
class Traced(Case):
    """A user's function on some inputs. Its nodes know their lines."""

    _: KW_ONLY
    inputs_at: Callable[[Index], str]
    """The inputs by name; of large ones, the elements at this place."""
    narrowed: Callable[[Index], Iterable["Traced"]]
    """With a shorter named dimension, those that keep this place first."""
    deviation: Callable[[Any], Deviation | None]
    as_written: Call | None
    """Has the worker call the function itself, where it can import it."""
    named_lengths: tuple[int, ...]


@dataclass
class Review:
    """What holds of a user's function on every backend."""

    findings: list[Finding] = field(default_factory=list)
    advisories: list[Advisory] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class FunctionOp(GraphOp):
    _: KW_ONLY
    review: Callable[[int], Review]
    """By the profile's depth."""
    with_defaults: Callable[[Mapping[str, str]], "FunctionOp"]
    """For a backend with these default dtypes, which the function's own arrays may take."""
