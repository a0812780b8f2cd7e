"""The record of an elementwise function, and what is right for it however the call is spelt."""

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, ClassVar, TypeAlias

import gmpy2
import numpy as np

from xpmatrix.dtypes._standard import COMPLEX, INTEGER, REAL_FLOATING, real_of, with_half
from xpmatrix.inputs import Fill
from xpmatrix.inputs.fill import ORDINARY_RANGE, ordinary_limit
from xpmatrix.model import Array, DTypeInfo, Shape, dtype_info
from xpmatrix.ops import LeftOpen
from xpmatrix.ops.kinds import is_array
from xpmatrix.oracle import Exactly, Expectation, parts_of
from xpmatrix.oracle.elementwise import Computed, Predicate
from xpmatrix.oracle.expectation import Either
from xpmatrix.oracle.formula import Formula
from xpmatrix.oracle.special_cases import Table
from .operands import Operands, Spread, with_elements

Marks: TypeAlias = Iterable[tuple[str, Array]]
"""Reasons, each with the elements of flat operands that it applies to."""
Span: TypeAlias = tuple[int, int]
OVERFLOW = "integer overflow"


@dataclass(frozen=True, eq=False)
class Function:
    arity: ClassVar[int]
    name: str
    real: Formula | None = None
    complex: Formula | None = None
    _: KW_ONLY
    exact: Callable[..., Any] | None = None
    """In Python's arithmetic: for integers and booleans, and for the floats of a predicate."""
    takes: tuple[str, ...] = ()
    """Its dtypes, where they do not follow from the three references above."""
    predicate: bool = False
    operator: str = ""
    """The name of its special method, without the underscores."""
    since: str = "2021.12"
    real_since: str = ""
    """The version that first let it take real input."""
    promotes: bool = True
    real_result: bool = False
    """Of complex operands too."""
    domain: Callable[[Array], Array] | None = None
    """Maps ordinary floats into those that the first operand usually takes."""
    spans: Callable[[int, DTypeInfo], Sequence[Span]] | None = None
    """From the largest ordinary integer, a range for each operand over which the result fits."""
    overflows: bool = False
    unspecified: Callable[..., Marks] = lambda *operands: ()
    """Where else the standard leaves the result open, given flat promoted operands."""
    hazard: Callable[..., Array] | None = None
    """Marks integers that the standard defines and C does not, so that a crash is likely."""
    hard: Callable[[Fill], Sequence[Array]] | None = None
    """Real floating operands that are hard for it, beside those that all functions get."""

    @property
    def dtypes(self) -> tuple[str, ...]:
        kinds = ((self.exact, INTEGER), (self.real, REAL_FLOATING), (self.complex, COMPLEX))
        known = tuple(name for reference, names in kinds if reference for name in names)
        return with_half(self.takes or known)

    @property
    def screen(self) -> Formula | None:
        """Of a unary function on floats. A predicate has NumPy's own, on doubles."""
        if self.arity > 1 or "float32" not in self.dtypes:
            return None
        return self.real or Formula(getattr(np, self.name), None)

    def expect(self, operands: Operands) -> Expectation:
        spread = Spread.of(operands)
        right = self._expect(operands, spread)
        rounded = (x for x in operands if not is_array(x) and x == x)
        if dtype_info(spread.common).half and any(_held(x, spread.common) != x for x in rounded):
            return Either(right, self._in_single(operands, spread))
        return right

    def _in_single(self, operands: Operands, spread: Spread) -> Expectation:
        """A library that computes in float32 need not round a scalar to half precision first."""
        single = Spread.of([x.astype("float32") if is_array(x) else x for x in operands])
        if not self.real:
            return Predicate(self.evaluate, single.flat, single.shape)
        formula = self.real.for_dtype(spread.common)
        # Rounding twice is harmless only to operands of half precision.
        formula = replace(formula, budget=max(formula.budget, 1.0))
        return Computed(formula, single.flat, single.common, single.shape, spread.common)

    def _expect(self, operands: Operands, spread: Spread) -> Expectation:
        filled = spread if all(spread.shape) else with_elements(operands)
        if reasons := dict(self.left_open(filled.promoted)):
            marks = np.any([*reasons.values()], axis=0).reshape(filled.shape)
            raise LeftOpen(next(iter(reasons)), marks if filled is spread else None)
        common = dtype_info(spread.common)
        if self.predicate and common.floating:
            return Predicate(self.evaluate, spread.flat, spread.shape)
        if not common.floating:
            dtype = "bool" if self.predicate else common.name
            values = self.evaluate(*spread.flat).astype(dtype).reshape(spread.shape)
            # `real` accepts integers, yet promises a floating result.
            return Exactly(values, (dtype, *REAL_FLOATING) if self.name == "real" else dtype)
        formula = self.complex if common.complex else self.real
        assert formula
        formula = formula.for_dtype(common.name)
        if common.complex and not all(map(np.iscomplexobj, operands)):
            # A real operand may or may not be given an imaginary zero, which changes signs of zero.
            formula = replace(formula, signed=False)
        dtype = real_of(common.name) if self.real_result else common.name
        computed = Computed(formula, spread.flat, common.name, spread.shape, dtype)
        if (share := computed.share_judged) < 1:
            computed.judged = int(share * sum(x.size for x in operands if is_array(x)))
        return computed

    def evaluate(self, *operands: Array) -> Array:
        """An array of Python objects, from flat operands."""
        assert self.exact
        return np.asarray(np.frompyfunc(self.exact, len(operands), 1)(*operands))

    def left_open(self, operands: Sequence[Array]) -> Iterator[tuple[str, Array]]:
        """Each reason that applies to some element, with the elements that no earlier one marks."""
        taken = np.zeros(len(operands[0]), bool)
        for why, marks in self._reasons(operands):
            if (fresh := marks & ~taken).any():
                taken |= fresh
                yield why, fresh

    def _reasons(self, operands: Sequence[Array]) -> Marks:
        info = dtype_info(operands[0])
        if info.complex and self.complex and self.complex.budget >= 1:
            parts = np.hstack([parts_of(operand) for operand in operands])
            unlisted = ~np.isfinite(parts).all(axis=1)
            finite = ~unlisted
            if self.complex.table and unlisted.any():
                unlisted[self.complex.table.look_up(parts).rows] = False
            yield "a special value that the standard does not list", unlisted
            yield from ((why, marks & finite) for why, marks in self.unspecified(*operands))
            return
        yield from self.unspecified(*operands)
        if info.integer and self.overflows:
            results = self.evaluate(*operands)
            yield OVERFLOW, (results < info.limits.min) | (results > info.limits.max)

    def hazardous(self, operands: Sequence[Array]) -> Array:
        if self.hazard and dtype_info(operands[0]).integer:
            return np.asarray(self.hazard(*operands))
        return np.zeros(len(operands[0]), bool)

    def unsafe(self, spread: Spread) -> Array:
        """Marks the elements that belong in calls of their own."""
        marks = [marks for _, marks in self.left_open(spread.promoted)]
        return functools.reduce(np.logical_or, marks, self.hazardous(spread.promoted))

    def ordinary(self, position: int, fill: Fill, shape: Shape) -> Array:
        """Values of one operand inside the domain."""
        info = dtype_info(fill.dtype)
        if info.integer:
            top = int(ordinary_limit(info))
            low, high = self.spans(top, info)[position] if self.spans else (-top, top)
            return fill.between(shape, low, high)
        if info.real_floating and self.domain and not position:
            values = self.domain(fill.ordinary(shape, "float64"))
            return np.where(abs(values) < ORDINARY_RANGE[0], 0.5, values).astype(fill.dtype)
        return fill.ordinary(shape)


