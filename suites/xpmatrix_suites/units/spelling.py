"""Calls of the dialect `units`."""

from typing import Any

from xpmatrix.dialects.units.names import ASPECTS
from xpmatrix.model import Array, Call

DIMENSION, VALUE, RESCALING, MISMATCH, STAYS = (name.replace("_", "-") for name in ASPECTS)
QUANTITY, UNIT, NUMPY = LEAVES = ("units:quantity", "units:unit", "units:numpy")
VOCABULARY = frozenset({*LEAVES, *(f"units:{check}" for check in ASPECTS)})


def checking(check: str, *expressions: Call) -> Call:
    return Call("units:" + check.replace("-", "_"), expressions)


def check_of(call: Call) -> str:
    return call.op.removeprefix("units:").replace("_", "-")


def quantity(mantissa: Any, text: str | None) -> Any:
    """None leaves the mantissa plain."""
    return mantissa if text is None else Call(QUANTITY, (mantissa, text))


def foreign(array: Array) -> Call:
    return Call(NUMPY, (array.tolist(), array.dtype.name))
