"""Whether the errors of a double-precision function are those of single precision."""

import statistics

from xpmatrix.model.results import Finding

# An error of one float32 ULP is 2**29 of float64's. Near a root or a pole it grows without
# limit, so the median error tells, not the worst.
_LEAST, _MOST = 2.0**25, 2.0**35


def is_single_precision(finding: Finding, dtype: str) -> bool:
    if finding.measure != "ULP" or dtype not in ("float64", "complex128"):
        return False
    errors = [error for _, error in finding.points] if finding.check == "ordinary" else []
    return bool(errors) and _LEAST <= statistics.median(errors) <= _MOST
