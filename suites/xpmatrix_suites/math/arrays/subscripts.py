"""The operators ``x[key]`` and ``x[key] = value``."""

import contextlib
import functools
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import promote_scalar
from xpmatrix.inputs import Draw, Fill, extreme_values, large, shuffled
from xpmatrix.model import TOGETHER, Array, Call, Shape, call
from xpmatrix.model.calls import calls_in
from xpmatrix.ops import Capability, Case, Cost, LeftOpen, MustRaise, declare, refusable
from xpmatrix.ops.argument import Argument, Chooser, Features, Given
from xpmatrix.ops.kinds import Data, blank, is_array, python_scalars
from xpmatrix.ops.memory import OVERLAP, Customary, view
from xpmatrix.oracle import Exactly, Expectation
from .keys import index_arrays, is_mask, is_supported, selected
from .rules import as_tuple, elements, promoted, promoting_to, replaced, stretched
from .subscript_rules import cases_of_rules, rules_of
from .taking import indices_into

_ALL = slice(None)
_BY_NUMPY = "surface:indexed"


_SLICED_SIDE = 5


def getitem(x: Array, key: Any, /) -> Expectation:
    arrays = index_arrays(key)
    right = Exactly(elements(x, selected(x.shape, key))).needing("2024.12" if arrays else "")
    # Index dtypes other than the default one are optional.
    return refusable(right, any(array.dtype != np.int64 for array in arrays))


def setitem(x: Array, key: Any, value: Any, /) -> Expectation:
    # The standard leaves these open, yet where no index repeats there is one thing they can mean.
    if is_array(key) and index_arrays(key) and np.unique(key).size == key.size:
        return Customary(_assigned(x, key, value))
    if index_arrays(key) or any(part is None for part in as_tuple(key)):
        raise LeftOpen("assignment through integer arrays or None")
    return _assigned(x, key, value)


def _assigned(x: Array, key: Any, value: Any) -> Expectation:
    at = selected(x.shape, key)
    result, stored = promoted(x, value)
    if result.dtype != x.dtype:
        raise LeftOpen("the value does not promote to the array's dtype")
    result.flat[at.ravel()] = stretched(stored, at.shape).ravel()
    mixed = isinstance(value, np.ndarray) and value.dtype != x.dtype
    return Exactly(result, sources=[value]).needing("2025.12" if mixed else "")


def _mask(shape: Shape, fill: Fill) -> Array:
    return shuffled(fill, np.array([True, True, False]), shape) if shape else np.array(True)


def _keys(shape: Shape, fill: Fill, reading: bool) -> Features[Any]:
    rank, filled = len(shape), all(shape)
    steps = itertools.cycle([slice(None, None, -1), _ALL, slice(None, None, 2)])
    stepped = tuple(next(steps) for _ in shape)
    tail = slice(-1, None, -2) if filled else _ALL
    middle = (shape[0] - 1, ..., tail) if rank > 1 and shape[0] else (..., tail)[: rank + 1]
    shapes = itertools.cycle([(4, 1), (6,), ()])
    arrays = tuple(indices_into(side, next(shapes), fill, negative=True) for side in shape)
    return {
        "slices": [stepped[0] if rank == 1 else stepped],
        "ellipsis": [middle, ...],
        "integers": [tuple(-(axis % 2) if side else _ALL for axis, side in enumerate(shape, 1))],
        # A kernel that copies a row of an empty selection writes far beyond its output.
        "nothing": [(slice(0), ...), (..., slice(0))] * bool(rank),
        "mask": [_mask(shape, fill)],
        "mask of rows": [_mask(shape[:2], fill), _mask(shape[:1], fill), np.array(True)],
        "false mask": [np.zeros(shape[:1], bool), np.array(False)],
        "new axes": [(None, ..., None, slice(min(1, shape[-1]), None)) if rank else None] * reading,
        "integer arrays": [arrays] * (reading and rank > 0 and filled),
        "too many indices": [(0,) * (rank + 1)] * filled,
        "two ellipses": [(..., 0, ...)] * (rank > 0 and filled),
        "unfit mask": [np.ones(shape[0] + 1, bool), np.ones((*shape, 1), bool)] if rank else [],
    }


