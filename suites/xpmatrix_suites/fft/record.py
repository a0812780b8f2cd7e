"""What the records of the extension share."""

from typing import Any

from xpmatrix.model import Call
from xpmatrix.ops import Attempt, Op, Plainer, Reference
from xpmatrix.ops.argument import Argument

ROUND_TRIP = "round-trip"
UNDOES = {
    "fft.ifft": "fft.fft",
    "fft.ifftn": "fft.fftn",
    "fft.irfft": "fft.rfft",
    "fft.irfftn": "fft.rfftn",
    "fft.hfft": "fft.ihfft",
    "fft.ifftshift": "fft.fftshift",
}
"""The first step of each round trip, by the second, whose cells hold the check."""


def fft_op(name: str, reference: Reference, *arguments: Argument, **fields: Any) -> Op:
    def explain(failed: Call, attempt: Attempt) -> Plainer | None:
        first = failed.args[0]
        return Plainer(first, reference(first)) if isinstance(first, Call) else None

    vocabulary = frozenset([UNDOES[name]] if name in UNDOES else [])
    fields |= {"section": "fft", "since": "2022.12", "vocabulary": vocabulary, "explain": explain}
    return Op(name, reference=reference, arguments=arguments, **fields)
