"""`asarray` and `astype`: the same values, as an array of some dtype."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import ALL, COMPLEX, INTEGER, partners, promote
from xpmatrix.inputs.draw import Draw
from xpmatrix.inputs.fill import Fill
from xpmatrix.model.call import Array, Call, DType, Shape
from xpmatrix.ops.case import Case
from xpmatrix.ops.checks import ERRORS, Features, shape_class, value_class
from xpmatrix.ops.reference import LeftOpen, refusable, require
from xpmatrix.oracle.arrays import Close, Exactly, widen
from xpmatrix.oracle.expectation import Expectation, Raises
from xpmatrix.oracle.ulp import is_subnormal
from xpmatrix_suites.math.arrays.copies import COPY_VOCABULARY, or_written, written
from xpmatrix_suites.math.arrays.records import (
    DEVICE_VOCABULARY,
    HIGH_RANK,
    LARGE,
    Function,
    on_device,
    record,
    reference_of,
)
from xpmatrix_suites.math.arrays.scalars import INFERRED, SECTION, held, in_dtype
from xpmatrix_suites.math.arrays.shrink import smaller_arrays, with_args
from xpmatrix_suites.math.arrays.values import MOVED, telling

_SHAPES = ((), (2, 0), HIGH_RANK, LARGE)
_DENSE = (7, 8)
_BUFFERED = "surface:buffered"


def _unnested(nested: Any) -> tuple[list[Any], Shape]:
    """The scalars of nested sequences in order, and their shape."""
    level, shape = [nested], []
    while level and isinstance(level[0], list | tuple):
        shape.append(len(level[0]))
        require(all(len(item) == shape[-1] for item in level), "the sequences are ragged")
        level = [child for item in level for child in item]
    return level, tuple(shape)


def asarray(
    obj: Any, /, *, dtype: DType | None = None, device: Any = None, copy: bool | None = None
) -> Expectation:
    if not isinstance(obj, np.ndarray):
        scalars, shape = _unnested(obj)
        if copy is False or not (scalars or dtype):
            raise LeftOpen("a sequence has no buffer to share, and an empty one no dtype")

        def right(name: str) -> Expectation:
            # Booleans among numbers count as 0 and 1 where the dtype is inferred.
            numbers = scalars if dtype or name == "bool" else [+scalar for scalar in scalars]
            return Exactly(held(numbers, name).reshape(shape))

        return in_dtype(dtype, scalars, right)
    if dtype is None or dtype.name == obj.dtype.name:
        return Exactly(obj)
    # The backend may lack the other dtype, and nothing checks that before this op runs.
    if copy is False:
        return refusable(Raises("another dtype needs a copy"))
    if promote(obj.dtype.name, dtype.name) != dtype.name:
        raise LeftOpen("the conversion is no promotion")
    return refusable(astype(obj, dtype))


def _asarray_reference(node: Call) -> Expectation:
    if node.op == _BUFFERED:
        return Exactly(np.array(*node.args))
    return or_written(reference_of(asarray))(node)


def _asarray_cases(f: Function, fill: Fill) -> Iterator[Call | Case]:
    dtype = DType(fill.dtype)
    for source in MOVED(fill.dtype):
        x = source(fill, _DENSE)
        yield from (f(x), f(x.tolist(), dtype=dtype))
        if fill.dtype in INFERRED:
            yield f(x.tolist())
    for shape in _SHAPES:
        x = fill.ordinary(shape)
        yield from (f(x), f(x.tolist(), dtype=dtype))
    x = fill.ordinary(3)
    yield f(tuple(x.tolist()), dtype=dtype, copy=True)
    yield f(x, dtype=dtype, copy=False)
    yield f(x, copy=None, **on_device(fill))
    yield written(f(x, copy=True), fill)
    for keywords in ({}, on_device(fill)):
        yield Case(Call(_BUFFERED, (x.tolist(), fill.dtype), keywords), "foreign")
    if fill.dtype in INFERRED:
        lower = [True, 2, 0.5, 1j][: len(INFERRED) - INFERRED.index(fill.dtype)]
        yield from (Case(f(obj), "scalar") for obj in (lower[-1], lower, lower[::-1]))
    if x.dtype.kind in "fc":
        yield Case(f([1, -2], dtype=dtype), "scalar")
    narrower = [other for other in partners(fill.dtype) if promote(other, fill.dtype) == fill.dtype]
    for other in narrower if fill.depth else narrower[-1:]:
        yield Case(f(telling(fill, other), dtype=dtype), "promotion")
    for other in narrower[-1:]:
        yield Case(f(fill.ordinary(3, other), dtype=dtype, copy=False), ERRORS)


def _asarray_drawn(f: Function, draw: Draw) -> Call:
    x = draw.choice(MOVED(draw.dtype))(draw, draw.shape(1, 4, 1))
    return f(x) if draw.boolean() else f(x.tolist(), dtype=DType(draw.dtype))


def _asarray_check(node: Call) -> str:
    if isinstance(node.args[0], np.ndarray):
        return Features()(node)
    given = [np.array(node.args[0], getattr(node.kwargs.get("dtype"), "name", None))]
    plain = "ordinary" if set(node.kwargs) <= {"dtype"} else "keywords"
    return shape_class(given) or value_class(given) or plain


def _smaller_objects(node: Call) -> Iterator[Call]:
    obj = node.args[0]
    if isinstance(obj, np.ndarray):
        yield from smaller_arrays(node)
    elif isinstance(obj, list | tuple) and node.op != _BUFFERED:
        given = np.array(obj, getattr(node.kwargs.get("dtype"), "name", None))
        for candidate in smaller_arrays(with_args(node, given)):
            if candidate.kwargs.get("dtype") == node.kwargs.get("dtype"):
                yield with_args(candidate, candidate.args[0].tolist())


def has_fixed_cast(x: Array, target: str) -> Array:
    """The elements whose cast the standard fixes, but for the direction of rounding."""
    if target == "bool":
        return ~is_subnormal(x)
    if x.dtype.kind == "c" and target not in COMPLEX:
        return np.zeros(x.shape, bool)
    if target in INTEGER:
        low, high = np.iinfo(target).min, np.iinfo(target).max
        fits = [low <= value <= high and value == math.floor(value) for value in x.ravel().tolist()]
        return np.array(fits, bool).reshape(x.shape)
    wide, largest = widen(x), np.finfo(target).max
    real, imag = (~np.isfinite(part) | (abs(part) <= largest) for part in (wide.real, wide.imag))
    return np.asarray(real & imag)


def astype(x: Array, dtype: DType, /, *, copy: bool = True, device: Any = None) -> Expectation:
    target = dtype.name
    if (x.dtype.kind == "c" and target not in ("bool", *COMPLEX)) or not has_fixed_cast(
        x, target
    ).all():
        raise LeftOpen(f"a value is not one that {target} holds")
    values = x.ravel().tolist()
    if target in INTEGER:
        values = list(map(int, values))
    result = np.array(values, target).reshape(x.shape)
    right: Expectation = Exactly(result)
    if result.dtype.kind in "fc":
        exact = widen(x)
        if (rounded := np.isfinite(exact) & (widen(result) != exact)).any():
            # Either neighbour will do: they lie less than eps apart, relative to the value.
            right = Close(exact, np.where(rounded, abs(exact) * np.finfo(target).eps, 0), target)
    return right.needing("" if device is None else "2023.12")


def _cast(f: Function, x: Array, target: str, **keywords: Any) -> Call:
    """A cast of the values that have a fixed result; the others give way to those."""
    if target in INTEGER and x.dtype.kind == "f":
        x = np.asarray(np.trunc(x))
    fixed = has_fixed_cast(x, target)
    others = np.resize(x[fixed] if fixed.any() else np.ones(1, x.dtype), x.shape)
    return f(np.where(fixed, x, others), DType(target), **keywords)


def _targets(dtype: str) -> tuple[str, ...]:
    return ("bool", *COMPLEX) if dtype in COMPLEX else ALL


def _astype_cases(f: Function, fill: Fill) -> Iterator[Call | Case]:
    sources = MOVED(fill.dtype)
    for target in _targets(fill.dtype):
        for source in sources:
            x = source(fill, _DENSE)
            yield _cast(f, fill.sprinkle(x, np.zeros(1, x.dtype), 0.1), target)
    other = {"float32": "int32", "complex64": "complex128", "complex128": "complex64"}
    usual = other.get(fill.dtype, "float32")
    yield from (_cast(f, fill.ordinary(shape), usual) for shape in _SHAPES)
    x, own = fill.ordinary(_DENSE), DType(fill.dtype)
    yield f(x, own, copy=False)
    yield _cast(f, x, usual, copy=False, **on_device(fill))
    yield written(f(x, own), fill)
    yield written(f(x, own, copy=True), fill)
    yield f(telling(fill, fill.dtype), DType("int32" if x.dtype.kind in "fc" else "int8"))


def _astype_drawn(f: Function, draw: Draw) -> Call:
    x = draw.choice(MOVED(draw.dtype))(draw, draw.shape(1, 4, 1))
    return _cast(f, x, draw.choice(_targets(draw.dtype)))


_ASARRAY = record(
    "asarray",
    SECTION,
    _asarray_reference,
    _asarray_cases,
    _asarray_drawn,
    candidates=_smaller_objects,
    own_check=_asarray_check,
    tests_transport=True,
    vocabulary=COPY_VOCABULARY | DEVICE_VOCABULARY | {_BUFFERED},
)
_ASTYPE = record(
    "astype",
    "data types",
    or_written(reference_of(astype)),
    _astype_cases,
    _astype_drawn,
    vocabulary=COPY_VOCABULARY | DEVICE_VOCABULARY,
)

OPS = (_ASARRAY, _ASTYPE)
