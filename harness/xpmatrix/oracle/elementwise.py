"""Expectations of elementwise results: a wider type screens the bulk, and MPFR decides misses."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from xpmatrix.model import Array, Call, Kind, Traits, Verdict, call, dtype_info
from xpmatrix.model.wanted import Output, Wanted
from xpmatrix.oracle.arrays import FLUSHED, MARGINAL, WRONG_SHARE, Exactly, Form
from xpmatrix.oracle.expectation import MAX_ERROR, Advice, Errors, Expectation, Fault, Remark
from xpmatrix.oracle.formula import EXACT, ROUNDED, Formula, Misses, Truth
from xpmatrix.oracle.ulp import is_subnormal, parts_of, ulp

_BATCH = 16
_PLOT_POINTS = 60
_LAST_DIGIT = 2
"""The ULP by which the kernels of one function for two CPUs differ."""
_WRONG = (Verdict.WRONG, Kind.VALUE)
_SIGN = (Verdict.WRONG, Kind.SIGN)
_INEXACT = (Verdict.INEXACT, Kind.VALUE)


def without_subnormals(operands: Sequence[Array]) -> Iterator[list[Array]]:
    """Other readings of flat operands: a subnormal as a zero, or as the nearest normal number."""
    readings = []
    for operand in operands:
        parts, tiny = parts_of(operand), dtype_info(operand).limits.tiny
        subnormal = is_subnormal(parts)
        # What is taken for zero is neither above nor below it, and so may get either sign.
        zeros = (parts * 0, abs(parts) * 0, -abs(parts) * 0)
        stand_ins = (*zeros, np.copysign(tiny, parts)) if subnormal.any() else ()
        others = [
            np.where(subnormal, other, parts).view(operand.dtype)[:, 0] for other in stand_ins
        ]
        readings.append([operand, *others])
    return map(list, itertools.islice(itertools.product(*readings), 1, None))


@dataclass(eq=False)
class Predicate(Expectation):
    """The booleans that `test` gives for flat floating `operands`."""

    test: Callable[..., Array]
    operands: Sequence[Array]
    shape: tuple[int, ...]

    def __post_init__(self) -> None:
        self._right = self.test(*self.operands).astype(bool).reshape(self.shape)

    def judge(self, value: Any, traits: Traits) -> Iterator[Remark]:
        right = self._right
        if not list(Form(self.shape, "bool").judge(value, traits)) and (value != right).any():
            for reading in without_subnormals(self.operands):
                other = self.test(*reading).astype(bool).reshape(self.shape)
                right = np.where(value == other, other, right)
            if (right != self._right).any():
                yield FLUSHED
        yield from Exactly(right).judge(value, traits)


@dataclass(eq=False)
class Computed(Expectation):
    """The values of `formula` on flat `operands`, which are promoted to `common` first."""

    formula: Formula
    operands: Sequence[Array]
    common: str
    shape: tuple[int, ...]
    dtype: str

    def __post_init__(self) -> None:
        self._dtype = dtype_info(self.dtype).dtype
        self._screened = self._truth(self.operands, precise=False)
        self._last: tuple[Any, Misses] | None = None

    @property
    def values(self) -> Array:
        """One lawful result, flat."""
        parts = self._screened.right.astype(dtype_info(self._dtype).limits.dtype)
        return parts.view(self._dtype)[:, 0]

    @property
    def share_judged(self) -> float:
        """Of the elements; the rest are left open."""
        return float(np.isfinite(self._screened.allowed[:, 0]).mean()) if all(self.shape) else 1

    def judge(self, value: Any, traits: Traits) -> list[Remark]:
        remarks = list(self._judge(value, traits))
        faults = [remark for remark in remarks if isinstance(remark, Fault)]
        if not faults or not self.formula.earlier:
            return remarks
        since, looser = self.formula.earlier
        before = replace(self, formula=looser).judge(value, traits)
        if any(isinstance(remark, Fault) for remark in before):
            return before if traits.api_version < since else remarks
        if traits.api_version < since:
            return [*before, Advice.ahead_of(since, faults[0])]
        return [replace(each, since=since) if isinstance(each, Fault) else each for each in remarks]

    def _judge(self, value: Any, traits: Traits) -> Iterator[Remark]:
        if misformed := list(Form(self.shape, self.dtype).judge(value, traits)):
            yield from misformed
            return
        got = parts_of(value)
        misses = self._misses(got, self._screened)
        suspects = np.flatnonzero((misses.value | misses.sign).any(axis=1))
        excused = self._excused(got, suspects) if suspects.size else suspects
        if excused.size or misses.flushed.any():
            yield FLUSHED
        misses.value[excused] = misses.sign[excused] = False
        misses.error[excused] = np.nan
        self._last = value, misses
        if suspects.size > excused.size:
            yield from self._faults(got, misses)

    def errors(self, value: Any) -> Errors | None:
        """Of the value that was judged last. What passes only by a flush is not measured."""
        if not self._last or self._last[0] is not value or self.formula.budget == EXACT:
            return None
        truth, misses, got = self._screened, self._last[1], parts_of(value)
        sizes = misses.error
        if self.formula.budget == ROUNDED:
            own = (abs(got - truth.unrounded) / ulp(truth.scale, self._dtype)).astype(np.float64)
            rounded = sizes == 0
            # The wider type may round to a tie, and from there to the wrong side.
            if (ties := np.flatnonzero((misses.value & (own <= ROUNDED)).any(axis=1))).size:
                exact = self._truth([operand[ties] for operand in self.operands], precise=True)
                rounded[ties] = ~self._misses(got[ties], exact).value
            sizes = np.where(rounded, np.fmin(own, ROUNDED) * ~truth.fixed, sizes)
        counted = misses.value | ((misses.error <= truth.allowed) & np.isfinite(truth.allowed))
        counted &= misses.value | (got != 0) | (truth.unrounded == 0) | truth.fixed
        finite = np.isfinite(got) & (abs(truth.right) <= dtype_info(self._dtype).limits.max)
        sizes = np.where(finite, np.fmin(sizes, MAX_ERROR), np.where(misses.value, np.inf, np.nan))
        worst = np.fmax.reduce(np.where(counted, sizes, np.nan), axis=1)
        return Errors(worst, "ULP", self.formula.budget, self.operands, self.common)

    def _truth(self, operands: Sequence[Array], *, precise: bool) -> Truth:
        promoted = [operand.astype(self.common, copy=False) for operand in operands]
        return self.formula.truth(promoted, self._dtype, precise=precise)

    def _misses(self, got: Array, truth: Truth) -> Misses:
        return Misses.of(got, truth, self._dtype, self.formula)

    def _excused(self, got: Array, rows: Array) -> Array:
        """Those of `rows` that are right for a backend without subnormal inputs."""
        lawful = np.zeros(len(rows), bool)
        operands = [operand[rows] for operand in self.operands]
        answers = list(_answer_readings(got[rows], operands))
        for reading in without_subnormals(operands):
            truth = self._truth(reading, precise=False)
            for answer in answers:
                misses = self._misses(answer, truth)
                lawful |= ~(misses.value | misses.sign).any(axis=1)
        return rows[lawful]

    def _faults(self, got: Array, screened: Misses) -> Iterator[Fault]:
        """Put the suspects of each sort to MPFR, the worst first, until it confirms one."""
        found: dict[tuple[Verdict, Kind], Fault] = {}
        suspects = _sorted(got, self._screened, screened)
        for sort, marks in suspects.items():
            rows = np.flatnonzero(marks.any(axis=1))
            if sort == _INEXACT:
                rows = rows[np.argsort(-np.where(marks, screened.error, 0)[rows].max(axis=1))]
            for start in range(0, len(rows), _BATCH):
                confirmed = self._confirmed(got, rows[start : start + _BATCH])
                found = found | confirmed if sort in confirmed else confirmed | found
                if sort in confirmed:
                    break
        if _INEXACT in found:
            found[_INEXACT] = replace(found[_INEXACT], points=self._points(screened))
        for sort in filter(found.__contains__, suspects):
            elements = np.array(suspects[sort].any(axis=1)).reshape(self.shape)
            elements[found[sort].index] = True
            clear = suspects[sort] & ~_is_marginal(sort, got, self._screened, screened)
            marginal = np.array(~clear.any(axis=1) & (sort != _SIGN)).reshape(self.shape)
            yield replace(found[sort], elements=elements, marginal=marginal)

    def _confirmed(self, got: Array, rows: Array) -> dict[tuple[Verdict, Kind], Fault]:
        truth = self._truth([operand[rows] for operand in self.operands], precise=True)
        got = got[rows]
        misses = self._misses(got, truth)
        faults = {}
        for sort, marks in _sorted(got, truth, misses).items():
            if not marks.any():
                continue
            weights = np.where(marks, misses.error, -1) if sort == _INEXACT else marks
            row, part = divmod(int(np.argmax(weights)), got.shape[1])
            right = truth.right[row].astype(got.dtype).view(self._dtype)[0]
            message = f"{got[row].view(self._dtype)[0]!s} in place of {right!s}"
            wanted = self._wanted(int(rows[row]), truth, misses, (row, part))
            index = tuple(map(int, np.unravel_index(rows[row], self.shape)))
            fault = Fault(*sort, message, wanted, index, right=str(right))
            if sort == _INEXACT:
                error = max(float(misses.error[row, part]), 1.0)
                budget = max(float(truth.allowed[row, part]), ROUNDED)
                message = f"{message}, {error:.3g} ULP off (budget {budget:.3g})"
                fault = replace(fault, message=message, error=error, budget=budget, measure="ULP")
            faults[sort] = fault
        return faults

    def _wanted(self, position: int, truth: Truth, misses: Misses, at: tuple[int, int]) -> Wanted:
        """A condition on the one part that failed."""
        whole = len(self.operands[0]) == 1
        subject: Output | Call = Output() if whole else call("take", Output(), position)
        if dtype_info(self._dtype).complex:
            subject = call(("real", "imag")[at[1]], subject)
        shape = self.shape if whole else ()
        right, also = (np.full(shape, side[at], np.float64) for side in (truth.right, truth.also))
        tolerance = float(misses.tolerance[at])
        if tolerance and np.isfinite(right).all():
            tolerance += float(abs(right.item() - truth.right[at]))
        if misses.sign[at] and np.isnan(right).all():
            return Wanted(call("signbit", subject), np.asarray(np.signbit(right)))
        if misses.sign[at] or np.array_equal(right, also, equal_nan=True):
            return Wanted(subject, right, tolerance or None, zero_sign=bool(misses.sign[at]))
        near = (
            call("isclose", subject, side, rtol=0.0, atol=tolerance, equal_nan=True)
            for side in (right, also)
        )
        return Wanted(call("logical_or", *near), np.ones(shape, bool))

    def _points(self, misses: Misses) -> tuple[tuple[float, float], ...]:
        """The worst error in each of equally full bins of the first operand, or of its modulus."""
        first = self.operands[0]
        inputs = (abs(first) if dtype_info(first).complex else first).astype(np.float64)
        counted = misses.value | (misses.error <= self._screened.allowed)
        errors = np.where(counted & np.isfinite(self._screened.allowed), misses.error, 0).max(
            axis=1
        )
        rows = np.flatnonzero(np.isfinite(inputs) & np.isfinite(errors))
        bins = np.array_split(rows[np.argsort(inputs[rows])], _PLOT_POINTS)
        worst = (rows[np.argmax(errors[rows])] for rows in bins if rows.size)
        return tuple((float(inputs[row]), float(f"{errors[row]:.3g}")) for row in worst)


def _answer_readings(got: Array, operands: Sequence[Array]) -> Iterator[Array]:
    """A backend that takes a subnormal operand for a zero may hand it back as one, bits and all."""
    yield got
    handed_back = np.zeros(got.shape, bool)
    for operand in operands:
        parts = parts_of(operand)
        if parts.shape == got.shape:
            handed_back |= (got == parts) & is_subnormal(parts)
    if handed_back.any():
        yield from (np.where(handed_back, zero, got) for zero in (0.0, -0.0))


def _is_marginal(sort: tuple[Verdict, Kind], got: Array, truth: Truth, misses: Misses) -> Array:
    """The parts that another CPU's last digit could keep from being of this sort."""
    distance = abs(got - truth.right)
    if sort != _INEXACT:
        return np.asarray(~truth.fixed & (distance < MARGINAL * WRONG_SHARE * truth.scale))
    just_over = misses.error <= truth.allowed + _LAST_DIGIT
    if got.itemsize > 4:
        # Computed in float32, a result such as log10(1000) is right on some CPUs, and only there.
        single = truth.right.astype(np.float32)
        lucky = (abs(single - truth.right) <= misses.tolerance) & (got == got.astype(np.float32))
        just_over |= lucky & (distance <= _LAST_DIGIT * np.spacing(abs(single)))
    return np.asarray(just_over & (truth.allowed > ROUNDED))


def _sorted(got: Array, truth: Truth, misses: Misses) -> dict[tuple[Verdict, Kind], Array]:
    """The missed parts, by verdict and kind."""
    near = np.isfinite(misses.error) & (abs(got - truth.right) <= WRONG_SHARE * truth.scale)
    wrong = misses.value & (truth.fixed | ~near)
    sound = ~wrong.any(axis=1, keepdims=True)
    return {_WRONG: wrong, _SIGN: misses.sign & sound, _INEXACT: misses.value & sound}
