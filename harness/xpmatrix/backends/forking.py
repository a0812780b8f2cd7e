"""Readying a process that has imported much to fork."""

import gc
from pathlib import Path

_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000


def can_fork() -> bool:
    """Only with a single thread: a child would wait for ever on the others, which it lacks."""
    tasks = Path("/proc/self/task")
    return tasks.is_dir() and len(list(tasks.iterdir())) == 1


def collect_seldom() -> None:
    """Leave what is loaded out of every later collection, which also keeps forked pages shared."""
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
