"""One row for each array function, split by family."""

from ..forms import Row
from . import creation, dimensionless, drop, fft, keep, linalg, match, methods, operators, products

_FAMILIES = (keep, match, products, drop, dimensionless, creation, linalg, fft, operators, methods)
ROWS: dict[str, Row] = {row.op: row for family in _FAMILIES for row in family.ROWS}
"""By the name in calls."""
