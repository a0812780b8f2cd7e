"""Backends whose frontend builds a model, which a runtime then runs."""

import abc
import contextlib
import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from xpmatrix.backends.base import Backend
from xpmatrix.backends.dissection.network import Network
from xpmatrix.backends.evaluation import Flattened
from xpmatrix.backends.layouts import lay_out
from xpmatrix.model import Answer, Array
from xpmatrix.model.errors import Refused, refusing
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

    def run_once(self, model: Any, inputs: list[Array]) -> list[Array]:
        """Load and run. Raises `Refused`."""
        with self.refusing("run"):
            outputs = self.load(model)({f"x{i}": array for i, array in enumerate(inputs)})
            return [np.asarray(output) for output in outputs]

    def unoptimised(self) -> "Runtime | None":
        """The same runtime with its optimiser off, if it has one."""
        return None

    def without_each_pass(self) -> Mapping[str, "Runtime"]:
        """By name, the same runtime with one pass of its optimiser off."""
        return {}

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
class Model(abc.ABC):
    """What a frontend makes of a program. Its inputs are named x0, x1, ..."""

    content: Any
    """What the runtime loads; None where the program computes no array."""
    result: Flattened
    """The first outputs are its arrays."""
    changed: list[int]
    """The inputs that the program changed. Their final values are the next outputs."""
    kernels: frozenset[tuple[str, str]]
    """Each operator in it, with the type of its tensors."""
    route: str = ""
    declared: tuple[tuple[str, tuple[int | None, ...]], ...] = ()

    @abc.abstractmethod
    def network(self) -> Network:
        """The `content` as steps."""

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        """A refusal inside names the kernels that were asked for."""
        try:
            yield
        except Refused as refused:
            raise Refused(replace(refused.refusal, kernels=self.kernels)) from refused

    def answer(self, inputs: list[Array], outputs: list[Array]) -> Answer:
        after = dict(zip(self.changed, outputs[len(self.result.arrays) :], strict=False))
        value = self.result.unflatten(outputs)
        return Answer(value, after, self.route, self.declared, self.kernels)


class ModelBackend(Backend, abc.ABC):
    frontend: str
    """The party that builds its models."""
    runtime: Runtime
    reference: Runtime
    """Says what a model means. It yields no reported result."""

    @abc.abstractmethod
    def build(self, program: Program, variant: str = "") -> Model:
        """The frontend. Raises `Refused` where the program has no model."""

    def load(self, model: Model) -> Session:
        if model.content is None:
            return lambda feed: []
        with model.in_use(), self.runtime.refusing("session"):
            return self.runtime.load(model.content)

    def prepare(self, program: Program, variant: str) -> tuple[Model, Session]:
        model = self.build(program, variant)
        return model, self.load(model)

    def execute(self, program: Program, variant: str = "") -> Answer:
        model, session = self.prepare(program, variant)
        inputs = lay_out(program.inputs, variant)
        with model.in_use(), self.runtime.refusing("run"):
            outputs = session({f"x{i}": array for i, array in enumerate(inputs)})
            arrays = [np.asarray(output) for output in outputs]
        return model.answer(inputs, arrays)

    def second_opinions(self) -> Mapping[Opinion, Backend]:
        others = {Opinion.UNOPTIMISED: self.runtime.unoptimised()}
        if type(self.reference) is not type(self.runtime):
            others[Opinion.REFERENCE] = self.reference
        return {opinion: self.on(runtime) for opinion, runtime in others.items() if runtime}

    def on(self, runtime: Runtime) -> "ModelBackend":
        """The same frontend with another runtime."""
        other = copy.copy(self)
        other.runtime = runtime
        return other
