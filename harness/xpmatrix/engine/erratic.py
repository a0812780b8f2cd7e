"""Whether a case fails in another way each time, so that the gate must not rely on how it fails."""

import itertools

from xpmatrix.engine.runner import Reply
from xpmatrix.model import Answer, Kind, Verdict
from xpmatrix.ops import Case
from xpmatrix.oracle import Fault
from xpmatrix.worker.client import Worker
from xpmatrix.worker.service import Repeat

_REPEATS_ONCE_SEEN = 4
_POISON = range(0x21, 0x3F)


class Repeater:
    """Of one cell."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._poison = itertools.cycle(_POISON)
        self._seen = False

    def is_erratic(self, case: Case, variant: str, outcome: Reply, faults: list[Fault]) -> bool:
        # Garbage is never just inexact, and has the right dtype.
        garbage = any(f.verdict is Verdict.WRONG and f.kind is not Kind.DTYPE for f in faults)
        if not isinstance(outcome, Answer) or not garbage:
            return False
        sizes = frozenset(array.nbytes for array in (*case.arrays, *outcome.arrays))
        for byte in itertools.islice(self._poison, _REPEATS_ONCE_SEEN if self._seen else 1):
            again = self._worker.experiment(Repeat(case.program, variant, byte, sizes))
            if not isinstance(again, Answer) or _bits(again) != _bits(outcome):
                self._seen = True
                return True
        return False


def _bits(answer: Answer) -> list[tuple[tuple[int, ...], bytes]]:
    arrays = (*answer.arrays, *answer.changed.values())
    return [(array.shape, array.tobytes()) for array in arrays]
