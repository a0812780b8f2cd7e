"""Ending all that a backend started, however the backend or the harness ends."""

import contextlib
import ctypes
import os
import resource
import signal
import socket
import sys
from collections.abc import Set
from pathlib import Path

_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36


def supervise(descriptor: int) -> None:
    """Returns in a child. This process loads no backend, and ends as that child does."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    end_with_parent(signal.SIGTERM)
    adopt_orphans()
    if (pid := os.fork()) == 0:
        end_with_parent()
        return
    signal.signal(signal.SIGTERM, lambda *_: _kill(pid))
    status = reap(pid, socket.socket(fileno=descriptor))
    if status < 0:
        with contextlib.suppress(OSError):
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    os._exit(status)


def reap(pid: int, channel: socket.socket, spared: Set[int] = frozenset()) -> int:
    """Wait for a child, end what it leaves behind, and give its exit status."""
    while (ended := os.wait())[0] != pid:
        pass
    # A helper that the child forked holds the channel open, and a crash would read as a hang.
    with channel, contextlib.suppress(OSError):
        channel.shutdown(socket.SHUT_RDWR)
    while orphans := [orphan for orphan in children() - spared if _kill(orphan)]:
        for orphan in orphans:
            os.waitpid(orphan, 0)
    return os.waitstatus_to_exitcode(ended[1])


def children() -> set[int]:
    """Empty where there is no /proc. The harness also ends the worker's process group."""
    found: set[int] = set()
    if sys.platform != "linux":
        return found
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return found
    for stat in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError, IndexError):
            if int((stat / "stat").read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                found.add(int(stat.name))
    return found


def adopt_orphans() -> None:
    """Descendants whose parent ends become children of this process, whatever their session."""
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)


def end_with_parent(by: int = signal.SIGKILL) -> None:
    """A hung backend would otherwise outlive a harness that was killed."""
    _prctl(_PR_SET_PDEATHSIG, by)


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, value)


def _kill(pid: int) -> bool:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.kill(pid, signal.SIGKILL)
        return True
    return False
