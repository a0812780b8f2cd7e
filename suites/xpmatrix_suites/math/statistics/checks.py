"""Filing some calls under a check of their own, so that a known fault there hides no other."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from xpmatrix.model.call import Call
from xpmatrix.ops.record import Index, Op


def set_apart(op: Op, own_check: Callable[[Call], str]) -> Op:
    """`own_check` gives "" for the usual calls. Shrinking never moves a call in or out."""

    def shrink(call: Call, at: Index) -> Iterator[Call]:
        check = own_check(call)
        return (smaller for smaller in op.simpler(call, at) if own_check(smaller) == check)

    return replace(op, own_check=lambda call: own_check(call) or op.own_check(call), simpler=shrink)
