"""What a worker finds when it runs a model node by node. The engine judges it."""

from dataclasses import dataclass
from typing import Literal

from xpmatrix.model.calls import Array
from xpmatrix.model.outcome import Answer
from xpmatrix.model.str_enum import StrEnum


class Symptom(StrEnum):
    """How a kernel fails."""

    CRASH = "crash"
    HANG = "hang"
    REFUSAL = "refusal"
    SHAPE = "wrong-shape"
    DTYPE = "wrong-dtype"
    UNWRITTEN = "unwritten-output"
    VALUE = "wrong-value"
    NAN = "nan"
    INFINITY = "infinity"
    CLAMP = "clamps-infinity"
    ZERO_SIGN = "zero-sign"


@dataclass(frozen=True)
class Parties:
    frontend: str
    """Who turns a call into an answer, or into a model."""
    runtime: str = ""
    """Who runs the model."""
    compiler: str = ""
    """Who compiles the calls of a backend that builds no model."""


@dataclass(frozen=True, eq=False)
class SmallModel:
    """A `BareModel` before it is made storable."""

    format: Literal["onnx", "circle"]
    model: str
    inputs: list[Array]
    right: list[Array] | None = None
    tolerance: list[Array] | None = None
    any_zero: bool = False


@dataclass(frozen=True, eq=False)
class Suspect:
    """A node that fails alone, on the inputs that it got."""

    kernel: str
    dtype: str
    symptom: Symptom
    model: SmallModel
    shapes: str = ""
    """``empty`` or ``high-rank``, if its tensors are; else its `Network.regime`."""
    family: str = ""
    """The kernels that share its handling of shapes, and of the range of its output."""
    answer: Answer | None = None
    """The program's answer if only such nodes fail. None where that leaves no answer."""


@dataclass(frozen=True, eq=False)
class Detour:
    """A model casts `source` to a type that cannot hold it, and computes there."""

    source: str
    via: str
    answer: Answer | None
    """The program's answer without those casts."""


@dataclass(frozen=True, eq=False)
class Dissection:
    warnings: tuple[str, ...] = ()
    steps: int | None = None
    """How many nodes the model has. None where there is no model."""
    suspects: tuple[Suspect, ...] = ()
    mended: Answer | None = None
    """The program's answer with the right outputs in place of those of each suspect."""
    detours: tuple[Detour, ...] = ()
    sole: Suspect | None = None
    """The one node that computes, where there is just one. Its tolerance is its error."""
    upcoming: Suspect | None = None
    """Where the dissection was told to stop, the node that it would have run next."""


@dataclass(frozen=True, eq=False)
class Rewrite:
    """The least part of a model that an optimiser spoils."""

    kernels: tuple[str, ...]
    model: SmallModel
    by: str = ""
    """The pass without which it is right, if there is one."""
