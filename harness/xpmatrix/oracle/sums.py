"""Sums, products, inner products and variances, with bounds that admit any order of evaluation.

One rounding errs by at most u of its result. Each bound adds these up to first order, and then
counts each as eps = 2u, which covers the higher-order terms and the error of the reference itself.

Each function reduces the last axis. An element that overflows in some order is left open.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from xpmatrix.model import Array, Kind, Traits, Verdict, call, dtype_info, eps_of
from xpmatrix.model.wanted import Output, Wanted
from xpmatrix.oracle.arrays import WRONG_SHARE, Close, Form, is_floating_like, position_of, widen
from xpmatrix.oracle.expectation import (
    Advice,
    Expectation,
    Fault,
    Remark,
    Unspecified,
    faults_in,
    restated,
)
from xpmatrix.oracle.integer_sums import multiplied

SPARE_ROUNDINGS = 2
"""Beside one for each term: a final scaling, or a store from a wider accumulator."""
COMPLEX_PRODUCT = 2
"""Each part of x * y errs by at most 2u |x||y|, so the whole by 2 sqrt(2) u: under two eps."""


@dataclass(eq=False)
class Bounded(Close):
    """`Close`, and what the special cases of ``add`` and ``multiply`` fix beside the value."""

    by_parts: bool = False
    """A nan or an infinity belongs to the real or the imaginary part, not to the whole."""
    zero_sign: bool = False
    widened_before: str = ""
    """Earlier versions of the standard asked for the default floating dtype."""

    def judge(self, value: Any, traits: Traits) -> Iterator[Remark]:
        right = np.asarray(self.values)
        dtype = (self.dtype,) if isinstance(self.dtype, str) else self.dtype
        if traits.api_version < self.widened_before:
            dtype += ("complex floating" if dtype_info(right).complex else "real floating",)
        if misformed := list(Form(right.shape, dtype).judge(value, traits)):
            yield from misformed
        elif self.by_parts and dtype_info(right).complex and not np.isfinite(right).all():
            yield from self._judge_parts(value, right, traits)
        else:
            yield from Close(right, self.tolerance, dtype, self.scale).judge(value, traits)
            if self.zero_sign and dtype_info(right).real_floating:
                yield from self._judge_zeros(value, right)

    def drift(self, value: Any) -> Iterator[Advice]:
        """Half of the digits are lost, or a hundredth of the sum, and more than a few roundings."""
        right = np.asarray(self.values)
        if not is_floating_like(value, right.shape):
            return
        eps, held = eps_of(value), abs(right) < float(dtype_info(value).limits.max) / 2
        shares = np.fmin(abs(widen(value) - right) / self.scale, 1)
        shares = np.where(held & (self.scale > float(dtype_info(value).limits.tiny)), shares, 0)
        if shares.max(initial=0) > max(min(eps**0.5, WRONG_SHARE), 4 * eps):
            at = position_of(shares)
            exact = right.astype(complex if dtype_info(right).complex else float)[at]
            message = f"{value[at]!s} in place of {exact:.9g}, {float(shares[at]):.2%} off"
            yield Advice(
                "drift", f"{message}, which some order of summation allows", share=float(shares[at])
            )

    def _judge_parts(self, value: Array, right: Array, traits: Traits) -> Iterator[Remark]:
        for name in ("real", "imag"):
            part = Close(getattr(right, name), self.tolerance, (), self.scale)
            faults = faults_in(part.judge(getattr(value, name), traits))
            yield from restated(faults, f"{name} part", call(name, Output()))

    def _judge_zeros(self, value: Array, right: Array) -> Iterator[Fault]:
        fixed = (right == 0) & np.isfinite(self.tolerance)
        flipped = fixed & (value == 0) & (np.signbit(value) != np.signbit(right))
        if flipped.any():
            at = position_of(flipped)
            signs = call("logical_and", call("signbit", Output()), np.asarray(fixed))
            wanted = Wanted(signs, np.asarray(np.signbit(right) & fixed))
            message = f"{value[at]!s} in place of {float(right[at])}"
            zero = str(float(right[at]))
            yield Fault(Verdict.WRONG, Kind.SIGN, message, wanted, at, right=zero, elements=flipped)


@dataclass(eq=False)
class AnyResult(Unspecified):
    """Some order overflows, though the exact result may be one that users expect."""

    exact: Bounded

    def drift(self, value: Any) -> Iterator[Advice]:
        return self.exact.drift(value)


@dataclass(frozen=True, eq=False)
class Estimate:
    """Wide values, how far a lawful result may lie from each, and the size of what was summed."""

    values: Array
    tolerance: Array
    scale: Array

    def opened(self, marks: Any) -> "Estimate":
        return replace(self, tolerance=np.where(marks, np.inf, self.tolerance))

    def rearranged(self, change: Any) -> "Estimate":
        """With the same change of shape made to all three arrays."""
        parts = np.broadcast_arrays(self.values, self.tolerance, self.scale)
        return Estimate(*(change(part) for part in parts))

    def expect(self, dtype: str, inputs: int, **options: Any) -> Expectation:
        """`inputs` counts the elements behind all the values; `options` are `Bounded`'s."""
        fixed = np.isfinite(self.tolerance)
        expectation = Bounded(self.values, self.tolerance, dtype, self.scale, **options)
        if fixed.size and not fixed.any():
            return AnyResult("the result depends on the order of evaluation", expectation)
        if dtype_info(dtype).half:
            # A long sum in so few digits has a bound that says next to nothing.
            fixed = fixed & ((self.tolerance < self.scale) | (self.scale == 0))
        expectation.judged = int(inputs * fixed.mean()) if fixed.size else 0
        return expectation


