"""What the ten transforms must return."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from xpmatrix.dtypes._standard import COMPLEX, REAL_FLOATING, complex_of, real_of, with_half
from xpmatrix.model import Array, Call, Traits, call, dtype_info
from xpmatrix.model.program import Program
from xpmatrix.model.wanted import Output
from xpmatrix.ops import LeftOpen, require
from xpmatrix.oracle import Close, Expectation, Form, Remark, Unspecified, wrong
from xpmatrix.oracle.fourier import dft, fit, mirror, roundings


@dataclass(frozen=True)
class Transform:
    sign: int
    """Of the exponent."""
    inverse: bool
    """It divides by n under the norm ``backward``."""
    real: str = ""
    """``input`` or ``output``: the real side, opposite half of a symmetric spectrum."""
    many: bool = False
    """It takes `s` and `axes` in place of `n` and `axis`."""

    @property
    def dtypes(self) -> tuple[str, ...]:
        return with_half(REAL_FLOATING) if self.real == "input" else COMPLEX

    def extent(self, shape: tuple[int, ...], **keywords: Any) -> tuple[list[int], list[int]]:
        """The transformed axes, and the length of the whole signal along each."""
        if self.many:
            given, named = keywords.get("s"), keywords.get("axes")
            require(given is None or named is not None, "s needs axes")
            named = range(len(shape)) if named is None else named
        else:
            given, named = [keywords.get("n")], [keywords.get("axis", -1)]
        axes = [normalize_axis_index(axis, len(shape)) for axis in named]
        whole = [shape[axis] for axis in axes]
        if self.real == "output":
            whole[-1] = 2 * (whole[-1] - 1)
        pairs = zip(given or whole, whole, strict=True)
        return axes, [length if n in (None, -1) else n for n, length in pairs]


TRANSFORMS = {
    "fft.fft": Transform(-1, inverse=False),
    "fft.ifft": Transform(+1, inverse=True),
    "fft.fftn": Transform(-1, inverse=False, many=True),
    "fft.ifftn": Transform(+1, inverse=True, many=True),
    "fft.rfft": Transform(-1, inverse=False, real="input"),
    "fft.irfft": Transform(+1, inverse=True, real="output"),
    "fft.rfftn": Transform(-1, inverse=False, real="input", many=True),
    "fft.irfftn": Transform(+1, inverse=True, real="output", many=True),
    "fft.hfft": Transform(-1, inverse=False, real="output"),
    "fft.ihfft": Transform(+1, inverse=True, real="input"),
}


@dataclass(frozen=True)
class _Signal:
    """Wide values, and a bound on the 2-norm of a library's error in any one lane of them."""

    values: Array
    dtype: str
    error: Any = 0


def transform_reference(node: Call) -> Expectation:
    """Of one transform, or of a transform of a transform."""
    program = Program.of(node)
    if any(np.isinf(array).any() for array in program.inputs):
        return Unspecified("an infinity turns into nan in places that depend on the algorithm")
    try:
        result = program.evaluate([_Signal(x, x.dtype.name) for x in program.inputs], _apply)[-1]
    except LeftOpen as why:
        return Unspecified(str(why))
    values = result.values
    if np.isnan(values).any():
        return _SomeNan(values.shape, result.dtype)
    # A single element may cancel to nothing, so errors are set against the typical one.
    typical = np.sqrt(np.mean(abs(values) ** 2)) if values.size else 0
    return Close(values, result.error, result.dtype, scale=np.maximum(abs(values), typical))


def _apply(node: Call) -> _Signal:
    transform, (operand,) = TRANSFORMS[node.op], node.args
    require(operand.dtype in transform.dtypes, f"{node.op} does not take {operand.dtype}")
    axes, lengths = transform.extent(operand.values.shape, **node.kwargs)
    if not axes or min(lengths) < 1 or len(set(axes)) < len(axes):
        raise LeftOpen("a transform over no points, or twice over one axis")
    if transform.real == "output" and (node.kwargs.get("s") or [0])[-1] == -1:
        raise LeftOpen("the whole input may be that of an odd or of an even signal")
    whole = _whole_signal(transform, operand.values, axes, lengths)
    for axis in axes:
        whole = dft(whole, axis, transform.sign)
    count = np.longdouble(math.prod(lengths))
    divides = "backward" if transform.inverse else "forward"
    divisor = {"backward": 1, "forward": 1, "ortho": np.sqrt(count), divides: count}
    factor = 1 / divisor[node.kwargs.get("norm", "backward")]
    whole = whole * factor
    size = np.sqrt(np.sum(abs(whole) ** 2, tuple(axes))).max(initial=0)
    own = sum(map(roundings, lengths)) * dtype_info(operand.dtype).limits.eps / 2 * size
    error = own + operand.error * np.sqrt(count) * factor
    if transform.real == "output":
        return _Signal(whole.real, real_of(operand.dtype), error)
    if transform.real == "input":
        whole = fit(whole, axes[-1:], [lengths[-1] // 2 + 1])
    return _Signal(whole, complex_of(operand.dtype), error)


def _whole_signal(transform: Transform, x: Array, axes: list[int], lengths: list[int]) -> Array:
    if transform.real != "output":
        return fit(x, axes, lengths)
    stored = lengths[-1] // 2 + 1
    whole = fit(fit(x, axes[-1:], [stored]), axes, lengths)
    implied = (*[slice(None)] * axes[-1], slice(stored, None))
    whole[implied] = mirror(whole, axes)[implied].conj()
    # The slack admits the rounding of our own first step in a round trip.
    if (abs(whole - mirror(whole, axes).conj()) > 1e-13 * abs(whole).max(initial=0)).any():
        raise LeftOpen("the input is not half of a Hermitian signal")
    return whole


class _SomeNan(Form):
    """Which results a nan reaches depends on the algorithm, but every sum of all terms has it."""

    def judge(self, value: Any, traits: Traits) -> Iterator[Remark]:
        if misformed := list(super().judge(value, traits)):
            yield from misformed
        elif not np.isnan(value).any():
            yield wrong(
                "no nan, though the input has one",
                of=call("any", call("isnan", Output())),
                value=np.array(True),
            )
