"""Tracing ndonnx's slowest functions once for each type of operands.

Each takes hundreds of spox nodes and a model of its own, which is most of the cost of a graph.
ndonnx traces them on placeholders itself, so what it builds does not follow the operands' values.
"""

import functools
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from xpmatrix.backends.evaluation import Library, resolve
from xpmatrix.model import Call

TESTED_NDONNX = "0.23.1"
"""In another release these functions may read the values of a constant."""
_SLOW = ("matmul", "__matmul__", "max", "min")
_KEPT = 1024


@dataclass(frozen=True)
class _Operand:
    dtype: Any
    shape: tuple[int | str | None, ...]


def resolve_traced(node: Call, library: Library) -> Any:
    """As `resolve`, but a slow function inlines what it built before."""
    function, xp = resolve(node, library), library.xp
    if node.op not in _SLOW or not all(map(library.is_array, node.args)):
        return function
    variables = [array.unwrap_spox() for array in node.args]
    operands = tuple(
        _Operand(array.dtype, variable.unwrap_tensor().shape)
        for array, variable in zip(node.args, variables, strict=True)
    )
    keywords = tuple(node.kwargs.items())
    plain = all(isinstance(value, int | tuple | None) for _, value in keywords)
    # On constants alone ndonnx also computes the result.
    if not plain or all(map(_is_constant, node.args)):
        return function
    if not (inlined := _traced(xp, function, operands, keywords)):
        return function
    return lambda *args, **kwargs: xp.asarray(inlined(*variables)["y"])


def _is_constant(array: Any) -> bool:
    try:
        array.unwrap_numpy()
    except ValueError:
        return False
    return True


@functools.lru_cache(maxsize=_KEPT)
def _traced(
    xp: Any, function: Any, operands: tuple[_Operand, ...], keywords: tuple[tuple[str, Any], ...]
) -> Callable[..., dict[str, Any]] | None:
    """None where only a call of the function shows all that it does, such as a warning."""
    import spox

    arguments = [xp.argument(shape=each.shape, dtype=each.dtype) for each in operands]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        try:
            result = function(*arguments, **dict(keywords))
            model = xp.build({f"x{i}": x for i, x in enumerate(arguments)}, {"y": result})
        except Exception:
            return None
    # The build ends in an Identity, which would stand between this op and the next.
    *nodes, identity = model.graph.node
    if not nodes or nodes[-1].output != identity.input:
        return None
    nodes[-1].output[0] = "y"
    del model.graph.node[-1]
    inlined = spox.inline(model)
    # Inlining forgets the names of dimensions.
    again = inlined(*(x.unwrap_spox() for x in arguments))["y"]
    return inlined if again.type == result.unwrap_spox().type else None
