"""The backends and the cells that a selection picks."""

import contextlib
import difflib
import functools
import importlib.machinery
import itertools
import sys
from collections.abc import Collection

from xpmatrix.backends.built_in import BUILT_IN
from xpmatrix.backends.registry import entry_points
from xpmatrix.engine.cell import Address
from xpmatrix.engine.exhaustive import STRETCHES, is_scanned
from xpmatrix.engine.plan import EXHAUSTIVE, Plan
from xpmatrix.engine.pool import Pool
from xpmatrix.engine.suites import suite_in
from xpmatrix.errors import UsageError, unknown_name
from xpmatrix.inputs import seed_of
from xpmatrix.selection import SUITES, is_glob, matching, top_package


def _is_installed(backend: str) -> bool:
    return (
        importlib.machinery.PathFinder.find_spec(top_package(backend), [*sys.path, "."]) is not None
    )


def reject_misspelt(backends: list[str], named: Collection[str] = ()) -> None:
    """Without loading any. A name that is like no known one may be another interpreter's."""
    known = [*BUILT_IN, *named, *entry_points()]
    for name in backends:
        alike = name not in known and difflib.get_close_matches(name.lower(), known, cutoff=0.7)
        if alike and not _is_installed(name):
            raise unknown_name("backend", name, known)


def select_backends(patterns: tuple[str, ...], named: Collection[str] = ()) -> list[str]:
    """Known names in any letter case; any other plain name is taken for a module."""
    chosen = [] if patterns else [*BUILT_IN, *named]
    for pattern in patterns:
        if pattern.casefold() in BUILT_IN:
            chosen.append(pattern.casefold())
            continue
        known = [*BUILT_IN, *named, *entry_points()]
        if is_glob(pattern) or pattern.casefold() in map(str.casefold, known):
            chosen += matching("backend", (pattern,), known)
        elif all(part.isidentifier() for part in pattern.replace(":", ".").split(".")):
            lowered = not _is_installed(pattern) and _is_installed(pattern.lower())
            chosen.append(pattern.lower() if lowered else pattern)
        elif pattern.replace("-", "_").isidentifier():
            chosen.append(pattern.replace("-", "_"))
        else:
            raise unknown_name("backend", pattern, known)
    return list(dict.fromkeys(chosen))


def select_cells(plan: Plan, pool: Pool | None = None) -> list[Address]:
    """The cells of a plan. Those of one op and dtype are neighbours, and share their cases."""
    if pool is None:
        with contextlib.closing(Pool(plan)) as own:
            return select_cells(plan, own)
    interfaces = functools.cache(pool.interfaces)
    selection = plan.selection
    suites = matching("suite", selection.suite, SUITES)
    ops = [(suite, op) for suite in suites for op in suite_in(plan, suite).ops]
    if not ops:
        raise UsageError("the suite user holds the [[tool.xpmatrix.functions]], and there are none")
    names = set(matching("op", selection.op, (op.name for _, op in ops)))
    dtypes = _dtypes(plan, {dtype: None for _, op in ops for dtype in op.dtypes})
    if dtypes.issubset(plan.skipped_dtypes):
        raise UsageError(f"each chosen dtype is skipped: {', '.join(sorted(dtypes))}")
    dtypes -= set(plan.skipped_dtypes)
    backends = select_backends(selection.backend, plan.named)
    for budget in plan.budgets:
        every = (op.name for name in SUITES for op in suite_in(plan, name).ops)
        matching("op in a budget", (budget.op,), every)
    cells = [
        Address(suite, op, dtype, backend)
        for suite, op in ops
        if op.name in names
        for dtype in op.dtypes
        if dtype in dtypes
        for backend in backends
        if not op.backends or backend in op.backends
        if not op.needs or op.needs & interfaces(backend)
    ]
    cells = [cell for cell in cells if plan.only is None or str(cell) in plan.only]
    if not cells and plan.only is not None:
        raise UsageError("the selection holds none of the cells that failed")
    if not cells:
        raise UsageError("the selection holds no cell: no chosen op takes a chosen dtype there")
    if plan.shard:
        index, count = plan.shard
        return [c for c in cells if seed_of(c.suite, c.op.name, c.dtype) % count == index - 1]
    return cells


def _dtypes(plan: Plan, checked: Collection[str]) -> set[str]:
    """A dtype that only other suites check is no mistake, if a chosen one is left."""
    patterns = plan.selection.dtype
    with contextlib.suppress(UsageError):
        return set(matching("dtype", patterns, checked))
    others = (d for suite in SUITES for op in suite_in(plan, suite).ops for d in op.dtypes)
    if chosen := set(matching("dtype", patterns, (*checked, *others))).intersection(checked):
        return chosen
    suites = ", ".join(matching("suite", plan.selection.suite, SUITES))
    raise UsageError(
        f"{', '.join(patterns)} is not checked in {suites}; choose from {', '.join(checked)}"
    )


def open_stretches(plan: Plan, cells: list[Address]) -> list[tuple[list[Address], int]]:
    """Each stretch that is yet to be scanned: the cells of one op that lack it, and its number."""
    scanned = [c for c in cells if plan.profile == EXHAUSTIVE and is_scanned(c.op, c.dtype)]
    groups = [list(group) for _, group in itertools.groupby(scanned, lambda cell: cell.op)]
    return [
        (lacking, number)
        for group, number in itertools.product(groups, range(STRETCHES))
        if (lacking := [cell for cell in group if number not in plan.scanned.get(str(cell), {})])
    ]
