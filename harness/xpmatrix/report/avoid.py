"""The inputs on which a cell fails, for someone who must steer around them."""

import itertools
from collections.abc import Iterator

from xpmatrix.model.results import Cell, Finding
from xpmatrix.model.scope import WHOLE
from xpmatrix.report.checks import inputs_of
from xpmatrix.report.figures import is_allowed, number, value_faults
from xpmatrix.report.harm import harm_of
from xpmatrix.report.wording import listed, shorten

_MOST_RANGES = 4
_LONGEST_EXAMPLE = 110


def inputs_to_avoid(cell: Cell) -> Iterator[tuple[str, str]]:
    """The worst first, each with an example if it has one."""
    if cell.verdict in WHOLE:
        return
    accuracy = cell.accuracy
    if accuracy and not is_allowed(cell) and (ranges := _ranges(plotted(cell), accuracy.budget)):
        yield f"{ranges}: over the error budget", ""
    worst: dict[str, Finding] = {}
    for finding in sorted(cell.findings, key=harm_of):
        worst.setdefault(inputs_of(finding), finding)
    for inputs, finding in worst.items():
        example = shorten(finding.example.text, _LONGEST_EXAMPLE)
        yield f"{inputs}: {'refused' if finding.verdict.refused else finding.verdict}", example


def plotted(cell: Cell) -> list[tuple[float, float]]:
    """Its worst errors by input, without those that an array's rank causes, whatever its values."""
    if not (accuracy := cell.accuracy):
        return []
    faults = value_faults(cell)
    by_rank = bool(faults) and all(finding.check == "high-rank" for finding in faults)
    return [(x, y) for x, y in accuracy.points if not by_rank or y <= (accuracy.budget or y)]


def _ranges(points: list[tuple[float, float]], budget: float | None) -> str:
    """Each point is the worst of its stretch, so the ends are rough."""
    runs = itertools.groupby(sorted(points), lambda point: budget is not None and point[1] > budget)
    spans = [[x for x, _ in run] for over, run in runs if over]
    if spans and len(spans[0]) == len(points):
        return "the whole range"
    ends = ((number(span[0]), number(span[-1])) for span in spans)
    texts = [f"near {low}" if low == high else f"from {low} to {high}" for low, high in ends]
    return f"a first operand {listed(texts, _MOST_RANGES)}" if texts else ""
