"""onert's native runtime, through the C API of ``nnfw.h``."""

import abc
import contextlib
import ctypes
import math
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from xpmatrix.backends.dissection.network import Undefined
from xpmatrix.backends.models import Runtime, Session
from xpmatrix.backends.onert.build import THREADS_VARIABLE, load_build
from xpmatrix.backends.onert.errors import OnertError
from xpmatrix.backends.onert.script_runtime import write_run
from xpmatrix.dtypes._table import NNFW, STORAGE_OF
from xpmatrix.model import Array
from xpmatrix.model.cyclic import THREADS, is_threaded
from xpmatrix.model.errors import Refused
from xpmatrix.script import Script

MAX_RANK = 6
"""Of an input or output: ``nnfw_tensorinfo`` has room for no more."""
_FILLER = 0x5A
"""Every byte in and around a new output: 1.5e16 as float32, and as bool neither 0 nor 1."""
_BESIDE_INPUT = 0x5B
_MARGIN = 4096

_STORAGES = {number: STORAGE_OF.get(name, name) for name, (_, number) in NNFW.items()}
# The published wheels export this function under its C++ name alone.
_LOADERS = ("nnfw_load_circle_from_buffer", "_Z28nnfw_load_circle_from_bufferP12nnfw_sessionPhm")


@dataclass(frozen=True)
class TensorInfo:
    """What the runtime says of an input or output; `type` is a value of ``NNFW_TYPE``."""

    type: int
    shape: tuple[int, ...]

    @property
    def storage(self) -> np.dtype[Any]:
        return np.dtype(_STORAGES[self.type])

    @property
    def nbytes(self) -> int:
        return max(math.prod(self.shape), 0) * self.storage.itemsize


def filler_like(array: Array) -> Array:
    return np.full(array.nbytes, _FILLER, np.uint8).view(array.dtype).reshape(array.shape)


def unwritten(array: Array) -> Array:
    """Which elements still hold the filler. In an 8-bit integer, it may be a result as well."""
    bits = f"u{array.itemsize}"
    return np.asarray(array.view(bits) == filler_like(array).view(bits))


class CircleRuntime(Runtime):
    """Loads a model anew for each run. An error that it does not mean is the harness's own."""

    @abc.abstractmethod
    def run(self, model: bytes, inputs: Sequence[Array]) -> list[Array]: ...

    def load(self, model: bytes) -> Session:
        return lambda feed: self.run(model, list(feed.values()))

    @contextlib.contextmanager
    def refusing(self, stage: str) -> Iterator[None]:
        try:
            yield
        except (OnertError, Undefined) as error:
            raise Refused.by(error, getattr(error, "stage", stage)) from error


@dataclass(frozen=True)
class Onert(CircleRuntime):
    """Loads its libraries when it first needs them. Any model may end the process."""

    name = "onert"

    library: str = ""
    """The folder of a build, in place of the wheel."""
    backends: tuple[str, ...] = ("cpu",)
    """onert's word for its sets of kernels. It gives every operator to the first."""

    @classmethod
    def of(cls, options: Mapping[str, str]) -> "Onert":
        kernels = re.split("[,;]", options.get("kernels", "cpu").casefold())
        return cls(options.get("library", ""), tuple(name.strip() for name in kernels))

    def native(self) -> ctypes.CDLL:
        """Raises ModuleNotFoundError without the wheel, and `BadOption` for a bad build."""
        return load_build(self.library, self.backends)

    def run(self, model: bytes, inputs: Sequence[Array]) -> list[Array]:
        """The outputs, in the shapes that the runtime reports.

        An element that it never wrote holds the filler. An output that it wrote past comes back
        flat, with the excess.
        """
        with _threads_for(inputs), self._prepared(model) as session:
            held = [_Buffer(array.nbytes, array) for array in inputs]
            for i, buffer in enumerate(held):
                session.bind("input", i, session.info("input", i), buffer)
            expected = session.infos("output")
            outputs = [_Buffer(info.nbytes) for info in expected]
            for i, buffer in enumerate(outputs):
                session.bind("output", i, expected[i], buffer)
            session.call("run", "nnfw_run")
            return [buffer.read(session.info("output", i)) for i, buffer in enumerate(outputs)]

    def tensorinfo(self, model: bytes) -> tuple[list[TensorInfo], list[TensorInfo]]:
        """What the runtime reports of the inputs and of the outputs, without running."""
        with self._prepared(model) as session:
            return session.infos("input"), session.infos("output")

    def write(self, script: Script) -> None:
        write_run(script, self.library, self.backends)

    @contextlib.contextmanager
    def _prepared(self, model: bytes) -> Iterator["_Session"]:
        # Constants are read in place, so the bytes outlive the session.
        source = _Buffer(len(model), np.frombuffer(model, np.uint8))
        library = self.native()
        loader = next((name for name in _LOADERS if hasattr(library, name)), _LOADERS[0])
        backends = ";".join(self.backends).encode()
        with _captured_stderr() as log:
            session = _Session(library, log)
            try:
                session.call("load", loader, source.address, source.size)
                session.call("prepare", "nnfw_set_available_backends", backends)
                session.call("prepare", "nnfw_prepare")
                yield session
            finally:
                session.close()


