"""A page before it has a format. All of its strings are text; each writer escapes them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from xpmatrix.report.wording import abridged


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Strong:
    text: str


@dataclass(frozen=True)
class Link:
    text: str
    anchor: str
    """Of a heading or an item of the same page. It is made by us, of letters, digits and dashes."""


Span: TypeAlias = str | Code | Strong | Link
Line: TypeAlias = Sequence[Span]


@dataclass(frozen=True)
class Heading:
    text: str
    anchor: str = ""
    depth: int = 0


@dataclass(frozen=True)
class Paragraph:
    line: Line


@dataclass(frozen=True)
class Items:
    lines: Sequence[Line]
    anchor: str = ""
    """If set, they are numbered, and `cited` links to them."""

    def marked(self) -> list[tuple[str, str, Line]]:
        """Each line with the bullet or number that it has in plain text, and with its anchor."""
        return [
            (f"{n}.", f"{self.anchor}-{n}", line) if self.anchor else ("-", "", line)
            for n, line in enumerate(self.lines, 1)
        ]


@dataclass(frozen=True)
class Table:
    header: Sequence[Line]
    rows: Sequence[Sequence[Line]]


Block: TypeAlias = Heading | Paragraph | Items | Table


def joined(lines: Iterable[Line], separator: str) -> list[Span]:
    spans: list[Span] = []
    for line in lines:
        spans += [separator, *line] if spans else line
    return spans


def cited(anchor: str, numbers: Iterable[int]) -> list[Span]:
    """Such as `` [1, 4]``, as links to the items with this `anchor`."""
    links = joined(([Link(str(n), f"{anchor}-{n}")] for n in sorted(set(numbers))), ", ")
    return [" [", *links, "]"] if links else []


def code_list(every: Iterable[str], most: int | None = None) -> list[Span]:
    """A comma list of code, cut short after `most`."""
    shown, rest = abridged(every, most)
    return joined(([Code(name)] for name in shown), ", ") + [rest] * bool(rest)


def text_of(line: Line) -> str:
    return "".join(span if isinstance(span, str) else span.text for span in line)
