"""How each library or file format spells a dtype: from its spelling to our name, and back."""

import importlib
from collections.abc import Collection
from typing import Any

import numpy as np

from xpmatrix.dtypes import _table
from xpmatrix.dtypes._standard import ALL


class ConversionError(ValueError):
    """A dtype has no counterpart in the target, or would lose something on the way."""


class System:
    """Spells each dtype by our own name."""

    def __init__(self, title: str, names: Collection[str]) -> None:
        self.title = title
        self.names = names

    def read(self, value: Any) -> str:
        if isinstance(value, str) and value in self.names:
            return value
        raise self._unknown(value)

    def write(self, name: str) -> Any:
        return name

    def label(self, name: str) -> str:
        """The spelling as text, for which no library is needed."""
        return name

    def _unknown(self, value: Any) -> ConversionError:
        return ConversionError(f"{value!r} is no dtype of {self.title} that can be converted")

    def _library(self, module: str) -> Any:
        try:
            return importlib.import_module(module)
        except ImportError as error:
            raise ConversionError(f"{self.title} is not installed: {error}") from error


class _Numbered(System):
    def __init__(self, title: str, members: dict[str, tuple[str, int]]) -> None:
        super().__init__(title, members)
        self._members = members

    def read(self, value: Any) -> str:
        if isinstance(value, int | np.integer | str) and not isinstance(value, bool):
            for name, member in self._members.items():
                if value in member:
                    return name
        raise self._unknown(value)

    def write(self, name: str) -> int:
        return self._members[name][1]

    def label(self, name: str) -> str:
        return "{} ({})".format(*self._members[name])


class _NumPy(System):
    def read(self, value: Any) -> str:
        # numpy.dtype would also take None for float64, and onert.quint8 for its storage.
        if not isinstance(value, str | type | np.dtype):
            raise self._unknown(value)
        try:
            dtype = _table.numpy_dtype(value)
        except (TypeError, ValueError, SyntaxError):
            raise self._unknown(value) from None
        if not dtype.isnative:
            raise ConversionError(f"{dtype.str} would lose its byte order")
        if dtype.type is np.str_ and dtype.itemsize:
            raise ConversionError(f"{dtype.str} would lose its width; use numpy.dtype(str)")
        return super().read("string" if dtype.type is np.str_ else str(dtype))

    def write(self, name: str) -> np.dtype[Any]:
        return _table.numpy_dtype(name)

    def label(self, name: str) -> str:
        if name == "string":
            return "str"
        return name if name in (*ALL, "float16", *_table.TIME) else f"ml_dtypes.{name}"


class _Objects(System):
    """A library with one object for each dtype."""

    def read(self, value: Any) -> str:
        for name in self.names:
            candidate = self.write(name)
            if type(value) is type(candidate) and value == candidate:
                return name
        raise self._unknown(value)


class _Ndonnx(_Objects):
    def write(self, name: str) -> Any:
        ndonnx = self._library("ndonnx")
        if name in _table.TIME:
            return ndonnx.from_numpy_dtype(np.dtype(name))
        return getattr(ndonnx, self.label(name))

    def label(self, name: str) -> str:
        return "utf8" if name == "string" else name


class _Onert(_Objects):
    def write(self, name: str) -> Any:
        onert = self._library("onert")
        if not hasattr(onert, name):
            raise ConversionError(f"this build of onert has no dtype object onert.{name}")
        return getattr(onert, name)


SYSTEMS = {
    "numpy": _NumPy("NumPy", _table.NUMPY),
    "array_api": System("the Array API", ALL),
    "ndonnx": _Ndonnx("ndonnx", _table.NDONNX),
    "onnx": _Numbered("ONNX", _table.ONNX),
    "circle": _Numbered("Circle", _table.CIRCLE),
    "nnfw": _Numbered("NNFW_TYPE", _table.NNFW),
    "onert": _Onert("onert", _table.NNFW),
}
