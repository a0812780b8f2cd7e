"""The contents of a baseline: what a gate accepts."""

from typing import Any

from msgspec import Struct

from xpmatrix.model.results import Key
from xpmatrix.model.verdict import Kind, Verdict

BASELINE_SCHEMA = 1


class Entry(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """One known finding."""

    cell: str
    check: str
    verdict: Verdict
    kind: Kind
    reason: str = ""
    """A person's words or a link; kept by ``--update``."""
    message: str = ""
    error: float | None = None
    variant: str = ""
    call: Any = None
    """The counterexample, as in `Example`."""

    @property
    def key(self) -> Key:
        return self.check, self.verdict, self.kind


class Baseline(Struct, forbid_unknown_fields=True):
    schema: int
    profile: str
    versions: dict[str, dict[str, str]]
    cells: dict[str, Verdict]
    """By address."""
    entries: list[Entry]
    options: dict[str, dict[str, str]] = {}
    """Of each backend that had any."""
