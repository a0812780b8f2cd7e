"""The same op without units: its record in another suite, or NumPy's name for it."""

import functools
from typing import Any

import numpy as np

from xpmatrix.dialects.units.numpy_names import STANDARD_NAMES
from xpmatrix.engine.catalog import load_suite
from xpmatrix.engine.record import Op
from xpmatrix.model.call import Call, DType
from xpmatrix.oracle.expectation import Expectation, Unspecified
from xpmatrix_suites.units import spelling
from xpmatrix_suites.units.expression import Expression
from xpmatrix_suites.units.forms import Path, Row, substitute

_SAME_MEANING = {
    "axis",
    "axes",
    "keepdims",
    "k",
    "n",
    "norm",
    "offset",
    "ord",
    "s",
    "side",
    "upper",
}
"""Keywords that brainunit and the standard read alike."""


@functools.cache
def _records(suite: str) -> dict[str, Op]:
    return {op.name: op for op in load_suite(suite).ops}


def _twin(row: Row) -> Op | None:
    name = STANDARD_NAMES.get(row.plain_name, row.plain_name)
    head = name.partition(".")[0]
    return _records(head if head in ("linalg", "fft") else "math").get(name)


def without_units(expression: Expression) -> Call:
    """The call on plain operands of the same dtypes, each group in its first operand's unit."""
    own = Expression(expression.call, own_unit=True)

    def narrow(path: Path, node: Any) -> Any:
        if (operand := own.operands.get(path)) is None or operand.is_unit:
            return node
        if isinstance(operand.mantissa, float):
            return float(node)
        return np.array(node, operand.mantissa.dtype)

    return substitute(own.numbers(), narrow)


def standard_call(expression: Expression) -> tuple[Call, Expectation] | None:
    """The call of the Array API that does the same, with its own record's expectation."""
    op = _twin(expression.row)
    if op is None or expression.dtype or not expression.call.kwargs.keys() <= _SAME_MEANING:
        return None
    if any(operand.inner for operand in expression.operands.values()):
        return None
    plain = without_units(expression)
    call = Call(op.name, plain.args, plain.kwargs)
    try:
        expectation = op.reference(call)
    except Exception:
        # NumPy allows more than the standard does.
        return None
    return None if isinstance(expectation, Unspecified) else (call, expectation)


def numpy_call(expression: Expression) -> tuple[Call, Call] | None:
    """The call under NumPy's name on the backend itself, and the same call on plain operands."""
    row = expression.row
    if row.compute or any(operand.inner for operand in expression.operands.values()):
        return None
    plain = without_units(expression)
    if "dtype" in expression.call.kwargs:
        plain = Call(plain.op, plain.args, {**plain.kwargs, "dtype": DType(expression.dtype)})
    bare = Call(f"units:bare.{row.plain_name}", plain.args, plain.kwargs)
    return spelling.checking(spelling.VALUE, bare), plain