def _any_part(side: int, draw: Draw) -> int | slice:
    if side and draw.integer(0, 3) == 3:
        return draw.integer(-side, side - 1)
    start, stop = (draw.integer(-side, side) if draw.boolean() else None for _ in range(2))
    return slice(start, stop, draw.choice([None, 1, 2, 3, -1, -2, -3, 7, side + 1]))


def _any_key(shape: Shape, draw: Draw, reading: bool) -> Any:
    sort = draw.integer(0, 4)
    if sort == 4:
        return _mask(shape[: draw.integer(0, len(shape))], draw)
    if sort == 3 and reading and all(shape):
        common, dtype = draw.shape(0, 3), draw.choice(("int64", "int32"))
        return tuple(
            indices_into(side, draw.broadcastable(common), draw, dtype, negative=True)
            for side in shape
        )
    parts: list[Any] = [_any_part(side, draw) for side in shape]
    if draw.boolean():
        start = draw.integer(0, len(parts))
        parts[start : draw.integer(start, len(parts))] = [...]
    if reading and draw.integer(0, 2) == 2:
        parts.insert(draw.integer(0, len(parts)), None)
    return tuple(parts)


def _clipped(part: Any, side: int) -> Any:
    if isinstance(part, slice):
        start, stop = (
            None if bound is None or not -side <= bound < side else bound
            for bound in (part.start, part.stop)
        )
        return part if is_supported(part, side) else slice(start, stop, part.step)
    clipped = np.asarray(np.clip(part, -side, side - 1))
    return clipped if isinstance(part, np.ndarray) else int(clipped)


@dataclass(frozen=True, eq=False)
class _Key(Argument):
    name: str = "key"
    reading: bool = True
    """The standard leaves assignment through None or integer arrays open."""

    def choose(self, chooser: Chooser, given: Given) -> Any:
        shape, reading = given["x"].shape, self.reading
        keys = _keys(shape, chooser.fill, reading)
        return chooser.choose(self.name, keys, lambda draw: _any_key(shape, draw, reading))

    def check(self, given: Given) -> str:
        key = given[self.name]
        return "boolean-mask" if is_mask(key) else "integer-array" if index_arrays(key) else ""

    def simpler(self, given: Given) -> Iterator[Given]:
        """Whole axes, so that a fault of one index is not filed under another's feature."""
        key = given[self.name]
        for position, part in enumerate(as_tuple(key)):
            for whole in (_ALL, slice(None, None, part.step)) if isinstance(part, slice) else ():
                if part not in (_ALL, whole):
                    parts = replaced(as_tuple(key), position, whole)
                    yield given | {self.name: parts if isinstance(key, tuple) else parts[0]}

    def fit(self, given: Given) -> Any:
        shape, key = given["x"].shape, given[self.name]
        if is_mask(key):
            return np.resize(key, shape[: key.ndim])
        parts = as_tuple(key)
        indexing = [i for i, part in enumerate(parts) if part is not None]
        for count, i in enumerate(indexing):
            if parts[i] is not Ellipsis:
                from_end = any(part is Ellipsis for part in parts[:i])
                side = shape[count - len(indexing) * from_end]
                parts = replaced(parts, i, _clipped(parts[i], side))
        return parts if isinstance(key, tuple) else parts[0]


class _Value(Data):
    """What is assigned to the selection."""

    @staticmethod
    def _selection(given: Given) -> Shape:
        with contextlib.suppress(LeftOpen, MustRaise):
            return selected(given["x"].shape, given["key"]).shape
        return ()

    def choose(self, chooser: Chooser, given: Given) -> Any:
        shape, dtype = self._selection(given), chooser.dtype
        forms: Features[Any] = {
            "same shape": [blank(shape, dtype)],
            "fewer axes": [blank(shape[1:], dtype)] * (len(shape) > 1),
            "0-d": [blank((), dtype)] * bool(shape),
            "scalar": [s for s in python_scalars(dtype, ()) if promote_scalar(dtype, s) == dtype],
            "narrower": [blank(shape, other) for other in promoting_to(dtype)],
        }
        return chooser.choose(
            self.name, forms, lambda draw: blank(draw.broadcastable(shape), dtype)
        )

    def check(self, given: Given) -> str:
        x, value = given["x"], given[self.name]
        if not is_array(value) or value.dtype != x.dtype:
            return "promotion" if is_array(value) else "scalar"
        differ = not is_mask(given["key"]) and value.shape != self._selection(given)
        return "broadcast" if differ else ""

    def fit(self, given: Given) -> Any:
        value = given[self.name]
        return np.resize(value, self._selection(given)[-value.ndim :]) if np.ndim(value) else value


