"""A program bound to a backend: evaluating it, and taking its result apart."""

import contextlib
import functools
import importlib
import operator
import re
from collections.abc import Iterator
from dataclasses import dataclass
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from xpmatrix.backends.layouts import lay_out
from xpmatrix.model.call import TOGETHER, Array, Call, DType, map_arguments, map_leaves
from xpmatrix.model.operators import PLAIN, operator_named
from xpmatrix.model.outcome import Named, Opaque, Refusal
from xpmatrix.model.program import Program

if TYPE_CHECKING:
    from xpmatrix.backends.base import Backend

_OBJECT_ADDRESS = re.compile(r" at 0x[0-9a-f]{6,}")


class Refused(BaseException):
    """The library raised. Not an Exception, so that no library's own handler swallows it."""

    def __init__(self, refusal: Refusal) -> None:
        self.refusal = refusal


class NotInstalled(BaseException):
    """A library that the call needs is absent."""


class HarnessBug(BaseException):
    """Raised by our own code beneath a library, where an Exception would read as a refusal."""


@contextlib.contextmanager
def refusing(stage: str) -> Iterator[None]:
    """Whatever is raised inside is the library's refusal at this stage."""
    try:
        yield
    except (Refused, NotInstalled, HarnessBug, KeyboardInterrupt):
        raise
    except BaseException as error:
        # Another interpreter may lack ml_dtypes, which the harness needs for narrow dtypes.
        if isinstance(error, ModuleNotFoundError) and error.name == "ml_dtypes":
            raise NotInstalled(str(error)) from error
        raise Refused(Refusal(type(error).__name__, _message(error), stage)) from error


def _message(error: BaseException) -> str:
    """Valid Unicode of bounded length, and the same in every process."""
    try:
        text = str(error)[:2000]
    except Exception:
        return ""
    return _OBJECT_ADDRESS.sub("", text).encode(errors="backslashreplace").decode()


@functools.cache
def load_dialect(name: str) -> ModuleType:
    return importlib.import_module(f"xpmatrix.dialects.{name}")


@dataclass(frozen=True)
class _Slot:
    position: int


@dataclass
class Traced:
    """A result, split into the backend's arrays and the plain data around them."""

    arrays: list[Any]
    skeleton: Any

    def rebuild(self, arrays: list[Array]) -> Any:
        def fill(leaf: Any) -> Any:
            if isinstance(leaf, Named):
                return Named(leaf.fields, map_leaves(leaf.values, fill))
            return arrays[leaf.position] if isinstance(leaf, _Slot) else leaf

        return map_leaves(self.skeleton, fill)


class BoundProgram:
    def __init__(self, program: Program, backend: "Backend", variant: str = "") -> None:
        self.program = program
        self.variant = variant
        self.inputs = list(program.inputs)
        self._backend = backend

    def laid_out(self) -> list[Array]:
        """Copies of the inputs, in the memory layout that the variant names."""
        layout = self.variant.partition("+")[0]
        return [lay_out(array, layout, i) for i, array in enumerate(self.inputs)]

    def structure(self) -> str:
        """Equal for programs that differ only in their arrays."""
        return repr([map_arguments(node, _signature) for node in self.program.nodes])

    def apply(self, inputs: list[Any]) -> Traced:
        """Evaluate the program on the backend's own `inputs`."""
        with refusing("lookup"):
            self._resolve(self.program.nodes[-1])
        result = self.program.evaluate(inputs, self._call, self._constant)[-1]
        arrays: list[Any] = []
        with refusing("output"):
            return Traced(arrays, self._take_apart(result, arrays))

    def _constant(self, leaf: Any) -> Any:
        if not isinstance(leaf, DType):
            return leaf
        with refusing("input"):
            return self._backend.dtype(leaf.name)

    def _call(self, node: Call) -> Any:
        with refusing("call"):
            return self._resolve(node)(*node.args, **node.kwargs)

    def _resolve(self, node: Call) -> Any:
        op = node.op
        if node.dialect:
            return load_dialect(node.dialect).resolve(op.partition(":")[2], self._backend)
        if op == TOGETHER:
            return lambda *parts: parts
        if op.startswith(".") and op.endswith("()"):
            return lambda owner, /, *args, **kwargs: getattr(owner, op[1:-2])(*args, **kwargs)
        if op.startswith("."):
            return operator.attrgetter(op[1:])
        if op.startswith("__"):
            return operator_named(op)
        return self._function(op)

    def _function(self, name: str) -> Any:
        xp = self._backend.xp
        try:
            return operator.attrgetter(name)(xp)
        except AttributeError as error:
            last = name.rpartition(".")[2]
            if last != name and callable(getattr(xp, last, None)):
                raise AttributeError(f"{error}; the top level has {last}") from error
            raise

    def _take_apart(self, value: Any, arrays: list[Any]) -> Any:
        if type(value) in PLAIN or isinstance(value, DType | Opaque):
            return value
        if isinstance(value, tuple | list):
            parts = [self._take_apart(part, arrays) for part in value]
            if fields := getattr(value, "_fields", None) or getattr(value, "__match_args__", None):
                return Named(tuple(fields), tuple(parts))
            return tuple(parts) if isinstance(value, tuple) else parts
        if isinstance(value, dict):
            return {str(key): self._take_apart(part, arrays) for key, part in value.items()}
        if self._backend.is_array(value):
            arrays.append(value)
            return _Slot(len(arrays) - 1)
        if name := self._backend.dtype_name(value):
            return DType(name)
        return Opaque(type(value).__name__, _OBJECT_ADDRESS.sub("", ascii(value))[:200])


def _signature(leaf: Any) -> Any:
    return (leaf, np.signbit(leaf)) if isinstance(leaf, float) else leaf
