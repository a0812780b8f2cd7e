"""From the rows of the tables to op records."""

import functools
from typing import Any

from xpmatrix.ops import Op
from . import cases, spelling
from .blame import explain
from .expect import reference
from .tables import ROWS


def units_op(name: str, dtypes: tuple[str, ...], *makers: Any, **fields: Any) -> Op:
    """`makers` are its sweep and its draw."""
    fields |= {"since": "", "sweep_is_sorted": True, "varies_all": False}
    fields |= {"own_check": spelling.check_of, "explain": explain}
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
