"""The line of each probe that a user would write."""

from typing import Any

from xpmatrix.dialects.surface import PROBES
from xpmatrix.dialects.text import applied, filled
from xpmatrix.model import Call

_INFO = "__array_namespace_info__()"
TEMPLATES = {
    "attribute": "xp.{name:name}",
    "buffered": "asarray(np.array({elements}, {dtype}){keywords:more})",
    "capabilities": f"{_INFO}.capabilities()",
    "declared_version": "xp.__array_api_version__",
    "default_device": f"{_INFO}.default_device()",
    "default_dtypes": f"{_INFO}.default_dtypes()",
    "device_equality": "{x}.device == {y}.device",
    "devices": f"{_INFO}.devices()",
    "dtype_equality": "{x}.dtype == xp.{own:name}",
    "export_copies": "{x}.__dlpack__(copy={copy})",
    "export_device": "{x}.__dlpack_device__()",
    "export_elsewhere": "{x}.__dlpack__(dl_device=a_foreign_device)",
    "export_flags": "{x}.__dlpack__(max_version=(1, 0), copy=True)",
    "exported": "np.from_dlpack({x}{keywords:more})",
    "extent": "{x}.{name:name}",
    "failed_import": "from_dlpack(a_producer_that_raises_BufferError)",
    "from_memoryview": "asarray(memoryview(np.array({elements}, {name})), dtype={dtype})",
    "frozen_shape": "{x}.shape[0] = 1",
    "imported": "from_dlpack(np.array({elements}, {dtype}){keywords:more})",
    "in_a_tuple": "type({name:name}({arrays:more}))",
    "index_objects": "{x}{key:key}, with objects that have __index__ for the integers",
    "indexed": "{x}[np.array({key}, {dtype})]",
    "kept_device": "{name:name}({x}{args:more}{keywords:more}).device",
    "kept_form": "x = {x}; x[...] = {value}",
    "lazy_errors": "bool({truth}), float({number})",
    "limit_types": "{name:name}({dtype})",
    "needed_copy": "asarray({source}, dtype={dtype}, copy=False)",
    "own_namespace": "{x}.__array_namespace__()",
    "placement": "{name:name}({args:more}, device=device).device",
    "same_array": "x = {x}; astype(x, {dtype}, copy=False) is x",
    "shared_results": "first = {first}; second = {second}; first[...] = 1",
    "sharing": "{name:name}({source}{args:more}{keywords:more}, copy={copy})",
    "signature": "inspect.signature({name:name})",
    "tour": "{x}.to_device(device)",
    "usable_dtypes": f"{_INFO}.dtypes()",
}


def code(name: str, node: Call) -> str:
    match name, node.args:
        case "buffer", (dtype, bare):
            return f"memoryview(np.zeros(6, {dtype!r}))" if bare else f"np.zeros(6, {dtype!r})"
        case "conversion_error", (method, _, invalid, _):
            return applied(method, invalid)
        case "error_type", (function, _, (args, keywords), _):
            return applied(function, *args, **keywords)
        case "listed_dtypes", _:
            kind = {key: each for key, each in node.kwargs.items() if key == "kind"}
            return applied(f"{_INFO}.dtypes", **kind)
    return filled(TEMPLATES[name], PROBES[name], node).replace("(, ", "(")


def answer(value: Any) -> str:
    """A probe's problems say more than the result beside them."""
    problems = value[0] if isinstance(value, tuple) and value else value
    if not isinstance(problems, list):
        return ""
    sentences = [each[-1] if isinstance(each, tuple) else each for each in problems]
    return "; ".join(sentences) if all(isinstance(each, str) for each in sentences) else ""
