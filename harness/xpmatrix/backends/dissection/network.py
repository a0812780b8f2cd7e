"""A model of any format as a list of steps, each of which can be a model of its own."""

import abc
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from xpmatrix.model import Array

Values: TypeAlias = Mapping[Hashable, Array]


class Undefined(Exception):
    """A node has no meaning that the reference knows on these inputs."""


@dataclass(frozen=True)
class Accuracy:
    """How far a kernel may lawfully be from the correctly rounded result."""

    ulps: int = 0
    terms: int = 0
    """If it may add or multiply in any order, the most terms in one element of its result."""
    codes: int = 0
    """Of integers: fixed-point arithmetic may round to a neighbouring code."""
    any_zero: bool = False
    """The sign of a zero in its result is open."""


@dataclass(frozen=True, eq=False)
class Step:
    kernel: str
    dtype: str
    """The type of the tensors that it works on."""
    inputs: tuple[Hashable, ...]
    outputs: tuple[Hashable, ...]
    glue: bool = False
    """It only fits a shape or a type to another step."""
    family: str = ""
    """The kernels that share its handling of shapes, such as ``reduce``."""
    casts_to: str = ""
    conditions: tuple[tuple[Hashable, bool], ...] = ()
    """Of a step in a branch: the tensors that decide whether it runs, and what they must be."""

    def runs(self, values: Values) -> bool:
        return all(bool(values[name].any()) == wanted for name, wanted in self.conditions)


class Network(abc.ABC):
    format: Literal["onnx", "circle"]
    steps: Sequence[Step]
    """Each after those that it reads."""
    outputs: Sequence[Hashable]

    @abc.abstractmethod
    def known(self, inputs: Sequence[Array]) -> dict[Hashable, Array]:
        """The constants and the inputs."""

    @abc.abstractmethod
    def cut(
        self, steps: Sequence[Step], outputs: Sequence[Hashable], values: Values
    ) -> tuple[Any, list[Array]]:
        """A model of these steps alone, with its inputs from `values`."""

    @abc.abstractmethod
    def text(self, model: Any) -> str:
        """A cut model as a results file holds it."""

    @abc.abstractmethod
    def right(self, step: Step, values: Values) -> list[Array]:
        """What a step should give, rounded once. Raises `Undefined`."""

    @abc.abstractmethod
    def accuracy(self, step: Step, values: Values) -> Accuracy: ...

    def regime(self, step: Step, values: Values) -> str:
        """What sets this use of a kernel apart, so that a wrong value in it is another bug."""
        return ""

    def opened(self) -> "Network":
        """With the nodes in each branch of a conditional as steps, in place of it."""
        return self

    def unwritten(self, output: Array) -> Array:
        """Which elements the runtime may have left as they were."""
        return np.zeros(output.shape, bool)

    def fits(self, name: Hashable, array: Array) -> bool:
        """Whether later steps can take this array as that tensor."""
        return True

    def declares(self, name: Hashable, array: Array) -> bool:
        """Whether the model gives that tensor this array's type, for a runtime to keep to."""
        return False
