"""Starting, timing and ending the child process."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import tempfile
from typing import Any

import xpmatrix
from xpmatrix.model import Death, HarnessError, Refusal
from xpmatrix.model.outcome import Missing
from xpmatrix.worker import wire
from xpmatrix.worker.launch import Launch

_TIMEOUTS_TO_LOAD = 6
_LEAST_SECONDS_TO_LOAD = 15

# Loads this one package by its path, so that another interpreter sees none of our site-packages.
_BOOTSTRAP = """
import sys
sys.path[:] = [p for p in sys.path if p] + [p for p in sys.argv[3:] if p not in sys.path]
import importlib.util
spec = importlib.util.spec_from_file_location("xpmatrix", sys.argv[1])
sys.modules["xpmatrix"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["xpmatrix"])
from xpmatrix.worker.supervisor import supervise
supervise(int(sys.argv[2]))
from xpmatrix.worker.child import main
main(int(sys.argv[2]))
"""
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class LaunchError(Exception):
    """The backend did not load."""

    def __init__(self, reason: str, *, missing: bool = False, bad_option: bool = False) -> None:
        super().__init__(reason)
        self.missing, self.bad_option = missing, bad_option

    @classmethod
    def of(cls, outcome: Missing | Refusal | HarnessError) -> "LaunchError":
        if isinstance(outcome, Refusal):
            return cls(outcome.message, bad_option=True)
        if isinstance(outcome, Missing):
            return cls(outcome.message, missing=True)
        # The innermost frame and all that follows it: the place, the exception and its message.
        _, frame, rest = outcome.traceback.strip().rpartition('  File "')
        return cls(f"\n{frame}{rest}"[:1500] if frame else rest)


class ChildProcess:
    """Answers requests from a child, which is started on demand and again after it dies."""

    def __init__(self, launch: Launch, python: str | None, timeout: float) -> None:
        self._launch = launch
        self._python = python
        self._timeout = timeout
        self._load_limit = max(_TIMEOUTS_TO_LOAD * timeout, _LEAST_SECONDS_TO_LOAD)
        self._process: subprocess.Popen[bytes] | None = None
        self._control: socket.socket | None = None
        self._channel: socket.socket | None = None
        self.forks = False
        self._server_pid = 0
        self._hung: LaunchError | None = None
        self._spare: ChildProcess | None = None

    @property
    def spare(self) -> "ChildProcess":
        """Where the child forks: a second source of servers."""
        if not self._control:
            self._start()
        assert self._spare
        return self._spare

    def request(self, message: Any, patience: float = 1) -> Any:
        """The reply, or a `Death`. The time limit is multiplied by `patience`."""
        frames = wire.frames(message)
        channel = self._channel or self._connect()
        channel.settimeout(self._timeout * patience)
        try:
            wire.send_frames(channel, frames)
            return wire.receive(channel)
        except TimeoutError:
            self._end_server(kill=True)
            return Death(f"no answer within {self._timeout:g} s", hang=True)
        except (EOFError, ConnectionError):
            return Death(_describe_exit(self._end_server(kill=False)))

    def renew(self) -> None:
        """Serve the next request from a new process."""
        if self._channel:
            self._end_server(kill=True)

    def close(self) -> None:
        if self._spare:
            self._spare.close()
        if self._process:
            # The supervisor ends the backend, and all that it started.
            self._process.terminate()
            self._exit_status(5)
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
        for channel in filter(None, (self._channel, self._control)):
            channel.close()
        self._process = self._control = self._channel = None

    def _connect(self) -> socket.socket:
        control = self._control or self._start()
        if self.forks:
            # The child may import before it forks again.
            control.settimeout(self._load_limit)
            self._channel = _hand_over(control)
            self._server_pid = wire.receive(control)
        else:
            self._channel = control
        return self._channel

    def _start(self) -> socket.socket:
        if self._hung:
            raise self._hung
        limit = self._load_limit
        self._control, theirs = wire.socket_pair()
        self._control.settimeout(limit)
        paths = [] if self._python else list(filter(None, sys.path))
        command = [self._python or sys.executable, "-c", _BOOTSTRAP, xpmatrix.__file__]
        with tempfile.TemporaryFile() as log:
            try:
                with theirs:
                    self._process = subprocess.Popen(
                        [*command, str(theirs.fileno()), *paths],
                        pass_fds=[theirs.fileno()],
                        stdin=subprocess.DEVNULL,
                        stdout=log,
                        stderr=log,
                        env={**_ONE_THREAD, **os.environ},
                        # Ctrl-C must reach the harness alone, or it would read as a crash.
                        start_new_session=True,
                    )
                wire.send(self._control, self._launch)
                reply = wire.receive(self._control)
            except TimeoutError:
                self.close()
                self._hung = LaunchError(
                    f"its import did not end within {limit:g} s; the limit is {_TIMEOUTS_TO_LOAD}"
                    f" times the timeout, and at least {_LEAST_SECONDS_TO_LOAD} s"
                )
                raise self._hung from None
            except (EOFError, OSError) as error:
                log.seek(0)
                said = log.read().decode(errors="replace").strip().splitlines()
                how = _describe_exit(self._exit_status(5)) if self._process else str(error)
                reply = HarnessError("\n".join([*said[-3:], how]))
        if not isinstance(reply, bool):
            self.close()
            raise LaunchError.of(reply)
        self.forks = reply
        if self.forks:
            spare = self._spare = ChildProcess(self._launch, self._python, self._timeout)
            spare.forks, spare._control = True, _hand_over(self._control)
        return self._control

    def _exit_status(self, patience: float) -> int:
        assert self._process
        try:
            return self._process.wait(patience)
        except subprocess.TimeoutExpired:
            return -signal.SIGKILL

    def _end_server(self, *, kill: bool) -> int:
        assert self._control
        assert self._channel
        if not self.forks:
            status = self._exit_status(0 if kill else self._timeout)
            self.close()
            return status
        if kill:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self._server_pid, signal.SIGKILL)
        self._channel.close()
        self._channel = None
        try:
            self._control.settimeout(self._timeout)
            return int(wire.receive(self._control))
        except (EOFError, OSError):
            self.close()
            return -signal.SIGKILL


def _hand_over(control: socket.socket) -> socket.socket:
    """A new channel, whose other end goes to the child."""
    ours, theirs = wire.socket_pair()
    with theirs:
        socket.send_fds(control, [b"."], [theirs.fileno()])
    return ours


def _describe_exit(status: int) -> str:
    if status >= 0:
        return f"the process exited with status {status}"
    name = signal.Signals(-status).name if -status in list(signal.Signals) else f"signal {-status}"
    return f"the process died of {name}"
