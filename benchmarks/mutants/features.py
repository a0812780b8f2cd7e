"""Faults that show only where two features of a call meet."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks.mutants.calls import ELEMENTWISE_BINARY, FORMS, Arguments, Form
from benchmarks.mutants.formulas import Function
from benchmarks.mutants.memory import has_one_array_twice
from benchmarks.mutants.operators import function_name
from benchmarks.mutants.patterns import NAN_IS_OPEN, Change, Mutation, spoil_last
from benchmarks.mutants.samples import arrays_of, map_arrays, sample_array, samples, valid

_BROADCASTING = (*ELEMENTWISE_BINARY, "where")
# The operands of `nextafter` should have one dtype.
_PROMOTING = (*(name for name in _BROADCASTING if name != "nextafter"), "matmul", "vecdot")
_PROMOTING += ("tensordot", "cross", "outer")
_NARROWER = {"float64": "float32", "int64": "int16"}


@dataclass(frozen=True)
class _Feature:
    has: Callable[[Arguments], bool]
    give: Callable[[Arguments], Arguments] = lambda call: call
    """Gives it to a call."""
    shape: Callable[[tuple[int, ...]], tuple[int, ...]] = tuple
    """Or to the arrays that a call is made from."""
    keyword: str = ""
    ops: tuple[str, ...] = ()
    """If any, the only ones that have it."""


def _some(test: Callable[[Any], Any]) -> Callable[[Arguments], bool]:
    return lambda call: any(test(a) for a in arrays_of(call[0]))


def _each(change: Change) -> Callable[[Arguments], Arguments]:
    return lambda call: (map_arrays(call[0], change), call[1])


def _last(change: Change) -> Callable[[Arguments], Arguments]:
    return lambda call: ((*call[0][:-1], change(call[0][-1])), call[1])


def _keyword(name: str, value: Any, test: Callable[[Any], Any]) -> _Feature:
    return _Feature(
        lambda call: bool(test(call[1].get(name))),
        lambda call: (call[0], call[1] | {name: value}),
        keyword=name,
    )


def _unlike(trait: Callable[[Any], Any]) -> Callable[[Arguments], bool]:
    """The last two arguments are arrays that differ in it."""
    return lambda call: len({trait(a) for a in arrays_of(call[0][-2:])}) > 1


def _with_nan(a: Any) -> Any:
    return np.where(a > 1, np.nan, a) if a.dtype.kind == "f" else a


def _strided(a: Any) -> Any:
    return np.repeat(a, 2, axis=-1)[..., ::2]


_FEATURES = {
    "negative axis": _keyword("axis", -1, lambda axis: isinstance(axis, int) and axis < 0),
    "axis": _keyword("axis", 0, lambda axis: isinstance(axis, int)),
    "several axes": _keyword("axis", (0, 1), lambda axis: type(axis) is tuple and len(axis) > 1),
    "keepdims": _keyword("keepdims", True, bool),
    "dtype": _keyword("dtype", np.dtype("float64"), lambda dtype: dtype is not None),
    "scalar": _Feature(
        lambda call: any(type(a) in (bool, int, float, complex) for a in call[0]),
        _last(lambda a: a.dtype.type(1).item()),
        ops=_BROADCASTING,
    ),
    "promotion": _Feature(
        _unlike(lambda a: a.dtype),
        _last(lambda a: a.astype(_NARROWER[a.dtype.name])),
        ops=_PROMOTING,
    ),
    "broadcast": _Feature(_unlike(np.shape), _last(lambda a: a[..., :1]), ops=_BROADCASTING),
    "one array twice": _Feature(
        has_one_array_twice,
        lambda call: ((*call[0][:-1], call[0][-2]), call[1]),
        ops=_BROADCASTING,
    ),
    "nan": _Feature(_some(lambda a: (a != a).any()), _each(_with_nan)),
    "empty": _Feature(_some(lambda a: not a.size), shape=lambda shape: (0, *shape[1:])),
    "rank 3 or more": _Feature(_some(lambda a: a.ndim > 2), shape=lambda shape: (*shape, 3)),
    "0-d": _Feature(_some(lambda a: not a.ndim), _each(lambda a: np.asarray(a.flat[0]))),
    "Fortran order": _Feature(
        _some(lambda a: a.flags.f_contiguous and not a.flags.c_contiguous), _each(np.asfortranarray)
    ),
    "strided": _Feature(_some(lambda a: not a.flags.forc), _each(_strided)),
}
_PAIRS = (
    ("negative axis", "keepdims"),
    ("several axes", "keepdims"),
    ("negative axis", "rank 3 or more"),
    ("dtype", "axis"),
    ("nan", "axis"),
    ("nan", "scalar"),
    ("nan", "broadcast"),
    ("nan", "one array twice"),
    ("empty", "rank 3 or more"),
    ("empty", "keepdims"),
    ("empty", "scalar"),
    ("empty", "promotion"),
    ("0-d", "scalar"),
    ("0-d", "promotion"),
    ("promotion", "broadcast"),
    ("Fortran order", "axis"),
    ("Fortran order", "promotion"),
    ("strided", "broadcast"),
    ("strided", "scalar"),
)


def _spoilt(a: Any) -> Any:
    if not a.size:
        return a[None]
    nan = a != a
    return np.where(nan, np.zeros_like(a), a) if nan.any() else spoil_last(a)


def _where_both(right: Function, pair: list[_Feature]) -> Function:
    def changed(*args: Any, **kwargs: Any) -> Any:
        result = right(*args, **kwargs)
        met = all(feature.has((args, kwargs)) for feature in pair)
        return map_arrays(result, _spoilt) if met else result

    return changed


def _call(form: Form, dtype: str, pair: list[_Feature]) -> Arguments:
    shape = pair[1].shape(pair[0].shape((3, 4)))
    call = form(*(sample_array(dtype, "ordinary", seed, shape) for seed in (1, 2)))
    return pair[1].give(pair[0].give(call))


def _calls(op: str, pair: list[_Feature]) -> Iterator[Arguments]:
    keywords = {"", *(key for _, kwargs in samples(op, "ordinary") for key in kwargs)}
    if all(feature.keyword in keywords for feature in pair):
        for dtype in ("float64", "complex128", "int64", "bool"):
            yield from valid(op, (functools.partial(_call, f, dtype, pair) for f in FORMS[op]))


def mutations(op: str, right: Function) -> Iterator[Mutation]:
    name = function_name(op)
    for names in _PAIRS:
        pair = [_FEATURES[each] for each in names]
        if "nan" in names and op.startswith(NAN_IS_OPEN):
            continue
        # An assignment has no result whose shape could be wrong.
        if "empty" in names and op == "__setitem__":
            continue
        if all(name in feature.ops for feature in pair if feature.ops):
            calls = functools.partial(_calls, op, pair)
            yield Mutation(" and ".join(names), "", _where_both(right, pair), calls=calls)
