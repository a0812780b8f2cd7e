"""Printing lines that may hold a backend's or a file's text."""

import errno
import io
import os
import sys
from collections.abc import Iterable
from typing import Any


class _Stream(io.FileIO):
    """Never raises, so that a command gets its files written whatever becomes of its output."""

    failure = ""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            # A reader that has had enough, such as head, must not change the exit status.
            pass
        except OSError as error:
            self.failure = "it is closed" if error.errno == errno.EBADF else str(error.strerror)
        return len(data)


def harden_streams() -> None:
    """Let neither a stream that fails nor a character outside the locale stop a command."""
    # The next file to be opened would take a closed stream's descriptor, and get its output.
    while (filler := os.open(os.devnull, os.O_RDONLY)) <= 2:
        os.set_inheritable(filler, True)
    os.close(filler)
    for descriptor, name in enumerate(("stdout", "stderr"), start=1):
        stream = getattr(sys, name)
        if stream is getattr(sys, f"__{name}__"):
            raw = io.BufferedWriter(_Stream(descriptor, "w", closefd=False))
            encoding = stream.encoding if stream else None
            setattr(sys, name, io.TextIOWrapper(raw, encoding, "backslashreplace", None, True))


def report_lost_output() -> bool:
    """Whether a stream has failed. The other one is told."""
    lost = False
    for name, stream, other in (
        ("output", sys.stdout, sys.stderr),
        ("error", sys.stderr, sys.stdout),
    ):
        stream.flush()
        raw = getattr(getattr(stream, "buffer", None), "raw", None)
        if isinstance(raw, _Stream) and raw.failure:
            print(f"xpmatrix: cannot write to standard {name}: {raw.failure}", file=other)
            lost = True
    return lost


def printable(text: str) -> str:
    """One line, with anything that a terminal or a CI log would act on spelt out."""
    line = "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
    # GitHub Actions reads these as commands.
    return line.replace("##[", "## [").replace("::", ": :", int(line.lstrip().startswith("::")))


def say(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line))


def complain(message: str) -> None:
    sys.stdout.flush()
    print("xpmatrix:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr)
