"""The part of some results that a selection and a scope pick."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec import structs

from xpmatrix.dtypes._standard import ALL, HALF
from xpmatrix.errors import UsageError, unknown_name
from xpmatrix.model import Verdict
from xpmatrix.model.results import Cell, Finding, Results
from xpmatrix.model.scope import EVERYTHING, SCOPES, Scope
from xpmatrix.report.checks import PHRASES
from xpmatrix.selection import PARTS, SUITES, comma_list, matching

_KNOWN_ANYWAY = {"dtype": (*ALL, *HALF, "none"), "suite": SUITES}
"""Names that are no mistake where the results happen to lack them."""
RED = "red"


def narrow(
    results: Sequence[Results], selection: Mapping[str, Sequence[str]], scope: Scope = EVERYTHING
) -> list[Results]:
    """Each part of an address takes names, globs, or comma lists of them, in any letter case."""
    chosen: dict[str, set[str]] = {}
    for part in PARTS:
        if patterns := comma_list(selection.get(part, ())):
            present = sorted({getattr(cell, part) for one in results for cell in one.cells})
            chosen[part] = set(matching(part, patterns, [*present, *_KNOWN_ANYWAY.get(part, ())]))
            if chosen[part].isdisjoint(present):
                lacking = f"these results hold no cell of the {part} {', '.join(patterns)}"
                raise UsageError(f"{lacking}, only of {', '.join(present) or 'none'}")
    picked = [
        [c for c in one.cells if all(getattr(c, p) in chosen[p] for p in chosen)] for one in results
    ]
    if chosen and not any(picked):
        raise UsageError("the selection holds no cell of these results")
    return [
        scope.of(structs.replace(one, cells=cells))
        for one, cells in zip(results, picked, strict=True)
    ]


def with_verdicts(results: Sequence[Results], scope: Scope, *, whole_rows: bool) -> list[Results]:
    """A table that lacked the other cells of a row would say that they were not run."""
    verdicts = verdicts_named(scope.verdicts)
    rows = {(c.suite, c.op) for one in results for c in one.cells if c.verdict in verdicts}

    def is_kept(cell: Cell) -> bool:
        return (cell.suite, cell.op) in rows if whole_rows else cell.verdict in verdicts

    return [structs.replace(one, cells=[*filter(is_kept, one.cells)]) for one in results]


def verdicts_named(texts: Iterable[str]) -> set[Verdict]:
    """With no name, all."""
    names = matching("verdict", comma_list(texts), [*map(str, Verdict), RED])
    return {verdict for verdict in Verdict if verdict in names or (verdict.red and RED in names)}


def scope_of(
    name: str | None,
    ignored: Iterable[str],
    results: Sequence[Results] | None,
    verdicts: Iterable[str] = (),
) -> Scope:
    """Without `results`, the names of the checks go unchecked: an op may have one of its own."""
    if name and name.casefold() not in SCOPES:
        raise unknown_name("scope", name, SCOPES)
    patterns = tuple(dict.fromkeys(pattern.casefold() for pattern in comma_list(ignored)))
    if patterns and results is not None:
        present = sorted({check for one in results for cell in one.cells for check in cell.checks})
        matching("check", patterns, [*present, *PHRASES])
    return Scope((name or "").casefold(), patterns, tuple(map(str.casefold, comma_list(verdicts))))


def look_up(cells: Sequence[Cell], name: str) -> Cell | list[tuple[Cell, Finding]]:
    """The cell of this address, or the findings of the bug with this id."""
    if cell := next((each for each in cells if each.address.casefold() == name.casefold()), None):
        return cell
    every = [(cell, finding) for cell in cells for finding in cell.findings if finding.bug]
    if of_bug := [pair for pair in every if pair[1].bug.casefold() == name.casefold()]:
        return of_bug
    addresses = [cell.address for cell in cells]
    if "/" in name or not every:
        raise unknown_name("cell", name, addresses)
    raise unknown_name("cell or bug", name, [*(finding.bug for _, finding in every), *addresses])
