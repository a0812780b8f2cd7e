"""A call of any dialect as the code that a user would write, and its answer as they see it."""

import inspect
import string
from collections.abc import Callable
from typing import Any

from xpmatrix.dialects import load_dialect
from xpmatrix.model import Call
from xpmatrix.model.program import Program
from xpmatrix.model.text import arguments, show, show_program, special_method, subscript


def code_of(call: Call) -> str:
    return show_program(Program.of(call), _spelt)


def answer_of(call: Call, value: Any) -> str:
    worded = getattr(_text_of(call), "answer", None) if call.dialect else None
    return (worded and worded(value)) or show(value)


def _spelt(node: Call) -> str | None:
    return _text_of(node).code(node.op.partition(":")[2], node) if node.dialect else None


def _text_of(node: Call) -> Any:
    return load_dialect(f"{node.dialect}.text")


class _Template(string.Formatter):
    """``{x}`` is a value, ``{x:name}`` a bare name, ``{x:key}`` a subscript, and ``{x:more}``
    any further arguments."""

    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec == "more":
            more = arguments(**value) if isinstance(value, dict) else arguments(*value)
            return more and f", {more}"
        if format_spec == "key":
            return subscript(value)
        return str(value) if format_spec == "name" else show(value)


def filled(template: str, probe: Callable[..., Any], node: Call, given: int = 1) -> str:
    """With the node's arguments by their names in `probe`, which is `given` its first ones."""
    bound = inspect.signature(probe).bind(*[None] * given, *node.args, **node.kwargs)
    bound.apply_defaults()
    return _Template().format(template, **bound.arguments)


def applied(name: str, *args: Any, **keywords: Any) -> str:
    """A call of a function or a special method."""
    spelt = special_method(name, *args) if name.startswith("__") and args else None
    return spelt or f"{name}({arguments(*args, **keywords)})"
