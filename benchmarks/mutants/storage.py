"""Libraries that hold their arrays otherwise than NumPy: copied, immutable or shared."""

from typing import Any

import numpy as np

from benchmarks.mutants.formulas import Function
from benchmarks.mutants.memory import overlap
from benchmarks.mutants.operators import IN_PLACE, asarray_of
from benchmarks.mutants.samples import map_arrays

VIEWING = """__getitem__ broadcast_arrays broadcast_to expand_dims flip imag matrix_transpose
moveaxis permute_dims real reshape squeeze unstack linalg.diagonal""".split()  # noqa: SIM905
WRITING = sorted(IN_PLACE)


def copying(right: Function) -> Function:
    def copied(*args: Any, **kwargs: Any) -> Any:
        if kwargs.get("copy") is False:
            raise ValueError("a library without views needs a copy")
        return map_arrays(right(*args, **kwargs), np.array)

    return copied


def _frozen(a: Any) -> Any:
    view = np.asarray(a).view()
    view.flags.writeable = False
    return view


def immutable(right: Function) -> Function:
    """Equal results are one array, which nothing can tell from two."""
    last: list[Any] = [None, None]

    def interned(a: Any) -> Any:
        if (key := (a.shape, a.dtype, a.tobytes())) != last[0]:
            last[:] = key, _frozen(np.array(a))
        return last[1]

    def frozen(*args: Any, **kwargs: Any) -> Any:
        result = right(*args, **kwargs)
        if kwargs.get("copy") is False:
            return result
        # `reshape` must avoid a copy where it can.
        return map_arrays(result, _frozen if right is np.reshape else interned)

    return frozen


def _rebinding(op: str) -> Function:
    return lambda x, y: getattr(np.array(x), op)(y)


def _refusing_overlap(op: str) -> Function:
    def method(x: Any, *others: Any) -> Any:
        if any(overlap(x, other) for other in others):
            raise RuntimeError("the operand shares memory with the array that is written to")
        return getattr(np.ndarray, op)(x, *others)

    return method


def _assigning_in_turn(x: Any, key: Any, value: Any) -> None:
    part = np.asarray(x)[key] if isinstance(value, np.ndarray) else None
    if part is not None and overlap(part, value) and part.shape == value.shape:
        for index in np.ndindex(*part.shape):
            part[index] = value[index]
    else:
        np.ndarray.__setitem__(x, key, value)


REBINDING = asarray_of({op: _rebinding(op) for op in WRITING if op != "__setitem__"})
REFUSING_OVERLAP = asarray_of({op: _refusing_overlap(op) for op in WRITING})
ASSIGNING_IN_TURN = asarray_of({"__setitem__": _assigning_in_turn})

VIEWS: dict[str, Function] = {
    "positive": lambda x: x,
    "conj": lambda x: np.conj(x) if np.iscomplexobj(x) else x,
    "meshgrid": lambda *arrays, **keywords: tuple(np.meshgrid(*arrays, copy=False, **keywords)),
    "ceil": lambda x: x if x.dtype.kind in "iu" else np.ceil(x),
}
