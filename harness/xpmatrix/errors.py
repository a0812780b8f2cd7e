"""Mistakes of the user, as opposed to faults of a backend or of the harness."""

import difflib
from collections.abc import Iterable


class UsageError(Exception):
    """A wrong call or input file: shown as one message, with exit status 2."""


def unknown_name(what: str, name: str, known: Iterable[str]) -> UsageError:
    """The error for a misspelt name, with the nearest known one."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    nearest = difflib.get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.5)
    hint = f"; did you mean {by_folded[nearest[0]]!r}?" if nearest else ""
    if not nearest and len(by_folded) <= 16:
        hint = f"; choose from {', '.join(by_folded.values())}"
    return UsageError(f"unknown {what} {name!r}{hint}")
