"""Exit statuses, and the results that no gate may accept."""

from __future__ import annotations

from typing import TYPE_CHECKING

from xpmatrix.cli.console import complain

# `main` needs this module to report a dependency that does not import.
if TYPE_CHECKING:
    from xpmatrix.model.results import Results

DONE = 0
FAILED = 1
"""The gate failed, or a page is stale."""
BAD_INPUT = 2
"""Also output that cannot be written."""
UNSOUND = 3
"""An `error` cell, a run cut short, or a fault of xpmatrix itself."""


def is_sound(results: Results) -> bool:
    return results.run.complete and not _error_cells(results)


def warn_if_unsound(results: Results) -> None:
    if errors := _error_cells(results):
        complain(f"{len(errors)} cells could not be judged, and are `error`; first {errors[0]}")
    if not results.run.complete:
        complain("the results are incomplete: the run was cut short, or lacks a shard")


def _error_cells(results: Results) -> list[str]:
    return [cell.address for cell in results.cells if cell.verdict == "error"]
