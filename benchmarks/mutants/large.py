"""Faults that need a large array: of threads, blocks, chunks and narrow counters."""

import contextlib
import functools
import zlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from benchmarks.mutants.calls import ELEMENTWISE_BINARY, FORMS, Arguments
from benchmarks.mutants.formulas import Function
from benchmarks.mutants.operators import function_name
from benchmarks.mutants.patterns import Change, Mutation, spoiling
from benchmarks.mutants.samples import arrays_of, calls_on, map_arrays, sample_array, valid

Shape = tuple[int, ...]

_VECTOR, _SQUARE, _STACK = (1_050_003,), (1027, 1029), (66_001, 4, 4)
_PRODUCTS = ("matmul", "tensordot")
_TRANSPOSES = ("matrix_transpose", "permute_dims", "moveaxis")
_COUNTING = """argmax argmin argsort count_nonzero nonzero searchsorted unique_all unique_counts
unique_inverse""".split()  # noqa: SIM905
_SUMS = "sum mean any count_nonzero vecdot vector_norm matrix_norm trace matmul tensordot".split()  # noqa: SIM905
_NEUTRAL = {**dict.fromkeys(_SUMS, 0), "prod": 1, "all": 1}
_CHUNK = 250


def _shapes(op: str) -> tuple[Shape, ...]:
    """Those on which the op stays cheap."""
    if function_name(op) in _PRODUCTS:
        return (_SQUARE,)
    if op.startswith("linalg") and function_name(op) not in ("outer", "vector_norm", "vecdot"):
        return (_STACK,)
    return _VECTOR, _SQUARE


