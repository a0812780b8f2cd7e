"""The contents of a baseline: what a gate accepts."""

from typing import Any

from msgspec import Struct

from xpmatrix.model.cases import CaseLog
from xpmatrix.model.catalogue import Catalogue
from xpmatrix.model.results import Key
from xpmatrix.model.verdict import Kind, Verdict

BASELINE_SCHEMA = 2
MIGRATED = "migrated-"
"""Begins the id of a bug from schema 1, which knew none, until its cells are run and accepted."""


class Entry(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """One known finding."""

    cell: str
    check: str
    verdict: Verdict
    kind: Kind
    bug: str = ""
    error: float | None = None
    variant: str = ""
    call: Any = None
    """The counterexample to replay, as in `Example`. A fixed case needs none: it runs anyway."""
    accepted: bool = True
    """False where a person has taken its bug, or its cell, off the list of bugs."""

    @property
    def key(self) -> Key:
        return self.check, self.verdict, self.kind


class Bug(Struct):
    reason: str = ""
    """A person's words or a link; kept by ``--update``."""
    example: str = ""


class Baseline(Struct):
    profile: str
    versions: dict[str, dict[str, str]] = {}
    options: dict[str, dict[str, str]] = {}
    """Of each backend that had any."""
    cells: dict[str, Verdict] = {}
    """By address."""
    bugs: dict[str, Bug] = {}
    """By id."""
    entries: list[Entry] = []
    cases: dict[str, CaseLog] = {}
    """By address. A cell without them is gated by its entries alone."""
    catalogue: Catalogue = {}
    checks: list[str] = []
    """While it has cells from schema 1: the names of the checks that their release had."""
    forms: dict[str, dict[str, str]] = {}
    """And the forms of its fixed cases, by ``suite/op`` and then by a list of dtypes or ``*``."""
    xpmatrix: str = ""
    """The release that last wrote it."""

    @property
    def backends(self) -> set[str]:
        return {address.split("/", 3)[3] for address in self.cells}
