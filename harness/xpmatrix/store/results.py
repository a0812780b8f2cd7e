"""results.json on disk."""

from pathlib import Path

import msgspec

from xpmatrix.model.results import Results
from xpmatrix.store.files import write_atomically


def write_results(path: Path, results: Results) -> None:
    write_atomically(path, msgspec.json.encode(results) + b"\n")


def read_results(path: Path) -> Results:
    return msgspec.json.decode(path.read_bytes(), type=Results)
