"""The linalg extension."""

from xpmatrix_suites.linalg import (
    determinants,
    diagonals,
    eigen,
    factors,
    inverses,
    norms,
    products,
    ranks,
    vector_norm,
)
from xpmatrix_suites.linalg.cases import SECTION
from xpmatrix_suites.math.arrays.axes import matrix_transpose_record

_MODULES = (determinants, diagonals, eigen, factors, inverses, norms, products, ranks, vector_norm)
_RECORDS = [op for module in _MODULES for op in module.OPS]
_RECORDS.append(matrix_transpose_record("linalg.matrix_transpose", SECTION))

OPS = tuple(sorted(_RECORDS, key=lambda op: op.name))