@functools.lru_cache(maxsize=6)
def _operands(dtype: str, shape: Shape, values: str) -> tuple[Any, Any]:
    x, y = (sample_array(dtype, "ordinary", seed, shape) for seed in (1, 2))
    if values == "near one":
        x = (1 + x / 1000).astype(dtype)
    elif values:
        # What a search or an extreme must not overlook.
        x = np.full(shape, values == "lone zero", dtype)
        x.flat[-1 if values != "early one" else x.size * 3 // 8] = values != "lone zero"
    return x, y


def _calls(op: str, shapes: tuple[Shape, ...]) -> Iterator[Arguments]:
    """The forms that are valid on small arrays of the same rank."""
    name = function_name(op)
    kinds = ["near one"] if "prod" in name else [""]
    if name in ("all", "any", "max", "min", "count_nonzero", *_COUNTING[:2]):
        kinds += ["lone zero", "lone one", "early one"]
    for dtype in ("float64", "complex128", "int64", "bool"):
        suited = [
            (shape, form)
            for shape in shapes
            for form in FORMS[op]
            if any(valid(op, [functools.partial(form, *_small(dtype, len(shape)))]))
        ]
        for values in kinds:
            for shape, form in suited:
                with contextlib.suppress(ValueError):
                    yield form(*_operands(dtype, shape, values))
        if suited:
            return


def _small(dtype: str, rank: int) -> list[Any]:
    return [sample_array(dtype, "ordinary", seed, (4,) * rank) for seed in (1, 2)]


def _past(size: int, op: str, right: Function, change: Change) -> Function:
    """Changes the elements of a large result or, failing that, those of a large input."""

    def flat(a: Any) -> Any:
        return change(a.flatten()).reshape(a.shape) if a.size > size else a

    def changed(*args: Any, **kwargs: Any) -> Any:
        result = right(*args, **kwargs)
        # The order of a set is free.
        if any(a.size > size for a in arrays_of(result)) and not op.startswith("unique"):
            return map_arrays(result, flat)
        if any(a.size > size for a in arrays_of(args)):
            return right(*map_arrays(args, flat), **kwargs)
        return result

    return changed


def _dropped_tail(op: str, block: int, a: Any) -> Any:
    if tail := a.size % block:
        a[-tail:] = _NEUTRAL.get(function_name(op), a[0])
    return a


def _swapped(share: Callable[[int], int], a: Any) -> Any:
    n = share(a.size)
    a[n : 3 * n] = np.roll(a[n : 3 * n], n)
    return a


def _repeated(share: Callable[[int], int], a: Any) -> Any:
    n = share(a.size)
    a[n : 2 * n] = a[:n]
    return a


def _narrow_counter(right: Function) -> Function:
    def wrapped(a: Any) -> Any:
        return a % 2**16 if a.dtype == "int64" else a

    def changed(*args: Any, **kwargs: Any) -> Any:
        result = right(*args, **kwargs)
        if hasattr(result, "values"):
            return result._make([result.values, *map(wrapped, result[1:])])
        return map_arrays(result, wrapped)

    return changed


def _along(last: bool, size: int, call: Arguments) -> bool:
    axis, arrays = call[1].get("axis"), arrays_of(call[0])
    if not isinstance(axis, int) or not arrays or arrays[0].ndim < 2 or arrays[0].size <= size:
        return False
    return (axis in (-1, arrays[0].ndim - 1)) == last


def _sides_past(side: int, call: Arguments) -> bool:
    return all(a.ndim > 1 and min(a.shape[-2:]) > side for a in arrays_of(call[0]))


def _broadcast_past(size: int, call: Arguments) -> bool:
    arrays = [a for a in arrays_of(call[0]) if a.size > 1]
    return len({a.shape for a in arrays}) > 1 and np.broadcast(*arrays).size > size


def _with_a_row(op: str) -> Iterator[Arguments]:
    return (((*args[:-1], args[-1][0]), kwargs) for args, kwargs in _calls(op, (_SQUARE,)))


def _chunk_by_chunk(right: Function) -> Function:
    def changed(x: Any, /, *args: Any, **kwargs: Any) -> Any:
        whole = right(x, *args, **kwargs)
        if not isinstance(x, np.ndarray) or x.size <= _CHUNK or arrays_of((args, kwargs)):
            return whole
        if getattr(whole, "shape", None) != x.shape or len(x) <= _CHUNK:
            return whole
        with contextlib.suppress(ValueError):
            chunks = np.split(x, range(_CHUNK, len(x), _CHUNK))
            parts = np.concat([right(chunk, *args, **kwargs) for chunk in chunks])
            return parts if parts.shape == x.shape else whole
        return whole

    return changed


def _across_a_boundary(a: Any) -> Any:
    a[[_CHUNK - 1, _CHUNK]] = a[[_CHUNK, _CHUNK - 1]]
    return a


def _chunked_calls(op: str) -> Iterator[Arguments]:
    if _VECTOR in _shapes(op):
        for dtype in ("float64", "int64", "bool"):
            yield from calls_on(op, *_operands(dtype, (745,), ""))


def mutations(op: str, right: Function) -> Iterator[Mutation]:
    name, pick = function_name(op), zlib.crc32(op.encode())
    power, block, side = (16, 18, 20)[pick % 3], (8, 1024)[pick // 3 % 2], (256, 512)[pick // 6 % 2]
    size, past = 2**power, f"past 2**{power}"
    anywhere = functools.partial(Mutation, calls=functools.partial(_calls, op, _shapes(op)))
    tail = functools.partial(_dropped_tail, op, block)
    yield anywhere("dropped tail", f"of blocks of {block}, {past}", _past(size, op, right, tail))
    ordered = op not in ("unique_values", "unique_counts")
    shares: dict[str, Callable[[int], int]] = {
        "a quarter": lambda n: n // 4,
        "2**14": lambda n: 2**14,
    }
    for share, length in shares.items():
        swapped, repeated = (functools.partial(each, length) for each in (_swapped, _repeated))
        if ordered:
            yield anywhere("swapped blocks", f"of {share}, {past}", _past(size, op, right, swapped))
        yield anywhere("repeated block", f"of {share}, {past}", _past(size, op, right, repeated))
    wrapping = _past(2**16, op, right, lambda a: np.resize(a[: 2**16], a.size))
    yield anywhere("16-bit index", "", wrapping)
    if name in _COUNTING:
        yield anywhere("16-bit counter", "", _narrow_counter(right))
    if any("axis" in kwargs for _, kwargs in calls_on(op, *_small("float64", 2))):
        for last, which in ((False, "not the last"), (True, "the last of several")):
            along = spoiling(right, functools.partial(_along, last, size))
            yield anywhere("large along one axis", f"{which}, {past}", along)
    if name in _PRODUCTS + _TRANSPOSES:
        tiled = spoiling(right, functools.partial(_sides_past, side))
        calls = functools.partial(_calls, op, ((521, 523),))
        yield Mutation("past a side", str(side), tiled, calls=calls)
    if name in (*ELEMENTWISE_BINARY, "where"):
        stretched = spoiling(right, functools.partial(_broadcast_past, size))
        yield Mutation(
            "large and broadcast", past, stretched, calls=functools.partial(_with_a_row, op)
        )
    chunked = functools.partial(Mutation, calls=functools.partial(_chunked_calls, op))
    if ordered:
        yield chunked("each chunk alone", "", _chunk_by_chunk(right))
        yield chunked("chunk boundary", "", _past(_CHUNK, op, right, _across_a_boundary))
