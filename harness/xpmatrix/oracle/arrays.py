"""Expectations of one array: its form, its exact elements, or its elements within a bound."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from xpmatrix.model import Array, Kind, Topic, Traits, Verdict, dtype_info
from xpmatrix.model.text import show
from xpmatrix.model.wanted import Wanted
from xpmatrix.oracle.expectation import (
    MAX_ERROR,
    Errors,
    Expectation,
    Fault,
    Note,
    Remark,
    rounded_like,
)
from xpmatrix.oracle.ulp import is_subnormal, parts_of

WRONG_SHARE = 0.01
"""An error over its budget is `wrong`, not `inexact`, past this share of the result's scale."""
MARGINAL = 2
"""Up to so many times a limit, an error may be under that limit on another CPU."""
_MANY = 2**17
FLUSHED = Note("subnormals are flushed to zero", Topic.SUBNORMALS)


def widen(array: Array) -> Array:
    """The same values in the widest floating type of this machine."""
    return array.astype(np.clongdouble if dtype_info(array).complex else np.longdouble)


def _beside(right: Array, answer: Array) -> Array:
    """`right` in a type wider than the answer's. Many long doubles are slow, and nans most so."""
    info = dtype_info(answer)
    if answer.size > _MANY and info.floating and info.limits.bits < 64:
        return right.astype(complex if dtype_info(right).complex else float)
    return widen(right)


def is_floating_like(value: Any, shape: tuple[int, ...]) -> bool:
    return isinstance(value, np.ndarray) and value.shape == shape and dtype_info(value).floating


def position_of(marks: Array) -> tuple[int, ...]:
    """The index of the first largest element."""
    return tuple(int(i) for i in np.unravel_index(np.argmax(marks), marks.shape))


@dataclass(eq=False)
class Form(Expectation):
    """An array of this shape and dtype, whatever its elements.

    `dtype` is a name, a role such as ``indexing``, or a tuple of lawful ones; () allows any.
    """

    shape: tuple[int, ...]
    dtype: str | tuple[str, ...]

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def judge(self, value: Any, traits: Traits) -> Iterator[Remark]:
        if not isinstance(value, np.ndarray):
            message = f"not an array but {show(value)[:80]}"
            yield Fault(Verdict.WRONG, Kind.SHAPE, message, Wanted(shape=self.shape))
            return
        named = (self.dtype,) if isinstance(self.dtype, str) else self.dtype
        lawful = tuple(traits.default_dtypes.get(name, name) for name in named)
        if lawful and value.dtype.name not in lawful:
            message = f"dtype {value.dtype.name} in place of {' or '.join(lawful)}"
            yield Fault(Verdict.WRONG, Kind.DTYPE, message, Wanted(dtypes=lawful))
        if value.shape != self.shape:
            message = f"shape {value.shape} in place of {self.shape}"
            yield Fault(Verdict.WRONG, Kind.SHAPE, message, Wanted(shape=self.shape))


@dataclass(eq=False)
class Exactly(Expectation):
    """These very elements. All nans are alike; `dtype` is as in `Form`, by default their own."""

    values: Array
    dtype: str | tuple[str, ...] | None = None
    zero_sign: bool = True
    sources: Sequence[Any] = ()
    """The operands that its elements come from. A wider type does not save their subnormals."""

    @property
    def ndim(self) -> int:
        return np.ndim(self.values)

    def judge(self, value: Any, traits: Traits) -> Iterator[Remark]:
        right = np.asarray(self.values)
        dtype = right.dtype.name if self.dtype is None else self.dtype
        if misformed := list(Form(right.shape, dtype).judge(value, traits)):
            yield from misformed
        elif value.dtype != right.dtype or value.tobytes() != right.tobytes():
            yield from self._compare(value, right)

    def _compare(self, value: Array, right: Array) -> Iterator[Remark]:
        differs = np.zeros(right.shape, bool)
        signs = np.zeros(right.shape, bool)
        has_parts = dtype_info(right).complex or dtype_info(value).complex
        parts = (np.real, np.imag) if has_parts else (np.asarray,)
        for got, wanted in ((part(value), part(right)) for part in parts):
            unequal = (got != wanted) & ((got == got) | (wanted == wanted))
            if dtype_info(got).real_floating:
                small = (abs(wanted) < dtype_info(got).limits.tiny) | self._was_subnormal(wanted)
                flushed = unequal & (got == 0) & small
                if flushed.any():
                    yield FLUSHED
                unequal = unequal & ~flushed
                if self.zero_sign:
                    signs |= (got == 0) & (wanted == 0) & (np.signbit(got) != np.signbit(wanted))
            differs |= unequal
        for kind, marks in ((Kind.VALUE, differs), (Kind.SIGN, signs & ~differs)):
            if marks.any():
                at = position_of(marks)
                wanted_ = Wanted(value=right, zero_sign=kind is Kind.SIGN)
                message = f"{value[at]!s} in place of {right[at]!s}"
                fault = Fault(Verdict.WRONG, kind, message, wanted_, at, right=str(right[at]))
                yield replace(fault, elements=marks)

    def _was_subnormal(self, wanted: Array) -> Array:
        floats = (x for x in self.sources if isinstance(x, np.ndarray) and dtype_info(x).floating)
        subnormals = [parts[is_subnormal(parts)].astype(float) for parts in map(parts_of, floats)]
        return np.isin(wanted.astype(float), np.concatenate([[], *subnormals]))


