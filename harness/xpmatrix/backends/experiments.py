"""The experiments that the engine can ask of a backend, to find the cause of a fault."""

import contextlib
import warnings
from collections.abc import Iterator
from dataclasses import replace

from xpmatrix.backends.base import Backend
from xpmatrix.backends.dissection.nodes import Dissector
from xpmatrix.backends.dissection.optimiser import smallest_rewrite
from xpmatrix.backends.models import Model, ModelBackend
from xpmatrix.model.dissection import Dissection, Parties, Rewrite
from xpmatrix.model.errors import Refused, without_addresses
from xpmatrix.model.outcome import THE_BACKEND
from xpmatrix.model.program import Program

_MOST_WARNINGS = 3
_LONGEST_WARNING = 300


def parties(backend: Backend) -> Parties:
    if isinstance(backend, ModelBackend):
        return Parties(backend.frontend, backend.runtime.name)
    return Parties(THE_BACKEND, compiler=backend._compiler_package)


def dissect(
    backend: Backend, program: Program, variant: str, optimised: bool, stop: int | None
) -> Dissection:
    """Of the model as it was built, or as the optimiser leaves it."""
    if not isinstance(backend, ModelBackend):
        with _recorded_warnings() as warned, contextlib.suppress(Refused):
            if stop is None:
                backend.execute(program, variant)
        return Dissection(tuple(warned))
    model = None
    with _recorded_warnings() as warned, contextlib.suppress(Refused):
        model = backend.build(program, variant)
    if model and optimised:
        model = _optimised(backend, model)
    if not model or model.content is None:
        return Dissection(tuple(warned))
    run = (backend.runtime.unoptimised() or backend.runtime).run_once
    dissector = Dissector(model.network().opened(), run, list(program.inputs), model.answer)
    return replace(dissector.dissect(stop), warnings=tuple(warned))


def rewrite(backend: Backend, program: Program, variant: str, fatal: bool) -> Rewrite | None:
    assert isinstance(backend, ModelBackend)
    plain = backend.runtime.unoptimised()
    assert plain
    network = backend.build(program, variant).network()
    optimised = None if fatal else backend.runtime.run_once
    passes = {} if fatal else backend.runtime.without_each_pass()
    without = {name: runtime.run_once for name, runtime in passes.items()}
    return smallest_rewrite(network, list(program.inputs), plain.run_once, optimised, without)


def _optimised(backend: ModelBackend, model: Model) -> Model | None:
    with contextlib.suppress(Refused), backend.runtime.refusing("session"):
        return replace(model, content=backend.runtime.optimised(model.content))
    return None


@contextlib.contextmanager
def _recorded_warnings() -> Iterator[list[str]]:
    """A list that holds the warnings given inside, once the block has ended."""
    warned: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield warned
    texts = (without_addresses(f"{each.category.__name__}: {each.message}") for each in caught)
    valid = (text[:_LONGEST_WARNING].encode(errors="backslashreplace").decode() for text in texts)
    warned += list(dict.fromkeys(valid))[:_MOST_WARNINGS]
