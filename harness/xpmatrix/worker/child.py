"""The child's main loop.

The child imports the backend once. If it then has a single thread, it forks a server for each
channel that it is handed and reports how that server ended; otherwise it serves the calls itself.
"""

import contextlib
import functools
import gc
import os
import socket
from collections.abc import Callable

from xpmatrix.backends.base import Backend
from xpmatrix.backends.forking import can_fork, collect_seldom
from xpmatrix.backends.stray_memory import reuse_freed_memory
from xpmatrix.model.dtype import storage_dtype
from xpmatrix.model.outcome import Missing
from xpmatrix.worker import service, wire
from xpmatrix.worker.launch import launch
from xpmatrix.worker.state import watching
from xpmatrix.worker.supervisor import adopt_orphans, children, end_with_parent, reap

_BYTES_BETWEEN_COLLECTIONS = 128 * 2**20
"""Python collects by the number of objects, so a backend's cycles could hold gigabytes."""


def main(descriptor: int) -> None:
    control = socket.socket(fileno=descriptor)
    request = wire.receive(control)
    backend = service.outcome_of(lambda: launch(request))
    if not isinstance(backend, Backend):
        wire.send(control, backend)
        return
    silence = os.open(os.devnull, os.O_WRONLY)
    os.dup2(silence, 1)
    os.dup2(silence, 2)
    collect_seldom()
    reuse_freed_memory()
    forks = can_fork()
    wire.send(control, forks)
    if forks:
        # A spare answers while the first server keeps its caches, with no second import.
        spare = socket.socket(fileno=socket.recv_fds(control, 1, 1)[1][0])
        _fork(control, lambda: _fork_servers(spare, backend))
        spare.close()
        _fork_servers(control, backend)
    else:
        _serve(control, backend)


def _fork_servers(control: socket.socket, backend: Backend) -> None:
    adopt_orphans()
    spared = children()
    while handed := socket.recv_fds(control, 1, 1)[1]:
        channel = socket.socket(fileno=handed[0])
        pid = _fork(control, functools.partial(_serve, channel, backend))
        wire.send(control, pid)
        wire.send(control, reap(pid, channel, spared))
        _import_borrowed_dtypes(backend)


def _import_borrowed_dtypes(backend: Backend) -> None:
    """ml_dtypes is slow to import. Short runs may never need it, but further forks share it."""
    with contextlib.suppress(ImportError):
        for name in backend.borrowed_dtypes:
            storage_dtype(name)


def _fork(control: socket.socket, work: Callable[[], None]) -> int:
    if (pid := os.fork()) == 0:
        status = 1
        try:
            end_with_parent()
            control.close()
            work()
            status = 0
        finally:
            os._exit(status)
    return pid


def _serve(channel: socket.socket, backend: Backend) -> None:
    pid, answered = os.getpid(), 0
    while True:
        try:
            request = wire.receive(channel)
        except EOFError:
            return
        except ModuleNotFoundError as absent:
            # Another interpreter may lack ml_dtypes, without which some arrays cannot be rebuilt.
            wire.send(channel, Missing(str(absent)))
            continue
        reply = watching(functools.partial(service.handle, backend, request))
        if os.getpid() != pid:
            # The backend forked, and both halves returned.
            os._exit(0)
        frames = service.outcome_of(functools.partial(wire.frames, reply))
        frames = frames if isinstance(frames, list) else wire.frames(frames)
        wire.send_frames(channel, frames)
        if (answered := answered + sum(map(len, frames))) > _BYTES_BETWEEN_COLLECTIONS:
            gc.collect()
            answered = 0
