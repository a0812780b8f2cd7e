"""What a worker does with each request, in a child process or in this one."""

import traceback
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from xpmatrix.backends.base import Backend
from xpmatrix.model import HarnessError
from xpmatrix.model.errors import HarnessBug, NotInstalled, Refused
from xpmatrix.model.outcome import Missing
from xpmatrix.model.program import Program
from xpmatrix.model.traits import Opinion, RightOn
from xpmatrix.worker.launch import Describe, describe


@dataclass(frozen=True)
class Execute:
    program: Program
    variant: str = ""
    """A backend's other way to run it, such as strided memory."""
    opinion: Opinion | None = None
    """Another runtime than the backend's own."""


@dataclass(frozen=True)
class Explain:
    program: Program
    variant: str
    right_on: RightOn


def handle(backend: Backend, request: Execute | Describe | Explain) -> Any:
    if isinstance(request, Describe):
        return outcome_of(lambda: describe(backend, request))
    program, variant = request.program, request.variant
    if isinstance(request, Explain):
        return outcome_of(lambda: backend.blame(program, variant, request.right_on))
    asked = backend.second_opinions()[request.opinion] if request.opinion else backend
    return outcome_of(lambda: asked.execute(program, variant))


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
