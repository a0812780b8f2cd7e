"""Words shared by every format: safe text, short lists, and dtypes folded into their kinds."""

import re
import unicodedata
from collections.abc import Collection, Iterable

from xpmatrix.model.verdict import Verdict

TITLE = "Support matrix"
MEANINGS = {
    Verdict.PASS: "every check held",
    Verdict.PARTIAL: "some valid inputs are refused",
    Verdict.INEXACT: "over the error budget",
    Verdict.WRONG: "a wrong value, shape, dtype or unit",
    Verdict.HANG: "the time limit passed",
    Verdict.CRASH: "the process died",
    Verdict.UNSUPPORTED: "absent, or every input is refused",
    Verdict.UNAVAILABLE: "not installed where the run was made",
    Verdict.ERROR: "the harness failed, not the backend",
}

_SIGNED = ("int8", "int16", "int32", "int64")
_UNSIGNED = tuple(f"u{name}" for name in _SIGNED)
_REAL = ("float32", "float64")
_COMPLEX = ("complex64", "complex128")
_STANDARD = ("bool", *_SIGNED, *_UNSIGNED, *_REAL, *_COMPLEX)
# Widest first, so that a list takes the fewest words.
_KINDS = {
    "numeric": _STANDARD[1:],
    "integers": _SIGNED + _UNSIGNED,
    "signed": _SIGNED,
    "unsigned": _UNSIGNED,
    "floats": _REAL,
    "complex": _COMPLEX,
}
_UNPRINTABLE = re.compile(r"[^\n -~]")


def visible(text: str) -> str:
    """`text` with control and format characters spelt out; line feeds stay."""

    def spell(match: re.Match[str]) -> str:
        category = unicodedata.category(match[0])
        hidden = category[0] == "C" or category in ("Zl", "Zp")
        return match[0].encode("unicode_escape").decode() if hidden else match[0]

    return _UNPRINTABLE.sub(spell, text)


def one_line(text: str) -> str:
    """Visible text without line breaks. Spaces at either end stay."""
    return visible(re.sub(r"\s+", " ", text))


def shorten(text: str, most: int) -> str:
    """Cut from the middle: an exception tends to give its reason last."""
    if len(text) <= most:
        return text
    head = (most - 3) // 2
    return f"{text[:head]}...{text[head + 3 - most :]}"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[str], most: int) -> str:
    distinct = list(dict.fromkeys(names))
    if len(distinct) <= most + 1:
        return ", ".join(distinct)
    return f"{', '.join(distinct[:most])} and {len(distinct) - most} more"


def dtype_order(dtype: str) -> tuple[int, str]:
    return _STANDARD.index(dtype) if dtype in _STANDARD else len(_STANDARD), dtype


def fold_dtypes(dtypes: Iterable[str], extensions: Collection[str] = ()) -> list[str]:
    """Names for these dtypes, with one word for each kind that is complete."""
    words = {name: f"{name} (ext)" if name in extensions else name for name in dtypes}
    for kind, members in _KINDS.items():
        if all(words.get(member) == member for member in members):
            words |= dict.fromkeys(members, kind)
    return list(dict.fromkeys(words[name] for name in sorted(words, key=dtype_order)))
