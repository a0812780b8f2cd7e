"""What a function's fault on ordinary calls says of the other findings of its cell."""

from msgspec import structs

from xpmatrix.model import Kind, Layer
from xpmatrix.model.precision import is_single_precision
from xpmatrix.model.results import Finding


def join_the_ordinary(findings: list[Finding]) -> None:
    """A function that is wrong on ordinary calls breaks its own rules for that reason alone."""
    for plain in filter(_is_ordinary, findings):
        for other in findings:
            apart = plain.blame and structs.replace(plain.blame, symptom=other.check)
            if other.blame == apart and other.kind is plain.kind:
                other.blame = plain.blame


def find_detour(findings: list[Finding], dtype: str) -> None:
    """Of a backend with no model in which a cast would show: the size of its errors tells."""
    plain = next((f for f in findings if is_single_precision(f, dtype)), None)
    if not plain or not (shared := plain.blame):
        return
    for finding in findings:
        if (
            finding.blame == shared
            and shared.layer is Layer.FRONTEND
            and finding.kind is Kind.VALUE
        ):
            cause = "the size of the errors suggests that it computes in float32"
            finding.explain(cause, structs.replace(shared, symptom="detour", family="float32"))


def _is_ordinary(finding: Finding) -> bool:
    return finding.check == "ordinary" and finding.verdict.red
