"""Evaluating a program on a backend's namespace, and finding the arrays in its result."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

from xpmatrix.dialects import load_dialect
from xpmatrix.model import TOGETHER, Array, Call, Constant, DType, Named, map_leaves
from xpmatrix.model.errors import refusing, without_addresses
from xpmatrix.model.operators import PLAIN, operator_named
from xpmatrix.model.outcome import Opaque
from xpmatrix.model.program import Program


class Library(Protocol):
    """The part of a `Backend` that a frontend needs."""

    xp: Any

    def dtype(self, name: str) -> Any: ...
    def dtype_name(self, value: Any) -> str | None: ...
    def is_array(self, value: Any) -> bool: ...
    def program_constant(self, array: Array) -> Any: ...


@dataclass(frozen=True)
class _Slot:
    position: int


@dataclass
class Flattened:
    """A result, split into the backend's arrays and the plain data around them."""

    arrays: list[Any]
    structure: Any

    def unflatten(self, arrays: Sequence[Any]) -> Any:
        return _filled(self.structure, arrays)


def _filled(structure: Any, arrays: Sequence[Any]) -> Any:
    # A closure that named itself would be a cycle, and keep the arrays until the next collection.
    def fill(leaf: Any) -> Any:
        if isinstance(leaf, Named):
            return Named(leaf.fields, _filled(leaf.values, arrays))
        return arrays[leaf.position] if isinstance(leaf, _Slot) else leaf

    return map_leaves(structure, fill)


def resolve(node: Call, library: Library) -> Any:
    op = node.op
    if node.dialect:
        return load_dialect(node.dialect).resolve(op.partition(":")[2], library)
    if op == TOGETHER:
        return lambda *parts: parts
    if op.startswith(".") and op.endswith("()"):
        return lambda owner, /, *args, **kwargs: getattr(owner, op[1:-2])(*args, **kwargs)
    if op.startswith("."):
        return operator.attrgetter(op[1:])
    if op.startswith("__"):
        return operator_named(op)
    try:
        return operator.attrgetter(op)(library.xp)
    except AttributeError as error:
        last = op.rpartition(".")[2]
        if last != op and callable(getattr(library.xp, last, None)):
            raise AttributeError(f"{error}; the top level has {last}") from error
        raise


Resolver: TypeAlias = Callable[[Call, Library], Any]
"""Finds the function of a node, whose arguments have their values in place."""


def evaluate(
    program: Program, library: Library, inputs: Sequence[Any], find: Resolver = resolve
) -> Flattened:
    """The program's result on the library's own `inputs`."""

    def apply(node: Call) -> Any:
        with refusing("call"):
            return find(node, library)(*node.args, **node.kwargs)

    def constant(leaf: Any) -> Any:
        if not isinstance(leaf, DType | Constant):
            return leaf
        with refusing("input"):
            if isinstance(leaf, Constant):
                return library.program_constant(leaf.values.copy())
            return library.dtype(leaf.name)

    with refusing("lookup"):
        resolve(program.nodes[-1], library)
    result = program.evaluate(inputs, apply, constant)[-1]
    arrays: list[Any] = []
    with refusing("output"):
        return Flattened(arrays, _flatten(result, library, arrays))


def _flatten(value: Any, library: Library, arrays: list[Any]) -> Any:
    if type(value) in PLAIN or isinstance(value, DType | Opaque):
        return value
    if isinstance(value, tuple | list):
        parts = [_flatten(part, library, arrays) for part in value]
        if fields := getattr(value, "_fields", None) or getattr(value, "__match_args__", None):
            return Named(tuple(fields), tuple(parts))
        return tuple(parts) if isinstance(value, tuple) else parts
    if isinstance(value, dict):
        return {str(key): _flatten(part, library, arrays) for key, part in value.items()}
    if library.is_array(value):
        arrays.append(value)
        return _Slot(len(arrays) - 1)
    if name := library.dtype_name(value):
        return DType(name)
    return Opaque(type(value).__name__, without_addresses(ascii(value))[:200])
