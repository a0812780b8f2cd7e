"""Calls and values as a person reads them."""

from typing import Any

import numpy as np

from xpmatrix.model.call import TOGETHER, Array, Call, DType
from xpmatrix.model.outcome import Named, Opaque

_SHOWN_ELEMENTS = 12


def show(node: Any) -> str:
    match node:
        case np.ndarray():
            return _show_array(node)
        case Call():
            return _show_call(node)
        case DType(name):
            return name
        case Named(fields, values):
            return f"({', '.join(f'{f}={show(v)}' for f, v in zip(fields, values, strict=True))})"
        case Opaque(type_name, text):
            return f"<{type_name}: {text}>"
        case tuple():
            return f"({', '.join(map(show, node))}{',' if len(node) == 1 else ''})"
        case list():
            return f"[{', '.join(map(show, node))}]"
        case dict():
            return f"{{{', '.join(f'{key}: {show(child)}' for key, child in node.items())}}}"
        case slice():
            return ":".join("" if p is None else str(p) for p in (node.start, node.stop, node.step))
        case int() if node.bit_length() > 1000:
            return f"<an integer of {node.bit_length()} bits>"
        case np.generic():
            return str(node)
    return "..." if node is Ellipsis else repr(node)


def _show_call(node: Call) -> str:
    if node.op == TOGETHER:
        return show(node.args)
    name = node.op.rpartition(":")[2]
    parts = [*map(show, node.args), *(f"{key}={show(v)}" for key, v in node.kwargs.items())]
    if name.startswith(".") and parts:
        arguments = f"({', '.join(parts[1:])})" if name.endswith("()") else ""
        return f"{parts[0]}{name.removesuffix('()')}{arguments}"
    return f"{name}({', '.join(parts)})"


def _show_array(array: Array) -> str:
    if 0 < array.size <= _SHOWN_ELEMENTS:
        return f"{array.dtype.name}({_nested(array)})"
    head = "".join(f"{element!s}, " for element in array.flat[:3])
    return f"{array.dtype.name}({f'[{head}...], ' if head else ''}shape={array.shape})"


def _nested(array: Any) -> str:
    if array.ndim == 0:
        return str(array[()] if isinstance(array, np.ndarray) else array)
    return f"[{', '.join(_nested(array[i, ...]) for i in range(len(array)))}]"
