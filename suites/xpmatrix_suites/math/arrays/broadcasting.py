"""Ops that broadcast arrays or shapes."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import NONE
from xpmatrix.inputs import Draw, Fill, large
from xpmatrix.model import Array, Call, Kind, Shape, call
from xpmatrix.ops import Case, MustRaise, ShouldRaise
from xpmatrix.ops.argument import Argument, Chooser, Features, Given
from xpmatrix.ops.kinds import LARGE, Choice, Data, blank, choose_broadcast, thinned
from xpmatrix.oracle import Equals, Exactly, Expectation, Parts
from .axes import manipulation
from .pieces import Pieces
from .probed import as_a_tuple, raising, recommended_error, tupled
from .rules import common_shape, stretched


def broadcast_to(x: Array, /, shape: Shape) -> Expectation:
    try:
        return Exactly(stretched(x, shape))
    except ValueError as why:
        raise MustRaise(str(why), "2024.12") from why


class _Target(Argument):
    """A shape that `x` broadcasts to, for which `x` may be thinned out."""

    def choose(self, chooser: Chooser, given: Given) -> Any:
        shape = given["x"].shape
        wide = tuple(2 if side == 1 else side for side in shape)
        # Broadcasting both ways would accept the first two.
        unfit = [(*shape[:-1], 1), shape[1:], (*shape[:-1], 8200)] if shape[-1:] > (1,) else []
        pairs: Features[tuple[Shape, Shape]] = {
            "leading axis": [(shape, (2, *shape))],
            "stretched": [(thinned(shape, 0), shape)],
            "both": [(thinned(shape, 1), (2, *wide))],
            "same": [(shape, shape)],
            "unfit": [(shape, target) for target in unfit],
        }
        own, target = chooser.choose(
            self.name, pairs, lambda draw: (draw.broadcastable(shape), shape)
        )
        given["x"] = blank(own, chooser.dtype)
        return target

    def fit(self, given: Given) -> Any:
        old, x = given[self.name], given["x"]
        sides = (1,) * (len(old) - x.ndim) + x.shape
        return tuple(min(n, 2) if side == 1 else side for n, side in zip(old, sides, strict=True))


def broadcast_arrays(*arrays: Array) -> Expectation:
    shape = common_shape(array.shape for array in arrays)
    return Parts([Exactly(stretched(array, shape)) for array in arrays])


def broadcast_shapes(*shapes: Shape) -> Expectation:
    try:
        return Equals(common_shape(shapes), Kind.SHAPE)
    except ValueError as why:
        raise ShouldRaise(str(why)) from why


class _Shapes(Choice):
    def seen(self, value: Any) -> Any:
        return [np.broadcast_to(False, shape) for shape in value or [()]]

    def check(self, given: Given) -> str:
        return "broadcast" if len(set(given[self.name])) > 1 else ""


def _any_shapes(draw: Draw, given: Given) -> list[Shape]:
    shape = draw.shape()
    return [draw.broadcastable(shape) for _ in range(draw.integer(1, 4))]


def _unfit_shapes(fill: Fill) -> Iterator[Case]:
    yield raising("ValueError", *(call("broadcast_shapes", (2,), (side,)) for side in (2, 3)))


def _large_arrays(fill: Fill, size: int) -> Iterator[Call]:
    rows, columns = large.matrix(size)
    yield call("broadcast_arrays", fill.ordinary((rows, 1)), fill.ordinary(columns))


def _large_targets(fill: Fill, size: int) -> Iterator[Call]:
    shape = large.matrix(size)
    yield call("broadcast_to", fill.ordinary((shape[0], 1)), shape)
    yield call("broadcast_to", large.ordinary(fill, large.line(size)), (2, *large.line(size)))


_SHAPE_LISTS: Features[list[Shape]] = {
    "equal": [[(2, 3), (2, 3)]],
    "one": [[(2, 3)]],
    "stretching": [[(3, 1), (4,)], [(1,), (2, 1, 4), (3, 1)]],
    "unfit": [[(2,), (3,)]],
    "0-d": [[(), ()], [()]],
    "none": [[]],
    "empty": [[(0,), (1,)], [(1, 3), (2, 0, 1)]],
    "rank 5": [[(2, 1, 3, 1, 2, 1), (4, 1, 5, 2, 3)]],
    LARGE: [[(8200, 1), (1, 3), ()]],
}
_TOGETHER = Pieces(
    passed="spread",
    fitting=lambda chooser, given, shape: choose_broadcast(chooser, "shapes", shape),
)
OPS = (
    manipulation(
        "broadcast_arrays",
        {"broadcast_arrays": broadcast_arrays, **as_a_tuple("2025.12")},
        _TOGETHER,
        sweep=tupled("broadcast_arrays", 2),
        large=_large_arrays,
    ),
    manipulation(
        "broadcast_shapes",
        {"broadcast_shapes": broadcast_shapes, **recommended_error()},
        _Shapes("shapes", _SHAPE_LISTS, _any_shapes, passed="spread"),
        sweep=_unfit_shapes,
        dtypes=NONE,
        since="2025.12",
    ),
    manipulation(
        "broadcast_to",
        broadcast_to,
        Data(),
        _Target("shape", passed="either"),
        large=_large_targets,
    ),
)
