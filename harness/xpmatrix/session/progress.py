"""A progress bar on a terminal, and plain lines anywhere else."""

import contextlib
import sys
import time
from collections.abc import Callable, Collection, Iterator

from xpmatrix.model.results import Cell

_SECONDS_BETWEEN_LINES = 10


@contextlib.contextmanager
def progress(total: int, earlier: Collection[Cell]) -> Iterator[Callable[[Cell], None]]:
    """Yields the function to call with each finished cell."""
    if not sys.stderr.isatty():
        yield _Lines(total, earlier).advance
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeElapsedColumn())
    label = bars.TextColumn("{task.description}", markup=False)
    with bars.Progress(*columns, label, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=total, completed=len(earlier))
        yield lambda cell: bar.update(task, advance=1, description=f"{cell.suite}/{cell.op}")


class _Lines:
    def __init__(self, total: int, earlier: Collection[Cell]) -> None:
        self._total, self._done = total, len(earlier)
        self._red = sum(cell.verdict.red for cell in earlier)
        self._last = time.monotonic()

    def advance(self, cell: Cell) -> None:
        self._done += 1
        self._red += cell.verdict.red
        if self._done == self._total or time.monotonic() - self._last > _SECONDS_BETWEEN_LINES:
            self._last = time.monotonic()
            print(f"{self._done}/{self._total} cells, {self._red} red", file=sys.stderr, flush=True)
