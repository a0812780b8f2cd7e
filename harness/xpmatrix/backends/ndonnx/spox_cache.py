"""Remembering what spox works out for a single node.

For each node, each constant included, spox runs ONNX's shape inference twice and opens an
onnxruntime session. That is most of the cost of a call on ndonnx, and the same few nodes recur.
Both steps are pure functions of the node, so the models stay the same, byte for byte.
"""

import functools
import importlib
import importlib.metadata
from collections.abc import Callable
from typing import Any

import numpy as np

TESTED_SPOX = "0.18.2"
"""Any other release runs as it is, only slower."""
_STEPS = ("infer_output_types_onnx", "propagate_values_onnx")
_LARGEST_VALUE = 256
_ENTRIES = 20_000


@functools.cache
def remember_nodes() -> None:
    if importlib.metadata.version("spox") != TESTED_SPOX:
        return
    node = importlib.import_module("spox._standard").StandardNode
    settings = importlib.import_module("spox._value_prop")
    for step in _STEPS:
        setattr(node, step, _remembering(getattr(node, step), settings))


def _remembering(step: Callable[[Any, Any], dict[str, Any]], settings: Any) -> Any:
    known: dict[Any, dict[str, Any]] = {}

    @functools.wraps(step)
    def remembered(node: Any, values: dict[str, Any]) -> dict[str, Any]:
        # The steps are called three times for a node, and its signature costs the most.
        if "_xpmatrix_signature" not in vars(node):
            node._xpmatrix_signature = _signature(node)
        given = [(name, each.value) for name, each in values.items() if each is not None]
        if not node._xpmatrix_signature or not all(_is_small(value) for _, value in given):
            return step(node, values)
        key = (
            settings._VALUE_PROP_BACKEND,
            node._xpmatrix_signature,
            *[(name, value.dtype, value.shape, value.tobytes()) for name, value in given],
        )
        if (result := known.get(key)) is None:
            result = step(node, values)
            if not all(_is_small(part.value) for part in result.values() if hasattr(part, "value")):
                return result
            if len(known) >= _ENTRIES:
                known.clear()
            known[key] = result
        return {name: _fresh(part) for name, part in result.items()}

    return remembered


def _signature(node: Any) -> tuple[Any, ...]:
    """All that a step reads but the inputs' values; nothing for a node not worth remembering."""
    attributes = [each for each in node.attrs.get_fields().values() if each is not None]
    for value in (each.value for each in attributes):
        is_graph = hasattr(value, "requested_results")
        if is_graph or (isinstance(value, np.ndarray) and not _is_small(value)):
            return ()
    inputs = node.inputs.get_var_infos()
    first_use = {id(variable): name for name, variable in reversed(inputs.items())}
    return (
        type(node),
        node.out_variadic,
        *[(name, first_use[id(each)], _text(each.type)) for name, each in inputs.items()],
        *[each._to_onnx().SerializeToString() for each in attributes],
    )


def _text(kind: Any) -> str:
    """Of a type. Remembered nodes share theirs, so most have their text already."""
    if kind is None:
        return ""
    if "_xpmatrix_text" not in vars(kind):
        vars(kind)["_xpmatrix_text"] = repr(kind)
    return str(kind._xpmatrix_text)


def _is_small(value: Any) -> bool:
    if not isinstance(value, np.ndarray) or value.dtype.hasobject or value.dtype.names:
        return False
    return value.nbytes <= _LARGEST_VALUE


def _fresh(part: Any) -> Any:
    """A type is immutable, but a caller may write to the array of a value."""
    if not hasattr(part, "value"):
        return part
    return type(part)(part.type, part.value.copy())
