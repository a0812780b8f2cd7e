"""A script in the making, and calls and values as Python source.

Whatever comes from a results file enters a script as a literal, or as a name that was checked.
"""

import base64
import importlib
import inspect
import keyword
import math
import textwrap
import zlib
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

from xpmatrix.model.call import TOGETHER, Array, Call, DType, arrays_in
from xpmatrix.model.dtype import storage_name
from xpmatrix.model.results import Cell, Finding
from xpmatrix.model.wanted import Wanted

LAZY_ANNOTATIONS = "from __future__ import annotations"
"""Lets a script hold a copied function without the imports of its annotations."""
NUMPY_AS_BACKEND = "xp = np\nfetch = np.asarray"

_LISTED_ELEMENTS = 64
_INFIX = {
    "add": "+",
    "sub": "-",
    "mul": "*",
    "truediv": "/",
    "floordiv": "//",
    "mod": "%",
    "pow": "**",
    "matmul": "@",
    "and": "&",
    "or": "|",
    "xor": "^",
    "lshift": "<<",
    "rshift": ">>",
    "lt": "<",
    "le": "<=",
    "gt": ">",
    "ge": ">=",
    "eq": "==",
    "ne": "!=",
}
_PREFIX = {"neg": "-", "pos": "+", "invert": "~"}
_BUILT_IN = ("abs", "bool", "int", "float", "complex")


class NoScript(Exception):
    """Why a finding has no script."""


