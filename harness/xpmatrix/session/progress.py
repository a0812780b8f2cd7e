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
        yield _in_lines(total, [cell.verdict.red for cell in earlier])
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeElapsedColumn())
    label = bars.TextColumn("{task.description}", markup=False)
    with bars.Progress(*columns, label, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=total, completed=len(earlier))
        yield lambda cell: bar.update(task, advance=1, description=f"{cell.suite}/{cell.op}")


def _in_lines(total: int, red: list[bool]) -> Callable[[Cell], None]:
    last = time.monotonic()

    def advance(cell: Cell) -> None:
        nonlocal last
        red.append(cell.verdict.red)
        if len(red) == total or time.monotonic() - last > _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            print(f"{len(red)}/{total} cells, {sum(red)} red", file=sys.stderr, flush=True)

    return advance
