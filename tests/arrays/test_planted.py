"""Planted faults are found by the fixed cases of quick and shrunk; lawful variants pass."""

import collections

import numpy as np
import pytest

from support import computed_in, ignoring, judge, namespace
from xpmatrix.model import codec
from xpmatrix.model.calls import arrays_in

All = collections.namedtuple("All", "values indices inverse_indices counts")


def argsort(x, axis=-1, descending=False, stable=True):
    if not descending:
        return np.argsort(x, axis, stable=True)
    return x.shape[axis] - 1 - np.flip(np.argsort(np.flip(x, axis), axis, stable=True), axis)


def flipped_argsort(x, axis=-1, descending=False, stable=True):
    order = np.argsort(x, axis, stable=True)
    return np.flip(order, axis) if descending else order


def ties_reversed_if_allowed(x, axis=-1, descending=False, stable=True):
    if stable:
        return argsort(x, axis, descending)
    return np.flip(argsort(x, axis, not descending), axis)


def sort_by(key):
    def sort(x, axis=-1, descending=False, stable=True):
        return np.take_along_axis(x, argsort(key(x), axis, descending), axis)

    return sort


def unique_reversed(x):
    values, indices, inverse, counts = np.unique_all(x)
    return All(values[::-1], indices[::-1], np.asarray(len(values) - 1 - inverse), counts[::-1])


def unique_merging_nans(x):
    values, indices, inverse, counts = np.unique(x, True, True, True, equal_nan=True)
    return All(values, indices, inverse.reshape(x.shape), counts)


def unique_with(**changes):
    def unique_all(x):
        right = np.unique_all(x)
        return All(*right)._replace(**{name: change(x, right) for name, change in changes.items()})

    return unique_all


def last_occurrences(x, right):
    return x.size - 1 - np.unique_all(x.ravel()[::-1]).indices


def last_argmax(x, axis=None, keepdims=False):
    length = x.size if axis is None else x.shape[axis]
    return length - 1 - np.argmax(np.flip(x, axis), axis, keepdims=keepdims)


def running_arange(*args, **kwargs):
    right = np.arange(*args, **kwargs)
    if len(right) < 2:
        return right
    return np.cumsum(np.r_[right[:1], np.full_like(right[1:], right[1] - right[0])])


def past(size, function):
    def faulty(x, *args, **kwargs):
        result = np.array(function(x, *args, **kwargs))
        if x.size > size:
            result.flat[-1] += 1
        return result

    return faulty


def with_single_precision(function):
    return lambda *args, **kwargs: computed_in("float32", np.asarray)(function(*args, **kwargs))


