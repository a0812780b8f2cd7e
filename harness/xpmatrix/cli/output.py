"""Printing lines that may hold a backend's or a file's text."""

import sys
from collections.abc import Iterable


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
