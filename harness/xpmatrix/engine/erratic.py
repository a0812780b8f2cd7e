"""Whether a case fails in another way each time, so that the gate must not rely on how it fails."""

import collections
import itertools

from xpmatrix.engine.runner import Reply
from xpmatrix.model import Answer, Kind, Verdict
from xpmatrix.ops import Case
from xpmatrix.oracle import Fault
from xpmatrix.worker.client import Worker
from xpmatrix.worker.service import Repeat

_REPEATS_ONCE_SEEN = 4
_STEADY_WHEN_FRESH = 3
"""After so many steady cases of one op and check, the rest are not worth a new process each."""
_POISON = range(0x21, 0x3F)


class Repeater:
    """Of one cell."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._poison = itertools.cycle(_POISON)
        self._seen = False
        self._steady = collections.Counter[tuple[str, str]]()

    def is_erratic(self, case: Case, variant: str, outcome: Reply, faults: list[Fault]) -> bool:
        # Garbage is never just inexact, and has the right dtype.
        garbage = any(f.verdict is Verdict.WRONG and f.kind is not Kind.DTYPE for f in faults)
        if not isinstance(outcome, Answer) or not garbage:
            return False
        sizes = frozenset(array.nbytes for array in (*case.arrays, *outcome.arrays))
        sort = case.call.op, case.check
        fresh = self._seen or self._steady[sort] < _STEADY_WHEN_FRESH
        for byte in itertools.islice(self._poison, _REPEATS_ONCE_SEEN if self._seen else 1):
            again = self._worker.experiment(Repeat(case.program, variant, byte, sizes), fresh=fresh)
            if not isinstance(again, Answer) or _bits(again) != _bits(outcome):
                self._seen = True
                return True
        self._steady[sort] += 1
        return False


def _bits(answer: Answer) -> list[tuple[tuple[int, ...], bytes]]:
    arrays = (*answer.arrays, *answer.changed.values())
    return [(array.shape, array.tobytes()) for array in arrays]
