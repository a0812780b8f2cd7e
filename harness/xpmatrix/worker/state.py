"""The state of the process that a call must leave as it found it.

Scripts hold the source of `process_state` and `free_descriptor`, so those stand alone.
"""

import contextlib
import ctypes
import gc
import os
import resource
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

_C = ctypes.CDLL(None)
_FENV_BYTES = 1024


@dataclass(frozen=True)
class Leaky:
    """The reply to a call that left something behind."""

    reply: Any
    changed: tuple[str, ...]
    """Keys of `process_state`. Each has been put back."""
    descriptors: int
    """The lowest free descriptor, if the call raised that; else 0."""
    short_of_descriptors: bool


def process_state() -> dict[str, Any]:
    one, tiny, subnormal = 1.0, 1e-30, 1e-310
    try:
        directory = os.getcwd()  # noqa: PTH109  (runs twice for each call)
    except OSError:
        directory = ""
    return {
        "rounding mode": (one + tiny > one, one - tiny < one, -one - tiny < -one),
        "handling of subnormals": subnormal * 0.75 == 0,
        "working directory": directory,
    }


def free_descriptor() -> int:
    try:
        os.close(lowest := os.dup(2))
    except OSError:
        return 2**31
    return lowest


def watching(action: Callable[[], Any]) -> Any:
    """What `action` returns, inside a `Leaky` if it changed the process."""
    environment = ctypes.create_string_buffer(_FENV_BYTES)
    _C.fegetenv(environment)
    before, free = process_state(), free_descriptor()
    reply = action()
    after = process_state()
    if after != before:
        _C.fesetenv(environment)
        with contextlib.suppress(OSError):
            os.chdir(before["working directory"])
    if (now := free_descriptor()) > free:
        # A file that only garbage holds is no leak.
        gc.collect()
        now = free_descriptor()
    if after == before and now <= free:
        return reply
    changed = tuple(key for key in before if before[key] != after[key])
    short = 0 < resource.getrlimit(resource.RLIMIT_NOFILE)[0] < 2 * now
    return Leaky(reply, changed, now if now > free else 0, short)


def allow_more_descriptors() -> None:
    """For a process that cannot be replaced. Closing a library's own would break the library."""
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    with contextlib.suppress(OSError, ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
