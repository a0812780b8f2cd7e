"""Records of the ten transforms."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import real_of
from xpmatrix.inputs import Draw, Fill, Maker, Values, holding, large
from xpmatrix.model import Array, Call, Shape, call, dtype_info
from xpmatrix.ops import Case, Op, require
from xpmatrix.ops.argument import ABSENT, Argument, Chooser, Features, Given
from xpmatrix.ops.kinds import LARGE, Axis, Choice, Data, keyword
from xpmatrix.oracle.fourier import fit, mirror
from .record import ROUND_TRIP, UNDOES, fft_op
from .references import TRANSFORMS, Transform, transform_reference

NORMS = ("backward", "ortho", "forward")
_MOST_POINTS = 40_000
"""After padding. The reference would take seconds for more."""
_LONGEST_SIGNAL = 2**20 + 2**13
_SHAPES: Features[Shape] = {
    "block": [(3, 5, 8), (3, 8), (7, 15)],
    "vector": [(7,), (2,), (3,), (15,), (64,), (257,)],
    "one point": [(3, 1), (1, 3)],
    "empty": [(2, 0, 4), (0, 4), (3, 0)],
    "rank 5": [(2, 3, 1, 4, 5), (2, 1, 2, 3, 2, 5)],
    LARGE: [(2, 4200), (8200,), (1025,), (4, 1025), (96, 90)],
}


def _scaled(share: float) -> Maker:
    """Far from 1, yet no step of any algorithm overflows or underflows."""

    def make(fill: Fill, shape: Shape) -> Array:
        # A sum of float16 soon overflows.
        exponent = (
            dtype_info(fill.dtype).limits.maxexp * share / (4 if fill.dtype == "float16" else 1)
        )
        return np.asarray(fill.ordinary(shape) * 2.0 ** int(exponent), fill.dtype)

    return make


_VALUES = Values(
    extreme=_scaled(0.75),
    # No cut loses the first element.
    special=tuple(
        holding(Fill.ordinary, *each) for each in ((np.nan, 0), (np.nan, 0.42), (np.inf, 0.42))
    ),
    hard={"tiny": _scaled(-0.75), "constant": lambda fill, shape: np.ones(shape, fill.dtype)},
)


def _axes(dtype: str, given: Given) -> Features[Any]:
    rank = given["x"].ndim
    return {
        "default": [ABSENT, None],
        "from the last": [(-1, 0)[:rank], (-1, 0, -2)[:rank]],
        "in order": [tuple(range(rank)), list(range(-rank, 0))],
        "not the last": [(0,), (-2,)] if rank > 1 else [],
    }


@dataclass(frozen=True, eq=False)
class _Lengths(Argument):
    """`n`, or `s` with one length for each of the `axes`, which it needs."""

    transform: Transform

    def choose(self, chooser: Chooser, given: Given) -> Any:
        many = self.transform.many
        whole = self.transform.extent(given["x"].shape, **given)[1]
        cut = [[max(n - less, 1) for n in whole] for less in (3, 2, 10**5, 1, *range(4, 8))]
        padded = [[max(n, 0) + more for n in whole] for more in (5, 8, 1, 2, 3, 4, *range(6, 42))]
        padded += [[*whole[:-1], n] for n in (121, 127, 509, 1021, 4096) if n > whole[-1]]
        lengths = {
            "same": [whole],
            "cut": [each for each in cut if each != whole],
            "padded": padded,
            "cut and padded": [[cut[0][0], *padded[0][1:]]] if len(whole) > 1 else [],
            "-1": [[-1, *padded[0][1:]]] if many else [],
        }

        def spelt(each: list[int]) -> Any:
            return tuple(each) if many else each[0]

        def anywhere(draw: Draw) -> Any:
            return spelt(
                [draw.integer(1, 24) if draw.boolean() else draw.side(1, 300) for _ in whole]
            )

        features: dict[str, list[Any]] = {"default": [ABSENT, None]}
        if many and given.get("axes") is None:
            return chooser.choose(self.name, features)
        features |= {
            f: [spelt(e) for e in each if min(e) > 0 or f == "-1"] for f, each in lengths.items()
        }
        return chooser.choose(self.name, features, anywhere)


def _suited(fill: Fill, made: Call) -> Call:
    """The call, changed where the transform takes half of a Hermitian signal."""
    transform, (x,) = TRANSFORMS[made.op], made.args
    axes, lengths = transform.extent(x.shape, **made.kwargs)
    sides = (dict(enumerate(x.shape)) | dict(zip(axes, lengths, strict=True))).values()
    require(math.prod(side or 1 for side in sides) <= _MOST_POINTS, "the signal is too long")
    if transform.real != "output" or min(lengths) < 1:
        return made
    return call(made.op, _hermitian(x, axes, lengths), **made.kwargs)


def _hermitian(x: Array, axes: list[int], lengths: list[int]) -> Array:
    """`x` with symmetry at the frequencies that are their own opposites: zero and Nyquist's."""
    x, others, n = x.copy(), axes[:-1], lengths[-1]
    for own_opposite in (0,) if n % 2 else (0, n // 2):
        plane = x[(*[slice(None)] * axes[-1], slice(own_opposite, own_opposite + 1))]
        values = fit(plane, others, lengths[:-1])
        # Padding has the rank 0, so its zeros win over whatever lies opposite.
        rank = fit(np.arange(1, plane.size + 1).reshape(plane.shape), others, lengths[:-1])
        values = np.where(rank < mirror(rank, others), values, mirror(values, others).conj())
        values = np.where(rank == mirror(rank, others), values.real, values) + 0j
        used = tuple(slice(min(sides)) for sides in zip(plane.shape, values.shape, strict=True))
        plane[used] = values[used]
    return x


_HARD_ALONG_ONE: tuple[tuple[Shape, Given], ...] = (
    ((5, 3, 4), {"n": 13, "axis": -3, "norm": "ortho"}),
    ((2, 9, 3), {"n": 6, "axis": 1, "norm": "forward"}),
    ((8200,), {"n": 8200}),
    ((3, 8), {"n": 131}),
)
_HARD_ALONG_MANY: tuple[tuple[Shape, Given], ...] = (
    ((5, 3, 4), {"s": (3, 13), "axes": (-1, 0), "norm": "ortho"}),
    ((2, 9, 3), {"s": [4, 6], "axes": [0, -2], "norm": "forward"}),
    ((3, 8), {"s": (131,), "axes": (0,)}),
    ((4, 3, 2, 3), {"s": (5, 2, 4), "axes": (2, 0, -3)}),
)


def _hard_inputs(name: str, fill: Fill) -> Iterator[Call | Case]:
    """All keywords at once, lengths with a large prime factor, and round trips."""
    many = TRANSFORMS[name].many
    for shape, keywords in (((2, 4101), {}), *(_HARD_ALONG_MANY if many else _HARD_ALONG_ONE)):
        yield _suited(fill, call(name, fill.ordinary(shape), **keywords))
    # Padding alone makes this signal.
    extent: Given = {"s": (512,), "axes": (1,)} if many else {"n": 512}
    yield call(name, fill.ordinary((8, 0)), **extent)
    if first := UNDOES.get(name):
        dtype = real_of(fill.dtype) if TRANSFORMS[first].real == "input" else fill.dtype
        for length, norm in zip((7, 8, 15), NORMS, strict=True):
            extent = {"s": (3, length), "axes": (0, 1)} if many else {"n": length}
            there = call(first, fill.ordinary((3, length), dtype), norm=norm)
            yield Case(call(name, there, **extent, norm=norm), ROUND_TRIP)


def _many_signals(name: str, fill: Fill, size: int) -> Iterator[Call]:
    """Many short signals, and a long one of two impulses: the reference of either is linear."""
    for sides, axes in (((33,), (-1,)), ((9, 5), (2, 1))):
        keywords = {"axes": axes} if TRANSFORMS[name].many else {"axis": axes[-1]}
        signals = fill.ordinary((large.PERIODIC_ROWS, *sides))
        (period,) = _suited(fill, call(name, signals, **keywords)).args
        shape = (*large.line(size // math.prod(sides)), *sides)
        yield call(name, large.cycled(period, shape), **keywords)
    # The reference holds several arrays of wide complex numbers, so it stops at the first size.
    length = min(size, _LONGEST_SIGNAL) | 1
    length = length // 2 + 1 if TRANSFORMS[name].real == "output" else length
    yield call(name, large.cycled(np.zeros(1, fill.dtype), (length,), [3, length // 3], [1, -2]))


def _record(name: str, transform: Transform) -> Op:
    axes = Choice("axes", _axes, lambda draw, given: draw.axes(given["x"].ndim))
    return fft_op(
        name,
        transform_reference,
        Data("x", _VALUES, shapes=_SHAPES, min_rank=1),
        axes if transform.many else Axis(checked=False),
        _Lengths("s" if transform.many else "n", transform, passed="keyword"),
        keyword("norm", *NORMS),
        dtypes=transform.dtypes,
        constrain=_suited,
        sweep=partial(_hard_inputs, name),
        large=partial(_many_signals, name),
        batched=True,
    )


OPS = tuple(_record(name, transform) for name, transform in TRANSFORMS.items())
