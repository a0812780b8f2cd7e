"""Shrinking calls whose arguments must fit their arrays."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from xpmatrix.inputs.shrink import shrink_arrays
from xpmatrix.model.call import TOGETHER, Array, Call, arrays_in, map_leaves, with_arrays
from xpmatrix.ops.checks import value_class
from xpmatrix.ops.record import Index
from xpmatrix.ops.reference import Reference
from xpmatrix.oracle.expectation import Raises

Candidates = Callable[[Call], Iterable[Call]]
Refit = Callable[[Call], Call]
"""Mends the arguments of a call whose arrays were cut."""


def with_args(call: Call, *args: Any) -> Call:
    return Call(call.op, args, call.kwargs)


def smaller_arrays(call: Call) -> Iterator[Call]:
    """Plain values come first: a short search must still end under the right check."""
    arrays = arrays_in(call)
    if value_class(arrays):
        yield with_arrays(call, [_plain(a) if value_class([a]) else a for a in arrays])
    yield from shrink_arrays(call)


def _plain(array: Array) -> Array:
    """Small whole values with the same ties and, as far as they reach, the same order."""
    ranks = np.unique(array.ravel(), return_inverse=True)[1]
    return (ranks % 97 + 1).astype(array.dtype).reshape(array.shape)


def refitting(refit: Refit) -> Candidates:
    def candidates(call: Call) -> Iterator[Call]:
        for candidate in smaller_arrays(call):
            # Some cuts leave nothing that could be mended, such as an axis that is gone.
            with contextlib.suppress(Exception):
                candidate = refit(candidate)
            yield candidate

    return candidates


def shrinker(
    reference: Reference, candidates: Candidates
) -> Callable[[Call, Index], Iterator[Call]]:
    """Keeps to valid calls, so that a wrong value never turns into a missing error."""

    def is_valid(call: Call) -> bool:
        try:
            with np.errstate(all="ignore"):
                return not isinstance(reference(call), Raises)
        except Exception:
            return False

    def shrink(call: Call, at: Index = None) -> Iterator[Call]:
        if call.op == TOGETHER:
            half = len(call.args) // 2
            for part in filter(None, (call.args[:half], call.args[half:])):
                yield part[0] if len(part) == 1 else Call(TOGETHER, part)
        elif is_valid(call):
            seen = {_fingerprint(call)}
            for candidate in candidates(call):
                if (mark := _fingerprint(candidate)) not in seen and is_valid(candidate):
                    yield candidate
                seen.add(mark)

    return shrink


def _fingerprint(call: Call) -> str:
    def plain(leaf: Any) -> Any:
        return (leaf.shape, hash(leaf.tobytes())) if isinstance(leaf, np.ndarray) else leaf

    return repr(map_leaves(call, plain))
