"""The tracing array: it stands for a tensor of the model being built, and holds no values."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any, NoReturn

from xpmatrix.backends.onert.errors import InvalidValue, NoRoute
from xpmatrix.backends.onert.graph import Node, Quantization, Tensor
from xpmatrix.model import API_VERSIONS, DTypeInfo, Shape, dtype_info

DEVICE = "cpu"
xp = ModuleType("onert_tracer")
"""Filled by `namespace`. Operators look their lowerings up here, since those use operators too."""


@dataclass(frozen=True)
class DataType:
    name: str

    def __repr__(self) -> str:
        return self.name

    @property
    def info(self) -> DTypeInfo:
        return dtype_info(self.name)


def _unary(name: str) -> Callable[["Tracer"], "Tracer"]:
    def method(self: "Tracer", /) -> Any:
        return getattr(xp, name)(self)

    return method


def _binary(name: str, *, reflected: bool = False) -> Callable[["Tracer", Any], "Tracer"]:
    def method(self: "Tracer", other: Any, /) -> Any:
        if not isinstance(other, Tracer | int | float | complex) and not hasattr(
            other, "__array_interface__"
        ):
            return NotImplemented
        return getattr(xp, name)(*((other, self) if reflected else (self, other)))

    return method


def _arithmetic(name: str) -> tuple[Callable[["Tracer", Any], "Tracer"], ...]:
    """An operator's plain, reflected and in-place methods."""
    plain = _binary(name)

    def in_place(self: "Tracer", other: Any, /) -> Any:
        result = plain(self, other)
        if result is NotImplemented:
            return result
        if (result.shape, result.dtype) != (self.shape, self.dtype):
            raise InvalidValue("an in-place operator may change neither shape nor dtype")
        self.tensor = result.tensor
        return self

    return plain, _binary(name, reflected=True), in_place


def _no_value(self: "Tracer", /) -> NoReturn:
    raise InvalidValue("a traced array has no value until its model runs")


class Tracer:
    __array_ufunc__ = None
    """NumPy's operators then defer to the reflected ones here."""

    def __init__(self, tensor: Tensor) -> None:
        self.tensor = tensor

    @property
    def dtype(self) -> DataType:
        return DataType(self.tensor.dtype)

    @property
    def shape(self) -> Shape:
        return self.tensor.shape

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def device(self) -> str:
        return DEVICE

    @property
    def mT(self) -> "Tracer":
        return _unary("matrix_transpose")(self)

    @property
    def T(self) -> "Tracer":
        if self.ndim != 2:
            raise InvalidValue("T needs a two-dimensional array")
        return self.mT

    def __repr__(self) -> str:
        return f"Tracer({self.dtype}, {self.shape})"

    def __array_namespace__(self, /, *, api_version: str | None = None) -> Any:
        if api_version is not None and api_version not in API_VERSIONS:
            raise InvalidValue(f"unknown version of the standard: {api_version!r}")
        return xp

    def __array__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("a traced onert array cannot become a NumPy array")

    def __dlpack__(
        self,
        /,
        *,
        stream: Any = None,
        max_version: Any = None,
        dl_device: Any = None,
        copy: bool | None = None,
    ) -> NoReturn:
        raise BufferError("a traced array has no memory to export")

    def __dlpack_device__(self, /) -> NoReturn:
        raise NoRoute("a traced array has no memory to export")

    def to_device(self, device: Any, /, *, stream: Any = None) -> "Tracer":
        check_device(device)
        return self

    def __getitem__(self, key: Any, /) -> Any:
        return xp.__getitem__(self, key)

    def __setitem__(self, key: Any, value: Any, /) -> None:
        self.tensor = xp.__setitem__(self, key, value).tensor

    __bool__ = __int__ = __float__ = __complex__ = __index__ = _no_value
    __abs__ = _unary("abs")
    __neg__ = _unary("negative")
    __pos__ = _unary("positive")
    __invert__ = _unary("bitwise_invert")
    __eq__ = _binary("equal")  # type: ignore[assignment]
    __ne__ = _binary("not_equal")  # type: ignore[assignment]
    __lt__ = _binary("less")
    __le__ = _binary("less_equal")
    __gt__ = _binary("greater")
    __ge__ = _binary("greater_equal")
    __add__, __radd__, __iadd__ = _arithmetic("add")
    __sub__, __rsub__, __isub__ = _arithmetic("subtract")
    __mul__, __rmul__, __imul__ = _arithmetic("multiply")
    __truediv__, __rtruediv__, __itruediv__ = _arithmetic("divide")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _arithmetic("floor_divide")
    __mod__, __rmod__, __imod__ = _arithmetic("remainder")
    __pow__, __rpow__, __ipow__ = _arithmetic("pow")
    __matmul__, __rmatmul__, __imatmul__ = _arithmetic("matmul")
    __and__, __rand__, __iand__ = _arithmetic("bitwise_and")
    __or__, __ror__, __ior__ = _arithmetic("bitwise_or")
    __xor__, __rxor__, __ixor__ = _arithmetic("bitwise_xor")
    __lshift__, __rlshift__, __ilshift__ = _arithmetic("bitwise_left_shift")
    __rshift__, __rrshift__, __irshift__ = _arithmetic("bitwise_right_shift")


def check_device(device: Any) -> None:
    if device is not None and device != DEVICE:
        raise InvalidValue(f"the only device is {DEVICE!r}, not {device!r}")


def emit(
    builtin: str,
    inputs: Sequence[Tracer],
    shape: Sequence[int],
    dtype: str | None = None,
    *,
    quantization: Quantization | None = None,
    glue: bool = False,
    **options: Any,
) -> Tracer:
    """Add a builtin with one output, by default of its first input's dtype."""
    output = Tensor(tuple(shape), dtype or inputs[0].tensor.dtype, quantization)
    Node(builtin, [operand.tensor for operand in inputs], [output], options, glue)
    return Tracer(output)
