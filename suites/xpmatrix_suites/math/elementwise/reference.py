"""What is right for a function of some operands, however the call is spelt."""

import copy
import functools
from dataclasses import dataclass, field, replace

import numpy as np

from xpmatrix.dtypes._standard import COMPLEX, FLOATING, REAL_FLOATING, real_of
from xpmatrix.ops.checks import HIGH_RANK
from xpmatrix.oracle.arrays import Exactly
from xpmatrix.oracle.elementwise import Computed, Predicate
from xpmatrix.oracle.expectation import Expectation, Unspecified
from xpmatrix_suites.math.elementwise import complex_formulas, discrete, real_formulas
from xpmatrix_suites.math.elementwise.operands import Operands, Spread, common_dtype, is_array
from xpmatrix_suites.math.elementwise.unspecified import left_open

_WORTH_KEEPING = 200


@dataclass(frozen=True)
class _Question:
    """Equal for the very same arrays, which it keeps alive so that their ids stay theirs."""

    name: str
    identities: tuple[int, ...]
    operands: Operands = field(compare=False)


def expect(name: str, operands: Operands) -> Expectation:
    """Operators are swept with their function's arrays, and so reuse its larger references."""
    if all(is_array(x) and not x.flags.writeable and x.size > _WORTH_KEEPING for x in operands):
        return copy.copy(_remembered(_Question(name, tuple(map(id, operands)), operands)))
    return _expect(name, operands)


@functools.lru_cache(maxsize=96)
def _remembered(question: _Question) -> Expectation:
    return _expect(question.name, question.operands)


def _expect(name: str, operands: Operands) -> Expectation:
    if common_dtype(operands) is None:
        return Unspecified("operands that the standard does not promote")
    spread = Spread.of(operands)
    for why, _ in left_open(name, spread.promoted):
        return Unspecified(why)
    if spread.common not in FLOATING:
        return _whole(name, spread)
    if name in discrete.PREDICATES:
        return Predicate(functools.partial(discrete.evaluate, name), spread.flat, spread.shape)
    formula = (complex_formulas if spread.common in COMPLEX else real_formulas).FORMULAS[name]
    if spread.common in COMPLEX and not all(map(np.iscomplexobj, operands)):
        # A real operand may or may not be given an imaginary zero, which changes signs of zero.
        formula = replace(formula, signed=False)
    dtype = real_of(spread.common) if name in ("abs", "real", "imag") else spread.common
    # Past its highest rank a kernel returns garbage, some of which happens to be nearly right.
    high = len(spread.shape) >= HIGH_RANK
    computed = Computed(formula, spread.flat, spread.common, spread.shape, dtype, worst_only=high)
    if (share := computed.share_judged) < 1:
        computed.judged = int(share * sum(x.size for x in operands if is_array(x)))
    return computed


def _whole(name: str, spread: Spread) -> Expectation:
    dtype = "bool" if name in discrete.PREDICATES else spread.common
    values = discrete.evaluate(name, *spread.flat).astype(dtype).reshape(spread.shape)
    # `real` accepts integers, yet promises a floating result.
    return Exactly(values, (dtype, *REAL_FLOATING) if name == "real" else dtype)
