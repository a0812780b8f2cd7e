"""Judging a result by the equations that it must meet, not element by element.

A `Term` carries its value and the NumPy expression that gave it, so the script that reproduces a
fault evaluates the very residual that was judged.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from xpmatrix.model import Array, Call, Kind, Traits, Verdict
from xpmatrix.model.outcome import unnamed
from xpmatrix.model.wanted import Output, Wanted
from xpmatrix.oracle.arrays import MARGINAL, WRONG_SHARE
from xpmatrix.oracle.expectation import Errors, Expectation, Fault, Remark, faults_in, joined_errors
from xpmatrix.oracle.ulp import wide_type


@dataclass(frozen=True, eq=False)
class Term:
    value: Array
    tree: Any

    def apply(self, function: str, *others: Any, **keywords: Any) -> "Term":
        """``np.<function>(self, *others, **keywords)``."""
        arguments = (self, *others)
        values = (each.value if isinstance(each, Term) else each for each in arguments)
        trees = tuple(each.tree if isinstance(each, Term) else each for each in arguments)
        value = getattr(np, function)(*values, **keywords)
        return Term(np.asarray(value), Call(function, trees, keywords))

    def __matmul__(self, other: Any) -> "Term":
        return self.apply("matmul", other)

    def __sub__(self, other: Any) -> "Term":
        return self.apply("subtract", other)

    def __mul__(self, other: Any) -> "Term":
        return self.apply("multiply", other)

    def over(self, scale: "Term") -> "Term":
        """Relative to `scale`. Zero over zero is zero."""
        return self.apply("divide", scale.apply("maximum", float(np.finfo(float).tiny)))

    @property
    def adjoint(self) -> "Term":
        return self.apply("conj").apply("swapaxes", -1, -2)

    def as_row(self) -> "Term":
        return self.apply("expand_dims", -2)

    def largest(self, axis: int | tuple[int, ...] = -1) -> "Term":
        return self.apply("abs").apply("max", axis=axis, initial=0)

    def column_norms(self) -> "Term":
        return self.apply("abs").apply("sum", axis=-2)

    def norm(self) -> "Term":
        """The 1-norm of each matrix."""
        return self.column_norms().largest()

    def unit_columns(self) -> "Term":
        """Each column scaled to a 2-norm of one."""
        return self.over(
            self.apply("abs").apply("square").apply("sum", axis=-2).apply("sqrt").as_row()
        )

    def less_identity(self) -> "Term":
        size = self.value.shape[-1]
        return self - Term(np.eye(size), Call("eye", (size,)))


def known(array: Array, tree: Any = None) -> Term:
    """An array in wider arithmetic; `tree` says where it comes from, if it is no constant."""
    term = Term(array, array if tree is None else tree)
    return term.apply("asarray", dtype=wide_type(array.dtype))


@dataclass(frozen=True, eq=False)
class Residual:
    """`relative` must be at most `limit` times `unit`. With no limit, it must be zero."""

    text: str
    relative: Term
    unit: float = 1.0
    limit: float = 0.0
    part: str = field(kw_only=True)
    """Its name in a baseline, which has the matrices of a stack for its elements."""

    def faults(self) -> Iterator[Fault]:
        sizes, allowed = self.relative.value, float(self.limit * self.unit)
        missed = np.asarray(~(sizes <= allowed))
        if not missed.any():
            return
        wanted = Wanted(self.relative.tree, np.zeros(sizes.shape), allowed)
        fault = Fault(Verdict.WRONG, Kind.VALUE, self.text, wanted, part=self.part, elements=missed)
        if not self.limit:
            yield fault
            return
        ratios = sizes.astype(np.float64) / float(self.unit)
        wrong = missed & ~(sizes <= WRONG_SHARE)
        if wrong.any():
            message, marginal = self._message(ratios.max()), sizes < MARGINAL * WRONG_SHARE
            yield replace(fault, message=message, elements=wrong, marginal=marginal)
        if (inexact := missed & ~wrong).any():
            ratio = float(np.where(inexact, ratios, 0).max())
            fault = replace(fault, verdict=Verdict.INEXACT, message=self._message(ratio))
            fault = replace(fault, elements=inexact, marginal=ratios <= MARGINAL * self.limit)
            yield replace(fault, error=ratio, budget=self.limit, measure="ratio")

    def errors(self) -> Errors:
        shares = self.relative.value.ravel() / float(self.limit * self.unit or np.nan)
        sizes = np.where(np.isfinite(self.relative.value.ravel()), shares, np.inf)
        return Errors(sizes.astype(np.float64))

    def _message(self, ratio: float) -> str:
        return f"the scaled residual {self.text} is {ratio:.3g}, over the limit {self.limit:g}"


@dataclass(eq=False)
class Satisfies(Expectation):
    """A result of this `form`, whose arrays leave each of the `residuals` within its limit."""

    form: Expectation
    residuals: Callable[..., Iterable[Residual]]
    implied: Callable[..., Iterable[Residual]] = lambda *terms: ()
    """Follow from the `residuals`. Once one of those fails, these tell which arrays are right."""
    _last: tuple[Any, list[Residual]] = field(default=(None, []), init=False)

    def errors(self, value: Any) -> Errors | None:
        """Of the value that was judged last."""
        judged, residuals = self._last
        own = [each.errors() for each in residuals if each.limit and judged is value]
        return joined_errors([self.form.errors(value), *own])

    def judge(self, value: Any, traits: Traits) -> Iterator[Remark]:
        remarks = list(self.form.judge(value, traits))
        yield from remarks
        if faults_in(remarks):
            return
        if isinstance(value, np.ndarray):
            terms = [known(value, Output())]
        else:
            parts = unnamed(value)
            terms = [known(part, Output((place,))) for place, part in enumerate(parts)]
        with np.errstate(all="ignore"):
            residuals = list(self.residuals(*terms))
        self._last = value, residuals
        if faults := _faults(residuals):
            worst = max(faults, key=lambda fault: (fault.verdict.severity, fault.error or 0))
            faults.remove(worst)
            yield worst.hiding(lambda: faults + _faults(self.implied(*terms)))


def _faults(residuals: Iterable[Residual]) -> list[Fault]:
    with np.errstate(all="ignore"):
        return [fault for residual in residuals for fault in residual.faults()]
