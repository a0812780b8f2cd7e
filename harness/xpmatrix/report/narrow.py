"""The part of some results that a selection picks."""

from collections.abc import Mapping, Sequence

from msgspec import structs

from xpmatrix.errors import UsageError
from xpmatrix.model.results import Results
from xpmatrix.selection import PARTS, comma_list, matching


def narrow(results: Sequence[Results], selection: Mapping[str, Sequence[str]]) -> list[Results]:
    """Each part of an address takes names, globs, or comma lists of them, in any letter case."""
    chosen: dict[str, set[str]] = {}
    for part in PARTS:
        if patterns := comma_list(selection.get(part, ())):
            present = sorted({getattr(cell, part) for one in results for cell in one.cells})
            chosen[part] = set(matching(part, patterns, present))
    narrowed = [
        structs.replace(
            one, cells=[c for c in one.cells if all(getattr(c, p) in chosen[p] for p in chosen)]
        )
        for one in results
    ]
    if chosen and not any(one.cells for one in narrowed):
        raise UsageError("the selection holds no cell of these results")
    return narrowed
