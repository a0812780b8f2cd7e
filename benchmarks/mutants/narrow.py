"""Faults in the narrow dtypes: half precision, and integers of eight bits."""

import functools
import zlib
from collections.abc import Iterator
from typing import Any

import ml_dtypes
import numpy as np

from benchmarks.mutants import formulas
from benchmarks.mutants.calls import ELEMENTWISE_BINARY, UNARY, Arguments
from benchmarks.mutants.formulas import Function
from benchmarks.mutants.operators import REFLECTED, function_name, in_operand_order
from benchmarks.mutants.patterns import Mutation, around, spoil_last
from benchmarks.mutants.samples import arrays_of, map_arrays, samples, valid
from benchmarks.mutants.single import HALVES, NOT_IN_SINGLE, half_of, in_single

_CORRECTLY_ROUNDED = ("add", "subtract", "multiply", "divide", "sqrt", "reciprocal")
_FAR = 10
"""In ULP, and beyond the budget of every elementwise function in half precision."""
_SCALES = {"float16": (1, 150, 1e-3), "bfloat16": (1, 150, 1e6, 1e-9)}


def _calls(op: str, half: Any) -> Iterator[Arguments]:
    """The valid calls in float32, narrowed and scaled."""
    for scale in _SCALES[half.name]:
        for args, kwargs in samples(op, "ordinary"):
            dtypes = [a.dtype for a in arrays_of(args)] or [kwargs.get("dtype")]
            if "float32" in dtypes:
                own = kwargs | {"dtype": half} if "dtype" in kwargs else kwargs
                yield map_arrays((args, own), functools.partial(_scaled, half, scale))


def _scaled(half: Any, scale: float, a: Any) -> Any:
    return (a * scale).astype(half) if a.dtype == "float32" else a


def _off_by(ulps: float, right: Function, wrong: Function, call: Arguments) -> bool:
    results = (arrays_of(each(*call[0], **call[1])) for each in (right, wrong))
    for good, bad in zip(*results, strict=True):
        if good.dtype.kind in "iub":
            off = good != bad
        else:
            info, exact = ml_dtypes.finfo(good.dtype), good.astype("complex128")
            spacing = float(info.eps) * 2 ** np.floor(np.log2(abs(exact)))
            normal = np.isfinite(exact) & (abs(exact) >= float(info.tiny))
            off = normal & ~(abs(bad.astype("complex128") - exact) <= ulps * spacing)
        if off.any():
            return True
    return False


def _only_in(half: Any, right: Function, wrong: Function) -> Function:
    def changed(*args: Any, **kwargs: Any) -> Any:
        own = half_of(args, kwargs)
        return (wrong if own is not None and own == half else right)(*args, **kwargs)

    return changed


def _truncating(right: Function, half: Any) -> Function:
    def truncated(*args: Any) -> Any:
        near = np.asarray(right(*args))
        exact = right(*map_arrays(args, lambda a: a.astype("float64")))
        over = np.isfinite(near) & (abs(near.astype("float64")) > abs(exact))
        return (near.view("uint16") - over).astype("uint16").view(half)

    return truncated


def _four_bits_fewer(a: Any) -> Any:
    if a.dtype not in HALVES.values():
        return a
    cut = (np.array(a).view("uint16") & np.uint16(0xFFF0)).view(a.dtype)
    return np.where(np.isfinite(a), cut, a)


def _through_float16(a: Any) -> Any:
    if a.dtype != HALVES["bfloat16"]:
        return a
    return a.astype("float32").astype("float16").astype("float32").astype(a.dtype)


def _stepwise_quotient(x: Any, y: Any) -> Any:
    """The usual way to floor a quotient, which needs more bits than its operands have."""
    half = half_of((x, y), {})
    x, y = np.asarray(x, half), np.asarray(y, half)
    stepwise, usual = np.round((x - np.remainder(x, y)) / y), np.floor_divide(x, y)
    return np.where(np.isfinite(stepwise) & (usual != 0), stepwise, usual)


