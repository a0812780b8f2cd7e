"""Held out: faults of integers, and of values that pass through the wrong dtype."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.mutants.calls import ELEMENTWISE_BINARY, Arguments
from benchmarks.mutants.held_out.pattern import (
    COMPARISONS,
    Call,
    Pattern,
    call,
    checked,
    kind_of,
    on_pairs,
)
from benchmarks.mutants.samples import arrays_of, calls_on, sample_array, samples

_SELECTING = "clip max maximum min minimum sort"
_ORDERING = f"{_SELECTING} {COMPARISONS} argmax argmin argsort searchsorted"
_ACCUMULATING = "cumulative_prod cumulative_sum prod sum trace"
_BINARY = " ".join(name for name in ELEMENTWISE_BINARY if name != "nextafter")


def _as_signed(c: Call) -> Any:
    unsigned, signed = np.dtype(c.detail), c.detail[1:]
    if all(a.dtype != unsigned for a in arrays_of(c.args)):
        return None

    def read(a: Any) -> Any:
        return (
            np.asarray(a, unsigned).view(signed) if np.result_type(a, unsigned) == unsigned else a
        )

    return c.on(read)


def _with_the_top_bit(op: str, dtype: str) -> Iterator[Arguments]:
    top = np.iinfo(dtype).max // 2 + 6
    return on_pairs(op, dtype, ([[top, 3], [2, 1]], [[7, top], [5, 3]]))


def _by_signed_halves(c: Call) -> Any:
    """Without a 64-bit comparison, the high halves decide and then the low ones, here as signed."""
    if np.result_type(*c.operands) != "int64":
        return None

    def key(a: Any) -> Any:
        return np.asarray(a, "int64") ^ 2**31

    return key(c.on(key)) if c.name in _SELECTING.split() else c.on(key)


def _past_31_bits(op: str, _: str) -> Iterator[Arguments]:
    return on_pairs(op, "int64", ([[3 * 10**9, 3], [2, 1]], [[7, 3 * 10**9], [5, 3]]))


def _by_negation(c: Call) -> Any:
    """The least integer of a dtype is its own negative."""
    dtype = np.result_type(*c.operands)
    if dtype.kind != ("i" if c.detail == "signed" else "u"):
        return None
    negated = [-np.asarray(a, dtype) for a in c.args]
    if "sort" in c.name:
        if not c.kwargs.get("descending"):
            return None
        found = c.right(*negated, **c.kwargs | {"descending": False})
    else:
        found = getattr(np, c.name.replace("min", "max"))(*negated, **c.kwargs)
    return found if c.name.startswith("arg") else -found


def _with_the_least(op: str, detail: str) -> Iterator[Arguments]:
    dtype = "int8" if detail == "signed" else "uint8"
    x = np.array([[4, np.iinfo(dtype).min], [2, 1]], dtype)
    # NumPy's own sorts lack `descending`, and so cannot vet this call.
    return iter([call(x, descending=True)]) if "sort" in op else calls_on(op, x, x.T)


def _towards_zero(c: Call) -> Any:
    x, y = (np.asarray(a, c.good.dtype) for a in c.args)
    if (x.dtype.kind == "i") != (c.detail == "integers"):
        return None
    if c.name == "remainder":
        return np.fmod(x, y)
    inexact = c.good << y != x if "shift" in c.name else np.isfinite(y) & (abs(x % y) > 0)
    return np.where(inexact & (c.good < 0), c.good + 1, c.good)


def _with_unlike_signs(op: str, detail: str) -> Iterator[Arguments]:
    return checked(
        op, call(*np.array([[-7, 9], [2, 2]], "int64" if detail == "integers" else "f8"))
    )


def _narrow_accumulator(c: Call) -> Any:
    asked = c.kwargs.get("dtype") is not None
    if asked != (c.detail == "with dtype") or c.x.itemsize >= c.good.itemsize:
        return None
    return c.given(dtype=c.x.dtype) if c.x.dtype.kind != "b" else None


def _near_the_limit(op: str, _: str) -> Iterator[Arguments]:
    return on_pairs(op, "int8", ([[100, 90], [80, 70]],) * 2)


def _in_the_first_dtype(c: Call) -> Any:
    first, *others = arrays_of(c.args[c.name == "where" :])
    kinds = {a.dtype.kind.replace("u", "i") for a in (first, *others)}
    if len(kinds) > 1 or np.result_type(first, *others) == first.dtype:
        return None
    return c.on(lambda a: a.astype(first.dtype) if kind_of(a) not in "b-" else a)


def _with_a_wider_second(op: str, _: str) -> Iterator[Arguments]:
    x = np.array([[101, -3, 9], [2, 1, 50]], "int8")
    for step in (256, 200, -256):
        yield from calls_on(op, x, x.astype("int16") + step)
    yield from calls_on(op, sample_array("float32", "", 1), sample_array("float64", "", 2))


def _through_int64(c: Call) -> Any:
    if c.good.dtype.kind != "f":
        return None
    wide = c.good.astype("float64")
    return np.where(np.isfinite(wide) & (abs(wide) >= 2.0**63), -(2.0**63), wide)


def _past_63_bits(op: str, _: str) -> Iterator[Arguments]:
    return on_pairs(op, "float64", ([1e20, 2.5], [2, 2]))


def _scalars_in_single(c: Call) -> Any:
    def rounded(value: Any) -> Any:
        return float(np.float32(value)) if type(value) is float else value

    return c.right(*map(rounded, c.args), **{k: rounded(v) for k, v in c.kwargs.items()})


def _with_a_python_float(op: str, _: str) -> Iterator[Arguments]:
    x = np.array([0.1, 0.7, 2.3])
    for scalar in (0.1, 0.7):
        own = {
            "where": call(x > 1, x, scalar),
            "clip": call(x, max=scalar),
            "full": call((2,), scalar, dtype=x.dtype),
            "arange": call(scalar, 3, dtype=x.dtype),
        }
        yield from checked(op, own.get(op, call(x, scalar)))
    yield from samples(op, "ordinary")


PATTERNS = (
    Pattern(
        "unsigned read as signed",
        f"{_ORDERING} {_ACCUMULATING} abs astype bitwise_right_shift floor_divide remainder sign",
        _as_signed,
        _with_the_top_bit,
        ("uint8", "uint16", "uint32", "uint64"),
    ),
    Pattern("int64 ordered by signed halves", _ORDERING, _by_signed_halves, _past_31_bits),
    Pattern(
        "order reversed by negation",
        "argmin argsort min minimum sort",
        _by_negation,
        _with_the_least,
        ("signed", "unsigned"),
    ),
    Pattern(
        "quotient rounded towards zero",
        "bitwise_right_shift floor_divide remainder",
        _towards_zero,
        _with_unlike_signs,
        ("integers", "floats"),
    ),
    Pattern(
        "accumulated in the input's dtype",
        _ACCUMULATING,
        _narrow_accumulator,
        _near_the_limit,
        ("by default", "with dtype"),
    ),
    Pattern(
        "computed in the first operand's dtype",
        f"{_BINARY} concat cross isin matmul outer searchsorted solve stack tensordot vecdot where",
        _in_the_first_dtype,
        _with_a_wider_second,
    ),
    Pattern(
        "rounded through int64",
        "ceil floor floor_divide round trunc",
        _through_int64,
        _past_63_bits,
    ),
    Pattern(
        "Python float through float32",
        f"{_BINARY} arange clip fftfreq full full_like linspace rfftfreq searchsorted where",
        _scalars_in_single,
        _with_a_python_float,
    ),
)