class Script:
    def __init__(self, cell: Cell, finding: Finding, call: Call, wanted: Wanted) -> None:
        self.cell, self.finding, self.call, self.wanted = cell, finding, call, wanted
        self.inputs = arrays_in(call)
        self.imports = {"import numpy as np"}
        self.helpers: dict[str, None] = {}

    def need(self, source: str) -> None:
        """Add an import line, or a block such as a function, once."""
        source = textwrap.dedent(source).strip()
        if source.startswith(("import ", "from ")) and "\n" not in source:
            self.imports.add(source)
        else:
            self.helpers[source] = None

    def copy(self, function: Callable[..., Any], for_annotations: str = LAZY_ANNOTATIONS) -> str:
        """Add the source of a function that the worker ran, and give its name."""
        self.need(for_annotations)
        self.need(inspect.getsource(function))
        return function.__name__

    def call_source(self) -> str:
        """The call, with the backend's arrays named x0, x1, ... and its namespace xp."""
        names = {id(array): f"x{position}" for position, array in enumerate(self.inputs)}
        return self.source(self.call, lambda leaf: names.get(id(leaf)))

    def source(
        self, node: Any, leaf: Callable[[Any], str | None] | None = None, module: str = "xp"
    ) -> str:
        """`leaf` may give the source of any node; ops and dtypes are looked up in `module`."""

        def inner(child: Any) -> str:
            return self.source(child, leaf, module)

        if leaf and (given := leaf(node)):
            return given
        match node:
            case Call():
                args = [inner(arg) for arg in node.args]
                kwargs = {key: inner(value) for key, value in node.kwargs.items()}
                return self._applied(node, args, kwargs, module)
            case np.ndarray():
                return self.array_source(node)
            case DType(name):
                return f"{module}.{name}" if name.isidentifier() else f"np.dtype({name!r})"
            case tuple():
                return f"({', '.join(map(inner, node))}{',' if len(node) == 1 else ''})"
            case list():
                return f"[{', '.join(map(inner, node))}]"
            case dict():
                return f"{{{', '.join(f'{k!a}: {inner(v)}' for k, v in node.items())}}}"
            case slice():
                return f"slice({inner(node.start)}, {inner(node.stop)}, {inner(node.step)})"
        return literal(node)

    def array_source(self, array: Array) -> str:
        name = storage_name(array.dtype)
        if array.dtype.type.__module__ != "numpy":
            self.need("import ml_dtypes")
        if array.size == 0:
            return f"np.zeros({array.shape}, {name!r})"
        raw = array.tobytes()
        plain = array.dtype.kind in "biufcU" and array.dtype.type.__module__ == "numpy"
        if plain and array.size > 8 and raw == raw[: array.itemsize] * array.size:
            return f"np.full({array.shape}, {literal(array.flat[0].item())}, {name!r})"
        if plain and array.size <= _LISTED_ELEMENTS:
            return f"np.array({self.source(array.tolist())}, {name!r})"
        return f"np.frombuffer({self.bytes_source(raw)}, {name!r}).reshape({array.shape}).copy()"

    def bytes_source(self, raw: bytes) -> str:
        self.need("import base64")
        self.need("import zlib")
        packed = base64.b64encode(zlib.compress(raw, 9)).decode()
        lines = "".join(f"\n    {packed[at : at + 92]!r}" for at in range(0, len(packed), 92))
        return f"zlib.decompress(base64.b64decode({lines}\n))"

    def _applied(self, node: Call, args: list[str], kwargs: dict[str, str], module: str) -> str:
        op = node.op
        if node.dialect:
            name = op.partition(":")[2]
            return str(dialect_writer(node.dialect).expression(name, args, kwargs, self))
        if op == TOGETHER:
            return f"({', '.join(args)},)"
        if op.startswith(".") and args:
            called = f"({arguments(args[1:], kwargs)})" if op.endswith("()") else ""
            return f"{args[0]}{op.removesuffix('()')}{called}"
        if op.startswith("__"):
            return self.operator_source(op, args)
        return f"{module}.{op}({arguments(args, kwargs)})"

    def operator_source(self, op: str, args: list[str]) -> str:
        name = op.strip("_")
        atoms = [f"({arg})" if arg.startswith("-") else arg for arg in args]
        if name in _INFIX and len(args) == 2:
            return f"({atoms[0]} {_INFIX[name]} {atoms[1]})"
        if name[0] == "r" and name[1:] in _INFIX and len(args) == 2:
            if args[1].startswith("x"):
                return f"{args[0]}.{op}({args[1]})"
            return f"({atoms[1]} {_INFIX[name[1:]]} {atoms[0]})"
        if name in _PREFIX and len(args) == 1:
            return f"({_PREFIX[name]}{atoms[0]})"
        if name in _BUILT_IN:
            return f"{name}({', '.join(args)})"
        if name == "getitem" and len(args) == 2:
            return f"{atoms[0]}[{args[1]}]"
        if name == "setitem":
            self.need("def assign(array, key, value):\n    array[key] = value\n    return array")
            return f"assign({', '.join(args)})"
        self.need("import operator")
        return f"operator.{name}({', '.join(args)})"


def arguments(args: list[str], kwargs: dict[str, str]) -> str:
    named = (f"**{{{k!r}: {v}}}" if keyword.iskeyword(k) else f"{k}={v}" for k, v in kwargs.items())
    return ", ".join([*args, *named])


def comment(text: str) -> str:
    """One line of ASCII, whatever `text` holds."""
    return f"# {ascii(text)[1:-1]}"


def literal(value: Any) -> str:
    if isinstance(value, complex):
        return f"complex({literal(value.real)}, {literal(value.imag)})"
    if isinstance(value, float) and not math.isfinite(value):
        sign = "-" if math.copysign(1, value) < 0 else ""
        return f"{sign}np.{'nan' if math.isnan(value) else 'inf'}"
    if value is Ellipsis:
        return "..."
    if value is None or isinstance(value, bool | int | float | str):
        return ascii(value)
    raise NoScript(f"a {type(value).__name__} has no place in a script")


def dialect_writer(dialect: str) -> ModuleType:
    try:
        return importlib.import_module(f"xpmatrix.repro.dialects.{dialect}")
    except ModuleNotFoundError as error:
        raise NoScript(f"calls of the dialect {dialect} have no script") from error
