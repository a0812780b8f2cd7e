"""From the rows of the tables to op records."""

import functools
from collections.abc import Iterator
from typing import Any

from xpmatrix.model import Call, Constant, walk
from xpmatrix.ops import Index, Op
from . import cases, spelling
from .blame import explain
from .expect import reference
from .tables import ROWS


def _unmixed(call: Call, at: Index) -> Iterator[Call]:
    """Without the second call, which has a NumPy operand."""
    if spelling.has_numpy_operand(call):
        yield spelling.checking(spelling.STAYS, call.args[0])


def _check_of(call: Call) -> str:
    """What fails only beside a NumPy operand, or holds only on constants, is told apart."""
    if any(isinstance(leaf, Constant) for leaf in walk(call)):
        return "constants"
    return "numpy-operand" if spelling.has_numpy_operand(call) else spelling.check_of(call)


def units_op(name: str, dtypes: tuple[str, ...], *makers: Any, **fields: Any) -> Op:
    """`makers` are its sweep and its draw."""
    fields |= {"since": "", "sweep_is_sorted": True, "varies_all": False}
    fields |= {"classify": _check_of, "explain": explain}
    fields.setdefault("shrink", _unmixed)
    return Op(name, dtypes, reference, *makers, **fields)


OPS = tuple(
    units_op(
        row.name,
        row.dtypes,
        functools.partial(cases.sweep, row),
        functools.partial(cases.draw, row),
        section="Quantity" if row.is_method else row.rule.name,
        mutates=row.mutates,
        vocabulary=spelling.VOCABULARY | {row.op},
        needs=row.needs,
        random_share=1 / 6,
    )
    for row in ROWS.values()
)
