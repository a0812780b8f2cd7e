"""Remembering what spox works out for a single node.

For each node, each constant included, spox runs ONNX's shape inference twice and opens an
onnxruntime session. That is most of the cost of a call on ndonnx, and the same few nodes recur.
Both steps are pure functions of the node, so the models stay the same, byte for byte.
"""

import copy
import functools
import importlib
import importlib.metadata
from collections.abc import Callable
from typing import Any

import numpy as np

_KNOWN_RELEASES = ("0.18.",)
"""Those whose internals were read. Any other runs as it is, only slower."""
_STEPS = ("infer_output_types_onnx", "propagate_values_onnx")
_LARGEST_VALUE = 256
_ENTRIES = 20_000


@functools.cache
def remember_nodes() -> None:
    if importlib.metadata.version("spox").startswith(_KNOWN_RELEASES):
        node = importlib.import_module("spox._standard").StandardNode
        settings = importlib.import_module("spox._value_prop")
        for step in _STEPS:
            setattr(node, step, _remembering(getattr(node, step), settings))


def _remembering(step: Callable[[Any, Any], dict[str, Any]], settings: Any) -> Any:
    known: dict[Any, dict[str, Any]] = {}

    @functools.wraps(step)
    def remembered(node: Any, input_prop_values: dict[str, Any]) -> dict[str, Any]:
        key = _key(node, input_prop_values)
        if key is None:
            return step(node, input_prop_values)
        key = (settings._VALUE_PROP_BACKEND, key)
        if key not in known:
            result = step(node, input_prop_values)
            if not all(_is_small(part.value) for part in result.values() if hasattr(part, "value")):
                return result
            if len(known) >= _ENTRIES:
                known.clear()
            known[key] = result
        return {name: _fresh(part) for name, part in known[key].items()}

    return remembered


def _key(node: Any, values: dict[str, Any]) -> Any:
    """All that a step reads; None for a node that is not worth remembering."""
    given = {name: known.value for name, known in values.items() if known is not None}
    attributes = {name: a for name, a in node.attrs.get_fields().items() if a is not None}
    if next(iter(node.subgraphs), None) is not None or not all(map(_is_small, given.values())):
        return None
    if any(isinstance(a.value, np.ndarray) and not _is_small(a.value) for a in attributes.values()):
        return None
    variables = [*node.inputs.get_var_infos().items(), *node.outputs.get_var_infos().items()]
    first_use = {id(variable): name for name, variable in reversed(variables)}
    return (
        type(node),
        *((name, first_use[id(variable)], repr(variable.type)) for name, variable in variables),
        *(attribute._to_onnx().SerializeToString() for attribute in attributes.values()),
        *((name, value.dtype, value.shape, value.tobytes()) for name, value in given.items()),
    )


def _is_small(value: Any) -> bool:
    if not isinstance(value, np.ndarray) or value.dtype.hasobject or value.dtype.names:
        return False
    return value.nbytes <= _LARGEST_VALUE


def _fresh(part: Any) -> Any:
    """A type is immutable, but a caller may write to the array of a value."""
    if not hasattr(part, "value"):
        return part
    own = copy.copy(part)
    object.__setattr__(own, "value", part.value.copy())
    return own
