"""Calls and values as a person reads them."""

import itertools
from typing import Any

import numpy as np

from xpmatrix.model.calls import TOGETHER, Array, Call, Constant, DType
from xpmatrix.model.outcome import Named, Opaque
from xpmatrix.model.program import Input, Program, Result

_SHOWN_ELEMENTS = 12
_SHOWN_STEPS = 12
_LONGEST_INLINED = 100


class _Shown(str):
    """An argument that is text already."""


def show(node: Any) -> str:
    match node:
        case _Shown():
            return node
        case np.ndarray():
            return _show_array(node)
        case Constant(values):
            return f"constant({_show_array(values)})"
        case Call():
            program = Program.of(node)
            return _show_call(node) if program.is_small_tree() else _show_steps(program)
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


def _show_steps(program: Program) -> str:
    """Such as ``x0 = int8(1); y0 = add(x0, x0); add(y0, y0)``. What is shared or long is named."""
    shared, numbers = program.shared(), itertools.count()
    steps: list[str] = []

    def named(name: str, text: str, is_shared: bool) -> _Shown:
        if not is_shared and len(text) <= _LONGEST_INLINED:
            return _Shown(text)
        steps.append(f"{name} = {text}")
        return _Shown(name)

    def apply(node: Call) -> str:
        number, text = next(numbers), _show_call(node)
        is_last = number == len(program.nodes) - 1
        return text if is_last else named(f"y{number}", text, Result(number) in shared)

    inputs = [named(f"x{i}", show(x), Input(i) in shared) for i, x in enumerate(program.inputs)]
    steps.append(program.evaluate(inputs, apply)[-1])
    if len(steps) > _SHOWN_STEPS + 1:
        half = _SHOWN_STEPS // 2
        steps[half:-half] = [f"... {len(steps) - _SHOWN_STEPS} more steps ..."]
    return "; ".join(steps)


def _show_call(node: Call) -> str:
    if node.op == TOGETHER:
        # A lone array only goes into the backend and out again.
        alone = len(node.args) == 1 and isinstance(node.args[0], np.ndarray)
        return f"asarray({show(node.args[0])})" if alone else show(node.args)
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
