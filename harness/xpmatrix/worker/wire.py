"""Messages between the harness and its own child. Arrays travel as raw bytes, because the two
sides may have different releases of NumPy."""

import contextlib
import io
import pickle
import socket
import struct
from typing import Any

import numpy as np

from xpmatrix.model import Array
from xpmatrix.model.cyclic import cycle, recipe_of
from xpmatrix.model.dtype import storage_dtype, storage_name

_HEADER = struct.Struct("<QQ")
"""The length of the pickle, and the number of arrays that follow it."""
_OUT_OF_BAND_BYTES = 2**16
"""A larger array goes from its own memory to the socket, and from there to its new memory."""
_SOCKET_BYTES = 2**22


def _array(dtype: str, shape: tuple[int, ...], raw: bytearray | memoryview) -> Array:
    return np.ndarray(shape, storage_dtype(dtype), raw)


def _texts(dtype: str, shape: tuple[int, ...], texts: list[str]) -> Array:
    return np.array(texts, dtype).reshape(shape)


def _void(size: int, shape: tuple[int, ...], raw: bytes) -> Array:
    return np.ndarray(shape, f"V{size}", bytearray(raw))


def _bytes_of(array: Array) -> bytearray | pickle.PickleBuffer:
    raw = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
    if raw.nbytes < _OUT_OF_BAND_BYTES:
        return bytearray(raw)
    # A read-only buffer would arrive as one.
    return pickle.PickleBuffer(bytearray(raw) if raw.readonly else raw)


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
            return _array, (storage_name(native.dtype), obj.shape, _bytes_of(native))
        if isinstance(obj, np.generic | np.dtype):
            raise TypeError(f"{obj!r} is no node of a call: use a Python scalar or a DType")
        return NotImplemented


def frames(message: Any) -> list[bytes | memoryview]:
    """What to send, in order. Large arrays are not copied, so send them before they change."""
    pickled = io.BytesIO()
    buffers: list[pickle.PickleBuffer] = []
    _Pickler(pickled, protocol=5, buffer_callback=buffers.append).dump(message)
    arrays = [buffer.raw() for buffer in buffers]
    sizes = struct.pack(f"<{len(arrays)}Q", *(array.nbytes for array in arrays))
    return [
        b"".join((_HEADER.pack(pickled.tell(), len(arrays)), sizes, pickled.getbuffer())),
        *arrays,
    ]


def pack(message: Any) -> bytes:
    """For comparing values bit for bit, or by size. What is sent is `frames`."""
    return b"".join(frames(message))


def socket_pair() -> tuple[socket.socket, socket.socket]:
    """With room for a large array, as far as the system allows: each refill costs a switch."""
    pair = socket.socketpair()
    for end in pair:
        with contextlib.suppress(OSError):
            end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SOCKET_BYTES)
    return pair


def send(channel: socket.socket, message: Any) -> None:
    send_frames(channel, frames(message))


def send_frames(channel: socket.socket, parts: list[bytes | memoryview]) -> None:
    for part in parts:
        channel.sendall(part)


def receive(channel: socket.socket) -> Any:
    """The next message; EOFError once the other side is gone."""
    length, count = _HEADER.unpack(_read(channel, _HEADER.size))
    sizes = struct.Struct(f"<{count}Q")
    rest = _read(channel, sizes.size + length)
    # All is read first, so a pickle that cannot be loaded leaves nothing in the channel.
    buffers = [_fill(channel, np.empty(size, np.uint8).data) for size in sizes.unpack_from(rest)]
    return pickle.loads(rest[sizes.size :], buffers=buffers)


def _read(channel: socket.socket, count: int) -> memoryview:
    return _fill(channel, memoryview(bytearray(count)))


def _fill(channel: socket.socket, memory: memoryview) -> memoryview:
    view = memory
    while view:
        if not (read := channel.recv_into(view)):
            raise EOFError
        view = view[read:]
    return memory
