"""Python integers that lose their last bits on the way in."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.mutants.calls import ELEMENTWISE_BINARY, Arguments
from benchmarks.mutants.formulas import Function
from benchmarks.mutants.namespace import right_function
from benchmarks.mutants.operators import REFLECTED, function_name, is_operator
from benchmarks.mutants.patterns import Mutation
from benchmarks.mutants.samples import arrays_of, valid

_WIDE = 2**60 + 5


def _forms(op: str, dtype: Any) -> list[Arguments]:
    near, small = 2**60 + np.arange(8, dtype=dtype), np.ones(2, dtype)
    name = function_name(op)
    if name in (*ELEMENTWISE_BINARY, "searchsorted", "isin"):
        pairs = [(near, _WIDE), (near * 2, _WIDE), (_WIDE, near), (small, _WIDE), (_WIDE, small)]
        if name == "pow" or "shift" in name:
            pairs = pairs[-1:]
        pairs = [pair[::-1] if op in REFLECTED else pair for pair in pairs]
        # An operator is a method of its first argument.
        return [(pair, {}) for pair in pairs if not (is_operator(op) and pair[0] is _WIDE)]
    others: dict[str, Arguments] = {
        "where": ((near % 2 == 0, near, _WIDE), {}),
        "clip": ((near,), {"min": _WIDE}),
        "full": (((2,), _WIDE), {"dtype": dtype}),
        "full_like": ((near, _WIDE), {}),
        "arange": ((_WIDE, _WIDE + 3), {"dtype": dtype}),
        "__setitem__": ((near, 0, _WIDE), {}),
    }
    return [others[op]] if op in others else []


def _calls(op: str, dtype: str) -> Iterator[Arguments]:
    """Valid in int64, whose overflow `valid` can tell, and with no result that `dtype` lacks."""
    for signed, own in zip(_forms(op, np.dtype("int64")), _forms(op, np.dtype(dtype)), strict=True):
        for args, kwargs in valid(op, [lambda: signed]):  # noqa: B023
            if dtype == "int64" or np.all(right_function(op)(*args, **kwargs) >= 0):
                yield own


def _is_wide(value: Any) -> bool:
    return type(value) is int and abs(value) > 2**53


def _through_float64(right: Function, dtype: str, *, partner: bool) -> Function:
    limits = np.iinfo(dtype)

    def rounded(value: Any) -> Any:
        if _is_wide(value):
            return min(int(float(value)), limits.max)
        if partner and isinstance(value, np.ndarray) and value.dtype == dtype:
            return value.astype("float64").astype(dtype)
        return value

    def changed(*args: Any, **kwargs: Any) -> Any:
        dtypes = [*(a.dtype for a in arrays_of(args)), np.dtype(kwargs.get("dtype"))]
        if dtype in dtypes and any(map(_is_wide, (*args, *kwargs.values()))):
            return right(*map(rounded, args), **{key: rounded(v) for key, v in kwargs.items()})
        return right(*args, **kwargs)

    return changed


def _with_typed_scalars(right: Function) -> Function:
    return lambda x, value, **kwargs: right(
        x,
        np.asarray(value, x.dtype) if _is_wide(value) and x.dtype.kind in "iu" else value,
        **kwargs,
    )


def mutations(op: str, right: Function) -> Iterator[Mutation]:
    # NumPy's own has this very fault.
    if op == "searchsorted":
        right = _with_typed_scalars(right)
    for dtype in ("int64", "uint64"):
        for detail, partner in (("alone", False), ("with its partner", True)):
            yield Mutation(
                "Python integer through float64",
                f"{detail}, {dtype}",
                _through_float64(right, dtype, partner=partner),
                calls=functools.partial(_calls, op, dtype),
                right=right,
                dtype=dtype,
            )
