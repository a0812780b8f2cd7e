"""Messages between the harness and its own child. Arrays travel as raw bytes, because the two
sides may have different releases of NumPy."""

import io
import pickle
import socket
import struct
from typing import Any

import numpy as np

from xpmatrix.model import Array
from xpmatrix.model.cyclic import cycle, recipe_of
from xpmatrix.model.dtype import storage_dtype, storage_name

_LENGTH = struct.Struct("<Q")


def _array(dtype: str, shape: tuple[int, ...], raw: bytearray) -> Array:
    return np.ndarray(shape, storage_dtype(dtype), raw)


def _texts(dtype: str, shape: tuple[int, ...], texts: list[str]) -> Array:
    return np.array(texts, dtype).reshape(shape)


def _void(size: int, shape: tuple[int, ...], raw: bytes) -> Array:
    return np.ndarray(shape, f"V{size}", bytearray(raw))


class _Pickler(pickle.Pickler):
    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, np.ndarray):
            if recipe := recipe_of(obj):
                return cycle, tuple(recipe)
            if obj.dtype.hasobject:
                dtype = "T" if obj.dtype.kind == "T" else "O"
                return _texts, (dtype, obj.shape, [str(element) for element in obj.flat])
            if issubclass(obj.dtype.type, np.void):
                return _void, (obj.itemsize, obj.shape, obj.tobytes())
            native = obj.astype(obj.dtype.newbyteorder("="), copy=False)
            raw = bytearray(np.ascontiguousarray(native).reshape(-1).view(np.uint8).data)
            return _array, (storage_name(native.dtype), obj.shape, raw)
        if isinstance(obj, np.generic | np.dtype):
            raise TypeError(f"{obj!r} is no node of a call: use a Python scalar or a DType")
        return NotImplemented


def pack(message: Any) -> bytes:
    buffer = io.BytesIO()
    buffer.seek(_LENGTH.size)
    _Pickler(buffer, protocol=5).dump(message)
    length = buffer.tell() - _LENGTH.size
    buffer.seek(0)
    buffer.write(_LENGTH.pack(length))
    return buffer.getvalue()


def send(channel: socket.socket, message: Any) -> None:
    channel.sendall(pack(message))


def receive(channel: socket.socket) -> Any:
    """The next message; EOFError once the other side is gone."""
    (length,) = _LENGTH.unpack(_read(channel, _LENGTH.size))
    return pickle.loads(_read(channel, length))


def _read(channel: socket.socket, count: int) -> bytearray:
    data = bytearray(count)
    view = memoryview(data)
    while view:
        if not (read := channel.recv_into(view)):
            raise EOFError
        view = view[read:]
    return data