def finite_part(wide: Array) -> Array:
    """With zero in place of each real or imaginary part that is nan or infinite."""
    return wide if np.isfinite(wide).all() else np.nan_to_num(wide, posinf=0, neginf=0)


def _is_whole(array: Array) -> bool:
    return bool((np.round(array) == array).all())


def _roundings(terms: Any, size: Array, dtype: str, *, whole: bool) -> Array:
    """Whole numbers add up exactly, in any order, while the dtype holds every partial sum."""
    exact = whole & (size * eps_of(dtype) <= 0.25)
    return np.asarray(np.where(exact, 0, terms) + SPARE_ROUNDINGS)


def _fold(ufunc: np.ufunc, terms: Array, running: bool) -> Any:
    return ufunc.accumulate(terms, axis=-1) if running else ufunc.reduce(terms, axis=-1)


def _counts(terms: Array, dtype: str, running: bool, rounding: Any = None) -> Any:
    """In half precision, only the terms that are `rounding`: by default, all but the zeros."""
    if dtype_info(dtype).half:
        marks = terms != 0 if rounding is None else rounding
        return _fold(np.add, marks.astype(np.int64), running)
    return np.arange(1, terms.shape[-1] + 1) if running else terms.shape[-1]


def total(terms: Array, dtype: str, *, running: bool = False) -> Estimate:
    """Each of n - 1 partial sums errs by at most u sum|x|; each term may also be flushed."""
    limits, wide, count = dtype_info(dtype).limits, widen(terms), _counts(terms, dtype, running)
    finite = finite_part(wide)
    size = _fold(np.add, abs(finite), running)
    roundings = _roundings(count, size, dtype, whole=_is_whole(finite))
    tolerance = roundings * eps_of(dtype) * size + 4 * count * np.longdouble(limits.tiny)
    estimate = Estimate(_fold(np.add, wide, running), tolerance, size)
    has_nan = _fold(np.logical_or, np.isnan(terms), running) & (not dtype_info(terms).complex)
    return estimate.opened((size * (1 + count * eps_of(dtype)) > limits.max) & ~has_nan)


def average(terms: Array) -> Estimate:
    """As `total`, but never exact: the terms may be divided first, or the mean kept running."""
    limits, wide, count = dtype_info(terms).limits, widen(terms), terms.shape[-1]
    finite = finite_part(wide)
    size = abs(finite).sum(-1)
    scale = size / max(count, 1)
    steps = _counts(terms, terms.dtype.name, running=False)
    # A running mean rounds at each zero too, but in half precision nobody keeps one.
    single = count * eps_of("float32") * dtype_info(terms).half
    tolerance = ((steps + SPARE_ROUNDINGS) * eps_of(terms) + single) * scale
    tolerance = tolerance + 4 * steps * np.longdouble(limits.tiny)
    has_nan = np.isnan(terms).any(-1)
    mean = np.where(has_nan, np.nan, finite.sum(-1) / np.longdouble(count))
    unsettled = np.isinf(terms).any(-1) | (2 * size > limits.max)
    return Estimate(mean, tolerance, scale).opened(unsettled & ~has_nan)


def product(factors: Array, dtype: str, *, running: bool = False) -> Estimate:
    """Each of n - 1 multiplications adds at most u to the relative error."""
    limits, wide = dtype_info(dtype).limits, widen(factors)
    is_complex = dtype_info(factors).complex
    sizes = abs(wide)
    powers = np.log2(np.where(np.isfinite(sizes) & (sizes > 0), sizes, 1))
    highest = _fold(np.add, np.maximum(powers, 0), running)
    lowest = _fold(np.add, np.minimum(powers, 0), running)
    unsettled = (highest > limits.maxexp - 2) | (lowest < limits.minexp + 2)
    values = _fold(np.multiply, wide, running)
    size = abs(finite_part(np.asarray(values)))
    roundings = _counts(factors, dtype, running, sizes != 1) * (
        COMPLEX_PRODUCT if is_complex else 1
    )
    tolerance = (roundings + SPARE_ROUNDINGS) * eps_of(dtype) * size
    # Beyond this, as half precision soon is, the higher-order terms outgrow the bound.
    unsettled = unsettled | (roundings * eps_of(dtype) > 2)
    if is_complex:
        # The standard leaves complex products of infinities open; one part may underflow alone.
        unsettled = unsettled | (lowest < limits.minexp + limits.nmant)
        unsettled = unsettled | _fold(np.logical_or, np.isinf(factors), running)
    else:
        unsettled = unsettled & ~_fold(np.logical_or, np.isnan(factors), running)
    return Estimate(values, tolerance, size).opened(unsettled)


