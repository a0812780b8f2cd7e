"""Finished cells, one a line, so that a run that was killed can go on where it stopped."""

import contextlib
import hashlib
from importlib import metadata
from pathlib import Path

import msgspec

from xpmatrix.engine.plan import Plan
from xpmatrix.errors import UsageError
from xpmatrix.model import Traits, Verdict
from xpmatrix.model.results import Cell
from xpmatrix.worker.launch import source_stamp

JOURNAL_NAME = "journal.jsonl"


def fingerprint(plan: Plan, traits: dict[str, Traits]) -> str:
    """Equal only where the same cells would get the same verdicts."""
    own = ("xpmatrix", *(name.partition(".")[0] for name in plan.records))
    facts = [source_stamp(own), metadata.version("hypothesis"), plan, traits]
    return hashlib.sha256(msgspec.json.encode(facts, order="sorted")).hexdigest()


class Journal:
    def __init__(self, path: Path, stamp: str, *, resume: bool) -> None:
        self.cells: dict[str, Cell] = {}
        """By address."""
        earlier = _read(path, stamp) if resume else []
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = path.open("wb")
            self._file.write(stamp.encode() + b"\n")
            for cell in earlier:
                self.append(cell)
        except OSError as error:
            raise UsageError(f"cannot write to {path.parent}: {error.strerror}") from error

    def append(self, cell: Cell) -> None:
        self.cells[cell.address] = cell
        self._file.write(msgspec.json.encode(cell) + b"\n")
        self._file.flush()

    def close(self) -> None:
        self._file.close()


def _read(path: Path, stamp: str) -> list[Cell]:
    cells = []
    # The last line may have been cut short.
    with contextlib.suppress(OSError, msgspec.MsgspecError), path.open("rb") as lines:
        if lines.readline().strip() == stamp.encode():
            for line in lines:
                cells.append(msgspec.json.decode(line, type=Cell))
    return [cell for cell in cells if cell.verdict is not Verdict.ERROR]
