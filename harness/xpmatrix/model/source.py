"""A place in a user's source."""

import linecache
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, order=True)
class Line:
    file: str
    line: int
    code: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


def line_at(file: str, number: int) -> Line:
    """Its path starts at the working directory, if it lies beneath that."""
    shown = file.removeprefix(f"{Path.cwd()}/")
    return Line(shown, number, linecache.getline(file, number).strip())
