"""From the rows of the tables to op records."""

import functools
from collections.abc import Iterator

from xpmatrix.inputs.shrink import shrink_arrays
from xpmatrix.model.call import Call, arrays_in
from xpmatrix.model.outcome import Blame
from xpmatrix.ops.record import Index, Op
from xpmatrix_suites.units import cases, spelling
from xpmatrix_suites.units.blame import explain
from xpmatrix_suites.units.expect import reference
from xpmatrix_suites.units.forms import Row


def shrink(call: Call, at: Index = None) -> Iterator[Call]:
    """Drop a keyword from every expression of the call, then cut its arrays."""
    # Without its dtype, a new array takes the backend's default, which is another matter.
    for dropped in call.args[0].kwargs:
        if dropped != "dtype" or arrays_in(call):
            yield Call(call.op, tuple(_without(inner, dropped) for inner in call.args))
    yield from shrink_arrays(call)


def _without(call: Call, keyword: str) -> Call:
    return Call(call.op, call.args, {k: v for k, v in call.kwargs.items() if k != keyword})


def record_of(row: Row) -> Op:
    return Op(
        row.name,
        row.dtypes,
        reference,
        functools.partial(cases.sweep, row),
        functools.partial(cases.draw, row),
        section="Quantity" if row.is_method else row.rule.name,
        since="",
        own_check=spelling.aspect_of,
        simpler=shrink,
        mutates=row.mutates,
        vocabulary=spelling.VOCABULARY | {row.op},
        needs=row.needs,
        explain=lambda call, attempt: Blame(explain(call, attempt)),
        random_share=1 / 6,
        varies_all=False,
    )
