"""Calls and values as the code that a user would write."""

import itertools
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from xpmatrix.model.calls import TOGETHER, Array, Call, Constant, DType
from xpmatrix.model.operators import SYMBOLS
from xpmatrix.model.outcome import Named, Opaque
from xpmatrix.model.program import Input, Program, Result

_SHOWN_ELEMENTS = 12
_SHOWN_STEPS = 12
_LONGEST_INLINED = 100
_BUILT_IN = {
    **{name: name for name in ("abs", "bool", "int", "float", "complex", "round", "len", "divmod")},
    "index": "operator.index",
    "iter": "list",
    "array": "np.asarray",
}


class Shown(str):
    """An argument that is text already."""


class Compound(Shown):
    """Such text that needs brackets beside an operator."""


class _Statement(Shown):
    """Such text that changes the first argument of its call."""


Spelling: TypeAlias = Callable[[Call], str | None]
"""The code for a node of a dialect, whose arrays are `Shown`; None leaves it a plain call."""


def show(node: Any) -> str:
    match node:
        case Shown():
            return node
        case np.ndarray():
            return _show_array(node)
        case Constant(values):
            return f"constant({_show_array(values)})"
        case Call():
            return show_program(Program.of(node))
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
            return f"{{{', '.join(f'{key!r}: {show(child)}' for key, child in node.items())}}}"
        case slice():
            ends = (node.start, node.stop, *[node.step] * (node.step is not None))
            return ":".join("" if end is None else show(end) for end in ends)
        case int() if node.bit_length() > 1000:
            return f"<an integer of {node.bit_length()} bits>"
        case np.generic():
            return str(node)
    return "..." if node is Ellipsis else repr(node)


def show_program(program: Program, spelling: Spelling = lambda node: None) -> str:
    """Such as ``x0 = int8(1); y0 = add(x0, x0); y0 * y0``. What is shared or long is named."""
    if [(node.op, len(node.args)) for node in program.nodes] == [(TOGETHER, 1)] and program.inputs:
        # A lone array only goes into the backend and out again.
        return f"asarray({show(program.inputs[0])})"
    changed = {node.args[0] for node in program.nodes if _changes_its_array(node)}
    shared, numbers, tree = program.shared() | changed, itertools.count(), program.is_small_tree()
    steps: list[str] = []

    def named(name: str, text: str, is_shared: bool) -> Shown:
        if not is_shared and (tree or len(text) <= _LONGEST_INLINED):
            return text if isinstance(text, Shown) else Shown(text)
        steps.append(f"{name} = {text}")
        return Shown(name)

    def apply(node: Call) -> str:
        number, text = next(numbers), spelling(node) or _show_call(node)
        if number == len(program.nodes) - 1:
            return text
        if isinstance(text, _Statement):
            steps.append(text)
            return Shown(show(node.args[0]))
        return named(f"y{number}", text, Result(number) in shared)

    inputs = [named(f"x{i}", show(x), Input(i) in shared) for i, x in enumerate(program.inputs)]
    steps.append(program.evaluate(inputs, apply)[-1])
    if len(steps) > _SHOWN_STEPS + 1:
        half = _SHOWN_STEPS // 2
        steps[half:-half] = [f"... {len(steps) - _SHOWN_STEPS} more steps ..."]
    return "; ".join(steps)


def _changes_its_array(node: Call) -> bool:
    name = node.op.rpartition(".")[2].strip("_")
    in_place = name == "setitem" or (name[:1] == "i" and name[1:] in SYMBOLS)
    held = any(isinstance(arg, Input | Result) for arg in node.args[:1])
    return in_place and held and node.op.endswith("__")


def arguments(*args: Any, **keywords: Any) -> str:
    return ", ".join([*map(show, args), *(f"{key}={show(v)}" for key, v in keywords.items())])


def operand(value: Any) -> str:
    text = show(value)
    return f"({text})" if isinstance(text, Compound) or text.startswith("-") else text


def subscript(key: Any) -> str:
    return f"[{show(key)[1:-1] if isinstance(key, tuple) and key else show(key)}]"


def special_method(method: str, *args: Any) -> str | None:
    """``x + y`` for ``__add__``. None for a method that Python has no syntax for."""
    name, (first, *rest) = method.strip("_"), args
    if name in _BUILT_IN:
        return f"{_BUILT_IN[name]}({arguments(*args)})"
    match name, rest:
        case "getitem", [key]:
            return operand(first) + subscript(key)
        case "setitem", [key, value]:
            return _Statement(f"{operand(first)}{subscript(key)} = {show(value)}")
        case _, [] if name in SYMBOLS:
            return Compound(SYMBOLS[name] + operand(first))
        case _, [other] if name in SYMBOLS:
            return Compound(f"{operand(first)} {SYMBOLS[name]} {operand(other)}")
        case _, [other] if name[:1] == "i" and name[1:] in SYMBOLS:
            return _Statement(f"{operand(first)} {SYMBOLS[name[1:]]}= {show(other)}")
        case _, [other] if name[:1] == "r":
            return special_method(name[1:], other, first)
    return None


def _show_call(node: Call) -> str:
    if node.op == TOGETHER:
        return arguments(*node.args)
    name = node.op.rpartition(":")[2]
    if name.startswith(".") and node.args:
        given = f"({arguments(*node.args[1:], **node.kwargs)})" if name.endswith("()") else ""
        return f"{operand(node.args[0])}{name.removesuffix('()')}{given}"
    special = name.startswith("__") and node.args and not node.kwargs
    spelt = special_method(name, *node.args) if special else None
    return spelt or f"{name}({arguments(*node.args, **node.kwargs)})"


def _show_array(array: Array) -> str:
    if not array.size:
        return f"zeros({array.shape}, dtype={array.dtype.name})"
    if array.size <= _SHOWN_ELEMENTS:
        return f"{array.dtype.name}({_nested(array)})"
    head = "".join(f"{element!s}, " for element in array.flat[:3])
    return f"{array.dtype.name}([{head}...], shape={array.shape})"


def _nested(array: Any) -> str:
    if array.ndim == 0:
        return str(array[()] if isinstance(array, np.ndarray) else array)
    return f"[{', '.join(_nested(array[i, ...]) for i in range(len(array)))}]"
