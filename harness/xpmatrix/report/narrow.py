"""The part of some results that a selection picks."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

from msgspec import structs

from xpmatrix.errors import UsageError, unknown_name
from xpmatrix.model.results import Results

PARTS = ("suite", "op", "dtype", "backend")


def narrow(results: Sequence[Results], selection: Mapping[str, Sequence[str]]) -> list[Results]:
    """Each part of an address takes names, globs, or comma lists of them, in any letter case."""
    chosen: dict[str, set[str]] = {}
    for part in PARTS:
        present = sorted({getattr(cell, part) for one in results for cell in one.cells})
        for pattern in comma_list(selection.get(part, ())):
            folded = pattern.casefold()
            hits = [
                n for n in present if n.casefold() == folded or fnmatchcase(n.casefold(), folded)
            ]
            if not hits:
                raise unknown_name(part, pattern, present)
            chosen.setdefault(part, set()).update(hits)
    narrowed = [
        structs.replace(
            one, cells=[c for c in one.cells if all(getattr(c, p) in chosen[p] for p in chosen)]
        )
        for one in results
    ]
    if chosen and not any(one.cells for one in narrowed):
        raise UsageError("the selection holds no cell of these results")
    return narrowed


def comma_list(texts: Sequence[str]) -> list[str]:
    return [name.strip() for text in texts for name in text.split(",") if name.strip()]
