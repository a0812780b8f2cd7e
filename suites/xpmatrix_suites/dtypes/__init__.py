"""The suite dtypes: getting data in and out, mappings, promotion, casts and onert's binding."""

from xpmatrix.ops.record import Op
from xpmatrix_suites.dtypes import binding, casts, defaults, mapping, promotion, transfer

OPS: tuple[Op, ...] = (
    *transfer.OPS,
    *mapping.OPS,
    promotion.OP,
    casts.OP,
    defaults.OP,
    *binding.OPS,
)
