"""A baseline on disk: sorted, one line for each op and each entry, so that a diff reads well."""

import collections
import json
from pathlib import Path
from typing import Any

import msgspec

from xpmatrix.errors import UsageError, unknown_name
from xpmatrix.model import Verdict, codec
from xpmatrix.model.baseline import BASELINE_SCHEMA, Baseline, Entry
from xpmatrix.store.files import write_atomically
from xpmatrix.store.names import backend_name, op_name, version_names
from xpmatrix.store.strict_json import check_unpacked_size, read_json
from xpmatrix.store.validate import check_schema, validate


class _File(msgspec.Struct, forbid_unknown_fields=True):
    schema: int
    profile: str
    versions: dict[str, dict[str, str]]
    cells: dict[str, dict[str, str]]
    """From ``suite/op/*/backend`` to each verdict's dtypes, with spaces between them."""
    entries: list[Entry]
    options: dict[str, dict[str, str]] = {}


def write_baseline(path: Path, baseline: Baseline) -> None:
    rows: dict[str, dict[str, list[str]]] = collections.defaultdict(dict)
    for address, verdict in sorted(baseline.cells.items()):
        suite, op, dtype, backend = address.split("/", 3)
        rows[f"{suite}/{op}/*/{backend}"].setdefault(verdict, []).append(dtype)
    cells = [
        f"{_json(row)}: {_json({v: ' '.join(dtypes) for v, dtypes in sorted(verdicts.items())})}"
        for row, verdicts in sorted(rows.items())
    ]
    entries = [_json(entry) for entry in sorted(baseline.entries, key=lambda e: (e.cell, e.key))]
    parts = [
        f'"schema": {baseline.schema}',
        f'"profile": {_json(baseline.profile)}',
        f'"versions": {_json(_sorted(baseline.versions))}',
        *([f'"options": {_json(_sorted(baseline.options))}'] if baseline.options else []),
        f'"cells": {{{_lines(cells)}}}',
        f'"entries": [{_lines(entries)}]',
    ]
    write_atomically(path, f"{{{_lines(parts)}}}\n".encode())


def _sorted(tables: dict[str, dict[str, str]]) -> dict[str, dict[str, str]]:
    return {backend: dict(sorted(own.items())) for backend, own in sorted(tables.items())}


def _json(value: Any) -> str:
    return json.dumps(msgspec.to_builtins(value), ensure_ascii=False, allow_nan=False)


def _lines(items: list[str]) -> str:
    return "\n" + ",\n".join(items) + "\n" if items else ""


def baseline_path(named: str, profile: str) -> Path:
    """A directory holds one baseline for each profile."""
    path = Path(named)
    return path / f"{profile}.json" if path.is_dir() or named.endswith("/") else path


def read_baseline(path: Path) -> Baseline:
    if not path.exists():
        raise UsageError(
            f"the baseline {path} does not exist. To make it, run with --baseline '', then:\n"
            f"xpmatrix gate RESULTS --baseline {path} --update"
        )
    data = read_json(path)
    check_schema(path, data, "a baseline", BASELINE_SCHEMA)
    if any(key.casefold() == "run" for key in data):
        raise UsageError(f"{path} is a results file, not a baseline; gate --update makes one")
    check_unpacked_size(path, data)
    file = validate(path, data, _File)
    try:
        cells = _cells(file.cells)
        for entry in file.entries:
            _check_entry(entry, cells)
    except (ValueError, UsageError) as error:
        raise UsageError(f"{path}: {error}") from error
    versions, options = version_names(file.versions), version_names(file.options)
    return Baseline(file.schema, file.profile.casefold(), versions, cells, file.entries, options)


def _cells(rows: dict[str, dict[str, str]]) -> dict[str, Verdict]:
    cells = {}
    for row, verdicts in rows.items():
        for verdict, dtypes in verdicts.items():
            if verdict.casefold() not in list(Verdict):
                raise unknown_name(f"verdict in {row!r}:", verdict, map(str, Verdict))
            for dtype in dtypes.split():
                if (address := _address(row, dtype)) in cells:
                    raise ValueError(f"the cell {address!r} is listed twice")
                cells[address] = Verdict(verdict.casefold())
    return cells


def _check_entry(entry: Entry, cells: dict[str, Verdict]) -> None:
    entry.cell, entry.check = _address(entry.cell), entry.check.casefold()
    if entry.cell not in cells:
        raise ValueError(f'an entry is for {entry.cell!r}, which "cells" does not list')
    try:
        codec.decode(entry.call)
    except ValueError as error:
        raise ValueError(f"the entry for {entry.cell!r}: {error}") from error


def _address(text: str, dtype: str = "") -> str:
    parts = text.strip().split("/", 3)
    if len(parts) != 4:
        raise ValueError(f"{text[:80]!r} is not an address of the form suite/op/dtype/backend")
    suite, op, own_dtype, backend = parts
    dtype = (dtype or own_dtype).casefold()
    return f"{suite.casefold()}/{op_name(op)}/{dtype}/{backend_name(backend)}"


def require_profile(path: Path, baseline: Baseline, profile: str) -> None:
    """Profiles differ in their cases, so their findings cannot be compared."""
    if baseline.profile != profile:
        raise UsageError(
            f"{path} is a baseline of the profile {baseline.profile!r}, not {profile!r}; "
            "run with that profile, or use another baseline"
        )
