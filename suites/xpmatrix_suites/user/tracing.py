"""An array and a namespace that record what a function does with them, and on which line."""

import functools
import operator
import types
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import ALL, DEFAULT_COMPLEX, DEFAULT_FLOAT, DEFAULT_INT, HALF
from xpmatrix.model import (
    API_VERSIONS,
    Array,
    Call,
    Constant,
    DType,
    Shape,
    dtype_info,
    map_leaves,
    walk,
)
from xpmatrix.model.calls import map_arguments
from xpmatrix.model.dtype import storage_dtype
from xpmatrix.model.operators import SYMBOLS
from xpmatrix.ops.graph import Graphs
from xpmatrix_suites import fft, linalg, math
from .exact import on_numpy
from .source import calling_line

GRAPHS = Graphs((*math.OPS, *linalg.OPS, *fft.OPS), lenient=True)
_ROLES = {"float64": DEFAULT_FLOAT, "complex128": DEFAULT_COMPLEX, "int64": DEFAULT_INT}
_ABOUT_DTYPES = ("can_cast", "finfo", "iinfo", "isdtype", "result_type", "broadcast_shapes")
_PLAIN = ("e", "inf", "nan", "newaxis", "pi", "__array_namespace_info__")
_METHODS = ("astype", "sum", "prod", "mean", "max", "min", "any", "all", "clip", "squeeze")
"""NumPy's, which brainunit calls. The function as written shows which backends lack them."""
_COMPARISONS = ("lt", "le", "gt", "ge", "eq", "ne")
_UNARY = ("neg", "pos", "invert", "abs")


class NeedsValue(BaseException):
    """Python asked for the value of an array. Not an Exception, which the function might catch."""


class Namespace(types.ModuleType):
    __array_api_version__ = API_VERSIONS[-1]

    def __init__(self, defaults: Mapping[str, str], prefix: str = "") -> None:
        super().__init__("traced")
        self._defaults, self._prefix = defaults, prefix

    def __getattr__(self, name: str) -> Any:
        if name in ALL + HALF:
            return storage_dtype(name)
        if name in ("linalg", "fft") and not self._prefix:
            return Namespace(self._defaults, f"{name}.")
        if name in _PLAIN:
            return getattr(np, name)
        if name in _ABOUT_DTYPES:
            return functools.partial(_about_dtypes, name)
        if (op := self._prefix + name) in GRAPHS.records and not name.startswith("__"):
            return functools.partial(self.apply, op)
        raise AttributeError(f"the Array API has no {op}")

    def asarray(self, obj: Any, /, dtype: Any = None, device: Any = None, copy: Any = None) -> Any:
        if isinstance(obj, Tracer):
            if dtype is not None and dtype != obj.dtype:
                return self.apply("astype", obj, dtype)
            return Tracer(self, obj.node, obj.value, obj.varies) if copy else obj
        if isinstance(obj, list | tuple) and any(isinstance(x, Tracer) for x in walk(obj)):
            return self.apply("stack", [self.asarray(item, dtype) for item in obj])
        values = np.array(obj, dtype)
        if dtype is None and not isinstance(obj, np.ndarray | np.generic):
            values = values.astype(self._default(values))
        if values.dtype.name not in ALL + HALF:
            raise TypeError(f"the Array API has no arrays of {values.dtype}")
        return Tracer(self, Constant(values), values, varies=False)

    def _default(self, made: Array) -> str:
        return self._defaults.get(_ROLES.get(made.dtype.name, ""), made.dtype.name)

    def apply(self, op: str, /, *args: Any, **keywords: Any) -> Any:
        keywords.pop("device", None)
        given = map_arguments(Call(op, args, keywords, calling_line()), self._argument)
        arrays = [leaf for leaf in walk(given) if isinstance(leaf, Tracer)]
        result = on_numpy(map_arguments(given, _value))
        if not arrays and keywords.get("dtype") is None and isinstance(result, np.ndarray):
            # Each backend's own default is spelt out, so that the graph says all.
            return self.apply(op, *args, **keywords | {"dtype": np.dtype(self._default(result))})
        if op.startswith("empty"):
            return self.apply(op.replace("empty", "zeros"), *args, **keywords)
        node, varies = map_arguments(given, _node), any(each.varies for each in arrays)
        if isinstance(result, np.ndarray):
            return Tracer(self, node, result, varies)
        parts = [
            Tracer(self, Call("__getitem__", (node, place), {}, node.line), np.asarray(x), varies)
            for place, x in enumerate(result)
        ]
        return type(result)(*parts) if hasattr(result, "_fields") else type(result)(parts)

    def _argument(self, leaf: Any) -> Any:
        if isinstance(leaf, np.ndarray):
            return self.asarray(leaf)
        if isinstance(leaf, np.generic):
            return leaf.item()
        if isinstance(leaf, slice):
            ends = (leaf.start, leaf.stop, leaf.step)
            return slice(*(None if end is None else operator.index(end) for end in ends))
        if isinstance(leaf, np.dtype | type):
            return np.dtype(leaf)
        if leaf is None or leaf is ... or isinstance(leaf, Tracer | int | float | complex | str):
            return leaf
        raise TypeError(f"the Array API takes no {type(leaf).__name__} as an argument")


