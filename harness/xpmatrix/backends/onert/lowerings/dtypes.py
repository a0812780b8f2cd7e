"""Dtype functions and the inspection API. Only `astype` computes anything."""

from types import SimpleNamespace
from typing import Any

from xpmatrix.backends.onert.array import DEVICE, DataType, Tracer, check_device
from xpmatrix.backends.onert.errors import InvalidType, InvalidValue
from xpmatrix.backends.onert.runtime import MAX_RANK
from xpmatrix.dtypes import _standard as standard
from xpmatrix.model import dtype_info
from .checks import array, common_dtype, name_of, scalar_dtype
from .glue import COMPLEX, FLOAT, INT, cast, copied

DEFAULT_DTYPES = {
    standard.DEFAULT_FLOAT: FLOAT,
    standard.DEFAULT_COMPLEX: COMPLEX,
    standard.DEFAULT_INT: INT,
    standard.INDEX: INT,
}
HELD_DTYPES = ("bool", "int8", "int16", "int32", "int64", "uint8", "float32")
"""Those that the C API carries."""
_KINDS = {
    "bool": standard.BOOL,
    "signed integer": standard.SIGNED,
    "unsigned integer": standard.UNSIGNED,
    "integral": standard.INTEGER,
    "real floating": standard.REAL_FLOATING,
    "complex floating": standard.COMPLEX,
    "numeric": standard.NUMERIC,
}


class Inspection:
    def capabilities(self) -> dict[str, Any]:
        return {
            "boolean indexing": False,
            "data-dependent shapes": False,
            "max dimensions": MAX_RANK,
        }

    def default_device(self) -> str:
        return DEVICE

    def devices(self) -> tuple[str, ...]:
        return (DEVICE,)

    def default_dtypes(self, *, device: Any = None) -> dict[str, DataType]:
        check_device(device)
        return {role: DataType(name) for role, name in DEFAULT_DTYPES.items()}

    def dtypes(self, *, device: Any = None, kind: Any = None) -> dict[str, DataType]:
        check_device(device)
        held = map(DataType, HELD_DTYPES)
        return {dtype.name: dtype for dtype in held if kind is None or isdtype(dtype, kind)}


def __array_namespace_info__() -> Inspection:
    return Inspection()


def astype(x: Tracer, dtype: DataType, /, *, copy: bool = True, device: Any = None) -> Tracer:
    check_device(device)
    x = array(x)
    if name_of(dtype) == x.dtype.name:
        return copied(x) if copy else x
    return cast(x, dtype.name, glue=False)


def _name(value: Any, among: tuple[str, ...] = ()) -> str:
    name = name_of(value.dtype if isinstance(value, Tracer) else value)
    if among and name not in among:
        raise InvalidType(f"the standard does not define this function for {name}")
    return name


def can_cast(from_: DataType | Tracer, to: DataType, /) -> bool:
    return standard.promote(_name(from_), name_of(to)) == to.name


def _limits(info: Any, **limits: float) -> SimpleNamespace:
    return SimpleNamespace(bits=info.bits, **limits, dtype=DataType(info.dtype.name))


def finfo(type: DataType | Tracer, /) -> SimpleNamespace:
    info = dtype_info(_name(type, standard.FLOATING)).limits
    names = ("eps", "max", "min", "smallest_normal")
    return _limits(info, **{name: float(getattr(info, name)) for name in names})


def iinfo(type: DataType | Tracer, /) -> SimpleNamespace:
    info = dtype_info(_name(type, standard.INTEGER)).limits
    return _limits(info, max=info.max, min=info.min)


def isdtype(dtype: DataType, kind: Any) -> bool:
    if isinstance(kind, tuple):
        return any(isdtype(dtype, each) for each in kind)
    if not isinstance(kind, str):
        return name_of(dtype) == name_of(kind)
    if kind not in _KINDS:
        raise InvalidValue(f"unknown kind of dtype: {kind!r}")
    return name_of(dtype) in _KINDS[kind]


def result_type(*arrays_and_dtypes: Any) -> DataType:
    scalars = [value for value in arrays_and_dtypes if scalar_dtype(value)]
    names = [_name(value) for value in arrays_and_dtypes if not scalar_dtype(value)]
    return DataType(common_dtype(names, scalars))
