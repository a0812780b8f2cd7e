"""Whether this process may fork."""

from pathlib import Path


def can_fork() -> bool:
    """Only with a single thread: a child would wait for ever on the others, which it lacks."""
    tasks = Path("/proc/self/task")
    return tasks.is_dir() and len(list(tasks.iterdir())) == 1
