"""Smaller forms of a failing elementwise call, so that it is filed under what it needs."""

from collections.abc import Iterator

import numpy as np

from xpmatrix.inputs.shrink import shrink_elementwise
from xpmatrix.model.call import Array, Call, arrays_in, with_arrays
from xpmatrix.ops.record import Index
from xpmatrix_suites.math.elementwise.operands import is_array


def shrink(call: Call, at: Index = None) -> Iterator[Call]:
    arrays = arrays_in(call)
    if any(array.size == 0 for array in arrays):
        yield with_arrays(call, [np.ones(1, array.dtype) for array in arrays])
    smaller = (c for c in shrink_elementwise(call, at) if _is_progress(call, c, at))
    if max(array.size for array in arrays) > 1:
        yield from smaller
    yield from _unmixed(call)
    yield from smaller


def _is_progress(call: Call, candidate: Call, at: Index) -> bool:
    before, after = ([array.shape for array in arrays_in(c)] for c in (call, candidate))
    if len(set(after)) > len(set(before)):
        return False
    # A wrong value keeps its inputs: with simpler ones it might show another fault.
    return at is None or before != after or call.kwargs.keys() != candidate.kwargs.keys()


def _unmixed(call: Call) -> Iterator[Call]:
    """The call with positional arrays of the first one's dtype in place of all else."""
    if call.kwargs.keys() == {"min", "max"}:
        yield Call(call.op, (*call.args, call.kwargs["min"], call.kwargs["max"]))
    first = arrays_in(call)[0]
    if all(x is None or (is_array(x) and x.dtype == first.dtype) for x in call.args):
        return
    args: list[Array | None] = []
    for operand in call.args:
        if operand is None:
            args.append(operand)
            continue
        array = operand if is_array(operand) else np.full(first.shape, operand)
        with np.errstate(all="ignore"):
            args.append((array if first.dtype.kind == "c" else array.real).astype(first.dtype))
    yield Call(call.op, tuple(args), call.kwargs)
