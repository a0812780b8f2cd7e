"""Text for a terminal of 80 columns."""

import os
import sys
import textwrap
from collections.abc import Callable
from typing import TypeAlias

from xpmatrix.model import Verdict
from xpmatrix.report.wording import one_line

WIDTH = 80
Paint: TypeAlias = Callable[[str, Verdict], str]
_COLOURS = {
    **{verdict: "1;31" for verdict in Verdict if verdict.red},
    Verdict.PASS: "32",
    Verdict.PARTIAL: "33",
    Verdict.ERROR: "1;35",
}


def unpainted(text: str, verdict: Verdict) -> str:
    return text


def terminal_paint() -> Paint:
    if not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return unpainted
    return lambda text, verdict: f"\x1b[{_COLOURS.get(verdict, '2')}m{text}\x1b[0m"


def wrap(text: str, first: str = "", rest: str = "  ") -> list[str]:
    """A name, an id or a link that is broken in two could be neither searched nor followed."""
    return textwrap.wrap(
        one_line(text),
        WIDTH,
        initial_indent=first,
        subsequent_indent=rest,
        break_on_hyphens=False,
        break_long_words=False,
    )


def field(name: str, text: str) -> list[str]:
    return wrap(text, f"   {name:<9}", " " * 12)
