"""Running a call on an adapter, for repro scripts. Users keep those, so these names must stay."""

import collections
from typing import Any

from xpmatrix.backends.base import Backend
from xpmatrix.model import Answer, Array, Call, Constant, DType, Named, arrays_in, call, map_leaves
from xpmatrix.model.program import Program
from xpmatrix.worker.service import Execute, handle

__all__ = ["Constant", "DType", "call", "replay"]


def replay(
    adapter: Backend, asked: Call, variant: str = "", declared: bool = False
) -> tuple[Any, dict[int, Array]]:
    """The result in NumPy arrays, and the inputs that were changed. Raises if there is none.

    With `declared`, the result must have the dtypes and shapes that a lazy backend announced.
    """
    outcome = handle(adapter, Execute(Program.of(asked), variant))
    if not isinstance(outcome, Answer):
        raise RuntimeError(str(outcome))
    result = map_leaves(outcome.value, _as_namedtuple)
    announced = outcome.declared if declared else ()
    for (dtype, shape), array in zip(announced, arrays_in(result), strict=False):
        assert dtype in ("", array.dtype.name), f"declared {dtype}"
        assert len(shape) == array.ndim, f"declared {shape}"
        sides = zip(shape, array.shape, strict=True)
        assert all(side in (None, real) for side, real in sides), f"declared {shape}"
    return result, outcome.changed


def _as_namedtuple(leaf: Any) -> Any:
    if not isinstance(leaf, Named):
        return leaf
    make: Any = collections.namedtuple
    return make("Result", leaf.fields, rename=True)(*map_leaves(leaf.values, _as_namedtuple))
