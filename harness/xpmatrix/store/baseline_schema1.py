"""Baselines of schema 1, which held one entry for each finding, and neither bugs nor cases."""

import hashlib
from importlib import resources
from typing import Any

import msgspec

from xpmatrix.model import Kind, Verdict, codec
from xpmatrix.model.baseline import MIGRATED, Baseline, Bug, Entry
from xpmatrix.model.bugs import slug
from xpmatrix.model.catalogue import Catalogue
from xpmatrix.model.text import show
from xpmatrix.store.baseline_rows import address_of, verdicts_in


class _Entry(msgspec.Struct, forbid_unknown_fields=True):
    cell: str
    check: str
    verdict: Verdict
    kind: Kind
    reason: str = ""
    message: str = ""
    error: float | None = None
    variant: str = ""
    call: Any = None


class File(msgspec.Struct, forbid_unknown_fields=True):
    schema: int
    profile: str
    versions: dict[str, dict[str, str]]
    cells: dict[str, dict[str, str]]
    entries: list[_Entry]
    options: dict[str, dict[str, str]] = {}


class _Release(msgspec.Struct):
    """What the release that wrote schema 1 checked, which its baselines do not say."""

    catalogue: Catalogue
    checks: str
    forms: dict[str, dict[str, list[str]]]
    """By op and dtypes, those of its fixed cases: at `quick`, and the further ones otherwise.

    For a case that is gone, the form of the most similar one of its check stands here too.
    """


def _release() -> _Release:
    data = resources.files("xpmatrix.store").joinpath("schema1_release.json").read_bytes()
    return msgspec.json.decode(data, type=_Release)


def forms_at(profile: str) -> dict[str, dict[str, str]]:
    most = 1 if profile == "quick" else None
    return {
        op: {dtypes: " ".join(own[:most]) for dtypes, own in by_dtypes.items()}
        for op, by_dtypes in _release().forms.items()
    }


def migrated(file: File) -> Baseline:
    """Entries that a person gave one reason become one bug."""
    release = _release()
    baseline = Baseline(file.profile, file.versions, file.options, verdicts_in(file.cells))
    baseline.catalogue, baseline.checks = release.catalogue, release.checks.split()
    for old in file.entries:
        address = address_of(old.cell)
        suite, op, _, backend = address.split("/", 3)
        digest = hashlib.sha256(old.reason.encode(errors="replace")).hexdigest()[:8]
        bug = MIGRATED + (digest if old.reason else slug(backend, suite, op, old.verdict))
        if bug not in baseline.bugs:
            baseline.bugs[bug] = Bug(old.reason, _example(old))
        key = old.check.casefold(), old.verdict, old.kind
        baseline.entries.append(Entry(address, *key, bug, old.error, old.variant, old.call))
    return baseline


def _example(entry: _Entry) -> str:
    try:
        call = codec.decode(entry.call)
    except ValueError as error:
        raise ValueError(f"the entry for {entry.cell!r}: {error}") from error
    return entry.message if call is None else f"{show(call)[:200]}: {entry.message}"
