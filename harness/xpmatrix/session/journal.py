"""Finished cells, one a line, so that a run that was killed can go on where it stopped.

Between them, the workers note each module that a backend imports on first use, and the
exhaustive profile its stretches.
"""

import contextlib
import hashlib
import json
import sys
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

import msgspec

from xpmatrix.engine.plan import Plan, Stretch
from xpmatrix.errors import UsageError
from xpmatrix.model import Traits, Verdict
from xpmatrix.model.results import Cell
from xpmatrix.store.files import write_atomically
from xpmatrix.store.strict_json import to_json
from xpmatrix.worker.imports import changed_import, source_stamp

JOURNAL_NAME = "journal.jsonl"


def fingerprint(plan: Plan, traits: dict[str, Traits]) -> str:
    """Equal only where the same cells would get the same verdicts, later imports aside."""
    own = ("xpmatrix", *(name.partition(".")[0] for name in plan.records))
    anywhere = msgspec.structs.replace(plan, journal="")
    facts = [source_stamp(own), metadata.version("hypothesis"), anywhere, traits]
    return hashlib.sha256(
        json.dumps(msgspec.to_builtins(facts, order="sorted")).encode()
    ).hexdigest()


class Journal:
    def __init__(self, path: Path, stamp: str, *, resume: bool) -> None:
        self._path = path
        imports, earlier = _read(path, stamp) if resume else ([], [])
        self.cells: dict[str, Cell] = {}
        """By address."""
        self.scanned: dict[str, dict[int, Stretch]] = {}
        self._hold(earlier)
        lines = [stamp.encode(), *imports, *map(to_json, earlier)]
        write_atomically(path, b"".join(line + b"\n" for line in lines))

    def _hold(self, done: Sequence[Cell | Stretch]) -> None:
        for each in done:
            if isinstance(each, Cell):
                self.cells[each.address] = each
            else:
                self.scanned.setdefault(each.stretch_of, {})[each.number] = each

    def append(self, *done: Cell | Stretch) -> None:
        self._hold(done)
        try:
            with self._path.open("ab") as file:
                file.write(b"".join(to_json(each) + b"\n" for each in done))
        except OSError as error:
            raise UsageError(
                f"cannot write {self._path}: {error.strerror}\n"
                "the same command goes on where this one stopped"
            ) from error


def _read(path: Path, stamp: str) -> tuple[list[bytes], list[Cell | Stretch]]:
    """The lines about imports, and what was done; none if an import has changed."""
    imports: dict[bytes, str] = {}
    cells: list[Cell] = []
    stretches: list[Stretch] = []
    # The last line may have been cut short.
    with contextlib.suppress(OSError, ValueError, msgspec.MsgspecError), path.open("rb") as lines:
        if path.is_file() and lines.readline().strip() == stamp.encode():
            for line in map(bytes.strip, lines):
                record = json.loads(line)
                if isinstance(record, dict) and "stretch_of" in record:
                    stretches.append(msgspec.convert(record, Stretch, str_keys=True))
                elif isinstance(record, dict):
                    cells.append(msgspec.convert(record, Cell, str_keys=True))
                elif line not in imports:
                    imports[line] = changed_import(line)
    if changed := next(filter(None, imports.values()), None):
        print(f"starting anew, since {changed!r} has changed", file=sys.stderr)
        return [], []
    return list(imports), [*stretches, *(c for c in cells if c.verdict is not Verdict.ERROR)]
