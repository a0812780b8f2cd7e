"""Faults of memory and state: operands that share memory, and results that outlive their call."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from benchmarks.mutants.calls import Arguments
from benchmarks.mutants.differences import differ
from benchmarks.mutants.formulas import Function
from benchmarks.mutants.operators import IN_PLACE, function_name
from benchmarks.mutants.patterns import Mutation, around, spoil_last, spoiling
from benchmarks.mutants.samples import arrays_of, calls_on, map_arrays, sample_array, valid

_DTYPES = ("float64", "complex128", "int64", "bool")
_VIEWS: dict[str, Callable[[Any], tuple[Any, Any]]] = {
    "shifted": lambda x: (x.ravel()[1:], x.ravel()[:-1]),
    "reversed": lambda x: (x.ravel(), x.ravel()[::-1]),
    "transposed": lambda x: (x, x.T),
    "broadcast": lambda x: (x, x[0]),
}


def _place(a: Any) -> tuple[Any, ...]:
    return a.__array_interface__["data"][0], a.shape, a.strides, a.dtype


def _arrays(node: Any) -> list[Any]:
    return [a for a in arrays_of(node) if isinstance(a, np.ndarray) and a.size]


def has_one_array_twice(call: Arguments) -> bool:
    places = list(map(_place, _arrays(call)))
    return len(set(places)) < len(places)


def overlap(x: Any, y: Any) -> str:
    """How `y` views the memory of `x`, if it does and is another view."""
    if len(_arrays([x, y])) < 2 or _place(x) == _place(y) or not np.may_share_memory(x, y):
        return ""
    if x.shape != y.shape or 0 in y.strides:
        return "broadcast"
    if x.strides == y.strides:
        return "shifted"
    return "reversed" if min(x.strides + y.strides) < 0 else "transposed"


def _squares(side: int = 4) -> Iterator[Any]:
    for dtype in _DTYPES:
        x = sample_array(dtype, "ordinary", 1, (side, side))
        # A power or a shift is defined for no negative operand.
        yield abs(x).astype(dtype)


def _on_one_array(op: str) -> Iterator[Arguments]:
    for x in _squares():
        yield from calls_on(op, x, x)
        if function_name(op) in ("matmul", "solve", "pow") or "shift" in op:
            yield from valid(op, [functools.partial(_positional, x, x)])


def _positional(*args: Any) -> Arguments:
    return args, {}


def _on_views(op: str, *ways: str) -> Iterator[Arguments]:
    for way in ways:
        for x in _squares(12):
            yield from valid(op, [functools.partial(_positional, *_VIEWS[way](x))])


def _looping(right: Function, ways: tuple[str, ...], block: int) -> Function:
    """Writes each block before it reads the next."""

    def changed(x: Any, y: Any) -> Any:
        if overlap(x, y) not in ways:
            return right(x, y)
        right(x, y)
        y, before = np.broadcast_to(y, x.shape), x.copy()
        for start in range(0, x.size, block):
            part = slice(start, start + block)
            x.flat[part] = right(x.flat[part], y.flat[part])
        result, x[...] = x.copy(), before
        return result

    return changed


def _taken_for_one(right: Function) -> Function:
    def changed(*args: Any, **kwargs: Any) -> Any:
        if len(args) == 2 and all(isinstance(a, np.ndarray) for a in args):
            x, y = args
            if overlap(x, y) and (x.shape, x.dtype) == (y.shape, y.dtype):
                return right(x, x, **kwargs)
        return right(*args, **kwargs)

    return changed


def _stretched(a: Any) -> list[bool]:
    return [
        n > 1 and not stride and a.size > 0 for n, stride in zip(a.shape, a.strides, strict=True)
    ]


def _read_as_contiguous(a: Any) -> Any:
    """What lies past the elements that are really there reads as ones."""
    if not any(_stretched(a)):
        return a
    held = a[tuple(slice(1 if repeats else None) for repeats in _stretched(a))]
    return np.concat([held.ravel(), np.ones(a.size - held.size, a.dtype)]).reshape(a.shape)


def _read_as_scalar(a: Any) -> Any:
    return np.full(a.shape, a.flat[0]) if any(_stretched(a)) else a


def _with_zero_strides(op: str) -> Iterator[Arguments]:
    def stretched(a: Any) -> Any:
        return np.broadcast_to(a[0], a.shape) if a.ndim > 1 else a

    for dtype in _DTYPES:
        for shape in ((3, 4), (2, 3, 4)):
            operands = (sample_array(dtype, "ordinary", seed, shape) for seed in (1, 2))
            for args, kwargs in calls_on(op, *operands):
                # The array that is written to must have room for each element.
                kept = int(op in IN_PLACE)
                call = (*args[:kept], *map_arrays(args[kept:], stretched)), kwargs
                yield from valid(op, [functools.partial(_same, call)])


def _same(call: Arguments) -> Arguments:
    return call


def _is_new(result: Any, call: Arguments) -> bool:
    """A view of an input lawfully follows that input."""
    return not any(np.may_share_memory(a, b) for a in _arrays(result) for b in _arrays(call))


def _reusing(right: Function) -> Function:
    kept: list[Any] = []

    def changed(*args: Any, **kwargs: Any) -> Any:
        result = right(*args, **kwargs)
        if not _is_new(result, (args, kwargs)):
            return result
        result = map_arrays(result, np.array)
        old, new = arrays_of(kept), arrays_of(result)
        if [(a.shape, a.dtype) for a in old] != [(a.shape, a.dtype) for a in new] or not new:
            kept[:] = [result]
            return result
        for buffer, array in zip(old, new, strict=True):
            buffer[...] = array
        return kept[0]

    return changed


def _caching(right: Function, key: Callable[[Any], Any], *, copies: bool) -> Function:
    """Remembers its last call, and holds its arguments so that no address is used again."""
    last: list[Any] = [None] * 3

    def changed(*args: Any, **kwargs: Any) -> Any:
        call = args, kwargs
        if (own := repr(map_arrays(call, key))) != last[0]:
            result = right(*args, **kwargs)
            if not _is_new(result, call):
                return result
            last[:] = own, map_arrays(result, np.array), call
        return map_arrays(last[1], np.array) if copies else last[1]

    return changed


def _contents(a: Any) -> Any:
    return a.shape, a.dtype, hash(a.tobytes())


def _address(a: Any) -> Any:
    return _place(a) if isinstance(a, np.ndarray) else a


def _overwrite(node: Any) -> None:
    for array in _arrays(node):
        array[...] = spoil_last(array)


def _shows_in_a_later_call(right: Function, wrong: Function, call: Arguments) -> bool:
    """The caller writes to a result, and calls again: one of the two results is then wrong."""
    first = wrong(*call[0], **call[1])
    if not _is_new(first, call):
        return False
    _overwrite(first)
    written, second = map_arrays(first, np.array), wrong(*call[0], **call[1])
    return differ(written, first) or differ(right(*call[0], **call[1]), second)


def _shows_on_changed_input(right: Function, wrong: Function, call: Arguments) -> bool:
    args, kwargs = map_arrays(call, np.array)
    wrong(*args, **kwargs)
    for array in _arrays(args)[:1]:
        array *= array.dtype.type(-2 if array.dtype.kind in "ifc" else 0)
    return differ(right(*args, **kwargs), wrong(*args, **kwargs))


def _sharing_equal_results(right: Function) -> Function:
    def changed(*args: Any, **kwargs: Any) -> Any:
        seen: dict[Any, Any] = {}
        return map_arrays(right(*args, **kwargs), lambda a: seen.setdefault(_contents(a), a))

    return changed


def _shows_sharing(right: Function, wrong: Function, call: Arguments) -> bool:
    good, bad = (each(*call[0], **call[1]) for each in (right, wrong))
    twice = [has_one_array_twice(_positional(each)) for each in (good, bad)]
    return _is_new(good, call) and twice == [False, True]


def _with_equal_results(op: str) -> Iterator[Arguments]:
    for x in (np.eye(3), np.arange(3.0), np.ones(1, "int64")):
        yield from calls_on(op, x, x.copy())


def mutations(op: str, right: Function) -> Iterator[Mutation]:
    twice = functools.partial(_on_one_array, op)
    yield Mutation("one array twice", "", spoiling(right, has_one_array_twice), calls=twice)
    stretched = functools.partial(_with_zero_strides, op)
    for detail, read in (
        ("read as contiguous", _read_as_contiguous),
        ("as a scalar", _read_as_scalar),
    ):
        yield Mutation("stride of zero", detail, around(right, read, lambda a: a), calls=stretched)
    if op not in IN_PLACE:
        views = functools.partial(_on_views, op, "shifted", "transposed")
        yield Mutation("views taken for one array", "", _taken_for_one(right), calls=views)
        yield from _stateful(op, right)
    # The standard gives an assignment no order, and a product has no elementwise loop.
    elif op not in ("__setitem__", "__imatmul__"):
        loops = {f"{way} views": ((way,), 1) for way in _VIEWS}
        for detail, (ways, block) in {**loops, "blocks of 64": (tuple(_VIEWS), 64)}.items():
            views = functools.partial(_on_views, op, *ways)
            yield Mutation("forward loop", detail, _looping(right, ways, block), calls=views)


def _stateful(op: str, right: Function) -> Iterator[Mutation]:
    yield Mutation("reused buffer", "", _reusing(right), shows=_shows_in_a_later_call)
    cached = _caching(right, _contents, copies=False)
    yield Mutation("cached result", "", cached, shows=_shows_in_a_later_call)
    stale = _caching(right, _address, copies=True)
    yield Mutation("stale result", "", stale, shows=_shows_on_changed_input)
    # These may return views of their inputs, and so of each other.
    if op not in ("meshgrid", "broadcast_arrays", "unstack"):
        calls = functools.partial(_with_equal_results, op)
        sharing = _sharing_equal_results(right)
        yield Mutation("results share memory", "", sharing, calls=calls, shows=_shows_sharing)
