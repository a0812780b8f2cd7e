"""Words shared by every format: those for verdicts, safe text, and short lists."""

import collections
import functools
import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from xpmatrix.model import Origin, Verdict
from xpmatrix.model.results import Finding
from xpmatrix.report.rules import breaks_a_rule

TITLE = "Support matrix"
MARKS = dict(zip(Verdict, "+pIWHC-?E", strict=True))
MEANINGS = {
    Verdict.PASS: "every check held",
    Verdict.PARTIAL: "some valid calls are refused, and the others work",
    Verdict.INEXACT: "over the error budget",
    Verdict.WRONG: "a wrong value, shape, dtype or unit",
    Verdict.HANG: "the time limit passed",
    Verdict.CRASH: "the process died",
    Verdict.UNSUPPORTED: "absent, or every input is refused",
    Verdict.UNAVAILABLE: "not installed where the run was made",
    Verdict.ERROR: "the harness failed, or the backend did not load",
}
ROUTES = {
    "native": "native: one builtin of the runtime computes it",
    "composed": "composed: xpmatrix builds it from several builtins",
}
_ORIGINS = {
    Origin.FIXED: "a fixed case",
    Origin.RANDOM: "a random case",
    Origin.REPLAYED: "a case replayed from the baseline",
}

_T = TypeVar("_T")
_LONGEST_REASON = 1000
_UNPRINTABLE = re.compile(r"[^\n -~]")


def visible(text: str) -> str:
    """`text` with control and format characters spelt out; line feeds stay."""

    def spell(match: re.Match[str]) -> str:
        category = unicodedata.category(match[0])
        hidden = category[0] == "C" or category in ("Zl", "Zp")
        return match[0].encode("unicode_escape").decode() if hidden else match[0]

    return text if text.isprintable() else _UNPRINTABLE.sub(spell, text)


@functools.lru_cache(maxsize=2**14)
def one_line(text: str) -> str:
    """Visible text without line breaks. Spaces at either end stay."""
    return visible(re.sub(r"\s+", " ", text))


def shorten(text: str, most: int) -> str:
    """Cut from the middle: an exception tends to give its reason last."""
    if len(text) <= most:
        return text
    head = (most - 3) // 2
    return f"{text[:head]}...{text[head + 3 - most :]}"


def sentence(text: str) -> str:
    return text if text.endswith(".") else f"{text}."


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def abridged(names: Iterable[str], most: int | None) -> tuple[list[str], str]:
    """The distinct names to show, and words for the rest. "And 1 more" would save nothing."""
    distinct = list(dict.fromkeys(names))
    if most is None or len(distinct) <= most + 1:
        return distinct, ""
    return distinct[:most], f" and {len(distinct) - most} more"


def listed(names: Iterable[str], most: int) -> str:
    shown, rest = abridged(names, most)
    return ", ".join(shown) + rest


def in_turns(items: Sequence[_T], key: Callable[[_T], Hashable], most: int) -> list[_T]:
    """At `most` so many, in their order. Each key takes turns, so none crowds out the others."""
    taken: collections.Counter[Hashable] = collections.Counter()
    turns = []
    for own in map(key, items):
        turns.append(taken[own])
        taken[own] += 1
    return [items[i] for i in sorted(sorted(range(len(items)), key=turns.__getitem__)[:most])]


def cause_of(finding: Finding) -> str:
    """Its cause, with the kernel at fault named once."""
    kernel = finding.blame.kernel if finding.blame else ""
    cause = finding.cause
    if breaks_a_rule(finding) and finding.blame and finding.party_only:
        # The probe saw it in Python, whatever model it went on to run.
        cause = f"{finding.blame.party}'s own Python code"
    return cause if kernel in cause else f"{cause} (kernel {kernel})".strip()


def baseline_reasons(findings: Iterable[Finding]) -> list[str]:
    """Each once, and on one line. The baselines of two backends may differ on a shared bug."""
    said = dict.fromkeys(finding.baseline_reason for finding in findings)
    lines = dict.fromkeys(one_line(reason).strip() for reason in said)
    return [shorten(line, _LONGEST_REASON) for line in lines if line]


def origin_of(finding: Finding) -> str:
    return _ORIGINS[finding.origin] if finding.origin else ""


def gist(finding: Finding) -> str:
    """Its message; of the traceback of an `error`, the last line."""
    message = finding.message.strip()
    return message.rpartition("\n")[2] if finding.verdict is Verdict.ERROR else message
