"""Finished cells, one a line, so that a run that was killed can go on where it stopped."""

import contextlib
import hashlib
from pathlib import Path

import msgspec

from xpmatrix.engine.plan import Plan
from xpmatrix.model.results import Cell
from xpmatrix.model.traits import Traits
from xpmatrix.model.verdict import Verdict
from xpmatrix.worker.service import source_stamp


def fingerprint(plan: Plan, traits: dict[str, Traits]) -> str:
    """Equal only where the same cells would get the same verdicts."""
    own = ("xpmatrix", *(name.partition(".")[0] for name in plan.records))
    facts = [source_stamp(own), plan, traits]
    return hashlib.sha256(msgspec.json.encode(facts, order="sorted")).hexdigest()


class Journal:
    def __init__(self, path: Path, stamp: str, *, resume: bool) -> None:
        self._path = path
        self.earlier = self._read(stamp) if resume else []
        self._file = path.open("wb")
        self._file.write(stamp.encode() + b"\n")
        for cell in self.earlier:
            self.append(cell)

    def _read(self, stamp: str) -> list[Cell]:
        cells = []
        # The last line may have been cut short.
        with contextlib.suppress(OSError, msgspec.MsgspecError), self._path.open("rb") as lines:
            if lines.readline().strip() == stamp.encode():
                for line in lines:
                    cells.append(msgspec.json.decode(line, type=Cell))
        return [cell for cell in cells if cell.verdict is not Verdict.ERROR]

    def append(self, cell: Cell) -> None:
        self._file.write(msgspec.json.encode(cell) + b"\n")
        self._file.flush()

    def close(self) -> None:
        self._file.close()
