"""The order of findings by the harm that they do."""

from typing import NamedTuple

from xpmatrix.model import Kind, Verdict
from xpmatrix.model.results import Finding
from xpmatrix.model.scope import is_edge

_KINDS = (Kind.VALUE, Kind.UNIT, Kind.SHAPE, Kind.DTYPE, Kind.SIGN, Kind.REFUSAL)
_VERDICTS = sorted(Verdict, key=lambda verdict: -verdict.severity)


class Harm(NamedTuple):
    """Sorts the worst first: each field decides before the next."""

    tier: int
    edge: bool
    verdict: int
    kind: int


def harm_of(finding: Finding) -> Harm:
    verdict, kind = _VERDICTS.index(finding.verdict), _KINDS.index(finding.kind)
    return Harm(_tier(finding), is_edge(finding), verdict, kind)


def _tier(finding: Finding) -> int:
    """The harness's own errors lead, since they put the rest in doubt."""
    if finding.verdict is Verdict.ERROR:
        return 0
    if finding.verdict.red:
        return 2 if finding.kind is Kind.SIGN else 1
    return 4 if finding.verdict is Verdict.UNAVAILABLE else 3