@dataclass(eq=False)
class Close(Expectation):
    """Elements within an absolute `tolerance` of `values`, which are exact or in a wider type.

    Complex errors are measured by modulus. An infinite tolerance leaves an element open. `scale`
    is the size that an error is set against to tell `inexact` from `wrong`; by default, each
    element's own.
    """

    values: Array
    tolerance: Any
    dtype: str | tuple[str, ...]
    scale: Any = None

    @property
    def ndim(self) -> int:
        return np.ndim(self.values)

    def judge(self, value: Any, traits: Traits) -> Iterable[Remark]:
        right = np.asarray(self.values)
        if misformed := list(Form(right.shape, self.dtype).judge(value, traits)):
            return misformed
        with np.errstate(all="ignore"):
            return list(self._compare(value, right))

    def errors(self, value: Any) -> Errors | None:
        right = np.asarray(self.values)
        if not is_floating_like(value, right.shape):
            return None
        right, limits = _beside(right, value), dtype_info(value).limits
        error, tolerance = abs(_beside(value, value) - right), self._tolerance(value)
        tolerance = tolerance + float(limits.smallest_subnormal)
        normal = (abs(right) >= float(limits.tiny)) | (value != 0)
        measured = normal & (abs(right) + tolerance <= float(limits.max))
        shares = np.where(np.isfinite(value), np.fmin(error / tolerance, MAX_ERROR), np.inf)
        return Errors(np.where(measured, shares, np.nan).astype(np.float64).ravel())

    def _tolerance(self, value: Array) -> Array:
        return _beside(np.asarray(self.tolerance), value)

    def _compare(self, value: Array, right: Array) -> Iterator[Remark]:
        got, right, tolerance = _beside(value, value), _beside(right, value), self._tolerance(value)
        error = abs(got - right)
        if (error <= tolerance).all():
            return
        limits = dtype_info(value if dtype_info(value).floating else np.float64).limits
        # No result can be nearer than the spacing of its subnormals.
        tolerance = np.broadcast_to(tolerance, right.shape) + float(limits.smallest_subnormal)
        same = (got == right) | (np.isnan(got) & np.isnan(right))
        outward = np.sign(got) == np.sign(right) if dtype_info(got).real_floating else True
        overflows = np.isinf(got) & outward & (abs(right) + tolerance > limits.max)
        missed = ~(same | overflows | np.isinf(tolerance) | (error <= tolerance))
        flushed = missed & (got == 0) & (abs(right) < limits.tiny)
        if flushed.any():
            yield FLUSHED
        missed = missed & ~flushed
        scale = abs(right) if self.scale is None else _beside(np.asarray(self.scale), value)
        wrong = missed & ~(np.isfinite(error) & (error <= WRONG_SHARE * scale))
        ratio = np.where(missed & ~wrong, error / tolerance, 0)
        stored = right.astype(np.complex128 if dtype_info(right).complex else np.float64)
        allowed = np.where(overflows | flushed, np.inf, tolerance + np.abs(stored - right))
        wanted = Wanted(value=stored, tolerance=np.fmax(allowed, 0).astype(np.float64))
        shown = rounded_like(value, stored)
        if wrong.any():
            at = position_of(wrong)
            message = f"{value[at]!s} in place of {shown[at]!s}"
            fault = Fault(Verdict.WRONG, Kind.VALUE, message, wanted, at, right=str(shown[at]))
            yield replace(fault, elements=wrong, marginal=error < MARGINAL * WRONG_SHARE * scale)
        if ratio.any():
            at = position_of(ratio)
            worst = float(min(ratio[at], MAX_ERROR))
            message = f"{value[at]!s} in place of {shown[at]!s}, off by {float(error[at]):.3g}"
            message += f" where {float(tolerance[at]):.3g} is allowed"
            fault = Fault(Verdict.INEXACT, Kind.VALUE, message, wanted, at, right=str(shown[at]))
            fault = replace(fault, elements=ratio > 0, marginal=ratio <= MARGINAL)
            yield replace(fault, error=worst, budget=1.0, measure="bounds")
