"""What a random case may add to a cell, so that its findings do not follow the seed.

A random case is there to find what the fixed ones miss. Where those have found the fault already,
a further form of it would come and go with the seed, so it is left out or becomes a note.
"""

from xpmatrix.engine.bench import Observation
from xpmatrix.engine.tally import Tally
from xpmatrix.engine.trials import Trial
from xpmatrix.inputs.fill import QUICK, THOROUGH
from xpmatrix.model.outcome import Refusal
from xpmatrix.model.results import Finding, Key
from xpmatrix.model.verdict import Verdict

_THINLY_SWEPT = ("empty", "high-rank")
"""These fail by the very shape. The quick sweep has too few to foresee what a random one finds."""


class Chance:
    """Made from the tally of the fixed cases."""

    def __init__(self, fixed: Tally, depth: int) -> None:
        # A lucky answer would turn a refused check from unsupported to partial, and back.
        self._closed = fixed.refused if depth < THOROUGH else set()
        self._closed.update(_THINLY_SWEPT if depth == QUICK else ())
        self._failing = {witness.check for witness in fixed.witnesses.values()}
        self._swept = self._failing | set(fixed.held)

    def admits(self, trial: Trial) -> bool:
        return trial.check not in self._closed

    def is_stray_refusal(self, seen: Observation) -> bool:
        """In a check with no fixed case, of a cell whose verdict it cannot change."""
        refused = isinstance(seen.outcome, Refusal) and bool(seen.faults)
        return refused and bool(self._failing) and seen.trial.check not in self._swept


def is_outranked(drawn: Finding, filed: set[Key]) -> bool:
    """A check that is as bad already keeps its findings: a wild read takes any kind by chance."""
    # An op that misses its budget on ordinary inputs misses it on any, now and then.
    if drawn.verdict is Verdict.INEXACT and ("ordinary", Verdict.INEXACT, drawn.kind) in filed:
        return True
    severities = (verdict.severity for check, verdict, _ in filed if check == drawn.check)
    return any(severity >= drawn.verdict.severity for severity in severities)
