"""What the records of the extension share."""

from collections.abc import Callable, Iterable

from xpmatrix.inputs.draw import Draw
from xpmatrix.inputs.fill import Fill
from xpmatrix.model.call import Call
from xpmatrix.model.outcome import Blame
from xpmatrix.ops.case import Case
from xpmatrix.ops.record import Attempt, Op
from xpmatrix.ops.reference import Reference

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


def fft_op(
    name: str,
    dtypes: tuple[str, ...],
    reference: Reference,
    sweep: Callable[[Fill], Iterable[Call | Case]],
    draw: Callable[[Draw], Call],
) -> Op:
    def explain(failed: Call, attempt: Attempt) -> Blame | None:
        first = failed.args[0]
        if isinstance(first, Call) and not attempt(first, reference(first)):
            cause = f"{first.op}: the first step of the round trip is already at fault"
            return Blame(cause, step=first.op)
        return None

    return Op(
        name,
        dtypes,
        reference,
        sweep,
        draw,
        section="fft",
        since="2022.12",
        vocabulary=frozenset([UNDOES[name]] if name in UNDOES else []),
        explain=explain,
    )