def _held(scalar: float, dtype: str) -> float:
    return float(np.array(scalar, dtype))


class Unary(Function):
    arity = 1


class Binary(Function):
    arity = 2


# Budgets are in ULP. The standard sets none for these functions; see docs/accuracy.md.
# NumPy's AVX-512 kernels are documented to this limit (numpy/numpy#19478), beyond its own files.
_VECTORISED = 4


def published(*, opencl: int, numpy: int = 0) -> float:
    """From the limit of OpenCL C's full profile, and the larger in NumPy's umath-validation-set."""
    # NumPy counts from the rounded value, up to half a ULP from the exact one; the rest is margin.
    return max(opencl, numpy, _VECTORISED) + 1.0


# A stable formula for a part joins two real functions of 5 ULP with 12 roundings. In units of half
# the machine epsilon that is 2 * 10 + 12, and a ULP is at least one such unit.
COMPLEX_FUNCTION = 32.0


def transcendental(
    name: str,
    budget: float,
    real_cases: str,
    complex_cases: Table | None = None,
    *,
    screen: Callable[..., Array] | None = None,
    precise: Callable[..., Any] | None = None,
    earlier: tuple[str, float] | None = None,
    half_budget: float = Formula.half_budget,
    piece: Callable[..., Array] | None = None,
    **fields: Any,
) -> Function:
    """One that NumPy and MPFR have by this name. Complex operands may need other formulas.

    `earlier` is the version that set the real `budget`, and the budget before it.
    """
    wide, mpfr = getattr(np, name), getattr(gmpy2, name)
    real = Formula(wide, mpfr, budget, Table.of(real_cases), half_budget=half_budget, piece=piece)
    if earlier:
        real = real.before(earlier[0], budget=earlier[1])
    complex_ = Formula(screen or wide, precise or mpfr, COMPLEX_FUNCTION, complex_cases)
    return Unary(name, real, complex_, **fields)
