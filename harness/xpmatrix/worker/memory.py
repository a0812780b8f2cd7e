"""Garbage collection for a process that imports much, and then makes many short-lived objects."""

import gc

_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000


def collect_seldom() -> None:
    """Leave what is loaded out of every later collection, which also keeps forked pages shared."""
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
