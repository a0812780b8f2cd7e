"""The shortest sequence of calls that shows a fault in a fresh process."""

import time
from collections.abc import Callable, Iterable
from typing import TypeAlias

from xpmatrix.model import Death, Outcome
from xpmatrix.worker.client import Worker
from xpmatrix.worker.service import Execute

Shows: TypeAlias = Callable[[Execute, Outcome], bool]
SPARE_REPEATS = 8
"""Beyond those that the process had seen, when one call is tried again and again."""
_SECONDS = 15
"""For each replay, and for all the shrinking."""
_TRIALS = 60
_CONFIRMATIONS = 2


def find_sequence(
    worker: Worker, candidates: Iterable[list[Execute]], shows: Shows
) -> list[Execute] | None:
    """From the first candidate that `shows` the fault each time. It ends in the call that does."""
    for candidate in candidates:
        if found := _replay(worker, candidate, shows):
            # A sequence that shrank by luck gives way to the whole one.
            for each in (_shrink(worker, found, shows), found):
                if all(_replay(worker, each, shows) for _ in range(_CONFIRMATIONS)):
                    return each
    return None


def _replay(worker: Worker, calls: list[Execute], shows: Shows) -> list[Execute] | None:
    worker.restart()
    deadline = time.monotonic() + _SECONDS
    for count, request in enumerate(calls, 1):
        outcome = worker.ask(request)
        if shows(request, outcome):
            return calls[:count]
        if isinstance(outcome, Death) or time.monotonic() > deadline:
            break
    return None


def _shrink(worker: Worker, calls: list[Execute], shows: Shows) -> list[Execute]:
    """Leave out ever shorter runs of the earlier calls."""
    if all(each is calls[0] for each in calls):
        return calls
    deadline, width, start = time.monotonic() + _SECONDS, len(calls) // 2, 0
    for _ in range(_TRIALS):
        if start >= len(calls) - 1:
            width, start = min(width // 2, len(calls) // 2), 0
        if not width or time.monotonic() > deadline:
            break
        rest = calls[:start] + calls[min(start + width, len(calls) - 1) :]
        if shorter := _replay(worker, rest, shows):
            calls = shorter
            width, start = (len(calls) // 2, 0) if width > len(calls) // 2 else (width, start)
        else:
            start += width
    return calls
