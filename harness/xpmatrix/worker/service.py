"""What a worker does with each request, in a child process or in this one."""

import contextlib
import hashlib
import sys
import traceback
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from xpmatrix.backends.base import Backend, installed_versions
from xpmatrix.backends.registry import load_backend
from xpmatrix.dialects import load_dialect
from xpmatrix.model import API_VERSIONS, HarnessError, Traits
from xpmatrix.model.errors import HarnessBug, NotInstalled, Refused
from xpmatrix.model.outcome import Missing
from xpmatrix.model.program import Program
from xpmatrix.model.traits import Opinion, RightOn


@dataclass(frozen=True)
class Launch:
    backend: str
    dialects: tuple[str, ...] = ()
    """Loaded before the first fork."""
    folders: tuple[str, ...] = ()
    """Where else to look for the backend's module."""


@dataclass(frozen=True)
class Describe:
    distributions: tuple[str, ...] = ()
    """To record beside the backend's own."""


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


def launch(request: Launch) -> Backend:
    sys.path += [folder for folder in request.folders if folder not in sys.path]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        backend = load_backend(request.backend)
        for name in request.dialects:
            # A missing library is reported by the calls that need it.
            with contextlib.suppress(NotInstalled):
                getattr(load_dialect(name), "preload", lambda: None)()
    return backend


def handle(backend: Backend, request: Execute | Describe | Explain) -> Any:
    if isinstance(request, Describe):
        return outcome_of(lambda: _describe(backend, request))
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


def _describe(backend: Backend, request: Describe) -> Traits:
    stamp = source_stamp()
    declared = str(backend.api_version())
    return Traits(
        api_version=declared if declared[:4].isdigit() else API_VERSIONS[-1],
        default_dtypes=backend.default_dtypes(),
        versions={**backend.versions(), **installed_versions(request.distributions)},
        variants=backend.variants,
        interfaces=backend.interfaces,
        second_opinions=tuple(backend.second_opinions()),
        costly_shapes=backend.costly_shapes,
        calls_per_process=backend.calls_per_process,
        source_stamp=stamp,
    )


def source_stamp(packages: tuple[str, ...] = ("",)) -> str:
    """Changes with the file of any loaded module whose name starts with one of `packages`."""
    modules = [module for name, module in list(sys.modules.items()) if name.startswith(packages)]
    files = {getattr(module, "__dict__", {}).get("__file__") for module in modules}
    digest = hashlib.sha256()
    for name in sorted(name for name in files if isinstance(name, str)):
        with contextlib.suppress(OSError):
            digest.update(f"{name}{Path(name).stat().st_mtime_ns}".encode())
    return digest.hexdigest()
