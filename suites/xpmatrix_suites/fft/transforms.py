"""Records of the ten transforms."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import real_of
from xpmatrix.inputs.draw import Draw
from xpmatrix.inputs.fill import Fill
from xpmatrix.model.call import Array, Call, Shape, call
from xpmatrix.ops.case import Case
from xpmatrix.ops.record import Op
from xpmatrix.oracle.fourier import fit, mirror
from xpmatrix_suites.fft.record import ROUND_TRIP, UNDOES, fft_op
from xpmatrix_suites.fft.references import TRANSFORMS, transform_reference

NORMS = ("backward", "ortho", "forward")
_Plan = tuple[int, Shape, dict[str, Any]]
"""The least depth at which a case runs, the shape of its input, and its keywords."""

_ALONG_ONE: tuple[_Plan, ...] = (
    (0, (3, 8), {}),
    (0, (2, 4101), {}),
    (0, (8200,), {"n": 8200}),
    (0, (5, 3, 4), {"n": 13, "axis": -3, "norm": "ortho"}),
    (0, (2, 9, 3), {"n": 6, "axis": 1, "norm": "forward"}),
    (0, (7, 4), {"n": 7, "axis": -2, "norm": "backward"}),
    (0, (0, 4), {}),
    (0, (2, 1, 2, 3, 2, 5), {}),
    *((1, (length,), {}) for length in (2, 3, 15, 64, 257, 1025, 8200)),
    *((1, (3, 8), {"norm": norm}) for norm in NORMS[1:]),
    *((1, (3, 8), {"n": n}) for n in (1, 5, 16, 131)),
    (1, (1, 3), {"n": 4, "axis": 0}),
    (1, (4, 3, 2), {"n": None, "axis": 0}),
    (1, (4, 1025), {"axis": 0}),
    (1, (3, 0), {"n": 4, "axis": 0, "norm": "ortho"}),
    (1, (2, 3, 2, 1, 2), {"n": 5, "axis": -4, "norm": "forward"}),
    *((2, (2, 12), {"n": n}) for n in (*range(2, 50), 121, 127, 509, 1021, 4096)),
)
_ALONG_MANY: tuple[_Plan, ...] = (
    (0, (3, 5, 8), {}),
    (0, (2, 4101), {}),
    (0, (5, 3, 4), {"s": (3, 13), "axes": (-1, 0), "norm": "ortho"}),
    (0, (2, 9, 3), {"s": [4, 6], "axes": [0, -2], "norm": "forward"}),
    (0, (4, 2, 5), {"axes": (2, 0), "norm": "backward"}),
    (0, (3, 8), {"s": (-1, 7), "axes": (0, 1)}),
    (0, (0, 4), {"axes": (1,)}),
    (0, (2, 1, 2, 3, 2, 5), {}),
    *((1, shape, {}) for shape in ((2,), (257,), (8200,), (1, 3), (7, 15), (96, 90))),
    *((1, (3, 8), {"norm": norm}) for norm in NORMS[1:]),
    (1, (3, 8), {"s": None, "axes": None}),
    (1, (3, 8), {"s": (131,), "axes": (0,)}),
    (1, (3, 8), {"s": (2, 1), "axes": (-2, -1)}),
    (1, (4, 3, 2, 3), {"s": (5, 2, 4), "axes": (2, 0, -3)}),
    (1, (4, 1025), {"axes": (0,)}),
    (1, (3, 0, 2), {"s": (4, 4), "axes": (2, 0), "norm": "ortho"}),
    (1, (2, 3, 2, 1, 2), {"s": (5, 3), "axes": (-4, 2), "norm": "forward"}),
    *((2, (6, 7), {"s": (n, 26 - n), "axes": (1, 0)}) for n in range(1, 26)),
)


def transform_call(name: str, x: Array, **keywords: Any) -> Call:
    """A call on `x`, changed where the transform takes half of a Hermitian signal."""
    transform = TRANSFORMS[name]
    if transform.real == "output":
        x = _hermitian(x, *transform.extent(x.shape, **keywords))
    return call(name, x, **keywords)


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


def _sweep(name: str, fill: Fill) -> Iterator[Call | Case]:
    transform = TRANSFORMS[name]
    for depth, shape, keywords in _ALONG_MANY if transform.many else _ALONG_ONE:
        if depth <= fill.depth:
            yield transform_call(name, fill.ordinary(shape), **keywords)
    # Far from 1, yet no step of any algorithm overflows or underflows.
    reach = np.finfo(real_of(fill.dtype)).maxexp * 3 // 4
    for power in (reach, -reach):
        yield transform_call(name, fill.ordinary((3, 8)) * 2.0**power)
    for special in (np.nan, np.inf)[: 1 + fill.depth]:
        x = fill.ordinary((3, 8))
        x[1, 2] = special
        yield transform_call(name, x)
    if fill.depth:
        yield transform_call(name, np.ones((3, 8), fill.dtype))
        yield call(name, fill.ordinary((3, 1)))
        yield call(name, fill.ordinary((3, 0)))
    if name in UNDOES:
        yield from _round_trips(name, fill)


def _round_trips(name: str, fill: Fill) -> Iterator[Case]:
    first = UNDOES[name]
    dtype = real_of(fill.dtype) if TRANSFORMS[first].real == "input" else fill.dtype
    for length, norm in list(zip((7, 8, 15), NORMS, strict=True))[: 1 + 2 * fill.depth]:
        extent = {"s": (3, length), "axes": (0, 1)} if TRANSFORMS[name].many else {"n": length}
        there = call(first, fill.ordinary((3, length), dtype), norm=norm)
        yield Case(call(name, there, **extent, norm=norm), ROUND_TRIP)


def _draw(name: str, draw: Draw) -> Call:
    transform = TRANSFORMS[name]
    shortest = 2 if transform.real == "output" else 1
    # Long axes cost the reference most, and the sweep has them.
    shape = tuple(min(side, 257) for side in draw.shape(min_rank=1, min_side=shortest))
    axes = draw.axes(len(shape))[: 3 if transform.many else 1]
    lengths = tuple(draw.integer(1, 12) for _ in axes)
    keywords: dict[str, Any] = {}
    if draw.boolean():
        keywords |= {"axes": axes} if transform.many else {"axis": axes[0]}
    if draw.boolean():
        keywords |= {"s": lengths, "axes": axes} if transform.many else {"n": lengths[0]}
    if draw.boolean():
        keywords["norm"] = draw.choice(NORMS)
    return transform_call(name, draw.ordinary(shape), **keywords)


OPS: tuple[Op, ...] = tuple(
    fft_op(
        name,
        transform.dtypes,
        transform_reference,
        functools.partial(_sweep, name),
        functools.partial(_draw, name),
    )
    for name, transform in TRANSFORMS.items()
)
