"""Backends whose frontend builds a model, which a runtime then runs."""

import abc
import contextlib
import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np

from xpmatrix.backends.base import Backend
from xpmatrix.backends.evaluation import Flattened
from xpmatrix.backends.layouts import lay_out
from xpmatrix.model import Answer, Array
from xpmatrix.model.errors import refusing
from xpmatrix.model.program import Program
from xpmatrix.model.traits import Opinion

Session: TypeAlias = Callable[[dict[str, Array]], Sequence[Any]]
"""A loaded model: from its inputs by name to its outputs in order."""


class Runtime(abc.ABC):
    """Runs the models of one format. Its options are its fields."""

    name: str
    """The party that its faults are charged to."""

    @abc.abstractmethod
    def load(self, model: Any) -> Session: ...

    def unoptimised(self) -> "Runtime | None":
        """The same runtime with its optimiser off, if it has one."""
        return None

    def optimised(self, model: Any) -> Any:
        """The model as its optimiser leaves it; None if the runtime does not tell."""
        return None

    def kernels(self) -> tuple[str, ...]:
        """Of a reference runtime: all operators of its format."""
        return ()

    def refusing(self, stage: str) -> contextlib.AbstractContextManager[None]:
        """Turns the runtime's own errors into refusals."""
        return refusing(stage)


@dataclass(frozen=True)
class Model:
    """What a frontend makes of a program. Its inputs are named x0, x1, ..."""

    content: Any
    """What the runtime loads; None where the program computes no array."""
    result: Flattened
    """The first outputs are its arrays."""
    changed: list[int]
    """The inputs that the program changed. Their final values are the next outputs."""
    route: str = ""
    declared: tuple[tuple[str, tuple[int | None, ...]], ...] = ()

    def answer(self, inputs: list[Array], outputs: list[Array]) -> Answer:
        after = dict(zip(self.changed, outputs[len(self.result.arrays) :], strict=False))
        return Answer(self.result.unflatten(outputs), after, self.route, self.declared)


class ModelBackend(Backend, abc.ABC):
    runtime: Runtime
    reference: Runtime
    """Says what a model means. It yields no reported result."""

    @abc.abstractmethod
    def build(self, program: Program, variant: str = "") -> Model:
        """The frontend. Raises `Refused` where the program has no model."""

    def load(self, model: Model) -> Session:
        if model.content is None:
            return lambda feed: []
        with self.runtime.refusing("session"):
            return self.runtime.load(model.content)

    def prepare(self, program: Program, variant: str) -> tuple[Model, Session]:
        model = self.build(program, variant)
        return model, self.load(model)

    def execute(self, program: Program, variant: str = "") -> Answer:
        model, session = self.prepare(program, variant)
        inputs = lay_out(program.inputs, variant)
        with self.runtime.refusing("run"):
            outputs = session({f"x{i}": array for i, array in enumerate(inputs)})
            arrays = [np.asarray(output) for output in outputs]
        return model.answer(inputs, arrays)

    def second_opinions(self) -> Mapping[Opinion, Backend]:
        others = {Opinion.UNOPTIMISED: self.runtime.unoptimised()}
        if type(self.reference) is not type(self.runtime):
            others[Opinion.REFERENCE] = self.reference
        return {opinion: self.on(runtime) for opinion, runtime in others.items() if runtime}

    def on(self, runtime: Runtime) -> Self:
        """The same frontend with another runtime."""
        other = copy.copy(self)
        other.runtime = runtime
        return other
