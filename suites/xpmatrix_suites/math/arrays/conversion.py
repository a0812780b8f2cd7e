"""`asarray` and `astype`: the same values, as an array of some dtype."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import ALL, COMPLEX, promote
from xpmatrix.inputs import Fill, large, shrink
from xpmatrix.model import Array, Call, DType, Shape, call, dtype_info
from xpmatrix.ops import Case, Cost, LeftOpen, ShouldRaise, declare, refusable, require
from xpmatrix.ops.argument import ABSENT, Chooser, Features, Given
from xpmatrix.ops.checks import value_class
from xpmatrix.ops.kinds import Choice, Data, blank, is_array, keyword, partner_dtypes
from xpmatrix.oracle import Close, Exactly, Expectation, is_subnormal, widen
from xpmatrix.oracle.carry import cast
from xpmatrix.oracle.expectation import Raises
from .copies import buffer, copying, shared, sharing, written
from .large import form, moving
from .probed import SIZE, Obeys, RaisesRightly, on_its_device, probe, raising, rule, sample, staying
from .rules import promoting_to
from .scalars import DEVICE, INFERRED, held, in_dtype
from .values import mixed_values

_BUFFERED = "surface:buffered"
_LARGE_SHAPES = (large.line, large.matrix)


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


class _Object(Data):
    """An array, or nested sequences. Those need a `dtype` where it would not be inferred."""

    def choose(self, chooser: Chooser, given: Given) -> Any:
        dtype, x = chooser.dtype, super().choose(chooser, given)
        narrower = promoting_to(dtype)
        sources = {"own": [dtype], "narrower": narrower[::-1] * (self._form(chooser) is np.asarray)}
        source = chooser.choose("source", sources)
        if source != dtype or (self._form(chooser) is not np.asarray and dtype not in INFERRED):
            given["dtype"] = DType(dtype)
        return blank(x.shape, source)

    def _form(self, chooser: Chooser) -> Any:
        forms: Features[Any] = {"array": [np.asarray], "sequence": [list, tuple]}
        return chooser.choose(self.name, forms)

    def fill(self, chooser: Chooser, given: Given) -> Any:
        x, form = super().fill(chooser, given), self._form(chooser)
        return x if form is np.asarray else form(x.tolist()) if x.ndim else x.item()

    def seen(self, value: Any) -> Any:
        return np.asarray(value)

    def check(self, given: Given) -> str:
        obj, dtype = given[self.name], given.get("dtype")
        if not is_array(obj):
            return value_class([np.array(obj, dtype and dtype.name)])
        return "" if not dtype else "keywords" if obj.dtype == dtype.name else "promotion"

    def simpler(self, given: Given) -> Iterator[Given]:
        """The reducer sees no array in nested sequences."""
        if not is_array(obj := given[self.name]):
            x = [np.array(obj, given.get("dtype") and given["dtype"].name)]
            for (simpler,) in (*shrink.smaller_shapes(x), *shrink.simpler_values(x)):
                yield given | {self.name: simpler.tolist()}


def _hard_objects(fill: Fill) -> Iterator[Case]:
    dtype, x = DType(fill.dtype), fill.ordinary(3)
    yield written(call("asarray", x, copy=True), fill)
    # The buffer protocol has no code for bfloat16.
    for keywords in ({}, {"device": call(".device", x)}) if fill.dtype != "bfloat16" else ():
        yield Case(call(_BUFFERED, x.tolist(), fill.dtype, **keywords), "foreign")
    if fill.dtype in INFERRED:
        lower = [True, 2, 0.5, 1j][: len(INFERRED) - INFERRED.index(fill.dtype)]
        yield from (Case(call("asarray", obj), "scalar") for obj in (lower[-1], lower, lower[::-1]))
    if fill.dtype in ("int64", "uint64"):
        # A double would round these.
        wide = 2**60 + 5 if fill.dtype == "int64" else 2**63 + 5
        yield from (Case(call("asarray", obj, dtype=dtype), "scalar") for obj in (wide, [1, wide]))
    if fill.dtype == "int64":
        yield Case(call("asarray", 2**60 + 5), "scalar")
    if dtype_info(x).floating:
        yield Case(call("asarray", [1, -2], dtype=dtype), "scalar")
    for other in partner_dtypes(fill.dtype, ALL)["narrower"][-1:]:
        yield Case(call("asarray", fill.ordinary(3, other), dtype=dtype, copy=False))
    yield from _rules_of_asarray(fill)


def _from_memoryview(elements: list[Any], name: str, dtype: DType) -> Expectation:
    right = Exactly(np.array(elements, name))
    right.foreign_operand = True
    return right


def _rules_of_asarray(fill: Fill) -> Iterator[Case]:
    name, dtype, x = fill.dtype, DType(fill.dtype), sample(fill.dtype)
    yield from shared(call("asarray", x), False, None)
    yield from shared(call("asarray", x, dtype=dtype), True, False)
    yield from (staying(call("asarray", x, **copy)) for copy in ({}, {"copy": True}))
    if name == "bfloat16":
        return
    if not dtype_info(x).half:
        yield Case(probe("from_memoryview", x.ravel().tolist(), name, dtype), "buffer")
    for source in (buffer(name), buffer(name, bare=True)):
        yield from shared(call("asarray", source), True)
        yield from shared(call("asarray", source, dtype=dtype), True, False, None)
    yield raising(
        "ValueError", call("asarray", buffer(name)), call("asarray", buffer(name), copy=False)
    )
    others = partner_dtypes(name, ALL)
    promotions = [*((o, name) for o in others["narrower"]), *((name, o) for o in others["wider"])]
    for narrow, wide in promotions[:1]:
        for given in (sample(narrow), buffer(narrow)):
            yield Case(probe("needed_copy", given, DType(wide)), "copy-false")


def has_fixed_cast(x: Array, target: str) -> Array:
    """The elements whose cast the standard fixes, but for the direction of rounding."""
    info = dtype_info(target)
    if info.boolean:
        return ~is_subnormal(x)
    if dtype_info(x).complex and not info.complex:
        return np.zeros(x.shape, bool)
    if info.integer:
        low, high = info.limits.min, info.limits.max
        fits = [low <= value <= high and value == math.floor(value) for value in x.ravel().tolist()]
        return np.array(fits, bool).reshape(x.shape)
    wide, largest = widen(x), info.limits.max
    real, imag = (~np.isfinite(part) | (abs(part) <= largest) for part in (wide.real, wide.imag))
    return np.asarray(real & imag)


def astype(x: Array, dtype: DType, /, *, copy: bool = True, device: Any = None) -> Expectation:
    target = dtype_info(dtype.name)
    if dtype_info(x).complex and target.numeric and not target.complex:
        raise ShouldRaise("the cast drops the imaginary part")
    if not has_fixed_cast(x, target.name).all():
        raise LeftOpen(f"a value is not one that {target.name} holds")
    values = x.ravel().tolist()
    result = np.array(list(map(int, values)) if target.integer else values, target.dtype)
    right: Expectation = Exactly(result := result.reshape(x.shape), sources=[x])
    if target.floating:
        exact = widen(x)
        if (rounded := np.isfinite(exact) & (widen(result) != exact)).any():
            # Either neighbour will do: they lie less than eps apart, relative to the value.
            right = Close(exact, np.where(rounded, abs(exact) * target.limits.eps, 0), target.name)
    return right.needing("" if device is None else "2023.12")


def _castable(fill: Fill, made: Call) -> Call:
    """The values that have a fixed result, and zeros; the others give way to those."""
    x, target = made.args
    x = fill.sprinkle(x, np.zeros(1, x.dtype), 0.1)
    if dtype_info(target.name).integer and dtype_info(x).real_floating:
        x = np.asarray(np.trunc(x))
    fixed = has_fixed_cast(x, target.name)
    others = np.resize(x[fixed] if fixed.any() else np.ones(1, x.dtype), x.shape)
    return Call(made.op, (np.where(fixed, x, others), target), made.kwargs)


def _targets(dtype: str, given: Given) -> Features[DType]:
    """The first is one that nearly every backend has."""
    names = (*COMPLEX, "bool") if dtype in COMPLEX else ("float32", "int32", *ALL)
    return {name: [DType(name)] for name in sorted(names, key=lambda name: name == dtype)}


def _hard_casts(fill: Fill) -> Iterator[Call | Case]:
    x, own = fill.ordinary((7, 8)), DType(fill.dtype)
    yield from (written(call("astype", x, own, **copy), fill) for copy in ({}, {"copy": True}))
    narrow = DType("int32" if dtype_info(x).floating else "int8")
    yield call("astype", mixed_values(fill, fill.dtype), narrow)
    if dtype_info(x).half:
        yield from _casts_to_half(fill)
    yield from _rules_of_astype(fill)


def _rules_of_astype(fill: Fill) -> Iterator[Case]:
    x, own = sample(fill.dtype), DType(fill.dtype)
    yield Case(probe("same_array", x, own), "copy-false")
    yield from (staying(call("astype", x, target)) for target in (own, DType("bool")))
    if dtype_info(x).integer:
        # The bits would serve as they are, and still the array must be a new one.
        twin = DType(own.name[1:] if own.name[0] == "u" else f"u{own.name}")
        small = np.arange(SIZE, dtype=own.name)
        yield written(call("astype", small, twin, copy=False), fill, "copy-false")


def _casts_to_half(fill: Fill) -> Iterator[Call | Case]:
    own = DType(fill.dtype)
    # The cell of an extension holds the casts to it as well.
    for source in ("float32", "float64", "int32", "uint8", "bool"):
        for values in (fill.ordinary(200, source), mixed_values(fill, source, (200,))):
            yield call("astype", values[has_fixed_cast(values, fill.dtype)], own)
    every = np.arange(2**16, dtype="uint16").view(fill.dtype)
    yield Case(call("astype", every, DType("float32")), cost=Cost.EXTRA)


def _large_casts(fill: Fill, size: int) -> Iterator[Call]:
    (target,), *_ = _targets(fill.dtype, {}).values()
    period = _castable(fill, call("astype", fill.ordinary(large.PERIOD), target)).args[0]
    yield from (call("astype", large.cycled(period, s(size)), target) for s in _LARGE_SHAPES)


_ASARRAY = declare(
    "asarray",
    {
        **copying(asarray),
        _BUFFERED: lambda *given, **_: Exactly(np.array(*given)),
        **rule("from_memoryview", _from_memoryview),
        **sharing(),
        **on_its_device(),
        **rule("needed_copy", lambda *_: RaisesRightly(Obeys())),
        **rule("error_type", lambda *_: RaisesRightly(Obeys())),
    },
    Choice("dtype", lambda dtype, _: {"default": [ABSENT], "given": [DType(dtype)]}, required=True),
    _Object("obj"),
    DEVICE,
    keyword("copy", None, True, False),
    section="creation",
    sweep=_hard_objects,
    large=moving("asarray", form(large.matrix, copy=True)),
    tests_transport=True,
)
_ASTYPE = declare(
    "astype",
    {**copying(astype), **on_its_device("2023.12"), **rule("same_array", lambda *_: Obeys())},
    Data(),
    Choice("dtype", _targets, passed="position"),
    keyword("copy", True, False),
    DEVICE,
    section="data types",
    constrain=_castable,
    sweep=_hard_casts,
    large=_large_casts,
    carry=cast,
    batched=True,
)
OPS = (_ASARRAY, _ASTYPE)
