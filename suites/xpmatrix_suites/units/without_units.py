"""The same op without units: its record in another suite, or NumPy's name for it."""

import functools
from dataclasses import replace
from typing import Any

import numpy as np

from xpmatrix.dialects.units.numpy_names import STANDARD_NAMES
from xpmatrix.engine.catalog import load_suite
from xpmatrix.model import Call, DType
from xpmatrix.ops import Op
from xpmatrix.oracle import Expectation, Unspecified
from . import spelling
from .forms import Path, Row, substitute
from .program import UnitProgram
from .step import Step

_ALIKE = {"axis", "axes", "keepdims", "k", "n", "norm", "offset", "ord", "s", "side", "upper"}
"""Keywords that brainunit and the standard read alike."""


@functools.cache
def _records(suite: str) -> dict[str, Op]:
    return {op.name: op for op in load_suite(suite).ops}


def _standard_record(row: Row) -> Op | None:
    name = STANDARD_NAMES.get(row.plain_name, row.plain_name)
    head = name.partition(".")[0]
    return _records(head if head in ("linalg", "fft") else "math").get(name)


def _without_units(step: Step) -> Call:
    """The call on plain operands of the same dtypes, each group in its first operand's unit."""
    own = Step(step.call, own_unit=True)

    def narrow(path: Path, node: Any) -> Any:
        if (operand := own.operands.get(path)) is None or operand.is_unit:
            return node
        if isinstance(operand.mantissa, float):
            return float(node)
        return np.array(node, operand.mantissa.dtype)

    return substitute(own.numbers(), narrow)


def standard_call(program: UnitProgram) -> tuple[Call, Expectation] | None:
    """The call of the Array API that does the same, with its own record's expectation."""
    step = program.last
    op = _standard_record(step.row)
    if op is None or step.dtype or not step.call.kwargs.keys() <= _ALIKE:
        return None
    if len(program.steps) > 1:
        return None
    plain = _without_units(step)
    call = Call(op.name, plain.args, plain.kwargs)
    try:
        expectation = op.reference(call)
    except Exception:
        # NumPy allows more than the standard does.
        return None
    return None if isinstance(expectation, Unspecified) else (call, expectation)


def numpy_call(program: UnitProgram) -> tuple[Call, Call] | None:
    """The call under NumPy's name on the backend itself, and the same call on plain operands."""
    step, row = program.last, program.last.row
    if row.compute or len(program.steps) > 1:
        return None
    plain = _without_units(step)
    if "dtype" in step.call.kwargs:
        plain = Call(plain.op, plain.args, {**plain.kwargs, "dtype": DType(step.dtype)})
    bare = Call(f"units:bare.{row.plain_name}", plain.args, plain.kwargs)
    if row.is_method:
        plain = replace(plain, args=(spelling.quantity(plain.args[0], ""), *plain.args[1:]))
    return spelling.checking(spelling.VALUE, bare), plain