def variance(terms: Array, correction: float) -> Estimate:
    """A bound on the error of S, the sum of squared deviations.

    Summing the squares costs n u S. Two passes use a mean that is off by e <= sqrt(n) u |x|, which
    adds n e**2 = (n u |x|)**2. An updating formula's k-th mean is off by about sqrt(k) u |x|, which
    by Cauchy-Schwarz moves S by under 2 n u |x| sqrt(S). The one-pass textbook formula, at
    n u |x|**2, is not admitted.
    """
    limits, count = dtype_info(terms).limits, terms.shape[-1]
    wide = finite_part(widen(terms))
    centred = wide - wide.sum(-1, keepdims=True) / max(count, 1)
    squares, norm = (centred**2).sum(-1), np.sqrt((wide**2).sum(-1))
    unit = (count + 2 * SPARE_ROUNDINGS) * eps_of(terms)
    error = unit * (squares + norm * np.sqrt(squares)) + (unit * norm) ** 2
    freedom = np.longdouble(count - correction)
    undefined = np.isnan(terms).any(-1) | (freedom <= 0)
    divisor = freedom if freedom > 0 else 1
    values = np.where(undefined, np.nan, squares / divisor)
    flushed = 4 * np.longdouble(limits.tiny) * (count + count / divisor)
    estimate = Estimate(values, error / divisor + flushed, squares / divisor)
    overflows = 4 * norm**2 > limits.max * min(divisor, 1)
    return estimate.opened((np.isinf(terms).any(-1) | overflows) & ~undefined)


def root(square: Estimate, dtype: str) -> Estimate:
    """The square roots of all that `square` admits, rounded."""
    middle, scale = np.sqrt(square.values), np.sqrt(square.scale)
    above = np.sqrt(square.scale + square.tolerance) - scale
    below = scale - np.sqrt(np.maximum(square.scale - square.tolerance, 0))
    rounding = SPARE_ROUNDINGS * eps_of(dtype) * scale
    return Estimate(middle, np.maximum(above, below) + rounding, scale)


def matrix_product(first: Array, second: Array, dtype: str) -> Estimate:
    """Of stacks of matrices. The products cost u |A||B| together, and n - 1 sums as much each."""
    limits = dtype_info(dtype).limits
    count: Any = first.shape[-1]
    left, right = finite_part(widen(first)), finite_part(widen(second))
    left_size, right_size = abs(left), abs(right)
    whole = _is_whole(left) and _is_whole(right)
    times = multiplied if whole else np.matmul
    size = times(left_size, right_size)
    if dtype_info(dtype).half:
        count = multiplied(np.sign(left_size), np.sign(right_size))
    roundings = _roundings(count, size, dtype, whole=whole)
    roundings = roundings * (COMPLEX_PRODUCT if dtype_info(dtype).complex else 1)
    tolerance = roundings * eps_of(dtype) * size + 8 * count * np.longdouble(limits.tiny)
    if (flushed := _subnormal_part(left, first.dtype)).any():
        tolerance = tolerance + flushed @ right_size
    if (flushed := _subnormal_part(right, second.dtype)).any():
        tolerance = tolerance + left_size @ flushed
    estimate = Estimate(times(left, right), tolerance, size).opened(4 * size > limits.max)
    if np.isfinite(first).all() and np.isfinite(second).all():
        return estimate
    return _with_specials(estimate, first, second)


def _subnormal_part(wide: Array, dtype: np.dtype[Any]) -> Array:
    parts = (abs(wide.real), abs(wide.imag)) if dtype_info(wide).complex else (abs(wide),)
    return np.asarray(
        sum(np.where(part < dtype_info(dtype).limits.tiny, part, 0) for part in parts)
    )


def _with_specials(estimate: Estimate, first: Array, second: Array) -> Estimate:
    """BLAS may skip a zero factor, and complex products of infinities are left open."""

    def meets(left: Any, right: Any) -> Any:
        return (left(first) @ right(second)) | (right(first) @ left(second))

    def vanishes(array: Array) -> Any:
        return abs(array) < dtype_info(array).limits.tiny

    unsettled = meets(lambda array: ~np.isfinite(array), vanishes)
    if dtype_info(first).complex or dtype_info(second).complex:
        unsettled |= meets(np.isinf, lambda array: np.ones(array.shape, bool))
    return replace(estimate, values=widen(first) @ widen(second)).opened(unsettled)
