"""The exceptions that a worker turns into outcomes.

None is an Exception, so that no library's own handler swallows it.
"""

import contextlib
import errno
import itertools
import re
import traceback
from collections.abc import Iterator

from xpmatrix.model.outcome import HARNESS, Frame, Refusal

_MOST_FRAMES = 12
_DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_OBJECT_ADDRESS = re.compile(r" at 0x[0-9a-f]{6,}")


class Refused(BaseException):
    """The library raised."""

    def __init__(self, refusal: Refusal) -> None:
        self.refusal = refusal

    @classmethod
    def by(cls, error: BaseException, stage: str) -> "Refused":
        try:
            text = str(error)[:2000]
        except Exception:
            text = ""
        valid = without_addresses(text).encode(errors="backslashreplace").decode()
        return cls(Refusal(type(error).__name__, valid, stage, frames=_frames(error)))


def _frames(error: BaseException) -> tuple[Frame, ...]:
    frames = (
        Frame(str(frame.f_globals.get("__name__")), line or 0, frame.f_code.co_name)
        for frame, line in traceback.walk_tb(error.__traceback__)
    )
    beyond = itertools.dropwhile(lambda frame: frame.package in (HARNESS, "contextlib"), frames)
    return tuple(beyond)[-_MOST_FRAMES:]


class NotInstalled(BaseException):
    """A library that the call needs is absent."""


def is_absence(error: BaseException) -> bool:
    """A whole package that we asked for is missing. A library whose own import fails is broken."""
    if not isinstance(error, ModuleNotFoundError) or "." in (error.name or "."):
        return False
    modules = (
        frame.f_globals.get("__name__") for frame, _ in traceback.walk_tb(error.__traceback__)
    )
    return all(str(name).partition(".")[0] in (HARNESS, "importlib") for name in modules)


class HarnessBug(BaseException):
    """Raised by our own code beneath a library, where an Exception would read as a refusal."""


@contextlib.contextmanager
def refusing(stage: str) -> Iterator[None]:
    """Whatever is raised inside is the library's refusal at this stage."""
    try:
        yield
    except (Refused, NotInstalled, HarnessBug, KeyboardInterrupt):
        raise
    except BaseException as error:
        # Another interpreter may lack ml_dtypes, which the harness needs for narrow dtypes.
        if isinstance(error, ModuleNotFoundError) and error.name == "ml_dtypes":
            raise NotInstalled(str(error)) from error
        if isinstance(error, OSError) and error.errno in _DISK_FULL:
            raise HarnessBug(f"a full disk is no verdict: {error}") from error
        raise Refused.by(error, stage) from error


def without_addresses(text: str) -> str:
    """The same in every process."""
    return _OBJECT_ADDRESS.sub("", text)
