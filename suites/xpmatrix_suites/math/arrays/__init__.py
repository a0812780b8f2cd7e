"""Ops that make, convert, rearrange, index, search or sort arrays."""

from xpmatrix.ops.record import Op
from xpmatrix_suites.math.arrays import (
    axes,
    broadcasting,
    conversion,
    data_types,
    filled,
    grids,
    joining,
    ranges,
    reshaping,
    searching,
    sets,
    sorting,
    subscripts,
    taking,
)

_MODULES = (
    *(filled, grids, ranges, conversion, data_types),
    *(axes, broadcasting, joining, reshaping),
    *(taking, subscripts, searching, sets, sorting),
)
_SECTIONS = list(dict.fromkeys(op.section for module in _MODULES for op in module.OPS))

OPS: tuple[Op, ...] = tuple(
    sorted(
        (op for module in _MODULES for op in module.OPS),
        key=lambda op: (_SECTIONS.index(op.section), op.name),
    )
)
