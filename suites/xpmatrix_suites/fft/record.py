"""What the records of the extension share."""

from typing import Any

from xpmatrix.model import Blame, Call
from xpmatrix.ops import Attempt, Op, Reference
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
    def explain(failed: Call, attempt: Attempt) -> Blame | None:
        first = failed.args[0]
        if isinstance(first, Call) and not attempt(first, reference(first)):
            cause = f"{first.op}: the first step of the round trip is already at fault"
            return Blame(cause, step=first.op)
        return None

    vocabulary = frozenset([UNDOES[name]] if name in UNDOES else [])
    fields |= {"section": "fft", "since": "2022.12", "vocabulary": vocabulary, "explain": explain}
    return Op(name, reference=reference, arguments=arguments, **fields)