FAULTS = [
    ("arange", "float64", with_single_precision(np.arange), "ordinary"),
    ("linspace", "float64", with_single_precision(np.linspace), "ordinary"),
    ("linspace", "complex64", ignoring(np.linspace, "endpoint"), "keywords"),
    ("eye", "int8", ignoring(np.eye, "k"), "keywords"),
    ("full", "float32", lambda *a, **k: np.full(*a, **k) + 0, "special"),
    ("ones", "float64", lambda shape, dtype="float32", **k: np.ones(shape, dtype), "keywords"),
    ("zeros_like", "float32", lambda x, dtype=None, **k: np.asarray(x * 0, dtype), "special"),
    ("tril", "float64", lambda x, k=0: x * np.tri(*x.shape[-2:], k), "special"),
    ("meshgrid", "int16", ignoring(np.meshgrid, "indexing"), "keywords"),
    ("astype", "int64", lambda x, d, **k: x.astype(float).astype(d), "extreme"),
    ("astype", "bool", lambda x, d, **k: x.astype(d, copy=False), "keywords"),
    ("can_cast", "int16", lambda a, b: np.can_cast(a, b, "same_kind"), "ordinary"),
    ("result_type", "int8", lambda *a: np.result_type(a[0]), "promotion"),
    ("finfo", "float32", lambda _: np.finfo(np.float64), "ordinary"),
    ("reshape", "int32", ignoring(np.reshape, "copy"), "keywords"),
    ("flip", "uint64", computed_in("float64", np.flip), "extreme"),
    ("flip", "int8", past(8000, np.flip), "ordinary"),
    ("roll", "bool", ignoring(np.roll, "axis"), "keywords"),
    ("stack", "int8", lambda xs, axis=0: np.stack(xs, abs(axis)), "keywords"),
    ("concat", "int8", lambda xs, axis=0: np.concat(xs, axis).astype(xs[0].dtype), "promotion"),
    ("squeeze", "int8", lambda x, axis: np.squeeze(x), "keywords"),
    ("matrix_transpose", "complex64", lambda x: x.mT.conj(), "ordinary"),
    ("broadcast_to", "int8", lambda x, shape: x + np.zeros(shape, x.dtype), "errors"),
    ("take", "int8", lambda x, i, axis=None: np.take(x, i, axis, mode="clip"), "negative-index"),
    ("argmax", "float32", last_argmax, "ordinary"),
    ("argmin", "uint64", lambda x, **k: np.argmin(x).astype("int32"), "ordinary"),
    ("argmax", "int64", lambda x, **k: np.argmax(x.astype(float), **k), "extreme"),
    ("nonzero", "complex64", lambda x: np.nonzero(x.real), "ordinary"),
    ("searchsorted", "int8", ignoring(np.searchsorted, "side"), "keywords"),
    ("where", "float32", lambda c, a, b: np.where(c, a + 0, b), "special"),
    ("isin", "int64", lambda a, b, **k: np.isin(a * 1.0, b * 1.0, **k), "extreme"),
    ("unique_values", "float32", lambda x: np.unique(x[x == x]), "special"),
    ("unique_values", "int8", lambda x: np.sort(x, None), "ordinary"),
    ("unique_all", "int8", unique_with(indices=last_occurrences), "ordinary"),
    ("unique_all", "int8", unique_with(counts=lambda x, r: r.counts[::-1]), "ordinary"),
    ("unique_all", "int8", unique_with(inverse_indices=lambda x, r: x.astype(int)), "ordinary"),
    ("argsort", "uint8", flipped_argsort, "keywords"),
    ("sort", "float64", sort_by(np.float32), "ordinary"),
    ("sort", "float32", lambda x, **k: sort_by(np.asarray)(x, **k) + 0, "special"),
]
LAWFUL = [
    ("argsort", "float32", ties_reversed_if_allowed),
    ("sort", "float64", sort_by(lambda x: np.where(x == 0, np.copysign(5e-324, x), x))),
    ("unique_all", "complex64", unique_reversed),
    ("unique_all", "float32", unique_merging_nans),
    ("argmax", "float32", lambda x, **k: np.argmax(np.where(x == x, x, -np.inf), **k)),
    ("arange", "float32", running_arange),
    ("empty", "int8", lambda shape, **k: np.full(shape, 7, **k)),
    ("can_cast", "int8", lambda a, b: np.can_cast(a, b) and np.dtype(b).kind == "i"),
    ("flip", "float32", lambda x, **k: np.flip(np.where(abs(x) < 2.0**-126, x * 0, x), **k)),
]


@pytest.mark.parametrize(("op", "dtype", "faulty", "check"), FAULTS, ids=[f[0] for f in FAULTS])
def test_a_planted_fault_is_found_by_the_fixed_cases(op, dtype, faulty, check):
    cell = judge(op, dtype, namespace(**{op: faulty}), cases=0, api_version="2025.12")
    assert cell.checks[check].red, cell.checks


@pytest.mark.parametrize(("op", "dtype", "variant"), LAWFUL, ids=[v[0] for v in LAWFUL])
def test_a_lawful_variant_passes(op, dtype, variant):
    cell = judge(op, dtype, namespace(**{op: variant}), profile="default", cases=6)
    assert cell.verdict == "pass", cell.findings


@pytest.mark.parametrize(
    ("op", "fewest"), [("reshape", 3), ("take", 4), ("repeat", 3), ("broadcast_to", 3)]
)
def test_arguments_shrink_along_with_their_array(op, fewest):
    cell = judge(op, "int32", namespace(**{op: past(2, getattr(np, op))}), cases=0)
    example = next(f.example for f in cell.findings if f.check == "ordinary")
    assert sum(array.size for array in arrays_in(codec.decode(example.call))) == fewest


def test_asarray_must_infer_the_dtype_of_a_buffer():
    class Own(np.ndarray):
        pass

    def asarray(obj, dtype=None, **keywords):
        foreign = type(obj) is np.ndarray and dtype is None
        return np.asarray(obj.tolist() if foreign else obj, dtype, **keywords).view(Own)

    def view(x, shape):
        return np.broadcast_to(x, shape, subok=True)

    cell = judge("asarray", "float32", namespace(asarray=asarray, broadcast_to=view), cases=0)
    assert [(f.check, f.kind) for f in cell.findings] == [("foreign", "dtype")]


def test_a_key_shrinks_along_with_its_array():
    class Unreversed(np.ndarray):
        def __getitem__(self, key):
            backwards = isinstance(key, slice) and key.step == -1
            result = np.asarray(self)[key]
            return result[::-1] if backwards else result

    def asarray(*args, **kwargs):
        return np.asarray(*args, **kwargs).view(Unreversed)

    cell = judge("__getitem__", "int32", namespace(asarray=asarray), cases=0)
    (x,) = arrays_in(codec.decode(cell.findings[0].example.call))
    assert (cell.verdict, x.size) == ("wrong", 2)
