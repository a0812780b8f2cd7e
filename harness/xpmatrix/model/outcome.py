"""What came of a call."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from xpmatrix.model.calls import Array, walk
from xpmatrix.model.verdict import Layer

HARNESS = "xpmatrix"
UNKNOWN = "unknown"
THE_BACKEND = "the cell's backend"
"""A party that an op's record may name. The cell puts the backend's name in its place."""
TRACING_ARRAY = "the stand-in array with which xpmatrix records a model"


@dataclass(frozen=True, eq=False)
class Named:
    """A named tuple that a backend returned."""

    fields: tuple[str, ...]
    values: tuple[Any, ...]


def unnamed(value: Any) -> Any:
    return value.values if isinstance(value, Named) else value


@dataclass(frozen=True)
class Opaque:
    """A returned object that is neither an array of the backend nor plain data."""

    type_name: str
    text: str


@dataclass(frozen=True, eq=False)
class Answer:
    """The result, with the backend's arrays as NumPy arrays and its dtypes as `DType`."""

    value: Any
    changed: dict[int, Array] = field(default_factory=dict)
    """Inputs that differ after the call, by their position in `arrays_in`."""
    route: str = ""
    """``native`` or ``composed`` where the harness lowers ops itself."""
    declared: tuple[tuple[str, tuple[int | None, ...]], ...] = ()
    """Dtype and shape that a lazy backend gave each array of `value` before computing it."""
    kernels: frozenset[tuple[str, str]] = frozenset()
    """Each kernel of the model, with the type of its tensors."""

    @property
    def arrays(self) -> list[Array]:
        """Those in its `value`, in order."""
        return list(_arrays(self.value))


def _arrays(value: Any) -> Iterator[Array]:
    for node in walk(value):
        if isinstance(node, Named):
            yield from _arrays(node.values)
        elif isinstance(node, np.ndarray):
            yield node


@dataclass(frozen=True)
class Frame:
    """A line of a traceback. It names a module, since a path would differ between machines."""

    module: str
    line: int
    function: str

    @property
    def package(self) -> str:
        return self.module.partition(".")[0]

    def __str__(self) -> str:
        return f"{self.module}, line {self.line}, in {self.function}"


@dataclass(frozen=True)
class Refusal:
    """The backend raised."""

    exception: str
    """The name of its class. Empty where the harness declines in its own words."""
    message: str
    stage: str
    """``lookup`` (the op is absent), ``input``, ``call``, ``output``, or a backend's own."""
    ours: bool = False
    """The harness's own adapter lacks something, so the backend was never asked."""
    kernels: frozenset[tuple[str, str]] = frozenset()
    """As in an `Answer`, where a model was built."""
    frames: tuple[Frame, ...] = ()
    """Where it was raised, the innermost last, from the first frame outside the harness."""

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.exception, self.message)))


@dataclass(frozen=True)
class Death:
    """The process died, or passed the time limit."""

    reason: str
    hang: bool = False

    def __str__(self) -> str:
        return self.reason


@dataclass(frozen=True)
class Missing:
    """A library that the call needs is not installed."""

    message: str


@dataclass(frozen=True)
class HarnessError:
    """The harness itself failed inside the worker."""

    traceback: str


Outcome: TypeAlias = Answer | Refusal | Death | Missing | HarnessError


@dataclass(frozen=True)
class Blame:
    """Whose fault a finding is. Reports show the `cause`, and group by the other fields."""

    cause: str
    """The same in a sentence."""
    party: str = UNKNOWN
    """A library, a backend's name, `HARNESS` or `UNKNOWN`."""
    layer: Layer = Layer.UNKNOWN
    kernel: str = ""
    """The ONNX operator or Circle builtin, where there is one."""
    step: str = ""
    """The function that was tried alone to tell, such as ``matmul`` for a fault of ``dot``."""
    symptom: str = ""
    """A fixed tag, such as ``unwritten-output``, that tells two bugs of one layer apart."""
    dtype: str = ""
    """The type of the tensors on which the `kernel` fails."""
    family: str = ""
    """What the fault lies in, where several kernels or steps share that."""
    party_only: bool = False
    """The `cause` says whose fault it is, and nothing of why."""

    @property
    def ours(self) -> bool:
        """The harness's own route is the limit, so the backend is not charged."""
        return self.party == HARNESS
