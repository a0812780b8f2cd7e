"""A progress bar on a terminal, and plain lines anywhere else."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

_SECONDS_BETWEEN_LINES = 10


@contextlib.contextmanager
def progress(total: int, done: int, unit: str) -> Iterator[Callable[[str, str], None]]:
    """Yields the function to call after each step, with its name and a remark on all so far."""
    if not sys.stderr.isatty():
        yield _in_lines(total, done, unit)
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (bars.BarColumn(), bars.MofNCompleteColumn(), unit, bars.TimeElapsedColumn())
    label = bars.TextColumn("{task.description}", markup=False)
    with bars.Progress(*columns, label, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=total, completed=done)
        yield lambda name, remark: bar.update(task, advance=1, description=name)


def _in_lines(total: int, done: int, unit: str) -> Callable[[str, str], None]:
    last = time.monotonic()

    def advance(name: str, remark: str) -> None:
        nonlocal last, done
        done += 1
        if done == total or time.monotonic() - last > _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            print(f"{done}/{total} {unit}, {remark}", file=sys.stderr, flush=True)

    return advance
