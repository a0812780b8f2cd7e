"""What a process has been asked, and what went amiss beside the answers."""

import collections
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field

from xpmatrix.model import Death, Outcome
from xpmatrix.model.cyclic import recipe_of
from xpmatrix.worker.service import Execute

_MOST_CALLS = 10_000
_MOST_BYTES = 32 * 2**20


class History:
    """The latest calls of one process, as many as the limits allow."""

    def __init__(self) -> None:
        self._calls: collections.deque[tuple[Execute, int]] = collections.deque()
        self._bytes = 0

    def __iter__(self) -> Iterator[Execute]:
        return (request for request, _ in self._calls)

    def __len__(self) -> int:
        return len(self._calls)

    def add(self, request: Execute) -> None:
        # A few large calls would push out all others.
        if any(map(recipe_of, request.program.inputs)):
            return
        size = sum(array.nbytes for array in request.program.inputs)
        self._calls.append((request, size))
        self._bytes += size
        while self._bytes > _MOST_BYTES or len(self._calls) > _MOST_CALLS:
            self._bytes -= self._calls.popleft()[1]


@dataclass
class Trail:
    """Of one cell."""

    inherited: bool = False
    """Earlier cells had used its process."""
    calls: int = 0
    deaths: dict[Death, list[Execute]] = field(default_factory=dict)
    """Those that a fresh process survived, each with the calls that first led up to it."""
    changed: dict[str, Execute] = field(default_factory=dict)
    """The first call to change each part of the process's state."""
    openers: collections.deque[Execute] = field(default_factory=lambda: collections.deque(maxlen=4))
    """The last calls that left a descriptor open."""
    faults: dict[Hashable, tuple[Execute, Callable[[Outcome], bool]]] = field(default_factory=dict)
    """The first call with each sort of fault, and whether another outcome has a fault too."""
