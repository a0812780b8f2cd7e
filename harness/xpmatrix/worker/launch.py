"""Loading a backend in a worker, and what it says of itself."""

import contextlib
import sys
from dataclasses import dataclass

from xpmatrix.backends.base import Backend, installed_versions
from xpmatrix.backends.models import ModelBackend
from xpmatrix.backends.options import BadOption
from xpmatrix.backends.registry import load_backend
from xpmatrix.dialects import in_use, load_dialect
from xpmatrix.model import API_VERSIONS, Traits
from xpmatrix.model.errors import HarnessBug, NotInstalled, Refused
from xpmatrix.worker.imports import ImportLog, audit_loads, package_files, source_stamp


@dataclass(frozen=True)
class Launch:
    backend: str
    dialects: tuple[str, ...] = ()
    """Loaded before the first fork."""
    folders: tuple[str, ...] = ()
    """Where else to look for the backend's module."""
    options: tuple[tuple[str, str], ...] = ()
    """The backend takes those that it knows."""
    journal: str = ""
    """The file in which to note what it imports later."""
    caches: bool = True
    """The backend may spare its library repeated work."""


@dataclass(frozen=True)
class Describe:
    distributions: tuple[str, ...] = ()
    """To record beside the backend's own."""


def launch(request: Launch) -> Backend:
    sys.path += [folder for folder in request.folders if folder not in sys.path]
    if request.journal:
        audit_loads()
    try:
        backend = load_backend(request.backend, dict(request.options))
    except BadOption as error:
        raise Refused.by(error, "option") from error
    if request.caches:
        backend._use_caches()
    if request.journal:
        ImportLog(request.journal).install()
    for name in request.dialects:
        # A missing or broken library is reported by the calls that need it.
        with contextlib.suppress(NotInstalled, HarnessBug):
            getattr(load_dialect(name), "preload", lambda: None)()
    return backend


def describe(backend: Backend, request: Describe) -> Traits:
    versions = {**backend.versions(), **in_use(installed_versions(request.distributions))}
    declared = str(backend.api_version())
    runtime = backend.runtime if isinstance(backend, ModelBackend) else None
    return Traits(
        api_version=declared if declared[:4].isdigit() else API_VERSIONS[-1],
        default_dtypes=backend.default_dtypes(),
        versions=versions,
        variants=backend.variants,
        interfaces=backend.interfaces,
        second_opinions=tuple(backend.second_opinions()),
        costly_shapes=backend.costly_shapes,
        calls_per_process=backend.calls_per_process,
        runtime=runtime.name if runtime else "",
        kernels=backend.reference.kernels() if isinstance(backend, ModelBackend) else (),
        capabilities=_capabilities(backend),
        borrowed_dtypes=dict(backend.borrowed_dtypes),
        options=dict(backend.taken_options),
        option_keys=backend.option_keys(backend.taken_options),
        # Last, since answering all the above may import more.
        files=package_files(versions),
        source_stamp=source_stamp(),
    )


def _capabilities(backend: Backend) -> dict[str, bool | int | None]:
    """A namespace that declares none, or declares nonsense, is held to the whole standard."""
    with contextlib.suppress(Exception):
        declared = backend.xp.__array_namespace_info__().capabilities()
        return {str(k): v for k, v in declared.items() if type(v) in (bool, int, type(None))}
    return {}
