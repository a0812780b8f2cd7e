"""General ways to break any function."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks.mutants import formulas
from benchmarks.mutants.calls import Arguments
from benchmarks.mutants.formulas import Function
from benchmarks.mutants.operators import FUNCTION_OF, in_operand_order
from benchmarks.mutants.samples import arrays_of, map_arrays, samples

Change = Callable[[Any], Any]

# The standard fixes the sign of a zero result for these, or they only move their elements.
_SIGNED_ZEROS = """add asin asinh atan atan2 atanh ceil copysign divide expm1 floor floor_divide
log1p multiply pow remainder round sin sinh sqrt tan tanh trunc astype broadcast_to concat
expand_dims flip matrix_transpose moveaxis permute_dims repeat reshape roll squeeze stack take
take_along_axis tile unstack where __getitem__ __setitem__""".split()  # noqa: SIM905
# It leaves their treatment of nan open.
NAN_IS_OPEN = ("sort", "argsort", "argm", "searchsorted", "linalg", "fft", "signbit", "copysign")
_NARROWER = {"float64": "float32", "complex128": "complex64"}
_WIDER = {"float32": "float64", "int8": "int64", "int32": "int64", "bool": "uint8"}
_WIDER |= {"complex64": "complex128"}


@dataclass(frozen=True)
class Mutation:
    pattern: str
    detail: str
    function: Function
    regimes: tuple[str, ...] = ("ordinary",)
    """Where to look for a witness."""
    replaces: bool = False
    """It is a formula of its own, and does not call the right function."""
    calls: Callable[[], Iterable[Arguments]] | None = None
    """Where to look for a witness, in place of the regimes."""
    shows: Callable[[Function, Function, Arguments], bool] | None = None
    """Tells the right function from this one, where comparing their results does not."""
    right: Function | None = None
    """What it departs from, where that is not NumPy's function."""
    dtype: str = ""
    """The only one that it touches."""
    refuses: bool = False
    """Its fault is to raise on a valid call."""


def around(right: Function, before: Change = np.asarray, after: Change = np.asarray) -> Function:
    def changed(*args: Any, **kwargs: Any) -> Any:
        return map_arrays(right(*map_arrays(args, before), **kwargs), after)

    return changed


def _detour(through: dict[str, str]) -> Change:
    def there_and_back(a: Any) -> Any:
        return np.asarray(a).astype(through.get(a.dtype.name, a.dtype)).astype(a.dtype)

    return there_and_back


def _twelve_bits_fewer(a: Any) -> Any:
    if a.dtype != "float32":
        return a
    cut = (np.array(a).view("uint32") & np.uint32(0xFFFFF000)).view("float32")
    return np.where(np.isfinite(a), cut, a)


def spoil_last(a: Any) -> Any:
    spoilt = np.array(a, order="C")
    if spoilt.size:
        last = spoilt.flat[-1]
        spoilt.flat[-1] = not last if a.dtype == bool else last - 1 if abs(last) < 1 else last / 2
    return spoilt


def spoiling(right: Function, condition: Callable[[Arguments], bool]) -> Function:
    def changed(*args: Any, **kwargs: Any) -> Any:
        result = right(*args, **kwargs)
        return map_arrays(result, spoil_last) if condition((args, kwargs)) else result

    return changed


def _when(right: Function, condition: Callable[[Any], bool]) -> Function:
    def changed(*args: Any, **kwargs: Any) -> Any:
        result = right(*args, **kwargs)
        involved = arrays_of(args) or arrays_of(result)
        return map_arrays(result, spoil_last) if any(map(condition, involved)) else result

    return changed


def _ignoring(right: Function, keyword: str) -> Function:
    return lambda *a, **k: right(*a, **{key: value for key, value in k.items() if key != keyword})


def _from_wrong_end(right: Function) -> Function:
    def changed(*args: Any, **kwargs: Any) -> Any:
        for key in ("axis", "axes"):
            if isinstance(kwargs.get(key), int) and kwargs[key] < 0:
                kwargs[key] = -kwargs[key] - 1
        return right(*args, **kwargs)

    return changed