def _about_dtypes(name: str, *args: Any, **keywords: Any) -> Any:
    import ml_dtypes

    given = map_leaves(args, lambda leaf: leaf.dtype if isinstance(leaf, Tracer) else leaf)
    return getattr(ml_dtypes if name == "finfo" else np, name)(*given, **keywords)


def _value(leaf: Any) -> Any:
    return leaf.value if isinstance(leaf, Tracer) else leaf


def _node(leaf: Any) -> Any:
    if isinstance(leaf, np.dtype):
        return DType(leaf.name)
    return leaf.node if isinstance(leaf, Tracer) else leaf


class Tracer:
    """An in-place operator gives it a new node, so another view of the array would not change."""

    __array_ufunc__ = None
    device = "cpu"

    def __init__(
        self, xp: Namespace, node: Call | Array | Constant, value: Array, varies: bool = True
    ) -> None:
        self.xp, self.node, self.value, self.varies = xp, node, value, varies

    def __array_namespace__(self, /, *, api_version: str | None = None) -> Namespace:
        return self.xp

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.value.dtype

    @property
    def shape(self) -> Shape:
        return self.value.shape

    @property
    def ndim(self) -> int:
        return self.value.ndim

    @property
    def size(self) -> int:
        return self.value.size

    def __repr__(self) -> str:
        return f"<traced {self.dtype}{list(self.shape)}>"

    def __getattr__(self, name: str) -> Any:
        if name in ("T", "mT"):
            return self.xp.apply(f".{name}", self)
        if name in _METHODS:
            return functools.partial(self.xp.apply, name, self)
        if name in ("item", "tolist"):
            return getattr(self.known(), name)
        raise AttributeError(f"an array of the Array API has no {name}")

    def reshape(self, *shape: Any) -> Any:
        return self.xp.apply("reshape", self, tuple(np.ravel(shape).tolist()))

    def copy(self) -> Any:
        return self.xp.asarray(self, copy=True)

    def to_device(self, device: Any, /, *, stream: Any = None) -> "Tracer":
        return self

    def known(self) -> Array:
        if self.varies:
            raise NeedsValue
        return self.value

    def __array__(self, dtype: Any = None, copy: Any = None) -> Array:
        if self.varies:
            raise TypeError("an input cannot become a NumPy array")
        return np.asarray(self.value, dtype)

    def __len__(self) -> int:
        return len(self.value)

    def __iter__(self) -> Iterator[Any]:
        return (self[row, ...] for row in range(len(self)))

    def __getitem__(self, key: Any, /) -> Any:
        return self.xp.apply("__getitem__", self, key)

    def __setitem__(self, key: Any, value: Any, /) -> None:
        copy = Call("asarray", (self.node,), {"copy": True}, calling_line())
        fresh = Tracer(self.xp, copy, self.value.copy(), self.varies)
        self.become(self.xp.apply("__setitem__", fresh, key, value))

    def become(self, other: "Tracer") -> "Tracer":
        self.node, self.value, self.varies = other.node, other.value, other.varies
        return self


def _operator(name: str) -> Callable[..., Any]:
    def method(self: Tracer, /, *others: Any) -> Any:
        # A quantity has its own reflected operator.
        takes = Tracer | np.ndarray | np.generic | int | float | complex
        if not all(isinstance(other, takes) for other in others):
            return NotImplemented
        return self.xp.apply(name, self, *(_promoting(other, self) for other in others))

    return method


def _promoting(other: Any, array: Tracer) -> Any:
    """A NumPy scalar of the array's kind widens it, but for a double, which is a Python float."""
    own = isinstance(other, np.generic) and not isinstance(other, float | complex)
    alike = own and dtype_info(other.dtype).floating == dtype_info(array.dtype).floating
    return np.asarray(other) if alike else other


def _in_place(name: str) -> Callable[..., Any]:
    def method(self: Tracer, other: Any, /) -> Any:
        if (result := _operator(name)(self, other)) is NotImplemented:
            return result
        if result.shape != self.shape:
            raise ValueError("an in-place operator cannot change the shape")
        return self.become(self.xp.asarray(result, self.dtype))

    return method


def _conversion(convert: Callable[[Any], Any]) -> Callable[[Tracer], Any]:
    return lambda self: convert(self.known())


for _name in SYMBOLS:
    setattr(Tracer, f"__{_name}__", _operator(f"__{_name}__"))
    if _name not in _COMPARISONS + _UNARY:
        setattr(Tracer, f"__r{_name}__", _operator(f"__r{_name}__"))
        setattr(Tracer, f"__i{_name}__", _in_place(f"__{_name}__"))
for _convert in (bool, int, float, complex, operator.index):
    setattr(Tracer, f"__{_convert.__name__}__", _conversion(_convert))
