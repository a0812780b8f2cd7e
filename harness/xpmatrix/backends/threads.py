"""Threads for large calls. A worker starts with one, since it could not fork with more."""

import contextlib
import functools
from typing import Any

from xpmatrix.model.cyclic import THREADS, is_threaded
from xpmatrix.model.program import Program


def threads_for(program: Program) -> contextlib.AbstractContextManager[Any]:
    """Of BLAS and OpenMP. A runtime with a pool of its own sizes that itself."""
    controller = _controller() if is_threaded([x.shape for x in program.inputs]) else None
    return controller.limit(limits=THREADS) if controller else contextlib.nullcontext()


@functools.cache
def _controller() -> Any:
    # Another interpreter need not have it.
    with contextlib.suppress(ModuleNotFoundError):
        from threadpoolctl import ThreadpoolController

        return ThreadpoolController()
    return None
