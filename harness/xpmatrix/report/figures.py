"""The worst error of a function on one dtype and backend, over its operators and over runs."""

from collections.abc import Iterable
from dataclasses import dataclass

from xpmatrix.model import Kind, Verdict
from xpmatrix.model.cases import Failure
from xpmatrix.model.results import Accuracy, Cell, Finding
from xpmatrix.report.checks import inputs_of, phrase_of

ULP = "ULP"
BOUNDS = "bounds"
_DIGITS = 3
_OFF = (Verdict.WRONG, Verdict.INEXACT)
MEASURES = {
    ULP: "One ULP is the gap between neighbouring numbers of the dtype.",
    BOUNDS: "The allowed error is the most that a sound method may lose on that input.",
}


def value_faults(cell: Cell) -> list[Finding]:
    """The findings that an error over the budget makes."""
    return [each for each in cell.findings if each.verdict in _OFF and each.kind is Kind.VALUE]


def exceeds(accuracy: Accuracy) -> bool:
    return accuracy.budget is not None and accuracy.worst > accuracy.budget


def is_allowed(cell: Cell) -> bool:
    """It is over the usual budget and no fault: its input, version or project has a wider one."""
    faultless = cell.verdict is not Verdict.ERROR and not value_faults(cell)
    return bool(cell.accuracy and exceeds(cell.accuracy) and faultless and not _failed_values(cell))


def _failed_values(cell: Cell) -> list[Failure]:
    """A scope leaves findings out, but not these."""
    failures = cell.cases.failures if cell.cases else ()
    return [each for each in failures if each.verdict in _OFF and each.kind is Kind.VALUE]


def edge_faults(cell: Cell, lead: Cell) -> list[str]:
    """The inputs to which its faulty values are confined, if its `lead` has none.

    A cell has one worst error, so such a fault hides how accurate the other answers are.
    """
    if value_faults(lead):
        return []
    inputs = [*map(inputs_of, value_faults(cell))]
    return sorted(set(inputs or (phrase_of(each.check) for each in _failed_values(cell))))


def worst_error(cell: Cell, lead: Cell) -> str:
    """In words, and that of the `lead` first."""
    if not (found := cell.accuracy) or (found.worst == 0 and found.not_finite_at):
        return ""
    size = size_of(found.worst, found.measure, found.budget)
    if exceeds(found) and (edge := edge_faults(cell, lead)):
        return f"within the budget, except on {', '.join(edge)}: {size}"
    return size


def number(value: float, budget: float | None = None) -> str:
    """Short, but never rounded down to a budget that it is over."""
    texts = [f"{value:.{digits}g}" for digits in range(_DIGITS, 18)]
    over = budget is not None and value > budget
    text = next(each for each in texts if not over or float(each) > (budget or 0))
    return f"{float(text):g}" if "e+03" in text else text.replace("e+0", "e").replace("e+", "e")


def size_of(error: float, measure: str, budget: float | None) -> str:
    if measure != BOUNDS or budget not in (1, None):
        allowed = "" if budget is None else f" (budget {budget:.3g})"
        return (
            f"{number(error, budget)} {measure.replace(BOUNDS, 'times the allowed error')}".strip()
            + allowed
        )
    if error < 1:
        return f"{number(100 * error)}% of the allowed error"
    times = (
        "over a million" if error >= 1e6 else f"{error:,.0f}" if error >= 100 else number(error, 1)
    )
    return f"{times} times the allowed error"


@dataclass(frozen=True)
class Reading:
    cell: Cell
    accuracy: Accuracy
    edge: list[str]
    """Its `edge_faults`."""

    @property
    def is_edge_fault(self) -> bool:
        """Its worst error is that of a fault on edge input."""
        return bool(self.edge) and exceeds(self.accuracy)


@dataclass(frozen=True)
class Figure:
    """Of equal errors, the first counts."""

    readings: list[Reading]

    @property
    def _leading(self) -> list[Reading]:
        return [one for one in self.readings if not one.is_edge_fault]

    @property
    def worst(self) -> Reading | None:
        """Absent where each is an edge fault, or where the only errors were nan or inf."""
        worst = _worst(self._leading)
        return worst if worst and (worst.accuracy.worst != 0 or not self.not_finite) else None

    @property
    def not_finite(self) -> Reading | None:
        return next((r for r in self.readings if r.accuracy.not_finite_at and not r.edge), None)

    @property
    def exhaustive(self) -> bool:
        return any(one.accuracy.exhaustive for one in self._leading)

    @property
    def over(self) -> bool:
        """An error over the budget is a fault."""
        return any(exceeds(one.accuracy) and not is_allowed(one.cell) for one in self._leading)

    @property
    def budget(self) -> float | None:
        return (self.worst or self.readings[0]).accuracy.budget

    @property
    def allowed(self) -> bool:
        return bool(self.worst and not self.over and is_allowed(self.worst.cell))

    @property
    def worst_on_edge(self) -> Reading | None:
        return _worst(one for one in self.readings if one.is_edge_fault)

    @property
    def not_finite_on_edge(self) -> Reading | None:
        return next((r for r in self.readings if r.accuracy.not_finite_at and r.edge), None)

    @property
    def exceptions(self) -> list[str]:
        shown = (one for one in self.readings if one.is_edge_fault or one.accuracy.not_finite_at)
        return sorted({inputs for one in shown for inputs in one.edge})


def _worst(readings: Iterable[Reading]) -> Reading | None:
    return max(readings, key=lambda one: one.accuracy.worst, default=None)
