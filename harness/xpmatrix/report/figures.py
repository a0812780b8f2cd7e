"""The worst error of a function on one dtype and backend, over its operators and over runs."""

from collections.abc import Iterable
from dataclasses import dataclass

from xpmatrix.model import Kind, Verdict
from xpmatrix.model.results import Accuracy, Cell, Finding

ULP = "ULP"
BOUNDS = "bounds"
_DIGITS = 3
MEASURES = {
    ULP: "One ULP is the gap between neighbouring numbers of the dtype.",
    BOUNDS: "The allowed error is the most that a sound method may lose on that input.",
}


def value_faults(cell: Cell) -> list[Finding]:
    """The findings that an error over the budget makes."""
    off = (Verdict.WRONG, Verdict.INEXACT)
    return [each for each in cell.findings if each.verdict in off and each.kind is Kind.VALUE]


def exceeds(accuracy: Accuracy) -> bool:
    return accuracy.budget is not None and accuracy.worst > accuracy.budget


def is_allowed(cell: Cell) -> bool:
    """It is over the usual budget and no fault: its input, version or project has a wider one."""
    faultless = cell.verdict is not Verdict.ERROR and not value_faults(cell)
    return bool(cell.accuracy and exceeds(cell.accuracy) and faultless)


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


@dataclass(frozen=True)
class Figure:
    worst: Reading
    not_finite: Reading | None
    exhaustive: bool
    over: bool
    """An error over the budget is a fault."""

    @classmethod
    def of(cls, readings: Iterable[Reading]) -> "Figure":
        """Of equal errors, the first counts."""
        every = list(readings)
        return cls(
            max(every, key=lambda one: one.accuracy.worst),
            next((one for one in every if one.accuracy.not_finite_at), None),
            any(one.accuracy.exhaustive for one in every),
            any(exceeds(one.accuracy) and not is_allowed(one.cell) for one in every),
        )

    @property
    def budget(self) -> float | None:
        return self.worst.accuracy.budget

    @property
    def allowed(self) -> bool:
        return not self.over and is_allowed(self.worst.cell)

    @property
    def has_finite(self) -> bool:
        """False where nan or inf is all that was seen of an error."""
        return self.worst.accuracy.worst != 0 or not self.not_finite