class _Buffer:
    """Memory between margins, so that a stray read is repeatable and a stray write is seen."""

    def __init__(self, nbytes: int, content: Array | None = None) -> None:
        # A negative index reaches back by as much as the array's own size.
        margin = _MARGIN * (1 + nbytes // _MARGIN)
        filler = _FILLER if content is None else _BESIDE_INPUT
        self._memory = np.full(nbytes + 2 * margin, filler, np.uint8)[margin:]
        if content is not None:
            self._memory[:nbytes] = np.frombuffer(content.tobytes(), np.uint8)
        self.address = ctypes.c_void_p(self._memory.ctypes.data)
        self.size = ctypes.c_size_t(nbytes)

    def read(self, info: TensorInfo) -> Array:
        stray = np.flatnonzero(self._memory[info.nbytes :] != _FILLER)
        if stray.size or info.nbytes > self.size.value:
            end = info.nbytes + (int(stray[-1]) + 1 if stray.size else 0)
            return self._memory[: end + -end % info.storage.itemsize].view(info.storage).copy()
        return self._memory[: info.nbytes].view(info.storage).reshape(info.shape).copy()


class _Session:
    def __init__(self, library: ctypes.CDLL, log: int) -> None:
        self._library, self._log = library, log
        self._handle = ctypes.c_void_p()
        self._check("load", library.nnfw_create_session(ctypes.byref(self._handle)))

    def call(self, stage: str, function: str, *args: Any) -> None:
        self._check(stage, getattr(self._library, function)(self._handle, *args))

    def info(self, side: str, index: int) -> TensorInfo:
        # Type, rank and dimensions, with room for those that the runtime writes past the struct.
        fields = (ctypes.c_int32 * 64)()
        self.call("prepare", f"nnfw_{side}_tensorinfo", index, fields)
        return TensorInfo(fields[0], tuple(fields[2 : 2 + fields[1]]))

    def infos(self, side: str) -> list[TensorInfo]:
        count = ctypes.c_uint32()
        self.call("prepare", f"nnfw_{side}_size", ctypes.byref(count))
        return [self.info(side, index) for index in range(count.value)]

    def bind(self, side: str, index: int, info: TensorInfo, buffer: _Buffer) -> None:
        self.call("run", f"nnfw_set_{side}", index, info.type, buffer.address, buffer.size)

    def close(self) -> None:
        self._library.nnfw_close_session(self._handle)

    def _check(self, stage: str, status: int) -> None:
        if status:
            reason = " ".join(os.pread(self._log, 2000, 0).decode(errors="replace").split())
            raise OnertError(stage, reason or f"status {status}")


@contextlib.contextmanager
def _threads_for(inputs: Sequence[Array]) -> Iterator[None]:
    """A session reads the number from the environment. The user's own stays."""
    ours = is_threaded([x.shape for x in inputs]) and THREADS_VARIABLE not in os.environ
    if ours:
        os.environ[THREADS_VARIABLE] = str(THREADS)
    try:
        yield
    finally:
        if ours:
            del os.environ[THREADS_VARIABLE]


@contextlib.contextmanager
def _captured_stderr() -> Iterator[int]:
    """The runtime gives its reasons to descriptor 2 alone."""
    log, original = os.memfd_create("onert"), os.dup(2)
    os.dup2(log, 2)
    try:
        yield log
    finally:
        os.dup2(original, 2)
        os.close(original)
        os.close(log)