def _slices() -> dict[Cost, list[slice]]:
    """Bounds at and beside the ends of the supported range, in both directions."""
    n = _SLICED_SIDE
    forward = [(1, 4, None), (-4, -1, 2), (-n, n, 3), (2, 2, None), (4, 1, None), (n, None, 1)]
    backward = [(3, 0, -1), (-2, None, -2), (None, 1, -1), (1, 3, -1), (0, None, -1)]
    starts, stops = (None, -n, -2, 0, 2, n), (None, -n, -1, 0, 3, n)
    every = itertools.starmap(slice, itertools.product(starts, stops, (None, -1, 2, -3)))
    many = [part for part in every if is_supported(part, n)]
    few = list(itertools.starmap(slice, forward + backward))
    return {Cost.BASIC: few, Cost.EXTRA: many[::5], Cost.THOROUGH: many}


_PAST_THE_START = slice(1, -_SLICED_SIDE - 1, -1)


def _hard_reads(fill: Fill) -> Iterator[Call | Case]:
    read = functools.partial(call, "__getitem__")
    line, x = fill.ordinary(_SLICED_SIDE), fill.ordinary((2, 3))
    for (cost, slices), empty in itertools.product(_slices().items(), (False, True)):
        parts = (part for part in slices if (line[part].size == 0) == empty)
        yield Case(call(TOGETHER, *(read(line, part) for part in parts)), cost=cost)
    yield from (read(line, _PAST_THE_START), read(line, _SLICED_SIDE), read(x, 1))
    yield from _foreign_reads(fill)
    yield read(x, (-1, np.array([2, 0, 2], "int32")))
    yield Case(read(fill.ordinary((2, 4100)), (slice(0), ...)), cost=Cost.EXTRA)
    for key in ((np.array([0, 1]), np.array([0, 1, 2])), (np.array(1), np.array(-1))):
        yield Case(read(x, key), cost=Cost.EXTRA)
    yield from cases_of_rules("__getitem__", fill)
    yield from _overlapping_reads(fill)


def _overlapping_reads(fill: Fill) -> Iterator[Case]:
    """The array itself, or a view of it, as the index."""
    if fill.dtype in ("bool", "int64"):
        own = _mask((33,), fill) if fill.dtype == "bool" else fill.rng.permutation(33) % 32
        head, tail, backwards = (view(own, key) for key in np.s_[:-1, 1:, ::-1])
        for read in ((own, own), (own, backwards), (tail, head), (head, tail)):
            yield Case(call("__getitem__", *read), OVERLAP)


def _foreign_reads(fill: Fill) -> Iterator[Case]:
    """Runs across the chunks of a lazy array, which hold more elements than a byte counts."""
    for number, length in enumerate(range(470, 1000, 53)):
        x, run = fill.ordinary(length), range(10, 267 + 4 * number)
        keys = [([i in run for i in range(length)], "bool"), ([*run][::-1], "int64")]
        cost = Cost.BASIC if number < 4 else Cost.EXTRA
        yield Case(call(_BY_NUMPY, x, *keys[number % 3 == 2]), "numpy-index", cost)


def _by_numpy(x: Array, key: list[int], dtype: str) -> Expectation:
    """The standard knows only a library's own arrays. An answer to NumPy's must still be right."""
    right = refusable(getitem(x, np.array(key, dtype)))
    right.foreign_operand = True
    return right


