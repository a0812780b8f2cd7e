"""What a program on quantities means: each step's units by our own algebra, and its values."""

from typing import Any

import numpy as np

from xpmatrix.model import Array, Call, Constant
from xpmatrix.model.program import Program
from xpmatrix.oracle.dimensions import ONE
from xpmatrix.oracle.unit_names import parse_unit
from . import spelling
from .step import Operand, Perturb, Step


class UnitProgram:
    """Raises `Mismatch` where the call must be refused, and anything else where it is invalid."""

    def __init__(self, call: Call) -> None:
        self.call, self._program = call, Program.of(call)
        self._meanings = self._program.evaluate(self._program.inputs, _meaning, _values)
        self.steps = [meaning for meaning in self._meanings if isinstance(meaning, Step)]
        if not isinstance(self._meanings[-1], Step):
            raise ValueError("the call applies no function to its quantities")
        self.last = self.steps[-1]
        operands = (operand for step in self.steps for operand in step.operands.values())
        self.leaves = [operand for operand in operands if operand.mantissa is not None]
        """The operands whose numbers the call itself holds."""

    def perturbed(self, perturb: Perturb) -> list[Array]:
        """The outputs in SI units, with each operand of each step perturbed."""
        meanings = iter(self._meanings)

        def apply(node: Call) -> Any:
            meaning = next(meanings)
            return meaning.perturbed(node, perturb) if isinstance(meaning, Step) else meaning

        outputs: list[Array] = self._program.evaluate(self._program.inputs, apply, _values)[-1]
        return outputs


def _values(leaf: Any) -> Any:
    return leaf.values if isinstance(leaf, Constant) else leaf


def _meaning(node: Call) -> Operand | Step:
    match node.op, node.args:
        case spelling.UNIT, (text,):
            return Operand(parse_unit(text))
        case spelling.NUMPY, (values, dtype):
            return Operand(ONE, np.array(values, dtype), plain=True)
        case spelling.QUANTITY, (Operand(plain=True, mantissa=mantissa), text):
            return Operand(parse_unit(text), mantissa)
        case spelling.QUANTITY, (np.ndarray() | float() as mantissa, text):
            return Operand(parse_unit(text), mantissa)
    return Step(node)
