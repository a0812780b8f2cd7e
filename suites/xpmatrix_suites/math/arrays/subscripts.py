"""The operators ``x[key]`` and ``x[key] = value``."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from xpmatrix.inputs.draw import Draw
from xpmatrix.inputs.fill import Fill
from xpmatrix.inputs.values import shuffled
from xpmatrix.model.call import TOGETHER, Array, Call, Shape, call
from xpmatrix.ops.case import Case
from xpmatrix.ops.checks import ERRORS
from xpmatrix.ops.reference import LeftOpen, refusable
from xpmatrix.oracle.arrays import Exactly
from xpmatrix.oracle.expectation import Expectation
from xpmatrix_suites.math.arrays.keys import (
    index_arrays,
    is_supported,
    parts_of,
    selected,
)
from xpmatrix_suites.math.arrays.records import (
    INDEX_DTYPES,
    LARGE,
    Checks,
    Function,
    OnArray,
    array_record,
)
from xpmatrix_suites.math.arrays.rules import elements, promoted, replaced, stretched
from xpmatrix_suites.math.arrays.shrink import refitting, with_args
from xpmatrix_suites.math.arrays.taking import SECTION, indices_into
from xpmatrix_suites.math.arrays.values import mixed_pairs

_ALL = slice(None)
_SLICED_SIDE = 5


def getitem(x: Array, key: Any, /) -> Expectation:
    arrays = index_arrays(key)
    right = Exactly(elements(x, selected(x.shape, key))).needing("2024.12" if arrays else "")
    # Index dtypes other than the default one are optional.
    return refusable(right, any(array.dtype != np.int64 for array in arrays))


def setitem(x: Array, key: Any, value: Any, /) -> Expectation:
    if index_arrays(key) or any(part is None for part in parts_of(key)):
        raise LeftOpen("assignment through integer arrays or None")
    at = selected(x.shape, key)
    result, stored = promoted(x, value)
    if result.dtype != x.dtype:
        raise LeftOpen("the value does not promote to the array's dtype")
    result.flat[at.ravel()] = stretched(stored, at.shape).ravel()
    mixed = isinstance(value, np.ndarray) and value.dtype != x.dtype
    return Exactly(result).needing("2025.12" if mixed else "")


def _mask(shape: Shape, fill: Fill) -> Array:
    return shuffled(fill, np.array([True, True, False]), shape) if shape else np.array(True)


def _basic_keys(shape: Shape) -> list[Any]:
    if not shape:
        return [(), ...]
    cycled = itertools.cycle([slice(None, None, -1), _ALL, slice(None, None, 2)])
    stepped = tuple(next(cycled) for _ in shape)
    tail = slice(-1, None, -2) if shape[-1] else _ALL
    ends = tuple(-(axis % 2) if side else _ALL for axis, side in enumerate(shape, 1))
    middle = (shape[0] - 1, ..., tail) if len(shape) > 1 and shape[0] else (..., tail)
    return [stepped if len(shape) > 1 else stepped[0], middle, ends]


def _get_forms(f: Function, x: Array, fill: Fill) -> Iterator[Call]:
    yield from (f(x, key) for key in _basic_keys(x.shape))
    yield f(x, _mask(x.shape[:2], fill))
    yield f(x, (None, ..., None, slice(min(1, x.shape[-1] - 1), None)) if x.ndim else None)
    if x.ndim and x.size:
        shapes = itertools.cycle([(4, 1), (6,), ()])
        yield f(x, tuple(indices_into(n, next(shapes), fill, negative=True) for n in x.shape))


def _slices(depth: int) -> list[slice]:
    """Bounds at and beside the ends of the supported range, in both directions."""
    n = _SLICED_SIDE
    forward = [(1, 4, None), (-4, -1, 2), (-n, n, 3), (2, 2, None), (4, 1, None), (n, None, 1)]
    backward = [(3, 0, -1), (-2, None, -2), (None, 1, -1), (1, 3, -1), (0, None, -1)]
    few = list(itertools.starmap(slice, forward + backward))
    starts, stops = (None, -n, -2, 0, 2, n), (None, -n, -1, 0, 3, n)
    every = itertools.starmap(slice, itertools.product(starts, stops, (None, -1, 2, -3)))
    many = [part for part in every if is_supported(part, n)]
    return few + ([], many[::5], many)[depth]


def _bad_keys(fill: Fill) -> list[Any]:
    """For an array of shape (2, 3)."""
    keys = [(0, 0, 0), (..., 0, ...), np.ones(3, bool), np.ones((2, 3, 1), bool)]
    return keys if fill.depth else keys[:3]


def _get_extras(f: Function, fill: Fill) -> Iterator[Call | Case]:
    line, x = fill.ordinary(_SLICED_SIDE), fill.ordinary((2, 3))
    for empty in (False, True):
        parts = (part for part in _slices(fill.depth) if (line[part].size == 0) == empty)
        yield call(TOGETHER, *(f(line, part) for part in parts))
    yield f(x, (-1, np.array([2, 0, 2], "int32")))
    yield f(line, slice(1, -_SLICED_SIDE - 1, -1))
    yield f(line, _SLICED_SIDE)
    yield from (Case(f(x, key), ERRORS) for key in _bad_keys(fill))
    if fill.depth:
        yield Case(f(x, (np.array([0, 1]), np.array([0, 1, 2]))), ERRORS)
        yield f(line, np.array([[4, 0], [-5, 4]]))
        yield f(x, (np.array(1), np.array(-1)))
        for mask in (_mask((2, 3), fill), np.zeros(2, bool), np.array(True), np.array(False)):
            yield f(x, mask)
        # A kernel that copies a row of an empty selection writes far beyond its output here.
        yield from (f(fill.ordinary(LARGE), key) for key in ((slice(0), ...), (..., slice(0))))


def _drawn_part(side: int, draw: Draw) -> int | slice:
    if draw.integer(0, 3) == 3:
        return draw.integer(-side, side - 1)
    start, stop = (draw.choice([None, draw.integer(-side, side - 1)]) for _ in range(2))
    return slice(start, stop, draw.choice([None, 1, 2, 3, -1, -2, -3, 7]))


def _drawn_key(shape: Shape, draw: Draw) -> Any:
    if draw.integer(0, 4) == 4:
        return _mask(shape[: draw.integer(1, len(shape))], draw)
    parts: list[Any] = [_drawn_part(side, draw) for side in shape]
    if draw.boolean():
        start = draw.integer(0, len(parts))
        parts[start : draw.integer(start, len(parts))] = [...]
    return tuple(parts)


def _get_drawn(f: Function, x: Array, draw: Draw) -> Call:
    if draw.integer(0, 4) == 4:
        common, dtype = draw.shape(1, 2, 1), draw.choice(INDEX_DTYPES)
        shapes = [common, *(draw.broadcastable(common) for _ in x.shape[1:])]
        pairs = zip(x.shape, shapes, strict=True)
        return f(x, tuple(indices_into(n, s, draw, dtype, negative=True) for n, s in pairs))
    key = _drawn_key(x.shape, draw)
    if isinstance(key, tuple) and draw.integer(0, 2) == 2:
        at = draw.integer(0, len(key))
        key = (*key[:at], None, *key[at:])
    return f(x, key)


def _assignment(f: Function, x: Array, key: Any, fill: Fill, dropped: int = 0) -> Call:
    """Of an array that lacks the first `dropped` axes of the selection."""
    return f(x, key, shuffled(fill, x, selected(x.shape, key).shape[dropped:]))


def _set_forms(f: Function, x: Array, fill: Fill) -> Iterator[Call]:
    keys = _basic_keys(x.shape)
    yield from (_assignment(f, x, key, fill) for key in keys)
    yield f(x, _mask(x.shape, fill), shuffled(fill, x, ()))
    yield _assignment(f, x, _mask(x.shape[:1], fill), fill)
    yield _assignment(f, x, keys[0], fill, dropped=1)
    yield f(x, keys[1], shuffled(fill, x, ()).item())


def _set_extras(f: Function, fill: Fill) -> Iterator[Call | Case]:
    line, x = fill.ordinary(_SLICED_SIDE), fill.ordinary((2, 3))
    yield from (_assignment(f, line, part, fill) for part in _slices(0)[:: 1 if fill.depth else 3])
    yield _assignment(f, line, slice(1, -_SLICED_SIDE - 1, -1), fill)
    yield from (f(first, ..., second) for first, second in mixed_pairs(fill))
    yield from (Case(f(x, key, fill.ordinary(())), ERRORS) for key in _bad_keys(fill)[::2])
    if fill.depth:
        yield f(line, np.array([1, 1]), fill.ordinary(2))
        yield f(x, _mask(x.shape, fill), 1 if x.dtype.kind != "b" else True)
        yield _assignment(f, x, _mask(x.shape, fill), fill)


def _set_drawn(f: Function, x: Array, draw: Draw) -> Call:
    key = _drawn_key(x.shape, draw)
    if not selected(x.shape, key).size:
        key = ...
    if draw.integer(0, 3) == 3 and not index_arrays(key, "b"):
        return f(x, key, shuffled(draw, x, ()).item())
    return _assignment(f, x, key, draw, dropped=draw.integer(0, 1))


def _by_key(node: Call) -> str:
    if node.op == TOGETHER:
        x, key = node.args[0].args
        return "ordinary" if selected(x.shape, key).size else "empty"
    x, key, *values = node.args
    if index_arrays(key, "b"):
        return "boolean-mask"
    if index_arrays(key):
        return "integer-array"
    spread = any(np.shape(value) != selected(x.shape, key).shape for value in values)
    return "broadcast" if spread else "ordinary"


def _set_check(node: Call) -> str:
    x, _, value = node.args
    if isinstance(value, np.ndarray) and value.dtype != x.dtype:
        return "promotion"
    return Checks(promoting=slice(2, 3), plain=_by_key)(node)


def _clipped(part: Any, side: int) -> Any:
    if isinstance(part, slice):
        start, stop = (
            None if bound is None or not -side <= bound < side else bound
            for bound in (part.start, part.stop)
        )
        return part if is_supported(part, side) else slice(start, stop, part.step)
    clipped = np.asarray(np.clip(part, -side, side - 1))
    return clipped if isinstance(part, np.ndarray) else int(clipped)


def _refit(node: Call) -> Call:
    x, key, *values = node.args
    if index_arrays(key, "b"):
        key = np.resize(key, x.shape[: key.ndim])
    else:
        parts = parts_of(key)
        indexing = [i for i, part in enumerate(parts) if part is not None]
        for count, i in enumerate(indexing):
            if parts[i] is not Ellipsis:
                from_end = any(part is Ellipsis for part in parts[:i])
                side = x.shape[count - len(indexing) * from_end]
                parts = replaced(parts, i, _clipped(parts[i], side))
        key = parts if isinstance(key, tuple) else parts[0]
    shape = selected(x.shape, key).shape
    fitted = [np.resize(v, shape[-v.ndim :]) if np.ndim(v) else v for v in values]
    return with_args(node, x, key, *fitted)


def _get_candidates(node: Call) -> Iterator[Call]:
    """Whole axes come first, so that a fault of one index is not filed under another's feature."""
    x, key = node.args
    for position, part in enumerate(key if isinstance(key, tuple) and len(key) > 1 else ()):
        if isinstance(part, slice) and part != _ALL:
            yield with_args(node, x, replaced(key, position, _ALL))
    yield from refitting(_refit)(node)


OPS = (
    array_record(
        "__getitem__",
        SECTION,
        getitem,
        OnArray(_get_forms, _get_drawn, [_get_extras]),
        own_check=Checks(plain=_by_key),
        candidates=_get_candidates,
    ),
    array_record(
        "__setitem__",
        SECTION,
        setitem,
        OnArray(_set_forms, _set_drawn, [_set_extras]),
        own_check=_set_check,
        candidates=refitting(_refit),
        mutates=True,
    ),
)
