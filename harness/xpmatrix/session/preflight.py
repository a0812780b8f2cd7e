"""Loading each backend once before a run, to stop early and to learn its versions."""

from dataclasses import replace

from xpmatrix.engine.catalog import Suite, load_suite
from xpmatrix.engine.plan import Plan
from xpmatrix.engine.pool import Pool, launch_advice
from xpmatrix.model import Traits
from xpmatrix.selection import is_glob
from xpmatrix.session.cells import select_backends
from xpmatrix.worker.process import LaunchError


def preflight(plan: Plan, pool: Pool, suites: list[str]) -> dict[str, Traits]:
    """The traits of the backends that load. One that was asked for by name must."""
    plain = tuple(pattern for pattern in plan.selection.backend if not is_glob(pattern))
    required = select_backends(plain) if plain else []
    loaded = [load_suite(name, tuple(plan.records), plan.root) for name in suites]
    distributions = tuple(name for suite in loaded for name in suite.distributions)
    first = replace(loaded[0] if loaded else Suite(()), distributions=distributions)
    traits = {}
    for backend in select_backends(plan.selection.backend):
        try:
            traits[backend] = pool.worker(backend, first).traits
        except LaunchError as error:
            if backend in required:
                raise launch_advice(backend, error) from error
    return traits
