"""A floating function, and the lawful results that follow from it for given operands."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from xpmatrix.model import Array, dtype_info
from xpmatrix.oracle.precise import evaluate
from xpmatrix.oracle.special_cases import Table
from xpmatrix.oracle.ulp import has_wider_type, parts_of, ulp, wide_type

EXACT = 0.0
"""The budget of a function that has nothing to round."""
ROUNDED = 0.5
"""The budget of a correctly rounded function."""
_HALF_BUDGET = 2.0
"""OpenCL C's limit for most functions in half precision. Single precision, rounded, needs 0.51."""


@dataclass
class Truth:
    """The lawful results. Each array has a row for each element, and a column for each part."""

    right: Array
    also: Array
    """A second lawful value, or the first again."""
    scale: Array
    """The size whose ULP is the unit of error."""
    allowed: Array
    """The error that passes, in ULP; inf leaves a part open."""
    fixed: Array
    """The standard fixes the value, so that any other is wrong, however near."""
    signed: Array
    """The sign of a zero is judged."""
    unrounded: Array
    """For measuring the error of a result that is right."""


@dataclass(frozen=True, eq=False)
class Formula:
    screen: Callable[..., Array]
    """Evaluates the bulk, on arrays of a wider type."""
    precise: Callable[..., Any] | None
    """Decides an element, given Python numbers. Without it, `screen` works on the dtype's bits."""
    budget: float = EXACT
    """In ULP; of the modulus, for a complex result that is not rounded part by part."""
    table: Table | None = None
    signed: bool = False
    """The sign of every zero is fixed, and not only of those in the table."""
    signed_nan: bool = False
    adjust: Callable[[Truth, Sequence[Array]], None] | None = None
    """Changes the truth, for a function whose error is not relative to its result."""
    earlier: "tuple[str, Formula] | None" = None
    """The version of the standard that first asks for all this, and what holds before it."""
    half_budget: float = _HALF_BUDGET
    """In float16 and bfloat16, if the function is approximated."""
    piece: Callable[..., Array] | None = None
    """Numbers the stretch that operands lie in, if it turns or jumps anywhere but at zero."""

    def for_dtype(self, dtype: str) -> "Formula":
        if not dtype_info(dtype).half:
            return self
        earlier = self.earlier and (self.earlier[0], self.earlier[1].for_dtype(dtype))
        budget = self.half_budget if self.budget > ROUNDED else self.budget
        return replace(self, budget=budget, earlier=earlier)

    def before(self, version: str, **looser: Any) -> "Formula":
        """A copy that has these other fields until that version."""
        return replace(self, earlier=(version, replace(self, **looser)))

    def truth(self, operands: Sequence[Array], dtype: np.dtype[Any], *, precise: bool) -> Truth:
        """`operands` are flat and of one dtype; `dtype` is that of the result."""
        right = unrounded = self._evaluate(operands, dtype, precise)
        if not (approximate := self.budget > ROUNDED):
            # Rounded values are held exactly by doubles, which are faster than long doubles.
            right = right.astype(dtype_info(dtype).limits.dtype).astype(np.float64)
        scale = abs(right)
        if approximate and dtype_info(dtype).complex:
            scale[:] = np.hypot(right[:, :1], right[:, 1:])
        truth = Truth(
            right,
            right.copy(),
            scale,
            allowed=np.full(right.shape, self.budget if approximate else 0.0),
            fixed=np.full(right.shape, self.budget == EXACT),
            signed=np.full(right.shape, self.signed),
            unrounded=unrounded,
        )
        if approximate and dtype_info(dtype).complex:
            # Once the modulus overflows, there is no size to measure the parts by.
            truth.allowed[~(scale <= dtype_info(dtype).limits.max)] = np.inf
        if self.adjust:
            self.adjust(truth, operands)
        if self.table:
            self._apply(self.table, truth, operands, dtype)
        return truth

    def _evaluate(self, operands: Sequence[Array], dtype: np.dtype[Any], precise: bool) -> Array:
        if self.precise is None:
            return parts_of(self.screen(*operands))
        if precise or not has_wider_type(dtype):
            return evaluate(self.precise, operands, dtype, rounded=self.budget <= ROUNDED)
        return parts_of(self.screen(*(x.astype(wide_type(x.dtype)) for x in operands)))

    def _apply(
        self, table: Table, truth: Truth, operands: Sequence[Array], dtype: np.dtype[Any]
    ) -> None:
        fixed = table.look_up(np.hstack([parts_of(operand) for operand in operands]))
        if not (rows := fixed.rows).size:
            return
        # An operand that a row hands back may be wider than the result.
        truth.right[rows], truth.also[rows] = (
            np.where(fixed.approximate, x, x.astype(dtype_info(dtype).limits.dtype).astype(float))
            for x in (fixed.value, fixed.also)
        )
        truth.scale[rows] = abs(fixed.value)
        truth.allowed[rows] = np.where(fixed.approximate, self.budget, 0)
        truth.fixed[rows] = ~fixed.approximate
        truth.signed[rows] = True


@dataclass
class Misses:
    """How an answer differs from a `Truth`, part by part."""

    error: Array
    """In ULP."""
    tolerance: Array
    value: Array
    sign: Array
    flushed: Array
    """The part is lawful only because subnormal results need not be kept."""

    @classmethod
    def of(cls, got: Array, truth: Truth, dtype: np.dtype[Any], formula: Formula) -> "Misses":
        limits, right, also = dtype_info(dtype).limits, truth.right, truth.also
        unit = ulp(truth.scale, dtype)
        tolerance = np.where(np.isinf(truth.allowed), np.inf, truth.allowed * unit)
        error = (abs(got - right) / unit).astype(np.float64)
        value = ~(error <= truth.allowed) & (got != right)
        flushed = value
        if value.any():
            value &= ~np.isinf(truth.allowed) & (got != also) & ~(abs(got - also) <= tolerance)
            value &= ~(np.isnan(got) & (np.isnan(right) | np.isnan(also)))
            loose = truth.allowed > 0
            outward = np.where(got > 0, right, -right)
            value &= ~(loose & np.isinf(got) & (outward >= limits.max - tolerance))
            small = np.where(loose, abs(got) <= limits.tiny, got == 0)
            flushed = value & small & (abs(right) < limits.tiny + tolerance)
            value = value & ~flushed
        negative = np.signbit(got)
        sign = truth.signed & (got == 0) & (right == 0)
        if formula.signed_nan:
            sign |= np.isnan(got) & np.isnan(right)
        if sign.any():
            sign &= (negative != np.signbit(right)) & ~(
                (also == 0) & (negative == np.signbit(also))
            )
        return cls(error, tolerance, value, sign, flushed)
