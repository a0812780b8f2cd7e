"""Calls of the dialect `units`."""

from typing import Any

from xpmatrix.dialects.units.names import CHECKS, ON_NUMPY
from xpmatrix.model import Array, Call, DType
from xpmatrix.model.program import Program

DIMENSION, VALUE, RESCALING, MISMATCH, STAYS = (name.replace("_", "-") for name in CHECKS)
QUANTITY, UNIT, NUMPY = LEAVES = ("units:quantity", "units:unit", "units:numpy")
VOCABULARY = frozenset({*LEAVES, *(f"units:{check}" for check in CHECKS)})


def checking(check: str, *expressions: Call) -> Call:
    return Call("units:" + check.replace("-", "_"), expressions)


def check_of(call: Call) -> str:
    return call.op.removeprefix("units:").replace("_", "-")


def has_numpy_operand(call: Call) -> bool:
    """Whether it repeats its expression with a NumPy array for one operand."""
    return check_of(call) == STAYS and len(call.args) > 1


def quantity(mantissa: Any, text: str | None) -> Any:
    """None leaves the mantissa plain."""
    return mantissa if text is None else Call(QUANTITY, (mantissa, text))


def foreign(array: Array) -> Call:
    return Call(NUMPY, (array.tolist(), array.dtype.name))


def on_numpy(call: Call) -> Call:
    """The same check, with every function on NumPy's arrays in place of the backend's."""

    def moved(node: Call) -> Call:
        if node.op == call.op:
            return node
        return Call(node.op.replace(":", f":{ON_NUMPY}.", 1), node.args, node.kwargs)

    program = Program.of(call)
    inputs = [moved(foreign(array)) for array in program.inputs]
    checked: Call = program.evaluate(
        inputs, moved, lambda leaf: leaf.name if isinstance(leaf, DType) else leaf
    )[-1]
    return checked
