"""The ways to call a function: by name, or as a plain, reflected or in-place operator."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from xpmatrix.dtypes._standard import COMPLEX, INTEGER
from xpmatrix.inputs.draw import Draw
from xpmatrix.inputs.fill import Fill
from xpmatrix.model.call import Call, arrays_in
from xpmatrix.ops.case import Case
from xpmatrix.ops.checks import Features
from xpmatrix.ops.record import Op
from xpmatrix.oracle.expectation import Expectation, Unspecified
from xpmatrix_suites.math.elementwise import cases
from xpmatrix_suites.math.elementwise.discrete import PREDICATES
from xpmatrix_suites.math.elementwise.functions import Function
from xpmatrix_suites.math.elementwise.operands import Operands, common_dtype, is_array
from xpmatrix_suites.math.elementwise.reference import expect
from xpmatrix_suites.math.elementwise.shrink import shrink

_WIDER_OPERANDS = "2024.12"
"""It added scalars to functions, complex scalars to real arrays, and real input to conj, real."""
_PREFIXES = {"plain": "", "reflected": "r", "in-place": "i"}


@dataclass(frozen=True)
class Spelling:
    function: Function
    style: Literal["function", "plain", "reflected", "in-place"] = "function"

    @property
    def name(self) -> str:
        if self.style == "function":
            return self.function.name
        return f"__{_PREFIXES[self.style]}{self.function.operator}__"

    def record(self) -> Op:
        return Op(
            self.name,
            self.function.dtypes,
            self.reference,
            self.sweep,
            self.draw,
            section="elementwise" if self.style == "function" else "operators",
            since=self.function.since,
            own_check=self.classify,
            simpler=shrink,
            mutates=self.style == "in-place",
        )

    def classify(self, call: Call) -> str:
        floating = arrays_in(call)[0].dtype.kind in "fc"
        return Features(tuple(range(self.function.arity)), zero_is_special=floating)(call)

    def reference(self, call: Call) -> Expectation:
        function, operands = self.function, self._reordered(call.args)
        kinds = [x.dtype.name in function.dtypes for x in operands if is_array(x)]
        if call.kwargs or len(operands) != function.arity or not (kinds and all(kinds)):
            raise TypeError(f"not a call of {self.name}")
        if not self._defined(operands):
            return Unspecified("the result would not have the left operand's dtype or shape")
        expectation = expect(function.name, operands)
        return expectation.needing(_WIDER_OPERANDS) if self._is_recent(operands) else expectation

    def sweep(self, fill: Fill) -> Iterator[Case]:
        # These mostly hand arrays over to the plain operator, so they get fewer of its shapes.
        depth = max(fill.depth - (self.style in ("reflected", "in-place")), 0)
        for entry in cases.sweep(self.function, fill.dtype, fill.depth):
            mixed = len({x.dtype if is_array(x) else type(x) for x in entry.operands}) > 1
            if (entry.depth <= depth or mixed) and self._belongs(entry.operands, fill.dtype):
                yield Case(self._call(entry.operands), entry.check)
        # Python itself would fill the memory with 2 to the power of such a number.
        exponential = self.function.name.endswith(("shift", "pow"))
        if fill.depth and self.function.arity == 2 and fill.dtype in INTEGER and not exponential:
            too_large = np.iinfo(fill.dtype).max + 1
            yield Case(Call(self.name, (np.ones(3, fill.dtype), too_large)))

    def draw(self, draw: Draw) -> Call:
        own, widening = int(self.style == "reflected"), self.style != "in-place"
        return self._call(cases.drawn(self.function, draw, own=own, widening=widening))

    def _reordered(self, operands: Operands) -> Operands:
        return operands[::-1] if self.style == "reflected" else operands

    def _call(self, operands: Operands) -> Call:
        return Call(self.name, self._reordered(operands))

    def _belongs(self, operands: Operands, dtype: str) -> bool:
        """Whether the operands make a specified call of this spelling in the cell of `dtype`."""
        args = self._reordered(operands)
        first = next(filter(is_array, args)) if self.style == "function" else args[0]
        return is_array(first) and first.dtype == dtype and self._defined(operands)

    def _defined(self, operands: Operands) -> bool:
        left = operands[0]
        if self.style == "in-place" and np.broadcast(*operands).shape != left.shape:
            return False
        # The standard gives << and >> the left operand's dtype, but their functions the promoted.
        shifts = self.style != "function" and self.function.name.endswith("shift")
        keeps_dtype = self.style == "in-place" or shifts or not self.function.promotes
        return not (keeps_dtype and is_array(left)) or common_dtype(operands) == left.dtype.name

    def _is_recent(self, operands: Operands) -> bool:
        real = not any(x.dtype.name in COMPLEX for x in operands if is_array(x))
        if real and self.function.name in ("conj", "real"):
            return True
        scalars = [x for x in operands if not is_array(x)]
        return any(self.style == "function" or (real and isinstance(x, complex)) for x in scalars)


def spellings(function: Function) -> Iterator[Spelling]:
    yield Spelling(function)
    if function.operator:
        yield Spelling(function, "plain")
    if function.operator and function.arity == 2 and function.name not in PREDICATES:
        yield Spelling(function, "reflected")
        yield Spelling(function, "in-place")