def _large_keys(fill: Fill, size: int, *, reading: bool) -> Iterator[tuple[Array, Any]]:
    line, matrix = (large.ordinary(fill, shape(size)) for shape in (large.line, large.matrix))
    yield line, slice(1, None, 2)
    yield matrix, (slice(None, None, -1), slice(1, None))
    yield line, large.cycled(_mask((large.PERIOD,), fill), line.shape, [-1], True)
    if reading:
        yield matrix, tuple(large.indices(fill, line.shape, side) for side in matrix.shape)


def _large_reads(fill: Fill, size: int) -> Iterator[Call]:
    return (call("__getitem__", *pair) for pair in _large_keys(fill, size, reading=True))


def _large_writes(fill: Fill, size: int) -> Iterator[Call]:
    for x, key in _large_keys(fill, size, reading=False):
        value = fill.ordinary(()) if is_mask(key) else large.ordinary(fill, x[key].shape)
        yield call("__setitem__", x, key, value)


def _overlapping_writes(fill: Fill) -> Iterator[Case]:
    """The array itself, or a view of it, as the value or as the index."""
    x, square = fill.ordinary(33), fill.ordinary((4, 4))
    head, tail, backwards = np.s_[:-1, 1:, ::-1]
    writes: list[tuple[Any, ...]] = [
        (x, tail, view(x, head)),
        (x, head, view(x, tail)),
        (x, slice(1, None, 2), view(x, slice(16))),
        (x, backwards, x),
        (square, ..., call("matrix_transpose", square)),
        (square, (_ALL, 1), view(square, (0, _ALL))),
    ]
    if fill.dtype == "bool":
        writes += [(x, x, False), (x, view(x, backwards), True), (x, view(x, backwards), False)]
    if fill.dtype == "int64":
        order = fill.rng.permutation(33)
        writes += [(order, order, np.arange(33)), (order, view(order, backwards), order)]
    return (Case(call("__setitem__", *write), OVERLAP) for write in writes)


def _all_empty(made: Call) -> str:
    together = made.args if made.op == TOGETHER else ()
    selections = [x[key] for x, key in (read.args for read in together)]
    return "empty" if selections and not any(each.size for each in selections) else ""


def _hard_writes(fill: Fill) -> Iterator[Case]:
    line = fill.ordinary(_SLICED_SIDE)
    edges = extreme_values(fill.dtype)
    yield Case(
        call("__setitem__", edges, _mask(edges.shape, fill), fill.ordinary(())), cost=Cost.EXTRA
    )
    keys: list[Any] = [_PAST_THE_START, *_slices()[Cost.BASIC], np.array([1, 1])]
    for number, key in enumerate(keys):
        write = call("__setitem__", line, key, fill.ordinary(line[key].shape))
        yield Case(write, cost=Cost.BASIC if number < 2 or number % 3 == 1 else Cost.EXTRA)
    yield from _overlapping_writes(fill)
    yield from cases_of_rules("__setitem__", fill)


def _masking(made: Call) -> Capability | None:
    keys = (each.args[1] for each in calls_in(made) if each.op in ("__getitem__", "__setitem__"))
    # A view of a mask is one too.
    masks = (is_mask(key.args[0] if isinstance(key, Call) else key) for key in keys)
    return Capability.BOOLEAN_INDEXING if any(masks) else None


_indexing = functools.partial(declare, section="indexing", capability=_masking)
OPS = (
    _indexing(
        "__getitem__",
        {"__getitem__": getitem, _BY_NUMPY: _by_numpy, **rules_of(getitem)},
        Data(),
        _Key(),
        sweep=_hard_reads,
        classify=_all_empty,
        large=_large_reads,
        other_routes=({"key": ("mask", 0)}, {"key": ("integer arrays", 0)}),
    ),
    _indexing(
        "__setitem__",
        {"__setitem__": setitem, **rules_of(setitem)},
        Data(),
        _Key(reading=False),
        _Value("value"),
        sweep=_hard_writes,
        vocabulary=["__getitem__", "matrix_transpose"],
        large=_large_writes,
        mutates=True,
    ),
)
