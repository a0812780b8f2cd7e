"""The child's main loop.

The child imports the backend once. If it then has a single thread, it forks a server for each
channel that it is handed and reports how that server ended; otherwise it serves the calls itself.
"""

import ctypes
import functools
import os
import resource
import signal
import socket
import sys

from xpmatrix.backends.base import Backend
from xpmatrix.backends.forking import can_fork, collect_seldom
from xpmatrix.model.outcome import Missing
from xpmatrix.worker import service, wire
from xpmatrix.worker.launch import launch

_PR_SET_PDEATHSIG = 1


def main(descriptor: int) -> None:
    _end_with_parent()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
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
    forks = can_fork()
    wire.send(control, forks)
    if forks:
        _fork_servers(control, backend)
    else:
        _serve(control, backend)


def _fork_servers(control: socket.socket, backend: Backend) -> None:
    while handed := socket.recv_fds(control, 1, 1)[1]:
        if (pid := os.fork()) == 0:
            status = 1
            try:
                _end_with_parent()
                control.close()
                _serve(socket.socket(fileno=handed[0]), backend)
                status = 0
            finally:
                os._exit(status)
        os.close(handed[0])
        wire.send(control, pid)
        wire.send(control, os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))


def _serve(channel: socket.socket, backend: Backend) -> None:
    while True:
        try:
            request = wire.receive(channel)
        except EOFError:
            return
        except ModuleNotFoundError as absent:
            # Another interpreter may lack ml_dtypes, without which some arrays cannot be rebuilt.
            wire.send(channel, Missing(str(absent)))
            continue
        reply = service.handle(backend, request)
        packed = service.outcome_of(functools.partial(wire.pack, reply))
        channel.sendall(packed if isinstance(packed, bytes) else wire.pack(packed))


def _end_with_parent() -> None:
    """A hung backend would otherwise outlive a harness that was killed."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
