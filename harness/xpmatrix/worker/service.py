"""What a worker does with each request, in a child process or in this one."""

import traceback
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from xpmatrix.backends import experiments
from xpmatrix.backends.base import Backend
from xpmatrix.backends.stray_memory import poisoned
from xpmatrix.backends.threads import threads_for
from xpmatrix.model import HarnessError
from xpmatrix.model.errors import HarnessBug, NotInstalled, Refused
from xpmatrix.model.outcome import Missing
from xpmatrix.model.program import Program
from xpmatrix.model.traits import Opinion
from xpmatrix.worker.launch import Describe, describe


@dataclass(frozen=True)
class Execute:
    program: Program
    variant: str = ""
    """A backend's other way to run it, such as strided memory."""
    opinion: Opinion | None = None
    """Another runtime than the backend's own."""


@dataclass(frozen=True)
class Repeat:
    """Execute once more, with other garbage in the memory that is not yet written."""

    program: Program
    variant: str
    poison: int
    sizes: frozenset[int]
    """In bytes, of the arrays that it takes and gives."""


@dataclass(frozen=True)
class NameParties:
    pass


@dataclass(frozen=True)
class Dissect:
    program: Program
    variant: str
    optimised: bool = False
    """Take the model as the runtime's optimiser leaves it."""
    stop: int | None = None
    """Run only so many nodes. With 0, the model is only built."""


@dataclass(frozen=True)
class FindRewrite:
    program: Program
    variant: str
    fatal: bool
    """The optimised model ends the process, so it must not be run."""


Experiment: TypeAlias = NameParties | Dissect | FindRewrite | Repeat


def handle(backend: Backend, request: Execute | Describe | Experiment) -> Any:
    return outcome_of(lambda: _reply(backend, request))


def _reply(backend: Backend, request: Execute | Describe | Experiment) -> Any:
    modelled = backend
    if isinstance(request, NameParties | Dissect | FindRewrite):
        modelled = backend.second_opinions().get(Opinion.MODEL, backend)
    match request:
        case Describe():
            return describe(backend, request)
        case NameParties():
            return experiments.parties(modelled)
        case Dissect(program, variant, optimised, stop):
            return experiments.dissect(modelled, program, variant, optimised, stop)
        case FindRewrite(program, variant, fatal):
            return experiments.rewrite(modelled, program, variant, fatal)
        case Repeat(program, variant, poison, sizes):
            with poisoned(poison, sizes), threads_for(program, backend.xp):
                return backend.execute(program, variant)
        case Execute(program, variant, opinion):
            asked = backend.second_opinions()[opinion] if opinion else backend
            with threads_for(program, backend.xp):
                return asked.execute(program, variant)


def outcome_of(action: Callable[[], Any]) -> Any:
    """The result of `action`, or the outcome that stands for what it raised."""
    try:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            return action()
    except Refused as refused:
        return refused.refusal
    except NotInstalled as absent:
        return Missing(str(absent))
    except (Exception, HarnessBug):
        return HarnessError(traceback.format_exc())
