"""The parts of a cell's address, and the patterns that pick names for them."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from xpmatrix.errors import unknown_name

PARTS = ("suite", "op", "dtype", "backend")
STANDARD_SUITES = ("math", "linalg", "fft")
UNITS = "units"
USER = "user"
"""The suite of a project's own functions."""
SUITES = (*STANDARD_SUITES, UNITS, "dtypes", "quantization", "programs", USER)
UPSTREAM = "upstream"
"""The suite of imported results, which has no records."""


def comma_list(texts: Iterable[str]) -> list[str]:
    return [name.strip() for text in texts for name in text.split(",") if name.strip()]


def top_package(target: str) -> str:
    """Of a backend that is named as ``package.module`` or ``package.module:Adapter``."""
    return target.replace(":", ".").partition(".")[0]


def is_glob(pattern: str) -> bool:
    return any(mark in pattern for mark in "*?[")


def matching(what: str, patterns: Sequence[str], known: Iterable[str]) -> list[str]:
    """The `known` names that a name or a glob picks, in any letter case; with no pattern, all."""
    names = list(dict.fromkeys(known))
    chosen = set() if patterns else set(names)
    for pattern in patterns:
        folded = pattern.casefold()
        matches = [n for n in names if n.casefold() == folded or fnmatchcase(n.casefold(), folded)]
        if not matches:
            raise unknown_name(what, pattern, names)
        chosen.update(matches)
    return [name for name in names if name in chosen]
