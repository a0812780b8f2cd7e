"""What a function's fault on ordinary calls says of the other findings of its cell."""

import statistics

from msgspec import structs

from xpmatrix.model import Kind, Layer
from xpmatrix.model.results import Finding

# An error of one float32 ULP is 2**29 of float64's. Near a root or a pole it grows without
# limit, so the median error tells, not the worst.
_SINGLE_PRECISION = (2.0**25, 2.0**35)


def join_the_ordinary(findings: list[Finding]) -> None:
    """A function that is wrong on ordinary calls breaks its own rules for that reason alone."""
    for plain in filter(_is_ordinary, findings):
        for other in findings:
            apart = plain.blame and structs.replace(plain.blame, symptom=other.check)
            if other.blame == apart and other.kind is plain.kind:
                other.blame = plain.blame


def find_detour(findings: list[Finding], dtype: str) -> None:
    """Of a backend with no model in which a cast would show: the size of its errors tells."""
    plain = next((f for f in findings if _is_ordinary(f) and _is_single(f)), None)
    if dtype not in ("float64", "complex128") or not plain or not (shared := plain.blame):
        return
    for finding in findings:
        if (
            finding.blame == shared
            and shared.layer is Layer.FRONTEND
            and finding.kind is Kind.VALUE
        ):
            finding.cause = "it is only as precise as float32"
            finding.blame = structs.replace(shared, symptom="detour", family="float32")


def _is_ordinary(finding: Finding) -> bool:
    return finding.check == "ordinary" and finding.verdict.red


def _is_single(finding: Finding) -> bool:
    low, high = _SINGLE_PRECISION
    errors = [error for _, error in finding.points] if finding.measure == "ULP" else []
    return bool(errors) and low <= statistics.median(errors) <= high
