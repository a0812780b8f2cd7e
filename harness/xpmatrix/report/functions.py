"""The answer to someone who would ship a function: each backend's verdict, by line of source."""

from collections.abc import Iterable, Iterator

from xpmatrix.model import Topic, Verdict
from xpmatrix.model.operators import function_of
from xpmatrix.model.results import Advisory, Cell, Finding
from xpmatrix.model.source import Line
from xpmatrix.report.figures import MEASURES, ULP
from xpmatrix.report.lines import wrap
from xpmatrix.report.wording import visible

_NO_BUDGET = (
    "These errors are of the whole function, beside its result in a wider type. They have no "
    "budget of their own: the verdict holds each op to its budget."
)


def function_lines(cells: list[Cell]) -> Iterator[str]:
    """Of the cells of one function. What they all share is told once."""
    judged = [cell for cell in cells if cell.verdict is not Verdict.UNAVAILABLE]
    for cell in cells:
        yield from _cell(cell)
    notes = (text for cell in judged for text, data in cell.noted() if data.topic is Topic.UNIT)
    for text in dict.fromkeys(notes):
        yield from wrap(f"unit: {text}")
    where: dict[tuple[str, tuple[Line, ...]], tuple[Advisory, list[str]]] = {}
    for cell in judged:
        for advisory in cell.advisories:
            key = advisory.topic, tuple(advisory.source)
            where.setdefault(key, (advisory, []))[1].append(cell.backend)
    for advisory, backends in where.values():
        only = f" on {', '.join(backends)}" * (advisory.topic == "harmless-fault")
        yield from wrap(f"advisory{only}, {advisory.topic}: {_bare(advisory)}", "", "  ")
        yield from _source(advisory.source, "  ")
    if any(cell.accuracy and cell.accuracy.measure == ULP for cell in judged):
        yield from wrap(f"{MEASURES[ULP]} {_NO_BUDGET}", "", "")


def _cell(cell: Cell) -> Iterator[str]:
    yield visible(f"{cell.op} on {cell.backend}: {cell.verdict}")
    # The worst comes first, and stands for the others of its bug on the same lines.
    told = {(f.bug, f.check, *f.source): f for f in reversed(cell.findings)}
    for finding in reversed(told.values()):
        yield from _finding(finding)
    if found := cell.accuracy:
        worst = f"{found.worst:.3g} {found.measure}, at {found.at}"
        yield from wrap(f"the worst finite error is {worst}", "  ", "    ")
    for text, data in cell.noted():
        if data.topic is not Topic.UNIT:
            yield from wrap(text, "  ", "    ")
    yield ""


def _finding(finding: Finding) -> Iterator[str]:
    blame = finding.blame
    what = "the ops together" if finding.check == finding.bug else function_of(finding.check)
    yield from wrap(f"{finding.verdict}, {what}: {_bare(finding)}", "  ", "    ")
    yield from _source(finding.source, "    ")
    fields = {
        "input": finding.inputs,
        "call": finding.example.text if finding.verdict.red and finding.example.call else "",
        "party": "; ".join(filter(None, (blame.party if blame else "", finding.cause))),
        "bug": finding.bug if finding.verdict.red else "",
    }
    for name, text in fields.items():
        yield from wrap(text, f"    {name:<6}", " " * 10)


def _bare(told: Finding | Advisory) -> str:
    """The message without the lines that it begins with."""
    return told.message.removeprefix(f"{', '.join(map(str, told.source))}: ")


def _source(lines: Iterable[Line], indent: str) -> Iterator[str]:
    """Unwrapped, so that an editor can follow each."""
    return (visible(f"{indent}{line}: {line.code}") for line in lines)
