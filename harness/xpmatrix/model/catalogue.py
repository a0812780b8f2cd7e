"""The cells that a release of xpmatrix has, by which the gate tells those that a later one adds."""

import collections
from collections.abc import Iterable
from typing import TypeAlias

Catalogue: TypeAlias = dict[str, dict[str, str]]
"""By suite, and then by a list of dtypes, the ops that have those. Spaces part the names.

It names every suite of the release. One whose cells are not known is empty.
"""


def listing(ops: Iterable[tuple[str, Iterable[str]]]) -> dict[str, str]:
    """Of one suite, from the name and the dtypes of each op."""
    names = collections.defaultdict(list)
    for name, dtypes in ops:
        names[" ".join(dtypes)].append(name)
    return {dtypes: " ".join(sorted(own)) for dtypes, own in sorted(names.items())}


def joined(*catalogues: Catalogue) -> Catalogue:
    """For each suite, the first listing that is not empty."""
    suites = {suite for catalogue in catalogues for suite in catalogue}
    return {
        suite: next(filter(None, (catalogue.get(suite) for catalogue in catalogues)), {})
        for suite in sorted(suites)
    }


def cells_of(catalogue: Catalogue) -> set[tuple[str, str, str]]:
    """The suite, op and dtype of each, in lower case."""
    return {
        (suite.casefold(), op, dtype)
        for suite, own in catalogue.items()
        for dtypes, ops in own.items()
        for op in ops.casefold().split()
        for dtype in dtypes.casefold().split()
    }


def added(old: Catalogue, new: Catalogue) -> set[tuple[str, str, str]]:
    """The cells of `new` that the release of `old` is known to have lacked."""
    unknown = {suite.casefold() for suite, own in old.items() if not own}
    return {cell for cell in cells_of(new) - cells_of(old) if old and cell[0] not in unknown}
