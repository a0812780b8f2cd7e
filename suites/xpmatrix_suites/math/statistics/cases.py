"""The calls of an op that works along axes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from xpmatrix.dtypes._standard import COMPLEX, FLOATING, SIGNED, complex_of
from xpmatrix.inputs.draw import Draw
from xpmatrix.inputs.fill import THOROUGH, Fill
from xpmatrix.inputs.lanes import Lanes, out_of_range
from xpmatrix.inputs.shrink import shrink_arrays
from xpmatrix.model.call import Call, DType, Shape, call
from xpmatrix.ops.checks import HIGH_RANK
from xpmatrix.ops.record import Index
from xpmatrix_suites.math.statistics.values import SPECIAL_PATTERNS, Maker, Values

Keywords: TypeAlias = dict[str, Any]

_BLOCK = (3, 4, 5)
_SPECIAL = (17 + SPECIAL_PATTERNS, 17)


def may_be_empty(draw: Draw, rank: int) -> bool:
    """Whether the sweep at this depth has empty inputs like a random one of this rank."""
    return draw.depth > 0 and rank < HIGH_RANK


def random_shape(draw: Draw, min_rank: int) -> Shape:
    shape = draw.shape(min_rank)
    return shape if may_be_empty(draw, len(shape)) else tuple(side or 1 for side in shape)


def is_plain(shape: Shape) -> bool:
    """Neither zero-dimensional, nor of a high rank, nor empty."""
    return 0 < len(shape) < HIGH_RANK and all(shape)


def no_options(dtype: str) -> Sequence[Keywords]:
    return ()


def dtype_options(dtype: str) -> Sequence[Keywords]:
    """Result dtypes that hold the input's values, beginning with one that is not the default."""
    if dtype in FLOATING:
        family = COMPLEX if dtype in COMPLEX else ("float32", "float64", complex_of(dtype))
        names = [*(name for name in family if name != dtype), dtype]
    else:
        prefix = "int" if dtype in SIGNED else "uint"
        names = [f"{prefix}32", f"{prefix}64", "float64", "float32"]
    return [*({"dtype": DType(name)} for name in names), {"dtype": None}]


def small_terms(fill: Fill, count: int, length: int) -> Any:
    """Three of these have a sum and a product that every dtype holds."""
    return fill.between((count, length), 1, 5)


