"""Printing lines that may hold a backend's or a file's text."""

import io
import sys
from collections.abc import Iterable
from typing import Any


class _IgnoringBrokenPipe(io.FileIO):
    """A reader that has had enough, such as head, must not change the exit status."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


def harden_streams() -> None:
    """Let neither a closed pipe nor a character outside the locale stop a command."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is not None and stream is getattr(sys, f"__{name}__"):
            raw = io.BufferedWriter(_IgnoringBrokenPipe(stream.fileno(), "w", closefd=False))
            text = io.TextIOWrapper(raw, stream.encoding, "backslashreplace", line_buffering=True)
            setattr(sys, name, text)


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