def _changing_input(right: Function) -> Function:
    def changed(*args: Any, **kwargs: Any) -> Any:
        result = map_arrays(right(*args, **kwargs), np.array)
        for array in arrays_of(args)[-1:]:
            if isinstance(array, np.ndarray) and array.flags.writeable:
                array[...] = spoil_last(array)
        return result

    return changed


def _clamped(a: Any) -> Any:
    if a.dtype.kind not in "if" or a.itemsize < 4:
        return a
    return np.where(np.isfinite(a), np.clip(a, 1 - 2**31, 2**31 - 1), a)


def _as_if_contiguous(a: Any) -> Any:
    if not a.ndim or a.strides[-1] != 2 * a.itemsize or a.flags.f_contiguous:
        return a
    return np.lib.stride_tricks.as_strided(a, strides=(*a.strides[:-1], a.itemsize))


def _as_if_c_ordered(a: Any) -> Any:
    return a.ravel("K").reshape(a.shape) if a.ndim and a.flags.f_contiguous else a


def mutations(op: str, right: Function) -> Iterator[Mutation]:
    """Every pattern applied to one op. Those without a witness are dropped later."""
    for detail, after in (("float32", _detour(_NARROWER)), ("12 bits fewer", _twelve_bits_fewer)):
        yield Mutation("lower precision", detail, around(right, after=after))
    through_floats = _detour({"int64": "float64", "uint64": "float64"})
    yield Mutation("integers through floats", "", around(right, through_floats), ("wide",))
    if FUNCTION_OF.get(op, op) in _SIGNED_ZEROS:
        unsigned = around(right, after=lambda a: a + 0.0 if a.dtype.kind == "f" else a)
        yield Mutation("lost sign of zero", "", unsigned, ("zeros",))
    if not op.startswith(NAN_IS_OPEN):
        swallowing = around(right, lambda a: np.where(a != a, np.zeros_like(a), a))
        yield Mutation("swallowed nan", "", swallowing, ("nan",))
    for keyword in sorted({key for _, kwargs in samples(op, "ordinary") for key in kwargs}):
        yield Mutation("ignored keyword", keyword, _ignoring(right, keyword), ("ordinary", "equal"))
    yield Mutation("wrong negative axis", "", _from_wrong_end(right), ("ordinary", "equal"))
    # An assignment has no result.
    if op != "__setitem__":
        widening = around(right, after=lambda a: a.astype(_WIDER.get(a.dtype.name, a.dtype)))
        yield Mutation("wrong result dtype", "", widening)
    yield Mutation("changed input", "", _changing_input(right))
    yield from _conditional(op, right)
    yield from _rewritten(op)


def _conditional(op: str, right: Function) -> Iterator[Mutation]:
    pick = zlib.crc32(op.encode())
    size, rank = (16, 100, 1000, 4096)[pick % 4], (3, 4)[pick // 4 % 2]
    yield Mutation("past a size", str(size), _when(right, lambda a: a.size > size), ("long",))
    yield Mutation("past a rank", str(rank), _when(right, lambda a: a.ndim > rank), ("deep",))
    yield Mutation("past a magnitude", "", around(right, _clamped), ("huge", "wide"))
    # That reorders the elements, and the order of this result is free.
    if op != "unique_values":
        yield Mutation("one layout", "Fortran", around(right, _as_if_c_ordered), ("fortran",))
    yield Mutation("one layout", "strided", around(right, _as_if_contiguous), ("strided",))


def _rewritten(op: str) -> Iterator[Mutation]:
    hard = ("ordinary", "tiny", "large", "huge", "offset", "near one")
    families = (
        ("textbook formula", {"": formulas.TEXTBOOK}, hard),
        ("wrong tie rule", formulas.TIE_RULES, ("ties", "equal")),
        ("unstable sort", formulas.UNSTABLE_SORTS, ("equal", "long")),
        ("missing conjugate", {"": formulas.UNCONJUGATED}, ("ordinary",)),
    )
    for pattern, variants, regimes in families:
        for detail, functions in variants.items():
            if function := functions.get(FUNCTION_OF.get(op, op)):
                yield Mutation(pattern, detail, in_operand_order(op, function), regimes, True)