@dataclass(frozen=True)
class AlongAxes:
    name: str
    values: Values
    options: Callable[[str], Sequence[Keywords]] = no_options
    """Keywords beside those for axes, by the input's dtype. The quick profile takes the first."""
    quick_options: int = 1
    flag: str = "keepdims"
    one_axis: bool = False
    """It takes no tuple of axes, and needs an axis unless the input has only one."""
    refuses_bad_axes: bool = True

    def case(self, fill: Fill, maker: Maker, shape: Shape, **keywords: Any) -> Call:
        lanes = Lanes(shape, keywords.get("axis"))
        return call(self.name, lanes.scatter(maker(fill, lanes.count, lanes.length)), **keywords)

    def sweep(self, fill: Fill) -> Iterator[Call]:
        for maker, shape, keywords in self._plan(fill.dtype, fill.depth):
            yield self.case(fill, maker, shape, **keywords)
        for axis in (2, -3)[: fill.depth + 1] if self.refuses_bad_axes else ():
            yield call(self.name, self.values.ordinary(fill, 2, 3), axis=axis)

    def _options(self, dtype: str, depth: int) -> Sequence[Keywords]:
        return self.options(dtype)[: None if depth else self.quick_options]

    def _plan(self, dtype: str, depth: int) -> Iterator[tuple[Maker, Shape, Keywords]]:
        values, flagged = self.values, {self.flag: True}
        for shape, keywords in self._layouts(depth):
            yield values.ordinary, shape, keywords
        for maker in values.hard:
            yield maker, (7,), {}
            if depth:
                yield maker, _BLOCK, {"axis": -2}
        options = self._options(dtype, depth)
        for keywords in options:
            yield values.ordinary, _BLOCK, {"axis": 0, **keywords}
        if any("dtype" in keywords for keywords in options) and dtype not in FLOATING:
            yield small_terms, _BLOCK, {"axis": 0, "dtype": DType(dtype), **flagged}
        # Nine bytes have a product that no float holds.
        rare = [(values.extreme, (values.extreme_lanes, 9))] if dtype != "bool" else []
        rare += [(values.specials, _SPECIAL)] if dtype in FLOATING else []
        for maker, shape in rare:
            yield maker, shape, {"axis": -1}
            # Inner axes have kernels of their own; a graph backend has this model already.
            yield maker, _BLOCK, {"axis": -2}
            if depth:
                yield maker, shape[::-1], {"axis": 0}
                yield maker, (7,), {}
        if depth and dtype in FLOATING:
            yield values.specials, (8193,), {}

    def _layouts(self, depth: int) -> Iterator[tuple[Shape, Keywords]]:
        flagged = {self.flag: True}
        yield (7,), {}
        yield _BLOCK, {"axis": -2}
        yield _BLOCK, {"axis": 2 if self.one_axis else (2, -3), **flagged}
        yield (8193,), {}
        yield (2, 3, 1, 2, 2, 3), {"axis": 1 if self.one_axis else (1, -1)}
        yield (0, 2), {"axis": 0}
        yield (0, 2), {"axis": -1, **flagged}
        yield (), {}
        if depth:
            yield from ((_BLOCK, {"axis": axis}) for axis in (-1, -3, 1))
            yield (1,), flagged
            yield (129, 65), {"axis": 0, self.flag: False}
            yield (3, 1025), {"axis": 1}
            yield (2, 3, 2, 3), {"axis": 1}
            yield (3, 2, 2, 1, 2), {"axis": -5, **flagged}
            yield (0,), {}
            yield (2, 0), {"axis": 1, **flagged}
            yield (2, 0), {"axis": 0}
        if depth and not self.one_axis:
            yield _BLOCK, {}
            yield _BLOCK, {"axis": None, **flagged}
            yield _BLOCK, {"axis": ()}
            yield (2, 3, 2, 3), {"axis": (-1, 0, 2)}
            yield (2, 0, 3), {"axis": (0, 1)}
        if depth == THOROUGH:
            yield from (((2, length), {"axis": -1}) for length in (31, 33, 127, 255, 257, 4097))

    def draw(self, draw: Draw) -> Call:
        shape = random_shape(draw, int(self.one_axis))
        rank = len(shape)
        keywords: Keywords = {}
        style = draw.integer(0, 3)
        if self.one_axis:
            keywords = {"axis": draw.axis(rank)} if style or rank > 1 else {}
        elif rank and style:
            keywords = {"axis": draw.axes(rank) if style == 3 else draw.axis(rank)}
        if draw.boolean():
            keywords[self.flag] = draw.boolean()
        values, options = self.values, self._options(draw.dtype, draw.depth)
        makers = [values.ordinary, values.ordinary]
        # One odd thing at a time, so that a fault falls under a check that the sweep finds it in.
        if is_plain(shape):
            if options and draw.integer(0, 2) == 2:
                keywords |= draw.choice(options)
            else:
                makers += [*values.hard, values.extreme]
                makers += [values.specials] if draw.dtype in FLOATING else []
        return self.case(draw, draw.choice(makers), shape, **keywords)


def shrink_lanes(case: Call, at: Index = None) -> Iterator[Call]:
    """First lay the lanes out as rows: an array cannot lose a dimension that `axis` counts on."""
    x, axis = case.args[0], case.kwargs.get("axis")
    if x.ndim > 1 and x.size and not out_of_range(axis, x.ndim):
        rows = Lanes(x.shape, axis).gather(x).copy()
        others = {key: value for key, value in case.kwargs.items() if key != "axis"}
        if len(rows) == 1:
            yield call(case.op, rows[0], **others)
            yield call(case.op, rows[0], axis=0, **others)
        elif x.ndim > 2:
            yield call(case.op, rows, axis=1, **others)
    yield from shrink_arrays(case, at)
