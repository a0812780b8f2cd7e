"""What a gate has to say of a cell, in words."""

import collections
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from xpmatrix.gate.cases import Regression, Worse
from xpmatrix.model.cases import Failure, LeftOut
from xpmatrix.model.results import Cell, Finding, Key
from xpmatrix.model.verdict import in_words

_BEFORE = {
    Worse.HELD: "that used to pass",
    Worse.OTHERWISE: "that used to fail in another way",
    Worse.ELEMENTS: "with elements that used to be right",
    Worse.WRONG: "with elements that used to be only inexact",
    Worse.UNJUDGED: "that the baseline's run did not judge",
    Worse.ADDED: "that xpmatrix has gained since the baseline",
}


@dataclass(frozen=True)
class Change:
    cell: Cell
    text: str
    example: str = ""
    case: str = ""
    """In place of an `example`: the id of a case that shows it, with its variant."""
    at: tuple[int, ...] | None = None
    """The element of that case's result."""
    bug: str = ""


def of_finding(cell: Cell, finding: Finding, text: str = "", prefix: str = "") -> Change:
    head = prefix + _fault(finding.key)
    bug = finding.bug if finding.verdict.red else ""
    return Change(cell, f"{head}: {text or finding.message}", finding.example.text, bug=bug)


def of_regressions(
    cell: Cell, regressions: Iterable[Regression], worst: dict[str, float]
) -> Iterator[Change]:
    """One for each way in which a check is worse, with its first case."""
    groups = collections.defaultdict(list)
    for each in regressions:
        groups[each.failure.key, each.how].append(each)
    for (key, how), group in groups.items():
        first, failure = group[0], group[0].failure
        head = _fault(key)
        if how is Worse.GROWN:
            text = f"{head}: the error grew from {worst[failure.check]:.3g} to {failure.error:.3g}"
            yield Change(cell, text, case=failure.case, at=_index(failure, failure.at))
            continue
        element = _element(first)
        said = f": {failure.message}" if failure.message and element == failure.at else ""
        text = f"{head} in {_cases({each.failure.case for each in group})} {_BEFORE[how]}{said}"
        yield Change(cell, text, case=failure.case, at=_index(failure, element))


def of_lost(cell: Cell, lost: LeftOut) -> Change:
    log = cell.cases
    runs = lost.check in cell.checks or (log and any(f.check == lost.check for f in log.failures))
    text = f"the check {lost.check} no longer runs"
    if runs:
        text = f"the check {lost.check} no longer judges {_cases(lost.cases)}"
    return Change(cell, f"{text}: {lost.why}", case=lost.cases[0])


def of_mended(cell: Cell, mended: Iterable[Failure]) -> Iterator[Change]:
    groups = collections.defaultdict(set)
    for failure in mended:
        groups[failure.key].add(failure.case)
    for key, cases in groups.items():
        yield Change(cell, f"{_fault(key)}: gone or milder in {_cases(cases)}")


def of_gone(cell: Cell, key: Key) -> Change:
    return Change(cell, f"{_fault(key)}: gone")


def _fault(key: Key) -> str:
    check, verdict, kind = key
    return f"{check} check, {in_words(verdict, kind)}"


def _element(regression: Regression) -> int:
    """The one of which the failure's message speaks, if that is among the worse ones."""
    elements, at = regression.elements, regression.failure.at
    return at if elements >> at & 1 else (elements & -elements).bit_length() - 1


def _index(failure: Failure, element: int) -> tuple[int, ...] | None:
    try:
        return tuple(map(int, np.unravel_index(element, failure.shape))) or None
    except ValueError:
        return None


def _cases(cases: list[str] | set[str]) -> str:
    return f"{len(cases)} case{'s' * (len(cases) > 1)}"
