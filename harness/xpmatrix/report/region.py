"""Rewriting the marked region of a page, and no other byte of it."""

import codecs
import json
import re
import textwrap

from xpmatrix.errors import UsageError

_COMMENTS = {"markdown": ("<!--", "-->"), "html": ("<!--", "-->"), "rst": ("..", "")}


def with_region(page: bytes, fragment: str, format: str, name: str = "") -> bytes:
    """`page` with `fragment` between its markers, in the page's encoding and line ends."""
    # Plain "utf-16" would write the page back with its bytes swapped.
    encoding = "utf-16-be" if page.startswith(codecs.BOM_UTF16_BE) else json.detect_encoding(page)
    text = page.decode(encoding)
    begins, ends = _markers(text, format, "begin"), _markers(text, format, "end")
    own = [marker for marker in begins if (marker["name"] or "").casefold() == name.casefold()]
    if len(own) != 1:
        begin, end = (_marker(format, word) for word in (f"begin {name}".strip(), "end"))
        if own:
            raise UsageError(f"has the line {begin!r} {len(own)} times; name each, for --region")
        raise UsageError(f"has no marked region; add the lines {begin!r} and {end!r}")
    (opening,) = own
    following = [marker for marker in (*begins, *ends) if marker.start() > opening.start()]
    closing = min(following, key=lambda marker: marker.start(), default=None)
    if closing is None or closing not in ends:
        raise UsageError(f"has a region that no line {_marker(format, 'end')!r} closes")
    body = textwrap.indent(f"\n{fragment}\n", opening["indent"]).replace("\n", opening["newline"])
    return (text[: opening.end()] + body + text[closing.start() :]).encode(encoding)


def _marker(format: str, words: str) -> str:
    opening, closing = _COMMENTS[format]
    return f"{opening} xpmatrix:{words} {closing}".strip()


def _markers(text: str, format: str, word: str) -> list[re.Match[str]]:
    opening, closing = map(re.escape, _COMMENTS[format])
    pattern = (
        rf"(?<![^\r\n\ufeff])(?P<indent>[ \t]*){opening}[ \t]*xpmatrix:{word}"
        rf"(?:[ \t]+(?P<name>\w[\w.-]*?))?[ \t]*{closing}[ \t]*(?P<newline>\r\n|\n|\r|\Z)"
    )
    return list(re.finditer(pattern, text, re.IGNORECASE))