def _wrong_at(right: Function, point: tuple[Any, ...]) -> Function:
    def changed(*args: Any) -> Any:
        result = right(*args)
        if any(array.dtype != point[0].dtype for array in arrays_of(args)):
            return result
        at = functools.reduce(np.logical_and, map(np.equal, args, (a[0] for a in point)))
        return np.where(at, spoil_last(np.asarray(right(*point))).ravel()[0], result)

    return changed


def _one_bad_input(op: str, right: Function, half: Any) -> Iterator[Mutation]:
    rng = np.random.default_rng(zlib.crc32(f"{op} {half}".encode()))
    x = rng.integers(0, 2**16, 64, "uint16").view(half)
    if not any(_calls(op, half)):
        return
    with np.errstate(all="ignore"):
        wide, result = x.astype("float64"), right(x).astype("float64")
    normal = np.isfinite(wide) & (abs(wide) >= float(ml_dtypes.finfo(half).tiny))
    for point in x[normal & np.isfinite(result)][:1, None]:
        yield Mutation(
            "one bad input",
            f"{half} {float(point[0]):g}",
            _wrong_at(right, (point,)),
            calls=functools.partial(list, [((point,), {})]),
            shows=functools.partial(_off_by, _FAR),
            right=right,
            dtype=half.name,
        )


def _one_bad_pair(op: str, right: Function, dtype: str) -> Iterator[Mutation]:
    rng, name = np.random.default_rng(zlib.crc32(f"{op} {dtype}".encode())), function_name(op)
    x, y = rng.integers(0, 256, (2, 4096), "uint8").view(dtype)
    if name == "pow" or "shift" in name:
        x, y = x // 4 % 32, y % 8
    x, y = x[y != 0], y[y != 0]
    operands = (y, x) if op in REFLECTED else (x, y)
    if not any(valid(op, [lambda: ((np.ones(1, dtype),) * 2, {})])):
        return
    fits = right(*operands) == right(*(a.astype("int64") for a in operands))
    point = tuple(a[fits][:1] for a in operands)
    detail = f"{dtype} {point[0][0]}, {point[1][0]}"
    calls: list[Arguments] = [(point, {})]
    yield Mutation("one bad pair", detail, _wrong_at(right, point), calls=calls.copy, dtype=dtype)


def _in_half(op: str, right: Function, half: Any) -> Iterator[tuple[str, Function, float]]:
    """Each pattern with its function, and the ULP by which a witness must be off."""
    name = function_name(op)
    yield "wrong in one half dtype", around(right, after=spoil_last), _FAR
    if half.name == "bfloat16":
        yield "bfloat16 through float16", around(right, _through_float16), _FAR
    if name in _CORRECTLY_ROUNDED:
        yield "truncated to half", _truncating(right, half), 0
    if name in (*UNARY, *ELEMENTWISE_BINARY):
        yield "four bits fewer in half", around(right, after=_four_bits_fewer), _FAR
        if name in formulas.TEXTBOOK:
            yield "each step in half", in_operand_order(op, formulas.TEXTBOOK[name]), _FAR
    if name == "floor_divide":
        yield "each step in half", in_operand_order(op, _stepwise_quotient), 1


def mutations(op: str, right: Function) -> Iterator[Mutation]:
    name = function_name(op)
    # NumPy refuses many calls in half precision, and sums bfloat16 badly.
    single = right
    if op not in NOT_IN_SINGLE:
        single = in_single(right, rounds_scalars=name in ELEMENTWISE_BINARY)
    for half in HALVES.values():
        for pattern, wrong, ulps in _in_half(op, single, half):
            yield Mutation(
                pattern,
                half.name,
                _only_in(half, single, wrong),
                calls=functools.partial(_calls, op, half),
                shows=functools.partial(_off_by, ulps),
                right=single,
                dtype=half.name,
            )
        if name in UNARY:
            yield from _one_bad_input(op, single, half)
    if name in ELEMENTWISE_BINARY:
        for dtype in ("int8", "uint8"):
            yield from _one_bad_pair(op, right, dtype)
