"""From the rows of the tables to op records."""

import functools

from xpmatrix.ops.record import Op
from xpmatrix_suites.units import cases, spelling
from xpmatrix_suites.units.blame import explain
from xpmatrix_suites.units.expect import reference
from xpmatrix_suites.units.forms import Row


def record_of(row: Row) -> Op:
    return Op(
        row.name,
        row.dtypes,
        reference,
        functools.partial(cases.sweep, row),
        functools.partial(cases.draw, row),
        section="Quantity" if row.is_method else row.rule.name,
        since="",
        own_check=spelling.check_of,
        sweep_is_sorted=True,
        mutates=row.mutates,
        vocabulary=spelling.VOCABULARY | {row.op},
        needs=row.needs,
        explain=explain,
        random_share=1 / 6,
        varies_all=False,
    )
