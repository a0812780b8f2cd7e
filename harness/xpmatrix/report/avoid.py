"""The inputs on which a cell fails, for someone who must steer around them."""

import itertools
from collections.abc import Iterator

from xpmatrix.model import Verdict
from xpmatrix.model.results import Accuracy, Cell, Finding
from xpmatrix.model.scope import WHOLE
from xpmatrix.report.checks import inputs_of
from xpmatrix.report.figures import exceeds, is_allowed, number
from xpmatrix.report.harm import harm_of
from xpmatrix.report.wording import listed, shorten

_MOST_RANGES = 4
_LONGEST_EXAMPLE = 110


def inputs_to_avoid(cell: Cell) -> Iterator[tuple[str, str]]:
    """The worst first, each with an example if it has one."""
    if cell.verdict in WHOLE:
        return
    accuracy = cell.accuracy
    if accuracy and exceeds(accuracy) and not is_allowed(cell) and (ranges := _ranges(accuracy)):
        yield f"{ranges}: over the error budget", ""
    worst: dict[str, Finding] = {}
    for finding in sorted(cell.findings, key=harm_of):
        worst.setdefault(inputs_of(finding), finding)
    for inputs, finding in worst.items():
        refused = finding.verdict in (Verdict.PARTIAL, Verdict.UNSUPPORTED)
        example = shorten(finding.example.text, _LONGEST_EXAMPLE)
        yield f"{inputs}: {'refused' if refused else finding.verdict}", example


def _ranges(accuracy: Accuracy) -> str:
    """Each point is the worst of its stretch, so the ends are rough."""
    points = sorted(accuracy.points)
    runs = itertools.groupby(points, lambda point: point[1] > (accuracy.budget or 0))
    spans = [[x for x, _ in run] for over, run in runs if over]
    if spans and len(spans[0]) == len(points):
        return "the whole range"
    ends = ((number(span[0]), number(span[-1])) for span in spans)
    texts = [f"near {low}" if low == high else f"from {low} to {high}" for low, high in ends]
    return f"a first operand {listed(texts, _MOST_RANGES)}" if texts else ""
