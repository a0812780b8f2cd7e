"""Threads for large calls. A worker starts with one, since it could not fork with more."""

import contextlib
from collections.abc import Iterator
from typing import Any

from xpmatrix.model.cyclic import THREADS, is_threaded
from xpmatrix.model.program import Program


@contextlib.contextmanager
def with_threads(count: int, xp: Any) -> Iterator[None]:
    """For BLAS, OpenMP, and a library with a setting of its own. Scripts hold this source."""
    import sys

    with contextlib.ExitStack() as stack:
        with contextlib.suppress(ModuleNotFoundError):
            import threadpoolctl

            stack.enter_context(threadpoolctl.threadpool_limits(count))
        # Only its own setting reaches the MKL that is built into torch.
        library = sys.modules.get(getattr(xp, "__name__", "").rpartition(".")[2])
        if library and hasattr(library, "set_num_threads"):
            stack.callback(library.set_num_threads, 1)
            library.set_num_threads(count)
        yield


def needs_threads(program: Program) -> bool:
    return is_threaded([array.shape for array in program.inputs])


def threads_for(program: Program, xp: Any) -> contextlib.AbstractContextManager[None]:
    """For eager calls. A model's runtime sets the number of its threads itself."""
    return with_threads(THREADS, xp) if needs_threads(program) else contextlib.nullcontext()
