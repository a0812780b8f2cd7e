"""The ways to call a function: by name, or as a plain, reflected or in-place operator."""

import contextlib
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from xpmatrix.inputs import Fill
from xpmatrix.model import Call, dtype_info
from xpmatrix.ops import Case, LeftOpen, Op, declare, require
from xpmatrix.ops.kinds import Data, Operand, is_array
from xpmatrix.oracle import Expectation
from xpmatrix.oracle.carry import Elementwise
from . import cases
from .function import Function
from .operands import Operands, Spread, common_dtype

_SCALARS_SINCE = "2024.12"
"""It added scalars to functions, and complex scalars to real arrays."""
_PREFIXES = {"plain": "", "reflected": "r", "in-place": "i"}


def records(function: Function) -> list[Op]:
    spellings = [Spelling(function)]
    if function.operator:
        spellings.append(Spelling(function, "plain"))
    if function.operator and function.arity == 2 and not function.predicate:
        spellings += [Spelling(function, "reflected"), Spelling(function, "in-place")]
    return [spelling.record() for spelling in spellings]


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
        function, by_name = self.function, self.style == "function"
        first, second = self._reordered((0, 1))
        arguments = (
            Data("x1", cases.values_of(function, first), shapes=cases.OPERAND_SHAPES),
            Operand(
                values=cases.values_of(function, second),
                promotes=function.promotes,
                scalars="either" if by_name else "second",
            ),
        )
        return declare(
            self.name,
            self._right,
            *arguments[: function.arity],
            dtypes=function.dtypes,
            section="elementwise" if by_name else "operators",
            since=function.since,
            constrain=self._constrain,
            sweep=self.sweep,
            sweep_is_sorted=True,
            classify=self._own_check,
            mutates=self.style == "in-place",
            large=self.large,
            batched=True,
            screen=function.screen if by_name else None,
            carry=Elementwise(lambda call: self._reordered(call.args)),
        )

    def sweep(self, fill: Fill) -> Iterator[Case]:
        for cost, operands in cases.hard_operands(self.function, fill):
            args = self._reordered(operands)
            if args[0].dtype == fill.dtype and self._is_defined(operands):
                yield Case(Call(self.name, args), cost=cost)

    def large(self, fill: Fill, size: int) -> Iterator[Call]:
        every = cases.large_operands(self.function, fill, size)
        # An operator shares its function's kernels, but may have its own ways into them.
        most = {"function": None, "reflected": 2}.get(self.style, 3)
        for operands in itertools.islice(every, most):
            yield Call(self.name, self._reordered(operands))

    def _constrain(self, fill: Fill, call: Call) -> Call:
        operands = self._reordered(call.args)
        if self.function.arity == 2:
            operands = cases.related(fill, operands)
        return Call(self.name, self._reordered(cases.made_safe(self.function, operands)))

    def _own_check(self, call: Call) -> str:
        """A hazard counts as extreme, so that a crash on it hides no ordinary fault."""
        with contextlib.suppress(LeftOpen):
            operands = self._reordered(call.args)
            if self.function.hazard and self.function.hazardous(Spread.of(operands).promoted).any():
                return "extreme"
        return ""

    def _right(self, *args: Any) -> Expectation:
        function, operands = self.function, self._reordered(args)
        taken = [x.dtype.name in function.dtypes for x in operands if is_array(x)]
        require(len(args) == function.arity and taken and all(taken), f"no call of {self.name}")
        if not self._is_defined(operands):
            raise LeftOpen("the result would not have the left operand's dtype or shape")
        real = not any(dtype_info(x).complex for x in operands if is_array(x))
        scalars = [x for x in operands if not is_array(x)]
        recent = any(self.style == "function" or (real and isinstance(x, complex)) for x in scalars)
        since = _SCALARS_SINCE if recent else function.real_since if real else ""
        return function.expect(operands).needing(since)

    def _reordered(self, operands: Operands) -> Operands:
        return operands[::-1] if self.style == "reflected" else operands

    def _is_defined(self, operands: Operands) -> bool:
        left = operands[0]
        if self.style == "in-place" and np.broadcast(*operands).shape != left.shape:
            return False
        # The standard gives << and >> the left operand's dtype, but their functions the promoted.
        shifts = self.style != "function" and self.function.name.endswith("shift")
        keeps_dtype = self.style == "in-place" or shifts or not self.function.promotes
        return not (keeps_dtype and is_array(left)) or common_dtype(operands) == left.dtype.name
