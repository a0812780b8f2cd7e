"""What a cell pays for the further cases of a check that has crashed several times."""

import collections

from xpmatrix.engine.runner import Reply
from xpmatrix.inputs.fill import THOROUGH
from xpmatrix.model import Death

_MOST = 3
_TIME_SHARE = 0.05


class Deaths:
    """Those cases cannot worsen the verdict, but the gate needs them to see a second fault."""

    def __init__(self, restarts_cheaply: bool, depth: int) -> None:
        self._cheap, self._thorough = restarts_cheaply, depth == THOROUGH
        self._counts: collections.Counter[str] = collections.Counter()
        self._ended: set[str] = set()

    def add(self, check: str, outcome: Reply) -> None:
        if isinstance(outcome, Death):
            self._counts[check] += 1
            if self._counts[check] >= _MOST and not self._cheap:
                self.end(check)

    def time_share(self, check: str) -> float:
        """Of the time limit. A case that needs more ends the check."""
        return _TIME_SHARE if self._counts[check] >= _MOST and not self._thorough else 1

    def end(self, check: str) -> None:
        self._ended.add(check)

    def ends(self, check: str) -> bool:
        return check in self._ended
