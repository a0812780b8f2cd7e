"""Reading and assigning by index."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from xpmatrix.backends.onert.array import Tracer, emit
from xpmatrix.backends.onert.errors import InvalidIndex, InvalidValue, NoRoute
from xpmatrix.dtypes._standard import INTEGER
from .checks import array, axis_of, common_shape, integer, promoted, single_axis
from .elementwise import where
from .glue import INT, cast, flat, gathered, integers, positions, reshaped, sliced, with_side


def take(x: Tracer, indices: Tracer, /, *, axis: int | None = None) -> Tracer:
    x, indices = array(x), array(indices, INTEGER)
    wide = indices if indices.dtype.name == "int64" else cast(indices, INT)
    return gathered(x, wide, single_axis(axis, x.ndim))


def take_along_axis(x: Tracer, indices: Tracer, /, *, axis: int = -1) -> Tracer:
    x, indices = array(x), array(indices, INTEGER)
    axis = axis_of(axis, x.ndim)
    if indices.ndim != x.ndim:
        raise InvalidValue("the indices must have as many dimensions as the array")
    common_shape(with_side(x.shape, axis, 1), indices.shape)
    grids = np.indices(with_side(x.shape, axis, 1), sparse=True)
    return _picked(x, [indices if at == axis else grid for at, grid in enumerate(grids)])


def __getitem__(x: Tracer, key: Any, /) -> Tracer:
    entries = _entries(x, key)
    if arrays := [entry for entry in entries if isinstance(entry, Tracer)]:
        if not any(entry is None or isinstance(entry, range) for entry in entries):
            return _picked(x, entries)
        if any(indices.ndim for indices in arrays):
            raise NoRoute("index arrays are lowered only beside integers and other index arrays")
        x = _narrowed(x, entries)
        entries = [0 if isinstance(entry, Tracer) else entry for entry in entries]
    spans = [e if isinstance(e, range) else range(e, e + 1) for e in entries if e is not None]
    shape = [1 if e is None else len(e) for e in entries if not isinstance(e, int)]
    return reshaped(sliced(x, spans), shape)


def __setitem__(x: Tracer, key: Any, value: Any, /) -> Tracer:
    """`x` as it is after ``x[key] = value``."""
    target, value = promoted(x, value)
    if target is not x:
        raise InvalidValue(f"assigning {value.dtype} would change the dtype {x.dtype}")
    mask = key[0] if isinstance(key, tuple) and len(key) == 1 else key
    if isinstance(mask, Tracer) and mask.dtype.name == "bool" and value.size == 1:
        if mask.shape != x.shape[: mask.ndim]:
            raise InvalidIndex(f"a mask of shape {mask.shape} does not fit {x.shape}")
        return where(
            reshaped(mask, mask.shape + (1,) * (x.ndim - mask.ndim)), reshaped(value, ()), x
        )
    if any(isinstance(entry, Tracer) for entry in _entries(x, key)):
        raise NoRoute("onert has no builtin that scatters to computed indices")
    sources = positions(x.shape)
    try:
        sources[key] = x.size + positions(value.shape)
    except ValueError as error:
        raise InvalidValue(str(error)) from error
    pool = emit("CONCATENATION", [flat(x), flat(value)], (x.size + value.size,), axis=0)
    return reshaped(gathered(pool, integers(sources.ravel())), x.shape)


def _entries(x: Tracer, key: Any) -> list[Any]:
    """For each axis an index in range, a range or an index array; None for each new axis."""
    given = list(key) if isinstance(key, tuple) else [key]
    if any(isinstance(entry, Tracer) and entry.dtype.name == "bool" for entry in given):
        raise NoRoute("with a boolean index, the shape of the selection depends on the data")
    dots = [at for at, entry in enumerate(given) if entry is Ellipsis]
    spare = x.ndim - sum(entry is not None and entry is not Ellipsis for entry in given)
    if len(dots) > 1 or spare < 0:
        raise InvalidIndex(f"too many indices for {x.ndim} dimensions")
    at = dots[0] if dots else len(given)
    given[at : at + 1] = [slice(None)] * spare
    sides = iter(x.shape)
    return [None if entry is None else _entry(entry, next(sides)) for entry in given]


def _entry(entry: Any, side: int) -> int | range | Tracer:
    if isinstance(entry, Tracer | np.ndarray):
        return array(entry, INTEGER)
    if isinstance(entry, slice):
        bounds = (entry.start, entry.stop, entry.step)
        if any(isinstance(bound, Tracer) for bound in bounds):
            raise NoRoute("with an array as a bound, the shape of a slice depends on the data")
        start, stop, step = (None if bound is None else integer(bound) for bound in bounds)
        if step == 0:
            raise InvalidValue("the step of a slice cannot be zero")
        return range(side)[start:stop:step]
    if not -side <= integer(entry) < side:
        raise InvalidIndex(f"index {entry} is out of range for length {side}")
    return integer(entry) % side


def _from_start(indices: Tracer, side: int) -> Tracer:
    indices = cast(indices, INT)
    return indices + cast(indices < 0, INT) * side


def _narrowed(x: Tracer, entries: list[Any]) -> Tracer:
    """`x` with each axis that has a zero-dimensional index array cut to that one index."""
    for axis, entry in enumerate(entry for entry in entries if entry is not None):
        if isinstance(entry, Tracer):
            x = gathered(x, _from_start(flat(entry), x.shape[axis]), axis)
    return x


def _picked(x: Tracer, coordinates: Sequence[Any]) -> Tracer:
    """One element for each broadcast tuple of coordinates, which are traced or known."""
    shape = common_shape(*(c.shape if isinstance(c, Tracer) else np.shape(c) for c in coordinates))
    strides = [math.prod(x.shape[axis + 1 :]) for axis in range(x.ndim)]
    known = [c * n for c, n in zip(coordinates, strides, strict=True) if not isinstance(c, Tracer)]
    offsets = integers(sum(known))
    for coordinate, side, stride in zip(coordinates, x.shape, strides, strict=True):
        if isinstance(coordinate, Tracer):
            offsets = offsets + _from_start(coordinate, side) * stride
    return reshaped(gathered(flat(x), flat(offsets)), shape)
