"""The options of any namespace: where its arrays lie, how they are split, and what compiles calls.

Scripts hold the source of the functions that take `xp` or an array, so those stand alone.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from xpmatrix.model import Call, Variant, walk
from xpmatrix.model.program import Input, Program, Result

MOST_CHUNK_SIDE = 10**9
UNEVEN_CHUNKS = Variant("uneven-chunks", "chunks")
CONSTANTS = Variant("constants", "constants", costly=True, min_rank=0)
"""The compiler knows the inputs, and may fold the call."""
_CREATORS = (
    *("arange", "asarray", "empty", "eye", "full", "linspace", "ones", "zeros"),
    *("fft.fftfreq", "fft.rfftfreq"),
)


def find_device(xp: Any, name: str) -> Any:
    """The first listed device that prints as `name` or as one of that kind, such as ``cpu:0``.

    Failing that, the name itself, which many libraries take.
    """
    info, wanted = getattr(xp, "__array_namespace_info__", None), name.casefold()
    for device in info().devices() if info else ():
        text = str(device).casefold()
        if device is not None and (wanted in (text, text.split(":")[0]) or repr(wanted) in text):
            return device
    return name


def move(xp: Any, array: Any, device: Any) -> Any:
    if hasattr(array, "to_device"):
        return array.to_device(device)
    return xp.asarray(array, device=device)


def split(array: Any, side: int) -> Any:
    """In chunks of this side, which grows for a large array: each chunk costs a task."""
    while math.prod(-(-length // side) for length in array.shape) > 32:
        side *= 2
    return array.rechunk(side)


def split_unevenly(array: Any, position: int) -> Any:
    """Up to three axes in up to three chunks, one of a single element. Operands are cut apart."""

    def chunks(length: int) -> tuple[int, ...]:
        sides = [side for side in (1, (length - 1) // 3, length - 1 - (length - 1) // 3) if side]
        return tuple(sides[:: -1 if position % 2 else 1]) if length else (0,)

    return array.rechunk((*array.shape[:-3], *map(chunks, array.shape[-3:])))


def from_bfloat16(xp: Any, array: Any, dtype: Any) -> Any:
    """A library with a bfloat16 of its own may not know that of ml_dtypes, but takes the bits."""
    try:
        return xp.asarray(array, dtype=dtype)
    except TypeError:
        return xp.asarray(array.view("int16")).view(dtype)


def compiled(compiler: Any, compute: Callable[..., Any], *inputs: Any) -> Any:
    """What `compute` returns, under the compiler. Only arrays can leave compiled code."""
    plain = []

    def traced(*inputs: Any) -> Any:
        result = compute(*inputs)
        parts = result if isinstance(result, (tuple, list)) else [result]
        if all(hasattr(part, "shape") and not isinstance(part, type) for part in parts):
            return result
        plain.append(result)
        return ()

    arrays = compiler(traced)(*inputs)
    return plain[0] if plain else arrays


def creating_on(device: Any, program: Program) -> Program:
    """The program with `device` passed wherever it makes an array from no other."""

    def placed(node: Call) -> Call:
        follows = any(isinstance(leaf, Input | Result) for leaf in walk(node))
        if node.op not in _CREATORS or follows or node.kwargs.get("device") is not None:
            return node
        return replace(node, kwargs={**node.kwargs, "device": device})

    return replace(program, nodes=tuple(map(placed, program.nodes)))
